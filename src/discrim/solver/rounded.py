"""Hinges whose kinks are rounded over a width, and the passes that measure and sift them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Index, Matrix, Vector, gram
from discrim.partitions import InMemory, Partitions
from discrim.solver.problem import Rows

LEEWAY = 2.5  # rows within this many widths of a kink stay in play


@dataclass(frozen=True)
class Guess:
    """A point, and the rounding at which it is nearly optimal. `near` rows lie within it."""

    z: Vector
    width: float
    near: float = 0

    def shortfall(self, rows: Rows) -> Matrix:
        """r − a·z for each goal and row, in widths.

        A row of long reach, such as one with a rare dummy, gets a wider rounding. Otherwise no
        row would inform that dummy's weight.
        """
        t: Matrix = rows.goals - rows.margins(self.z)
        t *= (1 / self.width) / rows.reach
        return t


def thinned(rows: Rows, i: Index, rate: float) -> tuple[Index, Vector]:
    """Positions in `i` of an even sample that favours long reach, and each one's chance."""
    if rate >= 1:
        return np.arange(len(i)), np.ones(len(i))
    chance = np.minimum(1, rate * np.square(rows.reach[i]))
    kept = np.flatnonzero(np.floor(ends := 0.5 + chance.cumsum()) > np.floor(ends - chance))
    return kept, chance[kept]


@dataclass(frozen=True)
class Local:
    """The rounded hinges around a point. `mass` is the Hessian's total weight.

    `inner_gradient` is the part of the gradient that grows as the width shrinks.
    """

    value: float
    gradient: Vector
    inner_gradient: Vector
    hessian: Matrix
    mass: float
    near: float

    def __add__(self, other: "Local") -> "Local":
        return Local(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def measure(at: Guess, rate: float, rows: Rows) -> Local:
    t = at.shortfall(rows)
    s = np.clip(t, -1, 1)
    # The rounded hinge is (s + 1)²/4 within the width and t beyond: (s + 1)(2t − s + 1)/4.
    inside = s == t
    t += t - s + 1
    s += 1
    t *= s
    value = rows.over_goals(t) @ (rows.u * rows.reach) * at.width / 4
    gradient = rows.combine(rows.over_goals(s) * rows.u) / -2

    i = np.flatnonzero(inside.any(axis=0) & (rows.u > 0))
    kept, chance = thinned(rows, i, rate)
    j = i[kept]
    weight, count = rows.u[j] / chance / 2, rows.over_goals(inside[:, j])
    curvature, A = weight * count / (at.width * rows.reach[j]), rows.take(j)
    inner = -(weight * rows.over_goals((s[:, j] - 1) * inside[:, j])) @ A
    hessian = gram(A, curvature, rough=True)
    return Local(float(value), gradient, inner, hessian, float(curvature.sum()), len(i))


def _split(at: Guess, rows: Rows) -> tuple[list[Rows], Vector]:
    """The hinges near their kink, and the gradient of the rest, which are linear around here."""
    t = at.shortfall(rows)
    g, i = np.divmod(np.flatnonzero((np.abs(t) <= LEEWAY) & (rows.u > 0)), len(rows.u))
    near = _Copied(rows.take(i), rows.goals_at(g, i)[None], rows.weights_at(g, i), rows.reach[i])
    return [near], -rows.combine(rows.over_goals(t > LEEWAY) * rows.u)


def _sample(rate: float, rows: Rows) -> list[Rows]:
    """Some rows, reweighted to stand for all."""
    i = np.flatnonzero(rows.u)
    kept, chance = thinned(rows, i, rate)
    i = i[kept]
    goals = np.broadcast_to(rows.goals, (len(rows.goals), len(rows.u)))[:, i]
    return [_Copied(rows.take(i), goals, rows.u[i] / chance, rows.reach[i], w=rows.w)]


@dataclass(frozen=True)
class _Copied(Rows):
    known_reach: Vector

    @property
    def reach(self) -> Vector:
        return self.known_reach


@dataclass(frozen=True)
class Scope:
    """The rows still in play, chosen at `anchor`, and the linear term that stands for the rest."""

    rows: Partitions[Rows]
    c: Vector
    count: float
    anchor: Guess | None = None

    def narrowed(self, at: Guess) -> "Scope":
        pieces, gradient = self.rows.total(partial(_split, at))
        return Scope._of(pieces, self.c + gradient, at)

    def sampled(self, rate: float) -> "Scope":
        return Scope._of(self.rows.total(partial(_sample, rate)), self.c, None)

    @classmethod
    def _of(cls, pieces: list[Rows], c: Vector, anchor: Guess | None) -> "Scope":
        A, goals, u, reach = zip(*((x.A, x.goals, x.u, x.reach) for x in pieces), strict=True)
        rows = _Copied(
            np.vstack(A), np.hstack(goals), np.hstack(u), np.hstack(reach), w=pieces[0].w
        )
        return cls(InMemory([rows]), c, max(len(rows.u), 1), anchor)
