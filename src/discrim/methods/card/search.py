"""The exact optimum over every candidate step, by column generation.

Solve with a few steps, and price the others from a histogram of the duals y: a step should enter
if |Σ_i y_i s_i F_ij| > λ. The first rounds use rounded hinges, which only saves time.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, repeat

import numpy as np

from discrim.arrays import Mask, Vector
from discrim.features import Cases
from discrim.methods.card.program import Program
from discrim.methods.card.steps import StepRows
from discrim.solver import Guess, Rows, Solution, Start, duals, rounded_optimum, solve

WIDTH = 0.5  # at which the seven rounded hinges join into one curve
ROUNDS = 8
CLOSE = 0.9  # of λ: a step with this price on the rounded hinges may well enter on the sharp ones


@dataclass(frozen=True)
class Optimum:
    program: Program
    solution: Solution

    @classmethod
    def exact(cls, program: Program, z: Vector, share: float) -> "Optimum":
        """`z` is a guess, which may have about this `share` of the cases on a kink's wrong side."""
        # With 0/1 features many cases tie, and HiGHS parts them sooner than Newton's method.
        held = int(5 * len(z) + program.grid.rows.sum() / 100)
        return cls(program, solve(program.lp, Start(z, WIDTH * share, share), wanted=held))

    @classmethod
    def rounded(cls, program: Program, z: Vector, within: float) -> "Optimum":
        """With each goal spread evenly over its own unit of the margin."""
        count = program.grid.rows.sum()
        return cls(program, rounded_optimum(program.lp, Start(z, WIDTH, 1), count, within))

    @property
    def z(self) -> Vector:
        return np.where(np.abs(self.solution.z) > 1e-7, self.solution.z, 0)

    @property
    def tables(self) -> list[Vector]:
        return self.program.steps.tables(self.z)

    @property
    def mean(self) -> float:
        """The mean score."""
        grid = self.program.grid
        total = sum(scale.sizes @ x for scale, x in zip(grid.scales, self.tables, strict=True))
        return float(total / grid.n.sum() - self.z[-1])

    def trimmed(self) -> "Optimum":
        """The same, without the steps whose weight is 0."""
        z = self.z
        return Optimum(
            self.program.only(z[:-1] != 0),
            replace(self.solution, z=z[np.append(z[:-1] != 0, True)]),
        )


def best_steps(full: Program) -> Optimum:
    """The optimum of the `full` programme, with just the steps that it uses."""
    needed, (may_fall, may_rise) = _needed(full), full.ways
    full.only(needed).check()
    kept, z = needed, np.zeros(len(full.steps) + 1)

    def excess(side: Vector, of_rows: Iterable[Callable[[Rows], Vector]]) -> Vector:
        """Each candidate's price, over λ."""
        by_cell = full.grid.cases.total(partial(_by_cell, full.only(kept).rows), of_rows)
        price = full.steps.sums(by_cell) + full.pull(kept, side)
        price = np.maximum(price * may_rise, -price * may_fall) / full.penalty.clip(1e-9)
        return np.where(kept, 0, price)

    for _ in range(ROUNDS):
        own = np.append(kept, True)
        rough = Optimum.rounded(full.only(kept), z[own], 1).solution
        z[own] = rough.z
        prices = excess(rough.duals, repeat(partial(_rounded_duals, Guess(rough.z, WIDTH))))
        if prices.max(initial=0) < 1.05:
            break
        z[np.abs(z) < 1e-7] = 0
        kept = needed | (z[:-1] != 0) | (_peaks(full, prices) & (prices > 1))
    kept = kept | (prices > CLOSE)
    for share in chain([0.25], repeat(0.03)):
        own = np.append(kept, True)
        optimum = Optimum.exact(full.only(kept), z[own], share)
        z[own] = optimum.z
        prices = excess(*duals(optimum.program.lp, optimum.solution.z))
        if prices.max(initial=0) <= 1 + 1e-6:
            break
        kept = kept | (prices > CLOSE)
    return optimum.trimmed()


def _by_cell(
    rows_of: Callable[[Cases], StepRows], cases: Cases, duals: Callable[[Rows], Vector]
) -> tuple[Vector, ...]:
    rows = rows_of(cases)
    y = duals(rows) * rows.side
    return tuple(rows.by_cell(y, j) for j in range(rows.A.shape[1]))


def _rounded_duals(at: Guess, rows: Rows) -> Vector:
    return np.asarray((rows.over_goals(np.clip(at.shortfall(rows), -1, 1)) + 1) / 2 * rows.u)


def _peaks(program: Program, prices: Vector) -> Mask:
    """Neighbouring steps are nearly the same, so only the best of each run is worth trying."""
    peaks = np.ones(len(prices), dtype=bool)
    for scale, span in zip(program.grid.scales, program.steps.spans, strict=True):
        if scale.ordered and span.stop - span.start > len(scale.apart):
            own = slice(span.start, span.stop - len(scale.apart))
            around = np.r_[0, prices[own], 0]
            peaks[own] = prices[own] >= np.maximum(around[:-2], around[2:])
    return peaks


def _needed(program: Program) -> Mask:
    """Features enough to meet the conditions, if any can: one for each way of entering them."""
    needed, size = np.zeros(len(program.steps), dtype=bool), len(program.steps) + 1
    if not program.lp.side.allows(np.zeros(size)):
        A = np.vstack([program.lp.side.A[size - 1 :, :-1], *program.ways])
        A[:-2] = np.round(A[:-2] / np.abs(A[:-2]).max(axis=0).clip(1e-300), 9)
        needed[np.unique(A, axis=1, return_index=True)[1]] = True
    return needed
