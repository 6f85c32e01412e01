"""Each group's weight n and mean m, and the scatter S about those means.

They are all that the classical methods need from the rows, and they add up across partitions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discrim.arrays import Index, Matrix, Vector


@dataclass(frozen=True)
class Moments:
    """`n` is (g,) and `m` is (g, p). `S` is (g, p, p), or (1, p, p) if the groups' are pooled."""

    n: Vector
    m: Matrix
    S: Matrix

    @classmethod
    def of(cls, F: Matrix, y: Index, w: Vector, g: int, per_group: bool = False) -> "Moments":
        """Of rows `F` with groups `y` and weights `w`; `per_group` keeps each one's scatter."""
        members = (y == np.arange(g)[:, None]) * w
        n = members.sum(axis=1)
        with np.errstate(invalid="ignore", over="ignore"):  # `finite` tells afterwards
            m = members @ F / np.where(n > 0, n, 1)[:, None]
            if len(F) < 1000:  # a second pass recovers the last digit of a large mean
                m += members @ (F - m[y]) / np.where(n > 0, n, 1)[:, None]
            if per_group:
                S = np.array([_scatter(F[i] - m[k], w[i]) for k, i in enumerate(_members(y, g))])
            elif len(F) < 1000 or _far_from_zero(F, y, m):
                S = _scatter(F - m[y], w)[None]
            else:
                S = (_scatter(F, w) - (m.T * n) @ m)[None]
        return cls(n, m, S)

    def __add__(self, other: "Moments") -> "Moments":
        n, d = self.n + other.n, other.m - self.m
        share = other.n / np.where(n > 0, n, 1)
        # Stay centred: raw sums of squares cancel when the mean dwarfs the spread.
        e = d * np.sqrt(self.n * share)[:, None]
        shift = e.T @ e if len(self.S) == 1 else e[:, :, None] * e[:, None, :]
        return Moments(n, self.m + d * share[:, None], self.S + other.S + shift)

    @property
    def pooled(self) -> "Moments":
        return Moments(self.n, self.m, self.W[None])

    def mapped(self, A: Matrix) -> "Moments":
        """Of the features F·A."""
        return Moments(self.n, self.m @ A, A.T @ self.S @ A)

    def scaled(self, factor: float) -> "Moments":
        """As if there were this many times the cases."""
        return self if factor == 1 else Moments(self.n * factor, self.m, self.S * factor)

    def only(self, features: Index) -> "Moments":
        return Moments(self.n, self.m[:, features], self.S[:, features[:, None], features])

    @property
    def finite(self) -> bool:
        return bool(np.isfinite(self.S).all())

    @cached_property
    def total(self) -> float:
        return float(self.n.sum())

    @cached_property
    def mean(self) -> Vector:
        base = self.m[self.n.argmax()]
        mean: Vector = base + self.n @ (self.m - base) / self.total
        return mean

    @cached_property
    def W(self) -> Matrix:
        """Within-groups sums of squares and products."""
        W: Matrix = self.S.sum(axis=0)
        return W

    @cached_property
    def B(self) -> Matrix:
        """Between-groups sums of squares and products."""
        d = self.m - self.mean
        B: Matrix = (d.T * self.n) @ d
        return B

    @cached_property
    def T(self) -> Matrix:
        return self.W + self.B

    @property
    def dof(self) -> float:
        return self.total - len(self.n)

    @cached_property
    def sd(self) -> Vector:
        """Over all cases, with divisor n."""
        return np.sqrt(np.maximum(self.T.diagonal(), 0) / self.total)


def _members(y: Index, g: int) -> Sequence[slice | Index]:
    """Each group's rows, which need no copying if they lie together."""
    if len(y) > 2000 and (y[1:] >= y[:-1]).all():
        ends = np.searchsorted(y, np.arange(g + 1)).tolist()
        return list(map(slice, ends, ends[1:]))
    return [np.flatnonzero(y == k) for k in range(g)]


def _scatter(D: Matrix, w: Vector) -> Matrix:
    D = D if (w == 1).all() else D * np.sqrt(w)[:, None]
    return D.T @ D


def _far_from_zero(F: Matrix, y: Index, m: Matrix) -> bool:
    """Whether uncentred squares would lose digits that matter. Centring costs a copy."""
    some = slice(None, None, len(F) // 64)
    variance = np.square(F[some] - m[y[some]]).mean(axis=0)
    return bool((np.square(m).max(axis=0) > 400 * variance).any())
