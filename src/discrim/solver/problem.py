"""The tall LP.

    min  c·z  +  Σ_i u_i Σ_g w_g max(0, r_g − a_i·z)  +  a few side terms

A row with u_i = ∞ is a hard constraint and one with u_i = 0 is absent. The solver is quickest
when the columns of `a` have about unit spread.
"""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from discrim.arrays import Index, Matrix, Vector
from discrim.partitions import Partitions


@dataclass(frozen=True)
class Terms:
    """Terms max y·(r − a·z) over low ≤ y ≤ high, whose y are the LP's dual variables.

    The range of y makes a term a hinge [0, u], an inequality a·z ≥ r [0, ∞), an equation
    (−∞, ∞) or an absolute value [−λ, λ].
    """

    A: Matrix
    r: Vector
    low: Vector
    high: Vector

    @classmethod
    def of(cls, A: ArrayLike, r: ArrayLike, low: ArrayLike, high: ArrayLike) -> Self:
        rows = np.atleast_2d(np.asarray(A, dtype=float))
        zero = np.zeros(len(rows))
        return cls(rows, *(zero + np.asarray(x) for x in (r, low, high)))

    @classmethod
    def none(cls, size: int) -> Self:
        return cls.at_least(np.empty((0, size)), 0)

    @classmethod
    def at_least(cls, A: ArrayLike, r: ArrayLike) -> Self:
        return cls.of(A, r, 0, np.inf)

    @classmethod
    def equal(cls, A: ArrayLike, r: ArrayLike) -> Self:
        return cls.of(A, r, -np.inf, np.inf)

    @classmethod
    def absolute(cls, weights: Vector) -> Self:
        """Σ_j weights_j |z_j|."""
        used = weights > 0
        return cls.of(np.eye(len(weights))[used], 0, -weights[used], weights[used])

    @classmethod
    def box(cls, size: int, radius: float) -> Self:
        """|z_j| ≤ radius."""
        return cls.at_least(np.vstack([np.eye(size), -np.eye(size)]), -radius)

    def __len__(self) -> int:
        return len(self.r)

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __getitem__(self, which: Index) -> "Terms":
        return Terms(*(values[which] for values in vars(self).values()))

    def _at(self, z: Vector) -> tuple[Vector, Vector]:
        short = self.r - self.A @ z
        return short, np.where(short > 0, self.high, self.low)

    def allows(self, z: Vector) -> bool:
        short, y = self._at(z)
        return bool((np.abs(short[np.isinf(y)]) < 1e-6).all())

    def cost(self, z: Vector) -> float:
        """The value of the terms that are not constraints."""
        short, y = self._at(z)
        return float(np.where(np.isinf(y), 0, y) @ short)


@dataclass(frozen=True)
class Rows:
    """One partition of the rows. A subclass may hold `A` in another form.

    `A` is (n, len(z)); `u` is (n,); `goals` is (n_goals, 1), or (n_goals, n) if they vary by row.
    `w` (n_goals,) weighs the goals, and by default is 1.
    """

    A: Matrix
    goals: Matrix
    u: Vector
    w: Vector | None = field(default=None, kw_only=True)

    def over_goals(self, x: Matrix) -> Vector:
        """Σ_g w_g x_gi."""
        return np.asarray(x.sum(axis=0) if self.w is None else self.w @ x)

    def margins(self, z: Vector) -> Vector:
        return self.A @ z

    def combine(self, v: Vector) -> Vector:
        """Σ_i v_i a_i."""
        return v @ self.A

    def take(self, i: Index) -> Matrix:
        return self.A[i]

    def kinds(self, i: Index) -> Index:
        """Rows of one kind bound the same variables, so the solver wants some of each."""
        return np.zeros(len(i), dtype=int)

    @cached_property
    def reach(self) -> Vector:
        """How far a row's margin moves for a given change of z; 1 for an ordinary row."""
        return np.asarray(np.sqrt(np.maximum(1, np.square(self.A).mean(axis=1))))

    def goals_at(self, g: Index, i: Index) -> Vector:
        return np.asarray(self.goals[g, i if self.goals.shape[1] > 1 else 0])

    def weights_at(self, g: Index, i: Index) -> Vector:
        return np.asarray(self.u[i] if self.w is None else self.u[i] * self.w[g])


@dataclass(frozen=True)
class TallLP:
    """Of several optima, the answer is the one with the least Σ_j tie_break_j |z_j|."""

    c: Vector
    rows: Partitions[Rows]
    side: Terms
    tie_break: Vector | None = None


@dataclass(frozen=True)
class Start:
    """A guess at z, and roughly how far a margin may be from its optimal value there.

    About a `share` of the rows are that close to a kink. Half or more marks a rough guess.
    """

    z: Vector
    width: float = 1.0
    share: float = 0.5

    def closer(self, z: Vector, factor: float) -> "Start":
        factor = min(factor, 1)
        return Start(z, self.width * factor, self.share * factor)


class Status(Enum):
    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"


@dataclass(frozen=True)
class Solution:
    """`duals[k]` is the objective's rise for a unit rise in side term k's `r`.

    If the problem is unbounded, `z` is a direction in which the objective falls for ever.
    """

    status: Status
    z: Vector = field(default_factory=lambda: np.empty(0))
    objective: float = np.nan
    duals: Vector = field(default_factory=lambda: np.empty(0))
