"""A small LP, min c·z + terms, given to HiGHS in dual form: max r·y with Aᵀy = c.

The dual has one row for each z_j, so the simplex basis stays small however many terms there are.
"""

from dataclasses import dataclass, replace
from typing import Any

import highspy
import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import DiscrimError
from discrim.solver.problem import Terms

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Vertex:
    z: Vector
    y: Vector


def least_vertex(c: Vector, terms: Terms, near: Vector, tie_break: Vector | None) -> Vertex | None:
    """The optimum with the least Σ tie_break_j |z_j|; None if the problem is infeasible."""
    optimum = vertex(c, terms, near)
    if tie_break is None:  # uneven, so that ties are broken
        tie_break = 1 + np.sin(np.arange(len(c)) + 1) / 8
    return Vertex(_least_optimum(optimum, terms, tie_break), optimum.y) if optimum else None


def vertex(c: Vector, terms: Terms, near: Vector) -> Vertex | None:
    """An optimum of a bounded problem, searched for from `near`; None if it is infeasible."""
    # HiGHS's tolerances are absolute, so bring the multipliers to about 1.
    finite = terms.high[np.isfinite(terms.high) & (terms.high > 0)]
    unit = float(np.exp(np.log(finite).mean())) if len(finite) else float(np.abs(c).max()) or 1.0
    problem = (terms.A @ near - terms.r, terms.low / unit, terms.high / unit, c / unit, terms.A)
    status = highspy.HighsModelStatus
    # The dual simplex method now and then stalls on degenerate data, where another does not.
    for options in ({}, {"simplex_strategy": 4}, {"solver": "ipm", "presolve": "on"}):
        highs = _run(*problem, options)
        if highs.getModelStatus() == status.kOptimal:
            solution = highs.getSolution()
            return Vertex(near - np.array(solution.row_dual), unit * np.array(solution.col_value))
        if highs.getModelStatus() in (status.kUnbounded, status.kUnboundedOrInfeasible):
            return None
    raise DiscrimError(
        "The linear programme is too ill-conditioned to solve. "
        "Leave out columns that nearly repeat others, or conditions of a very different scale."
    )


def _least_optimum(optimum: Vertex, terms: Terms, tie_break: Vector) -> Vector:
    """By complementary slackness the optima are the z at which each term with y strictly inside
    its range is on its kink, and each other term is on the side that its y says.
    """
    span = terms.high - terms.low
    # Wider than HiGHS's tolerance, or rounding in the data would decide which ties are seen.
    slack = 1e-7 * np.where(np.isfinite(span), span, np.abs(optimum.y).max())
    may_fall, may_rise = optimum.y > terms.low + slack, optimum.y < terms.high - slack
    pinned = may_fall & may_rise & (optimum.y != 0)
    if pinned.sum() >= len(tie_break):  # they are basic, so independent: the optimum is unique
        return optimum.z
    face = replace(terms, low=np.where(may_fall, -np.inf, 0), high=np.where(may_rise, np.inf, 0))
    least = vertex(np.zeros(len(tie_break)), face + Terms.absolute(tie_break), optimum.z)
    return optimum.z if least is None else least.z


def _run(
    cost: Vector, low: Vector, high: Vector, c: Vector, A: Matrix, options: dict[str, Any]
) -> Any:
    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    defaults = {
        "output_flag": False,
        "presolve": "off",
        "primal_feasibility_tolerance": TOLERANCE,
        "dual_feasibility_tolerance": TOLERANCE,
        "small_matrix_value": 1e-12,
    }
    for name, value in (defaults | options).items():
        highs.setOptionValue(name, value)
    filled = A != 0
    starts = np.concatenate([[0], filled.sum(axis=1).cumsum()])
    index = np.broadcast_to(np.arange(len(c), dtype=np.int32), A.shape)[filled]
    columnwise, minimise, continuous = 1, 1, np.zeros(len(A), dtype=np.int32)
    highs.passModel(
        len(A), len(c), len(index), columnwise, minimise, 0.0, cost, low, high, c, c,
        starts.astype(np.int32), index, A[filled], continuous,
    )  # fmt: skip
    highs.run()
    return highs
