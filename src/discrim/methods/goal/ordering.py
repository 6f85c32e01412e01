"""The best orders of the groups along one score, by branch and bound.

A node fixes some groups at each end and leaves the middle open. Its programme holds the middle
groups between the two ends, which bounds from below every order that completes it. Where the groups
do not lie along one score the bounds are weak, and it settles for the best that it can find.
"""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations, count, permutations
from math import inf

import numpy as np

from discrim.methods.goal.program import Optimum, Program
from discrim.methods.goal.tiered import Steps
from discrim.progress import tracked
from discrim.solver import Status

MOST_PROGRAMMES = 10_000
TRIAL = 200  # programmes, after which it is worth asking whether the search can end in time
DIVES = 16
Order = tuple[int, ...]
Ends = tuple[Order, Order]


@dataclass(frozen=True)
class Search:
    """The best orders, best first, and how many programmes were solved.

    If the first is not proved the best, `bound` is the least that any order's objective could be.
    """

    ranked: list[Optimum]
    solved: int
    bound: float | None = None


def search(
    g: int, program: Callable[[Steps], Program], mirrored: bool, wanted: int, prove: bool = True
) -> Search:
    """If `mirrored`, an order and its reverse are the same rule, and only one is tried."""
    tree, ranked = _Tree(g, program, mirrored), list[Optimum]()
    heap: list[tuple[float, int, Ends]] = []
    fresh, limit, hopeful = tree.roots, TRIAL * prove, prove
    for _ in tracked(count(), "Searching for the order", None):
        for ends in fresh:
            if (bound := tree.bound(ends)) < inf:
                # Among equal bounds the deepest goes first, so that ties end quickly.
                heapq.heappush(heap, (bound, len(tree.middle(ends)), ends))
        if not heap:
            break
        if len(tree.solved) > limit:
            if not (hopeful and tree.size(tree.good_orders()) < MOST_PROGRAMMES):
                break
            limit, hopeful = MOST_PROGRAMMES, False
        _, _, ends = heapq.heappop(heap)
        fresh = tree.branches(ends)
        if not fresh:
            ranked.append(tree.optimum(ends))
        if len(ranked) == wanted:
            break
    if ranked:
        return Search(ranked, len(tree.solved))
    if heap and (good := tree.good_orders()):
        return Search(list(map(tree.optimum, good[:wanted])), len(tree.solved), heap[0][0])
    raise program([(j,) for j in range(g)]).conflict()


@dataclass
class _Tree:
    """`solved` has each node's optimum so far, or None where there is none."""

    g: int
    program: Callable[[Steps], Program]
    mirrored: bool
    solved: dict[Ends, Optimum | None] = field(default_factory=dict)

    @property
    def roots(self) -> list[Ends]:
        pairs = (combinations if self.mirrored else permutations)(range(self.g), 2)
        return [((a,), (b,)) for a, b in pairs]

    def middle(self, ends: Ends) -> Order:
        return tuple(j for j in range(self.g) if j not in ends[0] + ends[1])

    def branches(self, ends: Ends) -> list[Ends]:
        (low, high), middle = ends, self.middle(ends)
        each = (((*low, j), high) if len(low) == len(high) else (low, (j, *high)) for j in middle)
        return list(each) if len(middle) > 1 else []

    def leaf(self, order: Order) -> Ends:
        order = order[::-1] if self.mirrored and order[0] > order[-1] else order
        return order[: self.g // 2], order[self.g // 2 + 1 :]

    def bound(self, ends: Ends) -> float:
        if ends not in self.solved:
            middle = self.middle(ends)
            node = self.program([*zip(ends[0]), *([middle] if middle else []), *zip(ends[1])])
            solution = node.attempt()
            self.solved[ends] = (
                Optimum(node, solution) if solution.status is Status.OPTIMAL else None
            )
        optimum = self.solved[ends]
        return round(optimum.objective, 9) if optimum else inf

    def optimum(self, ends: Ends) -> Optimum:
        optimum = self.solved[ends]
        assert optimum
        return optimum

    def good_orders(self) -> list[Ends]:
        """Best first. Each root's score suggests one, and the best few are improved by swaps."""

        def best_first(nodes: Iterable[Ends]) -> list[Ends]:
            feasible = (ends for ends in set(nodes) if self.bound(ends) < inf)
            return sorted(feasible, key=lambda ends: (self.bound(ends), ends))

        def by_score(ends: Ends) -> Ends:
            optimum = self.optimum(ends)
            means = (optimum.program.space.means @ optimum.standardized).round(9)
            return self.leaf(tuple(np.argsort(means, kind="stable").tolist()))

        known, improved = best_first(map(by_score, best_first(self.roots))), set[Ends]()
        while fresh := [ends for ends in known[:3] if ends not in improved]:
            x = self.optimum(fresh[0]).program.order
            swaps = (self.leaf((*x[:k], x[k + 1], x[k], *x[k + 2 :])) for k in range(self.g - 1))
            known, improved = (
                best_first([*known, *swaps, by_score(fresh[0])]),
                {*improved, fresh[0]},
            )
        return known

    def size(self, good: list[Ends]) -> float:
        """How many programmes a proof would take, by Knuth's (1975) random dives.

        The largest estimate is left out, as a rare deep dive overstates it by far.
        """
        rng, sizes, best = np.random.default_rng(0), [], self.bound(good[0]) if good else inf
        for _ in range(DIVES):
            nodes, width, size = self.roots, 1, 0
            while nodes:
                width *= len(nodes)
                size, ends = size + width, nodes[rng.integers(len(nodes))]
                nodes = self.branches(ends) if self.bound(ends) < best else []
            sizes.append(size)
        return float(np.mean(sorted(sizes)[:-1]))
