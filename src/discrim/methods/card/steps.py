"""Steps and dummies as the solver's rows, without ever holding a column for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.solver import Rows


@dataclass(frozen=True)
class Steps:
    """The features of each variable, as a matrix of (cells, features). z has theirs, and then b."""

    features: Sequence[Matrix]

    @cached_property
    def spans(self) -> list[slice]:
        ends = np.cumsum([0, *(F.shape[1] for F in self.features)]).tolist()
        return list(map(slice, ends, ends[1:]))

    @cached_property
    def used(self) -> list[int]:
        return [j for j, F in enumerate(self.features) if F.size]

    def __len__(self) -> int:
        return int(self.spans[-1].stop)

    def tables(self, z: Vector) -> list[Vector]:
        """What each cell of each variable adds to the score."""
        return [F @ z[span] for F, span in zip(self.features, self.spans, strict=True)]

    def sums(self, by_cell: Sequence[Matrix]) -> Matrix:
        """Each feature's sum over some cases, from their weights in each variable's cells."""
        each = (h @ F for h, F in zip(by_cell, self.features, strict=True))
        return np.concatenate(list(each), axis=-1)

    def only(self, kept: Mask) -> "Steps":
        return Steps([F[:, kept[span]] for F, span in zip(self.features, self.spans, strict=True)])


@dataclass(frozen=True)
class StepRows(Rows):
    """Here `A` holds the cases' cells, and `side` is 1 for a good case and −1 for a bad one."""

    side: Vector
    steps: Steps

    def margins(self, z: Vector) -> Vector:
        score, tables = np.full(len(self.u), -z[-1]), self.steps.tables(z)
        for j in self.steps.used:
            score += tables[j].take(self.A[:, j])
        return np.asarray(score * self.side)

    def by_cell(self, v: Vector, j: int) -> Vector:
        return np.bincount(self.A[:, j], v, len(self.steps.features[j]))

    def combine(self, v: Vector) -> Vector:
        v, steps = v * self.side, self.steps
        each = (self.by_cell(v, j) @ steps.features[j] for j in steps.used)
        return np.concatenate([*each, [-v.sum()]])

    def take(self, i: Index) -> Matrix:
        steps, side = self.steps, self.side[i]
        rows, bad = np.empty((len(steps) + 1, len(i))), side < 0
        for j in steps.used:
            F = steps.features[j]
            signed, cell = np.vstack([F, -F]).T.copy(), self.A[:, j].take(i) + len(F) * bad
            signed.take(cell, axis=1, out=rows[steps.spans[j]], mode="clip")
        rows[-1] = -side
        return rows.T

    @cached_property
    def reach(self) -> Vector:
        return np.ones(len(self.u))
