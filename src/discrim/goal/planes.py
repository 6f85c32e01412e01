"""A fitted goal model: its rule, and the optimum behind each of its scores."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.sample import Cases
from discrim.goal.intervals import Intervals
from discrim.goal.ordering import Search
from discrim.goal.program import Optimum
from discrim.goal.spec import Spec
from discrim.model.rule import Rule


@dataclass(frozen=True)
class Plane:
    """One score: its optimum, its cut-offs, and a calibrated (slope, offset) for each of them."""

    optimum: Optimum
    cuts: Vector
    curves: list[tuple[float, float]]
    intervals: Intervals | None = None

    @property
    def labels(self) -> list[str]:
        return self.optimum.program.labels

    @property
    def origin_score(self) -> float:
        """What turns a score or cut-off here into one in the user's own units."""
        return float(self.optimum.program.space.design.origin @ self.optimum.weights)

    def on_boundary(self) -> Vector:
        """Each group's weight of cases that lie on a cut-off."""
        program, found = self.optimum.program, self.optimum
        close = 1e-7 * np.abs(found.standardized).max()
        count = partial(_on_cuts, found.weights, self.cuts, close, len(program.space.means))
        return program.space.cases.total(count)[list(program.order)]


def _on_cuts(weights: Vector, cuts: Vector, close: float, g: int, cases: Cases) -> Vector:
    on = (np.abs(cases.X @ weights - cuts[:, None]) <= close).any(axis=0)
    return np.bincount(cases.y, cases.w * on, g)


@dataclass(frozen=True)
class GoalFit:
    spec: Spec
    rule: Rule
    planes: list[Plane]
    search: Search | None = None

    @property
    def objective(self) -> float:
        return sum(plane.optimum.objective for plane in self.planes)

    @property
    def weights(self) -> Matrix:
        """Shape (planes, features in use)."""
        return self.rule.weights.T
