"""Post-optimality, each answer by solving again.

The solver's ranging would describe only the rows it held, and not the whole problem.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.design import Design
from discrim.data.sample import Cases
from discrim.errors import DiscrimError
from discrim.goal.fit import fit_goal
from discrim.goal.planes import GoalFit, Plane
from discrim.goal.program import Limit
from discrim.goal.spec import PairSpec
from discrim.solver import Rows, Status


def shadow_prices(fit: GoalFit) -> dict[str, float]:
    """Summed over the planes that each condition applies to."""
    found: dict[str, float] = {}
    for plane in fit.planes:
        for name, price in plane.optimum.prices().items():
            found[name] = found.get(name, 0) + price
    return found


def rise_without(fit: GoalFit) -> dict[str, float]:
    """The objective's rise when a variable's weights are held at 0; infinite if they cannot be."""
    found: dict[str, float] = {}
    for optimum in (plane.optimum for plane in fit.planes):
        program = optimum.program
        for name, own in program.space.design.variables.items():
            rise = 0.0
            if optimum.standardized[own].any():
                zero = Limit.of(name, program.row(np.eye(program.space.size)[own]), 0, 0)
                without = program.also(zero).attempt()
                rise = (
                    without.objective - optimum.objective
                    if without.status is Status.OPTIMAL
                    else np.inf
                )
            found[name] = found.get(name, 0) + max(rise, 0)
    return found


def boundary_rows(plane: Plane) -> list[int]:
    """The rows that sit exactly on a goal. They fix the rule; any other could move a little."""
    program, z = plane.optimum.program, plane.optimum.solution.z
    numbers = list(program.lp.rows.each(partial(_on_goal, z)))
    return sorted(program.space.cases.total(lambda cases, i: cases.row[i].tolist(), numbers))


def _on_goal(z: Vector, rows: Rows) -> Vector:
    on = (np.abs(rows.goals - rows.margins(z)) < 1e-7).any(axis=0) & (rows.u > 0)
    return np.unique(np.flatnonzero(on) % max(len(rows.A), 1))


def sweep(
    design: Design, fit: GoalFit, factors: Sequence[float]
) -> Iterator[tuple[float, GoalFit | None]]:
    """The fit with h multiplied by each factor, or None where there is none."""
    assert isinstance(fit.spec, PairSpec)
    for factor in factors:
        try:
            yield factor, fit_goal(design, replace(fit.spec, h_times=factor), fit)
        except DiscrimError:
            yield factor, None


def bootstrap(design: Design, fit: GoalFit, draws: Iterable[Callable[[Cases], Vector]]) -> Matrix:
    """The weights under each draw of case weights that has a fit: (draws, planes, features).

    The coding stays fixed, or the weights would not be of the same things.
    """
    found = []
    for draw in draws:
        sample = replace(design.sample.weighted(draw), schema=design.schema)
        with suppress(DiscrimError):
            again = fit_goal(
                replace(design, sample=sample, whole=sample.moments(False)), fit.spec, fit
            )
            if [plane.labels for plane in again.planes] == [plane.labels for plane in fit.planes]:
                found.append(again.weights)
    return np.array(found)
