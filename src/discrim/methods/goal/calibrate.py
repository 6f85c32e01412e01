"""Probabilities from a score: a logistic curve fitted with Platt's smoothed targets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.features import Cases
from discrim.methods.goal.program import Optimum

BINS = 4096  # so fine that fitting to the bins' means is fitting to the cases, and takes one pass


@dataclass(frozen=True)
class Scores:
    """Each group's scores in standard units, binned: arrays are (groups, bins) or (groups,).

    A score is `centre` + `spread` × its value in standard units.
    """

    centre: float
    spread: float
    weight: Matrix
    sums: Matrix
    least: Vector
    most: Vector

    @classmethod
    def of(cls, optimum: Optimum) -> "Scores":
        space, order, z = optimum.program.space, list(optimum.program.order), optimum.standardized
        means = space.means[order] @ z
        spread = float(np.sqrt(z @ space.within @ z + means.var())) or 1.0
        centre = float(means.mean()) + optimum.shift
        return space.cases.total(partial(binned, optimum.weights, centre, spread, order))

    def __add__(self, other: "Scores") -> "Scores":
        least, most = np.minimum(self.least, other.least), np.maximum(self.most, other.most)
        weight, sums = self.weight + other.weight, self.sums + other.sums
        return Scores(self.centre, self.spread, weight, sums, least, most)

    def curve(self, k: int) -> tuple[float, float]:
        """The log-odds of group k + 1 against k, were they equal in size: slope and offset."""
        x, w, target = self._points(k, np.ones(2))
        slope, offset = _logistic(np.array([x, np.ones_like(x)]), w, target)
        if slope < 0:
            return 0.0, 0.0
        slope /= self.spread
        offset -= slope * self.centre
        # Smoothed targets let a long tail drag the curve out of a clear gap between the groups.
        below, above = self.most[k], self.least[k + 1]
        if above - below > 1e-7 * self.spread and not slope * below < -offset < slope * above:
            slope, offset = self.curve_through(k, (below + above) / 2, np.ones(2))
        n = self.weight[k : k + 2].sum(axis=1)
        return float(slope), float(offset - np.log(n[1] / n[0]))

    def curve_through(self, k: int, cut: float, stress: Vector) -> tuple[float, float]:
        """The same with even odds at `cut`. The slope stays above 0, so the cut still decides."""
        x, w, target = self._points(k, stress)
        (slope,) = _logistic((x - (cut - self.centre) / self.spread)[None], w, target)
        slope = max(float(slope), 1e-2) / self.spread
        return slope, -slope * cut

    def _points(self, k: int, stress: Vector) -> tuple[Vector, Vector, Vector]:
        weight, sums = self.weight[k : k + 2], self.sums[k : k + 2]
        n, used = weight.sum(axis=1), np.flatnonzero(weight)
        side, w = used // BINS, weight.ravel()[used]
        targets = np.array([1 / (n[0] + 2), (n[1] + 1) / (n[1] + 2)])
        return sums.ravel()[used] / w, w * stress[side], targets[side]


def binned(weights: Vector, centre: float, spread: float, order: list[int], cases: Cases) -> Scores:
    g, score = len(order), cases.X @ weights
    rank = np.zeros(max(order) + 1, dtype=int)
    rank[order] = np.arange(g)
    k, x = rank[cases.y], (score - centre) / spread
    slot = k * BINS + ((x / (np.abs(x) + np.pi) + 1) * (BINS - 1) / 2).astype(int)
    weight, sums = (np.bincount(slot, v, g * BINS).reshape(g, BINS) for v in (cases.w, cases.w * x))
    least, most = np.full(g, np.inf), np.full(g, -np.inf)
    for j, used in enumerate(map(np.flatnonzero, weight)):
        if len(used):  # the extremes are in the outermost bins
            ends = score[
                ((slot == j * BINS + used[0]) | (slot == j * BINS + used[-1])) & (cases.w > 0)
            ]
            least[j], most[j] = ends.min(), ends.max()
    return Scores(centre, spread, weight, sums, least, most)


def _logistic(X: Matrix, w: Vector, target: Vector) -> Vector:
    """Maximum likelihood by Newton's method; `X` is (parameters, points)."""

    def loss(beta: Vector) -> float:
        odds = beta @ X
        return float(w @ (np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - target * odds))

    beta, ridge = np.zeros(len(X)), 1e-12 * w.sum() * np.eye(len(X))
    before = float(w.sum() * np.log(2))
    for _ in range(60):
        p = (1 + np.tanh(beta @ X / 2)) / 2
        step = np.linalg.solve((X * (w * p * (1 - p))) @ X.T + ridge, X @ (w * (target - p)))
        size = np.abs(step).max()
        while size > 0.1 and (after := loss(beta + step)) > before:
            step, size = step / 2, size / 2
        beta, before = beta + step, after if size > 0.1 else before
        if size < 1e-7:
            break
    return beta
