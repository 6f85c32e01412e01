"""A small LP, min c·z + terms, given to HiGHS in dual form: max r·y with Aᵀy = c.

The dual has one row for each z_j, so the simplex basis stays small however many terms there are.
"""

from dataclasses import dataclass, replace
from typing import Any

import highspy
import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import DiscrimError
from discrim.solver.interior import interior_optimum
from discrim.solver.problem import Terms

TOLERANCE = 1e-9
WIDE = 50  # variables, from which the simplex method is slower than the interior-point one


@dataclass(frozen=True)
class Vertex:
    """It is `boxed` if only the bounds on z hold it there."""

    z: Vector
    y: Vector
    boxed: bool = False


def least_vertex(
    c: Vector, terms: Terms, near: Vector, tie_break: Vector | None, radius: float
) -> Vertex | None:
    """Of the optima with all |z_j| ≤ `radius`, that with the least Σ tie_break_j |z_j|.

    None if the problem is infeasible.
    """
    if len(c) >= WIDE:
        unit = _unit(c, terms)
        scaled = replace(terms, low=terms.low / unit, high=terms.high / unit)
        only = interior_optimum(c / unit, scaled, near)
        if only and np.abs(only[0]).max() < radius:
            return Vertex(only[0], unit * only[1])
    if (optimum := vertex(c, within := terms + Terms.box(len(c), radius), near)) is None:
        return None
    if tie_break is None:  # uneven, so that ties are broken
        tie_break = 1 + np.sin(np.arange(len(c)) + 1) / 8
    y, box = np.split(optimum.y, [len(terms)])
    boxed = bool(box.max() > 1e-9 * np.abs(optimum.y).max())
    return Vertex(_least_optimum(optimum, within, tie_break), y, boxed)


def _unit(c: Vector, terms: Terms) -> float:
    """A typical multiplier. Tolerances are absolute, so it is brought to 1."""
    finite = terms.high[np.isfinite(terms.high) & (terms.high > 0)]
    return float(np.exp(np.log(finite).mean())) if len(finite) else float(np.abs(c).max()) or 1.0


def vertex(c: Vector, terms: Terms, near: Vector) -> Vertex | None:
    """An optimum of a bounded problem, searched for from `near`; None if it is infeasible."""
    unit = _unit(c, terms)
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
