"""A score's AUC and Gini, with the variance of DeLong, DeLong and Clarke-Pearson (1988).

A good case's placement is the share of the bad cases that it outscores, and a bad case's is the
share of the good ones that outscore it. A tie counts half. Within either group the mean placement
is the AUC, and the AUC's variance is the sum of the variances of those two means.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.partitions.histogram import Histogram
from discrim.validation.confusion import Z95


@dataclass(frozen=True)
class Gini:
    """2·AUC − 1, with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, auc: float, variance: float) -> "Gini":
        gini, half = 2 * auc - 1, 2 * Z95 * sqrt(variance)
        return cls(*np.clip([gini, gini - half, gini + half], -1, 1).tolist())


@dataclass(frozen=True)
class Placements:
    """Of a score on which good cases should be high. `scores` counts the bad and then the good."""

    scores: Histogram

    @cached_property
    def sizes(self) -> Vector:
        return np.asarray(self.scores.weights.sum(axis=1))

    @cached_property
    def _shares(self) -> Matrix:
        return np.asarray(self.scores.weights / self.sizes[:, None])

    @cached_property
    def _by_bin(self) -> Matrix:
        bad_below, good_below = self._shares.cumsum(axis=1) - self._shares / 2
        return np.array([1 - good_below, bad_below])

    @cached_property
    def auc(self) -> float:
        return float(self._shares[1] @ self._by_bin[1])

    @property
    def ks(self) -> float:
        """Kolmogorov and Smirnov's greatest gap between the two groups' distributions."""
        return min(1, float(np.abs(np.subtract(*self._shares.cumsum(axis=1))).max()))

    def errors(self, x: Vector, weights: Matrix) -> Matrix:
        """What some cases, with scores x, add to the AUC's error. Both matrices are (2, cases)."""
        placements = self._by_bin[:, self.scores.bins(x)]
        return np.asarray((placements - self.auc) * weights * ~np.isnan(x) / self.sizes[:, None])


def variance(squares: Vector, n: Vector) -> float:
    """From each group's sum of squared `errors`, and its effective number of cases."""
    return float(squares @ (n / np.maximum(n - 1, 1)))
