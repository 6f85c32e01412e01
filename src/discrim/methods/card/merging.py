"""From the optimum's many steps to bins that a committee can read.

Near the optimum the objective is about quadratic, with the Hessian H. So giving two bins the same
points costs χ² = d²/var(d), where d is their difference and the variances come from H⁻¹. The other
points make up for it as far as they can, and the cheapest of the needed merges always goes first.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector, gram
from discrim.methods.card.search import Optimum

TURN = 6.0  # χ² that a turn must be worth
CLEAR = 0.5  # standard errors by which two bins' own bad rates may contradict their points


def _information(optimum: Optimum) -> Matrix:
    """About z. The curvature is that of the logistic loss, which the seven goals trace."""
    program, z = optimum.program, optimum.z
    rows, H = program.rows(program.grid.some), np.zeros((len(z), len(z)))
    curvature = rows.u / (2 + 2 * np.cosh(np.clip(rows.margins(z), -30, 30)))
    for i in np.array_split(np.arange(len(curvature)), len(curvature) // 4000 + 1):
        H += gram(rows.take(i), curvature[i])
    n = program.grid.n_e * program.grid.sample.efficiency
    return np.asarray(H * n + np.eye(len(z)))  # a little more, as some steps may be copies


def strongest(optimum: Optimum, most: int, keep: Collection[str]) -> list[int]:
    """The positions of at most so many variables, by dropping the weakest one at a time."""
    z, C, program = optimum.z, np.linalg.inv(_information(optimum)), optimum.program
    spans = {j: own for j, own in enumerate(program.steps.spans) if z[own].any()}
    kept = [j for j, name in enumerate(program.grid.schema.names) if name in keep]
    spans = {j: own for j, own in spans.items() if j not in kept}
    while len(spans) + len(kept) > most:
        cost = {j: z[own] @ np.linalg.solve(C[own, own], z[own]) for j, own in spans.items()}
        own = spans.pop(min(cost, key=cost.__getitem__))
        gain = np.linalg.solve(C[own, own], C[own]).T
        z, C = z - gain @ z[own], C - gain @ C[own]
    return sorted([*kept, *spans])


@dataclass(frozen=True)
class Limits:
    """At most `bins` ranges for a number, each with a share `least` of the cases.

    `ways` is 1 or −1 for a variable that must rise or fall, and 0 for any other under a condition.
    """

    bins: int
    least: float
    ways: Mapping[int, int]


@dataclass(frozen=True)
class Shape:
    """A variable's regular cells in `bins`, and the sign of each step."""

    bins: list[Index]
    signs: Vector


def readable(optimum: Optimum, limits: Limits) -> list[Shape]:
    bins = _Bins(optimum, limits)
    while bins.merge_one():
        pass
    return [bins.shape(j) for j in range(len(optimum.program.grid.scales))]


class _Bins:
    """All variables' bins in one list. Each has an `owner`, its `cells`, and a `value`."""

    def __init__(self, optimum: Optimum, limits: Limits) -> None:
        program, self.limits = optimum.program, limits
        self.scales, self.cells = program.grid.scales, list[Index]()
        owners, rows, counts = [], [], []
        for j, (scale, table) in enumerate(zip(self.scales, optimum.tables, strict=True)):
            cells = scale.regular
            if not scale.ordered:
                cells = cells[np.argsort(table[cells].round(9), kind="stable")]
            starts = np.flatnonzero(np.abs(np.diff(table[cells])) > 1e-9) + 1
            for own in np.split(cells, starts) if len(cells) else ():
                rows.append(np.zeros(len(optimum.z)))
                rows[-1][program.steps.spans[j]] = program.steps.features[j][own[0]]
                counts.append(scale.counts[:, own].sum(axis=1)[[1 - program.good, program.good]])
                owners.append(j)
                self.cells.append(own)
        A = np.array(rows).reshape(-1, len(optimum.z))
        self.owner, self.counts = np.array(owners, dtype=int), np.reshape(counts, (-1, 2))
        self.value, self.C = A @ optimum.z, A @ np.linalg.solve(_information(optimum), A.T)
        self.alive = np.ones(len(A), dtype=bool)
        self.ordered = np.array([scale.ordered for scale in self.scales])[self.owner]
        self.fixed = np.array([scale.fixed for scale in self.scales])[self.owner]
        self.way = np.array([limits.ways.get(j, np.nan) for j in owners])
        self.efficiency, self.total = program.grid.sample.efficiency, program.grid.n.sum()

    def _in_order(self) -> Index:
        """A number's bins from low to high, and a category's from worst to best."""
        i = np.flatnonzero(self.alive)
        return i[np.lexsort([np.where(self.ordered[i], i, self.value[i]), self.owner[i]])]

    def merge_one(self) -> bool:
        i, C = self._in_order(), self.C
        within = self.owner[i[1:]] == self.owner[i[:-1]]
        a, b = i[:-1][within], i[1:][within]
        rise, variance = self.value[b] - self.value[a], C[a, a] + C[b, b] - 2 * C[a, b]
        cost = rise**2 / np.maximum(variance, 1e-12)
        due = self._too_fine(a, b) | self._misshapen(a, rise, cost) | self._against(a, b, rise)
        if not due.any():
            return False
        k = np.flatnonzero(due)[cost[due].round(9).argmin()]
        low, high = a[k], b[k]
        moves = C[high] - C[low]
        gain = moves / max(variance[k], 1e-12)
        self.value -= gain * rise[k]
        C -= np.outer(gain, moves)
        self.cells[low] = np.concatenate([self.cells[low], self.cells[high]])
        self.counts[low] += self.counts[high]
        self.alive[high] = False
        return True

    def _too_fine(self, a: Index, b: Index) -> Mask:
        many = self.ordered[a] & (np.bincount(self.owner[a])[self.owner[a]] >= self.limits.bins)
        small = self.counts.sum(axis=1) < self.limits.least * self.total * (1 - 1e-9)
        return np.asarray((many | small[a] | small[b]) & ~self.fixed[a])

    def _misshapen(self, a: Index, rise: Vector, cost: Vector) -> Mask:
        """The steps of a variable's weakest run, if it turns twice, or once for too little."""
        owner, up = self.owner[a], rise > 0
        starts = np.r_[True, (owner[1:] != owner[:-1]) | (up[1:] != up[:-1])][: len(a)]
        run = starts.cumsum() - 1
        worth, runs = np.bincount(run, cost)[run], np.bincount(owner[starts])[owner]
        weakest = np.full(len(self.scales), np.inf)
        np.minimum.at(weakest, owner, worth)
        turns = (worth == weakest[owner]) & ((runs > 2) | ((runs == 2) & (worth < TURN)))
        return np.asarray(np.where(np.abs(self.way[a]) == 1, rise * self.way[a] <= 0, turns))

    def _against(self, a: Index, b: Index, rise: Vector) -> Mask:
        """Steps that the two bins' own bad rates contradict. A condition overrules them."""
        n, good = self.counts.sum(axis=1), self.counts[:, 1]
        pooled = (good[a] + good[b]) / (n[a] + n[b])
        error = np.sqrt(pooled * (1 - pooled) * (1 / n[a] + 1 / n[b]) / self.efficiency)
        gap = (good[b] / n[b] - good[a] / n[a]) * np.sign(rise)
        return np.asarray((gap < -CLEAR * error) & np.isnan(self.way[a]))

    def shape(self, j: int) -> Shape:
        i = self._in_order()
        own = i[self.owner[i] == j]
        return Shape([self.cells[k] for k in own], np.sign(np.diff(self.value[own])))
