"""A near-optimum, by Newton steps on hinges whose kinks are rounded over a shrinking width.

This is only a guess: it decides how long the exact stage takes, never what it finds.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.partitions import InMemory, Partitions
from discrim.solver.problem import Rows, Start, TallLP
from discrim.solver.step import Stepper

MOST_STEPS = 80
MOST_CELLS = 2**23  # of the rows that are copied in order to leave the others behind
LEEWAY = 2.5  # rows within this many widths of a kink are copied


@dataclass(frozen=True)
class Guess:
    """A point, and the rounding at which it is nearly optimal. `near` rows lie within it."""

    z: Vector
    width: float
    near: float = 0

    def shortfall(self, rows: Rows) -> Matrix:
        """r − a·z for each goal and row, in widths.

        A row of long reach, such as one with a rare dummy, gets a wider rounding. Otherwise no
        row would inform that dummy's weight.
        """
        t: Matrix = rows.goals - rows.margins(self.z)
        t *= (1 / self.width) / rows.reach
        return t


def thinned(rows: Rows, i: Index, rate: float) -> tuple[Index, Vector]:
    """Positions in `i` of an even sample that favours long reach, and each one's chance."""
    chance = np.minimum(1, rate * np.square(rows.reach[i]))
    kept = np.flatnonzero(np.diff(np.floor(0.5 + chance.cumsum()), prepend=0))
    return kept, chance[kept]


@dataclass(frozen=True)
class _Local:
    """The rounded hinges around a point. `mass` is the Hessian's total weight."""

    value: float
    gradient: Vector
    hessian: Matrix
    mass: float
    near: float

    def __add__(self, other: "_Local") -> "_Local":
        return _Local(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def _measure(at: Guess, rate: float, rows: Rows) -> _Local:
    t = at.shortfall(rows)
    s = np.clip(t, -1, 1)
    # The rounded hinge is (s + 1)²/4 within the width and t beyond: (s + 1)(2t − s + 1)/4.
    inside = s == t
    t += t - s + 1
    s += 1
    value = np.einsum("gi,gi->i", s, t) @ (rows.u * rows.reach) * at.width / 4
    gradient = rows.combine(s.sum(axis=0) * rows.u) / -2

    i = np.flatnonzero(inside.any(axis=0) & (rows.u > 0))
    kept, chance = thinned(rows, i, rate)
    j = i[kept]
    curvature = rows.u[j] * inside[:, j].sum(axis=0) / (2 * at.width * rows.reach[j] * chance)
    B = rows.take(j) * np.sqrt(curvature)[:, None]
    return _Local(float(value), gradient, B.T @ B, float(curvature.sum()), len(i))


def _split(at: Guess, rows: Rows) -> tuple[list[Rows], Vector]:
    """The hinges near their kink, and the gradient of the rest, which are linear around here."""
    t = at.shortfall(rows)
    g, i = np.divmod(np.flatnonzero((np.abs(t) <= LEEWAY) & (rows.u > 0)), len(rows.u))
    near = _Copied(rows.take(i), rows.goals_at(g, i)[None], rows.u[i], rows.reach[i])
    return [near], -rows.combine((t > LEEWAY).sum(axis=0) * rows.u)


@dataclass(frozen=True)
class _Copied(Rows):
    known_reach: Vector

    @property
    def reach(self) -> Vector:
        return self.known_reach


@dataclass(frozen=True)
class _Scope:
    """The rows still in play, chosen at `anchor`, and the linear term that stands for the rest."""

    rows: Partitions[Rows]
    c: Vector
    count: float
    anchor: Guess | None = None

    def narrowed(self, at: Guess) -> "_Scope":
        pieces, gradient = self.rows.total(partial(_split, at))
        A, goals, u, reach = zip(*(vars(piece).values() for piece in pieces), strict=True)
        rows = _Copied(np.vstack(A), np.hstack(goals), np.hstack(u), np.hstack(reach))
        return _Scope(InMemory([rows]), self.c + gradient, len(rows.u), at)


def guess(lp: TallLP, start: Start, count: int, weight: float, wanted: int, limit: float) -> Guess:
    """Shrink the width until about `wanted` of the `count` rows, of total `weight`, lie within.

    Stops early if some |z_j| passes `limit`, as it does when the problem is unbounded.
    """
    size = len(lp.c)
    scopes = [_Scope(lp.rows, lp.c, count)]
    stepper = Stepper(lp.side)
    at = Guess(start.z, start.width, count * min(1, start.width / 2))
    damping, stalled = 1e-3, 0

    def measure(at: Guess) -> tuple[_Local, float]:
        scope = scopes[-1]
        local = scope.rows.total(partial(_measure, at, (60 * size + 1000) / max(at.near, 1)))
        return local, local.value + float(scope.c @ at.z) + lp.side.cost(at.z)

    local, value = measure(at)
    value = np.inf  # the start may break the side conditions, so any first step is a gain
    for _ in range(MOST_STEPS):
        mass = local.mass + weight / count / at.width
        H = local.hessian + damping * mass * np.eye(size)
        step = stepper(at.z, scopes[-1].c + local.gradient, H)
        move = float(np.sqrt(step @ H @ step / mass)) / at.width  # of a typical margin, in widths
        trial = Guess(at.z + step, at.width, local.near)
        if not np.abs(trial.z).max() < limit:
            return replace(at, z=np.clip(np.nan_to_num(trial.z), -limit, limit))
        if TRACE:
            print(
                f"w={at.width:.4g} near={local.near} move={move:.3f} damp={damping:.2g} rows={scopes[-1].count} value={value:.10f}"
            )

        if move < SETTLED * (0.3 if local.near <= 1.5 * wanted else 1):
            if local.near <= 1.5 * wanted or at.width < 1e-6 * start.width or stalled > 2:
                return trial
            factor = max(SHRINK, min(0.5, 2 * move), wanted / local.near)
            before, at = local.near, Guess(trial.z, at.width * factor, local.near * factor)
            copied = LEEWAY * (at.near if not stalled else before)
            if copied < min(scopes[-1].count * NARROW, MOST_CELLS / size):
                scopes.append(scopes[-1].narrowed(at))
            local, value = measure(at)
            stalled = stalled + 1 if local.near > 0.9 * before else 0  # rows are tied on a kink
            continue

        anchor = scopes[-1].anchor
        if anchor is not None:
            drift = trial.z - anchor.z
            if drift @ H @ drift / mass > (DRIFT * anchor.width) ** 2:  # the rest no longer hold
                scopes.pop()
                at = replace(at, width=min(2 * at.width, start.width), near=2 * local.near)
                local, value = measure(at)
                continue
        tried, tried_value = measure(trial)
        if tried_value < value:
            at, local, value, damping = trial, tried, tried_value, max(damping / 5, 1e-6)
        else:
            damping = max(damping * 8, 0.02)
    return replace(at, near=local.near)


TRACE = False
SETTLED = 0.2
SHRINK = 1 / 6
NARROW = 0.3
DRIFT = 1.5
