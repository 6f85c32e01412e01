"""The weight at each value of a score, which adds up across partitions in bounded memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discrim.arrays import Index, Matrix, Vector

MOST_BINS = 2**16


@dataclass(frozen=True)
class Histogram:
    """`weights` has a row for each kind of case and a column for each bin, from the lowest up.

    Each distinct value has its own bin, so ties stay ties. Past `MOST_BINS` values, all lose as
    few of their last `bits` as will do, and that number does not depend on how the rows are
    split. `blank` is each kind's weight with no value.

    >>> a = Histogram.of(np.array([2.0, -1.0, 2.0]), np.array([[1, 1, 0], [0, 0, 1]]))
    >>> b = Histogram.of(np.array([2.0, np.nan]), np.array([[1, 0], [0, 1]]))
    >>> (a + b).values.tolist(), (a + b).weights.tolist(), (a + b).blank.tolist()
    ([-1.0, 2.0], [[1.0, 2.0], [0.0, 1.0]], [0.0, 1.0])
    """

    keys: Index
    weights: Matrix
    blank: Vector
    bits: int

    @classmethod
    def of(cls, x: Vector, weights: Matrix) -> "Histogram":
        blank = np.isnan(x)
        used = ~blank & weights.any(axis=0)
        return cls._merged(_keys(x[used]), weights[:, used], weights[:, blank].sum(axis=1), 0)

    def __add__(self, other: "Histogram") -> "Histogram":
        keys, weights = np.r_[self.keys, other.keys], np.hstack([self.weights, other.weights])
        return self._merged(keys, weights, self.blank + other.blank, max(self.bits, other.bits))

    @classmethod
    def _merged(cls, keys: Index, weights: Matrix, blank: Vector, bits: int) -> "Histogram":
        keys, which = np.unique(keys >> bits << bits, return_inverse=True)
        weights = np.array([np.bincount(which, w, len(keys)) for w in weights], dtype=float)
        if len(keys) <= MOST_BINS:
            return cls(keys, weights, blank.astype(float), bits)
        # Two neighbours merge once the highest bit in which they differ is gone.
        differences = np.sort((keys[1:] ^ keys[:-1]).view(np.uint64))
        return cls._merged(keys, weights, blank, int(differences[-MOST_BINS]).bit_length())

    @cached_property
    def values(self) -> Vector:
        """The foot of each bin."""
        return np.asarray(np.abs(self.keys).view(float) * np.sign(self.keys))

    @property
    def totals(self) -> Vector:
        """Each kind's weight, with the blanks."""
        return np.asarray(self.weights.sum(axis=1) + self.blank)

    def bins(self, x: Vector) -> Index:
        """Where each of the values that were counted lies. Any other gets some bin."""
        return np.maximum(np.searchsorted(self.values, x, side="right") - 1, 0)

    def at_least(self, cutoffs: Vector) -> Matrix:
        """Each kind's weight at or above each cut-off: shape (kinds, cut-offs)."""
        tails = np.pad(self.weights, ((0, 0), (0, 1)))[:, ::-1].cumsum(axis=1)[:, ::-1]
        return np.asarray(tails[:, np.searchsorted(self.values, cutoffs)])

    def quantiles(self, *shares: float) -> Vector:
        """Of all kinds together, without the blanks."""
        below = self.weights.sum(axis=0).cumsum()
        return np.asarray(self.values[np.searchsorted(below, np.multiply(shares, below[-1]))])


def _keys(x: Vector) -> Index:
    """Whole numbers in the same order as the values. Clearing last bits rounds a value down."""
    size = np.abs(x, dtype=float).view(np.int64)
    return np.where(x < 0, -size, size)
