"""Post-optimality, each answer by solving again.

The solver's ranging would describe only the rows it held, and not the whole problem.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from discrim.arrays import Vector
from discrim.methods.goal.constrained import Constraint
from discrim.methods.goal.planes import Plane
from discrim.solver import Rows, Status


def shadow_prices(planes: Sequence[Plane]) -> dict[str, float]:
    """Summed over the planes that each condition applies to."""
    prices = Counter[str]()
    for plane in planes:
        prices.update(plane.optimum.prices())
    return dict(prices)


def rise_without(planes: Sequence[Plane]) -> dict[str, float]:
    """The objective's rise when a variable's weights are held at 0; infinite if they cannot be."""
    rises: dict[str, float] = {}
    for optimum in (plane.optimum for plane in planes):
        program = optimum.program
        for name, own in program.space.design.variables.items():
            rise = 0.0
            if optimum.standardized[own].any():
                zero = Constraint.of(name, program.row(np.eye(program.space.size)[own]), 0, 0)
                without = program.also(zero).attempt()
                solved = without.status is Status.OPTIMAL
                rise = without.objective - optimum.objective if solved else np.inf
            rises[name] = rises.get(name, 0) + max(rise, 0)
    return rises


def boundary_rows(plane: Plane) -> list[int]:
    """The rows that sit exactly on a goal. They fix the rule; any other could move a little."""
    program, z = plane.optimum.program, plane.optimum.solution.z
    numbers = list(program.lp.rows.each(partial(_on_goal, z)))
    return sorted(program.space.cases.total(lambda cases, i: cases.row[i].tolist(), numbers))


def _on_goal(z: Vector, rows: Rows) -> Vector:
    on = (np.abs(rows.goals - rows.margins(z)) < 1e-7).any(axis=0) & (rows.u > 0)
    return np.unique(np.flatnonzero(on) % max(len(rows.A), 1))
