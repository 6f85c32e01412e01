"""The card's programme, in which m_i = ±(Σ_j X_j F_ij − b) is a case's margin on its own side.

    min  Σ_i Σ_g w_g · max(0, g − m_i) / (2·n(i))  +  λ Σ_j sd_j |X_j|        g = −1.5, −0.5, …, 4.5

w_g is the logistic distribution's mass nearest to g, and n(i) is the size of case i's group. The
features F are steps and dummies, so a variable's share of the score is a look-up by its cell.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from discrim.arrays import Mask, Matrix, Vector
from discrim.features import Cases
from discrim.methods.card.grid import Grid, Scale
from discrim.methods.card.requirements import Requirement
from discrim.methods.card.steps import StepRows, Steps
from discrim.methods.goal.constrained import (
    Constraint,
    clash,
    conflict,
    constrained,
    smallest_conflict,
    tie_break,
)
from discrim.partitions import Partitions
from discrim.solver import TallLP, Terms

GOALS = np.arange(-1.5, 5)
MASSES = np.diff(np.r_[0, 1 / (1 + np.exp(-(GOALS[:-1] + 0.5))), 1])


@dataclass(frozen=True)
class Program:
    """Its `steps` have unit spread. `signs` is 1 or −1 for a weight whose sign is settled.

    The conditions that only settle signs are `simple`. They are kept apart, as the solver can take
    them as bounds.
    """

    grid: Grid
    good: int
    steps: Steps
    penalty: Vector
    signs: Vector
    simple: Sequence[Constraint]
    constraints: Sequence[Constraint]

    @classmethod
    def of(
        cls,
        grid: Grid,
        good: int,
        penalties: Sequence[float],
        features: Sequence[Matrix],
        requirements: Sequence[Requirement],
        signs: Vector | None = None,
    ) -> "Program":
        """From each variable's λ and features."""
        sd = list(map(Scale.sd, grid.scales, features))
        steps = Steps([F / own.clip(1e-9) for F, own in zip(features, sd, strict=True)])
        penalty = np.repeat(penalties, list(map(len, sd)))
        signs = np.zeros(len(steps)) if signs is None else signs
        each = [requirement.on(steps) for requirement in requirements]
        simple, others = ([x for x in each if _is_simple(x.terms) is way] for way in (True, False))
        program = cls(grid, good, steps, penalty, signs, simple, others)
        return program.only(np.concatenate(sd) > 1e-9)

    @property
    def rows(self) -> Callable[[Cases], StepRows]:
        return partial(_rows, self.good, self.grid.n, self.steps)

    @cached_property
    def ways(self) -> tuple[Mask, Mask]:
        """Which weights may be below 0, and which above."""
        rows = np.vstack([self.signs, *(x.terms.A[:, :-1] for x in self.simple)])
        return np.asarray((rows <= 0).all(axis=0)), np.asarray((rows >= 0).all(axis=0))

    @cached_property
    def lp(self) -> TallLP:
        return constrained(self._bare(*self.ways), self.constraints)

    def _bare(self, may_fall: Mask, may_rise: Mask) -> TallLP:
        size, lam = len(self.steps), self.penalty
        low, high = np.where(may_rise, -lam, -np.inf), np.where(may_fall, lam, np.inf)
        small_weights = Terms.of(np.eye(size, size + 1), 0, low, high)
        names = [
            f"{scale.variable.name} {place:.6g}"
            for scale, F in zip(self.grid.scales, self.steps.features, strict=True)
            for place in np.arange(1, len(F) + 1) @ F
        ]
        rows: Partitions[Any] = self.grid.cases.lazily(self.rows)
        return TallLP(np.zeros(size + 1), rows, small_weights, tie_break([*names, ""]))

    def check(self) -> None:
        """That the conditions can all hold."""
        if not self.lp.side.allows(np.zeros(len(self.steps) + 1)):
            bare = self._bare(self.signs <= 0, self.signs >= 0)
            if clash(bare, named := [*self.simple, *self.constraints]):
                raise conflict(smallest_conflict(bare, named))

    def nearest(self, tables: Sequence[Vector], boundary: float) -> Vector:
        """The z whose scores are nearest to those of these tables."""
        weights = list[float]()
        for scale, F, table in zip(self.grid.scales, self.steps.features, tables, strict=True):
            root = np.sqrt(scale.sizes)
            *own, shift = np.linalg.lstsq(np.c_[F, np.ones(len(F))] * root[:, None], table * root)[
                0
            ]
            weights, boundary = [*weights, *own], boundary - shift
        return np.array([*weights, boundary])

    def only(self, kept: Mask) -> "Program":
        """With the other weights at 0, and without the conditions' rows that then say nothing."""
        simple, others = (
            [own for x in some if len((own := _among(x, kept)).terms)]
            for some in (self.simple, self.constraints)
        )
        steps, penalty, signs = self.steps.only(kept), self.penalty[kept], self.signs[kept]
        return Program(self.grid, self.good, steps, penalty, signs, simple, others)

    def pull(self, kept: Mask, duals: Vector) -> Vector:
        """What the conditions add to each feature's price, given the duals of `only(kept)`."""
        rows = [x.terms.A[_live(x.terms, kept), :-1] for x in self.constraints]
        return np.asarray(duals[kept.sum() :] @ np.vstack([np.empty((0, len(kept))), *rows]))


def _is_simple(terms: Terms) -> bool:
    one_weight = (np.count_nonzero(terms.A, axis=1) <= 1).all() and not terms.A[:, -1].any()
    return bool(one_weight and not terms.r.any() and not terms.low.any())


def _among(constraint: Constraint, kept: Mask) -> Constraint:
    live = np.flatnonzero(_live(constraint.terms, kept))
    terms = replace(constraint.terms, A=constraint.terms.A[:, np.append(kept, True)])
    return Constraint(constraint.name, terms[live], constraint.rate[live])


def _live(terms: Terms, kept: Mask) -> Mask:
    unmet = (terms.r > 0) | ((terms.r < 0) & np.isinf(terms.low))
    return np.asarray(terms.A[:, np.append(kept, True)].any(axis=1) | unmet)


def _rows(good: int, n: Vector, steps: Steps, cases: Cases) -> StepRows:
    side, u = np.where(cases.y == good, 1.0, -1.0), cases.w / (2 * n[cases.y])
    return StepRows(cases.X, GOALS[:, None], u, side, steps, w=MASSES)
