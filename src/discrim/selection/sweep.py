"""The sweep operator, which moves a variable in or out of a rule without another pass."""

from typing import Literal

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.distributions import rao_f
from discrim.features.design import TOLERANCE, Design, dependent

Criterion = Literal["wilks", "unexplained", "mahalanobis", "smallest-f", "rao"]


class Sweeper:
    """W and T in correlation units, bordered by the group means, with some variables swept in.

    Outside the swept set are residual sums of squares, inside it minus the inverse, and in the
    border's corner minus the group means' products through W⁻¹.
    """

    def __init__(self, design: Design) -> None:
        self.moments = moments = design.effective
        (self.g, p), sd = moments.m.shape, np.sqrt(moments.W.diagonal())
        self.S = np.zeros((2, p + self.g, p + self.g))
        self.S[:, :p, :p] = np.array([moments.W, moments.T]) / np.outer(sd, sd)
        self.S[:, p:, :p] = (moments.m - moments.mean) / sd
        self.S[:, :p, p:] = self.S[0, p:, :p].T
        self.whole = list(design.variables.values())
        self.blocks = list(self.whole)
        self.first = np.array([block[0] for block in self.blocks])
        self.sizes = np.array([len(block) for block in self.blocks])
        self.wide = np.flatnonzero(self.sizes > 1).tolist()
        self.inside = np.zeros(len(self.blocks), dtype=bool)
        self.swept = np.zeros(p + self.g, dtype=bool)
        self.wilks = 1.0

    def toggle(self, v: int) -> None:
        S, sign = self.S, -1 if self.inside[v] else 1
        for k in self.blocks[v]:
            pivot, row = S[:, k, k].copy(), S[:, k].copy()
            scaled = row / pivot[:, None]
            S -= row[:, :, None] * scaled[:, None, :]
            S[:, k] = S[:, :, k] = sign * scaled
            S[:, k, k] = -1 / pivot
            self.wilks *= float(pivot[0] / pivot[1])
        self.inside[v] = self.swept[self.blocks[v]] = sign > 0

    def admissible(self, tolerance: float) -> Mask:
        """Which variables could enter and leave every tolerance high enough."""
        W, spare = self.S[0], self.moments.dof - self.swept.sum()
        rest, inverse, slopes = W.diagonal()[self.first], -W.diagonal()[self.swept], W[self.swept]
        fine: Mask = ~self.inside & (rest >= tolerance) & (spare >= 1)
        room = (1 / tolerance - inverse)[:, None] * rest
        fine &= (np.square(slopes[:, self.first]) <= room).all(axis=0)
        for v in self.wide:
            if self.inside[v]:
                continue
            # Features that add nothing, such as a blank that another variable shares, sit out.
            block = self.whole[v][W.diagonal()[self.whole[v]] >= TOLERANCE]
            block = block[~dependent(W[np.ix_(block, block)], TOLERANCE)]
            self.blocks[v], self.sizes[v] = block, len(block)
            fine[v] = 0 < len(block) <= spare and self._inflation(block).max() <= 1 / tolerance
        return fine

    def _inflation(self, block: Index) -> Vector:
        """One over the tolerance, were these features to enter: theirs, then of those inside."""
        W = self.S[0]
        own, b = np.linalg.inv(W[np.ix_(block, block)]), W[np.ix_(self.swept, block)]
        return np.concatenate(
            [own.diagonal(), (b @ own * b).sum(axis=1) - W.diagonal()[self.swept]]
        )

    def tolerances(self, v: int) -> tuple[float, float]:
        """Variable v's own tolerance, and the least of any, with v inside.

        That of a variable with several features is the least of theirs.
        """
        block, diagonal = self.blocks[v], self.S[0].diagonal()
        if self.inside[v]:
            return -1 / diagonal[block].min(), -1 / diagonal[self.swept].min()
        if not len(block) or diagonal[block].min() < 1e-12:
            return 0, 0
        inflation = self._inflation(block)
        return 1 / inflation[: len(block)].max(), 1 / inflation.max()

    def toggled(self, v: int) -> float:
        """What Wilks' lambda would be if variable v entered, or left."""
        w, t = np.linalg.slogdet(self.S[:, self.blocks[v][:, None], self.blocks[v]])[1]
        return self.wilks * float(np.exp(w - t))

    def partial(self, which: Mask) -> Matrix:
        """(F, df1, df2) for each of these variables, given the others inside. Shape (3, all)."""
        W, T = self.S.diagonal(axis1=1, axis2=2)[:, self.first]
        single = which.copy()
        single[self.wide] = False
        ratio = np.divide(W, T, out=np.ones(len(W)), where=single)
        error = self.moments.dof - self.swept.sum() + self.inside * self.sizes
        tests = np.empty((3, len(W)))
        tests[0], tests[1], tests[2] = rao_f(
            np.where(self.inside, 1 / ratio, ratio), 1, self.g - 1, error
        )
        for v in self.wide:
            if which[v]:
                w, t = np.linalg.slogdet(self.S[:, self.blocks[v][:, None], self.blocks[v]])[1]
                wilks = np.exp(t - w if self.inside[v] else w - t)
                tests[:, v] = rao_f(wilks, self.sizes[v], self.g - 1, error[v])
        return tests

    def merit(self, v: int, criterion: Criterion) -> float:
        """How good the rule would be with variable v added; higher is better."""
        W, block, n, dof = self.S[0], self.blocks[v], self.moments.n, self.moments.dof
        if criterion == "wilks":
            w, t = np.linalg.slogdet(self.S[:, block[:, None], block])[1]
            return float(t - w)
        border = W[block, -self.g :]
        added = border.T @ np.linalg.solve(W[np.ix_(block, block)], border)
        products = dof * (added - W[-self.g :, -self.g :])
        if criterion == "rao":
            return float(n @ products.diagonal())
        a, b = np.triu_indices(self.g, 1)
        d2 = products[a, a] + products[b, b] - 2 * products[a, b]
        if criterion == "unexplained":
            return -float((4 / (4 + d2)).sum())
        if criterion == "mahalanobis":
            return float(d2.min())
        p = self.swept.sum() + len(block)
        return float((d2 * n[a] * n[b] / (n[a] + n[b])).min() * (dof - p + 1) / (p * dof))
