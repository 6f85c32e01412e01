"""A near-optimum, by Newton steps on hinges whose kinks are rounded over a shrinking width.

This is only a guess: it decides how long the exact stage takes, never what it finds.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.solver.problem import Solution, Start, Status, TallLP, Terms
from discrim.solver.rounded import LEEWAY, Guess, Local, Scope, measure
from discrim.solver.step import Stepper

MOST_PASSES = 100
SETTLED = 0.25  # a step that moves margins by less than this many widths is the last at its width
MOST_CELLS = 2**23  # of the rows that are copied in order to leave the others behind


def guess(
    lp: TallLP, start: Start, count: int, weight: float, wanted: int, limit: float
) -> tuple[Guess, Scope | None]:
    """Shrink the width until about `wanted` of the `count` rows, of total `weight`, lie within.

    Also returns the rows that were copied on the way, if any. Stops early if some |z_j| passes
    `limit`, as it does when the problem is unbounded.
    """
    whole, few = Scope(lp.rows, lp.c, count), 300 * len(lp.c) + 3000
    if start.share >= 0.5 and count > 8 * few:  # the first steps need only a sample
        rough = _Newton(lp.side, whole.sampled(few / count), start, weight)
        rough.steps = MOST_PASSES - 15
        if (step := rough.settle(np.inf, limit)) is not None:
            start = start.closer(rough.at.z + step, 1 / 4)
    newton = _Newton(lp.side, whole, start, weight)
    stalled, before = 0, np.inf
    while (step := newton.settle(wanted, limit)) is not None:
        at, near = newton.at, newton.local.near
        # If shrinking sheds few rows, they are tied on a kink and no width will part them.
        stalled, before = stalled + 1 if near > 0.6 * before else 0, near
        if near <= 1.5 * wanted or at.width < 1e-6 * start.width or stalled > 3:
            return Guess(at.z + step, at.width, near), next(iter(newton.scopes[1:]), None)
        newton.shrink(step, max(0.2, wanted / near), tied=stalled > 0 or near < 8 * wanted)
    return replace(newton.at, z=np.clip(newton.at.z, -limit, limit), near=newton.local.near), None


def rounded_optimum(lp: TallLP, start: Start, count: int, within: float) -> Solution:
    """The optimum with the kinks rounded over the start's width, to `within` so many widths.

    The problem must be feasible and bounded, and have `count` rows, none of them hard.
    """
    # For many digits, a better Hessian saves more passes than it costs.
    newton = _Newton(lp.side, Scope(lp.rows, lp.c, count), start, 1, 40_000 * (within < 0.01))
    step = newton.settle(0, np.inf, within)
    z = newton.at.z + (0 if step is None else step)
    return Solution(Status.OPTIMAL, z, newton.value, newton.stepper.y)


class _Newton:
    """The point `at`, with the rounded problem's `local` model and its `value` there."""

    def __init__(
        self, side: Terms, scope: Scope, start: Start, weight: float, sampled: int = 0
    ) -> None:
        self.side, self.stepper, self.mean_weight = (
            side,
            Stepper(side, start.z),
            weight / scope.count,
        )
        self.scopes, self.steps, self.damping = [scope], 0, 1e-3
        p = len(start.z)
        self.sampled = max(sampled, 12 * p + 1000, min(50 * p + 500, 4500))  # rows for the Hessian
        self._close_in(Guess(start.z, start.width, scope.count * start.share))

    def _close_in(self, at: Guess) -> None:
        """Move there, leaving behind the rows far from a kink if they are most of them."""
        if LEEWAY * at.near < min(0.3 * self.scopes[-1].count, MOST_CELLS / len(at.z)):
            self.scopes.append(self.scopes[-1].narrowed(at))
        self._move_to(at)

    def _measure(self, at: Guess) -> tuple[Local, float]:
        scope, self.steps = self.scopes[-1], self.steps + 1
        rate = self.sampled / max(at.near, 1)
        local = scope.rows.total(partial(measure, at, rate))
        local = replace(local, gradient=local.gradient + scope.c)
        return local, local.value + float(scope.c @ at.z) + self.side.cost(at.z)

    def _move_to(self, at: Guess) -> None:
        self.at, (self.local, self.value) = at, self._measure(at)

    def _curvature(self) -> tuple[Matrix, float]:
        """The Hessian, damped where no row informs it, and its total weight."""
        mass = self.local.mass + self.mean_weight / self.at.width
        damping = max(self.damping, 1 / (1 + self.local.near) ** 2)
        return self.local.hessian + damping * mass * np.eye(len(self.at.z)), mass

    def settle(self, wanted: float, limit: float, settled: float = SETTLED) -> Vector | None:
        """Step until the next step hardly moves the margins, and return that one, or give up."""
        while self.steps < MOST_PASSES and np.abs(self.at.z).max() < limit:
            at, (H, mass), anchor = self.at, self._curvature(), self.scopes[-1].anchor
            step = self.stepper(at.z, self.local.gradient, H)
            move = np.sqrt(step @ H @ step / mass) / at.width  # of a typical margin, in widths
            if move < (settled if self.local.near > 1.5 * wanted else settled / 2):
                return step
            self._search(step, move)
            drift = self.at.z - (anchor or at).z
            if anchor and drift @ H @ drift / mass > (1.5 * anchor.width) ** 2:
                self.scopes.pop()  # the rows left behind may have reached their kinks
                self._move_to(Guess(at.z, 2 * at.width, 2 * at.near))
        return None

    def _search(self, step: Vector, move: float) -> None:
        """Go as far along the step as lowers the objective."""
        z, side, t = self.at.z, self.side, 1.0
        side_change = side.cost(z + step) - side.cost(z)
        slope = self.local.gradient @ step + side_change
        for _ in range(8):
            trial = Guess(z + t * step, self.at.width, self.local.near)
            local, value = self._measure(trial)
            if value < self.value or not side.allows(z):
                self.at, self.local, self.value = trial, local, value
                break
            # Where the tangents at both ends meet, which is exact if one kink is to blame.
            far_slope = max(local.gradient @ step + side_change, 1e-300)
            meeting = (far_slope * t - (value - self.value)) / (far_slope - slope)
            t = float(np.clip(meeting, t / 50, t / 2))
        self.damping = max(self.damping / 4, 1e-7) if t == 1 else min(self.damping * 4, 0.1)

    def shrink(self, step: Vector, factor: float, tied: bool) -> None:
        """With `tied`, the rows now within the width are expected to stay within it."""
        at, local = self.at, self.local
        if tied:
            gradient = local.gradient + (1 / factor - 1) * local.inner_gradient
            step = self.stepper(at.z, gradient, self._curvature()[0] / factor)
        self._close_in(Guess(at.z + step, at.width * factor, local.near * (1 if tied else factor)))
