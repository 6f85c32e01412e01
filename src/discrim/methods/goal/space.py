"""Cases as the solver's rows, without copying them.

The solver's z is the standardised weights followed by the model's other variables, such as its
cut-offs. A case's score is (features − centre) / scale · weights, and each of its rows is

    a·z = sign[kind] · score + extra[kind] · others
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import combinations
from operator import add

import numpy as np

from discrim.arrays import Index, Matrix, Vector, rows_at
from discrim.features import Cases, Design
from discrim.lazy import Memo
from discrim.partitions import InMemory, Partitions
from discrim.solver import Rows

MOST_CELLS = 2**22


@dataclass(frozen=True)
class Space:
    """Some groups' cases, with the features in use (less the origin) as their `X`.

    `means` holds every group's mean in standardised units.
    """

    design: Design
    cases: Partitions[Cases]
    centre: Vector
    scale: Vector
    means: Matrix

    @classmethod
    def of(cls, design: Design) -> "Space":
        matrix, moments = design.matrix, design.moments
        cases = design.sample.cases.held().map(lambda cases: replace(cases, X=matrix(cases)))
        # Dummies stay uncentred, which keeps them sparse for HiGHS.
        mean = np.where([f.dummy for f in design.terms], 0, moments.mean)
        return cls(design, cases, mean - design.origin, moments.sd, (moments.m - mean) / moments.sd)

    def between(self, a: int, b: int) -> "Space":
        if len(self.means) == 2:
            return self
        if self.design.sample.rows * self.size <= MOST_CELLS:
            return replace(self, cases=InMemory([(a, b)]).lazily(self._pair))
        n = self.design.moments.n
        few = n[a] + n[b] < 0.3 * n.sum()
        return replace(self, cases=self.cases.lazily(partial(_of_groups, a, b, few)))

    @cached_property
    def _pair(self) -> Callable[[tuple[int, int]], Cases]:
        """Two groups' cases in one piece. Keeping every pair's would take g − 1 times the table."""
        cases = Cases.joined(list(self.cases.each(lambda cases: cases)))
        cases = replace(cases, X=np.ascontiguousarray(cases.X))
        own = [
            cases[np.flatnonzero((cases.y == j) & (cases.w > 0))] for j in range(len(self.means))
        ]
        return Memo(partial(_joined, own), latest=True)

    @property
    def size(self) -> int:
        return len(self.scale)

    @cached_property
    def penalty_unit(self) -> Vector:
        """Per unit of z, the penalised weights: those of standardised numbers and 0/2 dummies."""
        return np.where([f.dummy for f in self.design.terms], 0.5 / self.scale, 1)

    def default_penalty(self, groups: Sequence[int]) -> float:
        """λ: the least, over the pairs, of 0.1/√n_e and a sixth of the largest gap in means."""
        n, means = self.design.moments.n, self.means / self.penalty_unit
        a, b = np.transpose(list(combinations(groups, 2)))
        n_e, gap = 4 * n[a] * n[b] / (n[a] + n[b]), np.abs(means[a] - means[b]).max(axis=1)
        return float(np.minimum(0.1 / np.sqrt(n_e), gap / 6).min())

    @cached_property
    def within(self) -> Matrix:
        """The pooled covariance in standardised units, with a little added so that it inverts."""
        moments = self.design.moments
        ridge = 1e-3 + self.size / moments.total
        return np.asarray(
            moments.W / moments.total / np.outer(self.scale, self.scale) + ridge * np.eye(self.size)
        )

    def rows(
        self,
        sign: Vector,
        extra: Matrix,
        goals: Sequence[float],
        kinds: Callable[[Cases], tuple[Index, Vector]],
    ) -> Partitions[Rows]:
        """`kinds` gives each row's kind and weight u, in the shape (rows per case, cases)."""
        column, centre, scale = np.array(goals, dtype=float)[:, None], self.centre, self.scale

        def rows(cases: Cases) -> Rows:
            kind, u = kinds(cases)
            return CaseRows(cases.X, column, u.ravel(), kind, sign, extra, centre, scale)

        return self.cases.lazily(rows)


def _joined(own: Sequence[Cases], pair: tuple[int, int]) -> Cases:
    return Cases.joined([own[j] for j in pair])


def _of_groups(a: int, b: int, few: bool, cases: Cases) -> Cases:
    """A copy of their cases if that is small, and otherwise all cases with the rest weightless."""
    theirs = ((cases.y == a) | (cases.y == b)) & (cases.w > 0)
    if few or len(theirs) < 2000:
        return cases[np.flatnonzero(theirs)]
    return replace(cases, y=np.where(theirs, cases.y, a), w=cases.w * theirs)


@dataclass(frozen=True)
class CaseRows(Rows):
    """Here `A` holds the cases' features, from which the rows follow."""

    kind: Index
    sign: Vector
    extra: Matrix
    centre: Vector
    scale: Vector

    @cached_property
    def signs(self) -> Matrix:
        return self.sign[self.kind]

    def margins(self, z: Vector) -> Vector:
        weights = z[: len(self.scale)] / self.scale
        constants = self.extra @ z[len(weights) :] - self.sign * (self.centre @ weights)
        m: Matrix = self.signs * (self.A @ weights)
        m += constants.take(self.kind)
        return m.ravel()

    def combine(self, v: Vector) -> Vector:
        by_kind = np.bincount(self.kind.ravel(), v, len(self.sign))
        by_case = reduce(add, v.reshape(self.kind.shape) * self.signs)
        weights = (by_case @ self.A - (by_kind @ self.sign) * self.centre) / self.scale
        return np.concatenate([weights, by_kind @ self.extra])

    def take(self, i: Index) -> Matrix:
        kind = self.kinds(i)
        X = rows_at(self.A, i % max(len(self.A), 1))
        X -= self.centre
        X /= self.scale
        X *= self.sign[kind, None]
        return np.concatenate([X, self.extra[kind]], axis=1)

    def kinds(self, i: Index) -> Index:
        return self.kind.ravel()[i]

    @cached_property
    def reach(self) -> Vector:
        glance = np.square((self.A[:400] - self.centre) / self.scale)
        if not len(glance) or (glance.max() < 30 and glance.mean(axis=0).min() > 0.5):
            return np.ones(len(self.u))  # no rare dummy and no long tail, so spare the pass
        share = 1 / np.square(self.scale) / len(self.scale)
        squares = np.square(self.A) @ share - self.A @ (2 * self.centre * share)
        reach = np.sqrt(np.maximum(1, squares + np.square(self.centre) @ share))
        return np.tile(reach, len(self.kind))
