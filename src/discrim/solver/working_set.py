"""The few hinges that HiGHS sees, and the passes that pick them.

Every other hinge max(0, r − a·z) is replaced by θ·(r − a·z), with θ in [0, 1] its slope at the
guess. That never exceeds the hinge, and equals it if the row stays on its side or on its kink.
"""

from dataclasses import dataclass

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.solver.problem import Rows, Terms
from discrim.solver.rounded import LEEWAY, Guess, thinned

BAND = 1.3  # hinges within this many widths of their kink are held from the start
ON = 1e-7  # of a kink


@dataclass(frozen=True)
class WorkingSet:
    """Hinges, each known by its partition and its slot there. `urgency` ranks them."""

    A: Matrix
    r: Vector
    u: Vector
    theta: Vector
    part: Index
    slot: Index
    kind: Index
    urgency: Vector

    def __len__(self) -> int:
        return len(self.r)

    @classmethod
    def join(cls, pieces: list["WorkingSet"]) -> "WorkingSet":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in pieces), strict=True)))

    def most_urgent(self, most: int) -> "WorkingSet":
        kept = _most_urgent(self.urgency, self.kind, most)
        return WorkingSet(*(values[kept] for values in vars(self).values()))

    def gradient(self) -> Vector:
        """Of the linear terms that stood for these hinges."""
        return np.asarray(-(np.where(self.theta > 0, self.u, 0) * self.theta) @ self.A)

    def terms(self) -> Terms:
        return self.merged()[0]

    def merged(self) -> tuple[Terms, Index]:
        """Equal hinges as one term, in an order that the rows' does not sway, and each one's."""
        table = np.column_stack([self.A, self.r])
        order = np.argsort(np.einsum("ij,j->i", table, np.sin(np.arange(table.shape[1]) + 1.0)))
        table = table[order]
        fresh = np.ones(len(table), dtype=bool)
        fresh[1:] = (table[1:] != table[:-1]).any(axis=1)
        which = np.empty(len(table), dtype=int)
        which[order] = fresh.cumsum() - 1
        return Terms.of(table[fresh, :-1], table[fresh, -1], 0, np.bincount(which, self.u)), which


def _most_urgent(urgency: Vector, kind: Index, most: int) -> Index:
    """Positions of the `most` most urgent of each kind."""
    if len(kind) <= most:
        return np.arange(len(kind))
    kinds = (np.flatnonzero(kind == k) for k in np.flatnonzero(np.bincount(kind)))
    return np.concatenate(
        [i if len(i) <= most else i[np.argpartition(-urgency[i], most)[:most]] for i in kinds]
    )


def _kinds(rows: Rows, i: Index) -> Index:
    return np.asarray(2 * rows.kinds(i) + np.isinf(rows.u[i]))


def _hold(rows: Rows, part: int, slot: Index, theta: Vector, urgency: Vector) -> WorkingSet:
    g, i = np.divmod(slot, len(rows.u))
    r, u, parts = rows.goals_at(g, i), rows.weights_at(g, i), np.full(len(i), part)
    return WorkingSet(rows.take(i), r, u, theta, parts, slot, _kinds(rows, i), urgency)


def _slopes(t: Matrix, u: Vector) -> Matrix:
    """θ from the shortfall at the guess. A hard row that is not held is taken to be satisfied."""
    theta: Matrix = np.clip(t, -1, 1)
    theta += 1
    theta *= np.isfinite(u) / 2
    return theta


def _soft(rows: Rows) -> Vector:
    return np.where(np.isinf(rows.u), 0, rows.u)


def everything(rows: Rows, part: int) -> list[WorkingSet]:
    slot = np.flatnonzero(np.tile(rows.u > 0, len(rows.goals)))
    return [_hold(rows, part, slot, np.zeros(len(slot)), np.zeros(len(slot)))]


def around(at: Guess, rate: float, rows: Rows, part: int) -> tuple[list[WorkingSet], Vector]:
    """A share `rate` of the hinges near their kink, and the gradient of all the linear terms."""
    t = at.shortfall(rows)
    theta = _slopes(t, rows.u)
    slot = np.flatnonzero((np.abs(t) < BAND) & (rows.u > 0))
    slot = slot[thinned(rows, slot % max(len(rows.u), 1), rate)[0]]
    near = _hold(rows, part, slot, theta.ravel()[slot], np.zeros(len(slot)))
    return [near], -rows.combine(rows.over_goals(theta) * _soft(rows))


def on_kinks(z: Vector, rows: Rows, part: int) -> tuple[list[WorkingSet], Vector]:
    """The hinges on their kink at z, and the gradient of the rest."""
    short = rows.goals - rows.margins(z)
    slot = np.flatnonzero((np.abs(short) <= ON) & (rows.u > 0))
    held = _hold(rows, part, slot, np.zeros(len(slot)), np.zeros(len(slot)))
    return [held], -rows.combine(rows.over_goals(short > ON) * _soft(rows))


def crossings(anchor: Guess, z: Vector, rows: Rows) -> tuple[int, float]:
    """How many hinges left behind at the anchor have changed sides, and all hinges' value."""
    t, short = anchor.shortfall(rows), rows.goals - rows.margins(z)
    crossed = (np.abs(t) > 0.999 * LEEWAY) & ((t > 0) != (short > 0)) & (rows.u > 0)
    return int(np.count_nonzero(crossed)), float(rows.over_goals(np.maximum(short, 0)) @ rows.u)


def offenders(
    at: Guess, z: Vector, most: int, rows: Rows, part: int, held: Index
) -> tuple[list[WorkingSet], int, float]:
    """The worst hinges whose linear term is wrong at z, their full count, and all hinges' value."""
    short = rows.goals - rows.margins(z)
    value = float(rows.over_goals(np.maximum(short, 0)) @ _soft(rows))
    t = at.shortfall(rows)
    tolerance = 1e-9 + 1e-13 * np.abs(z).max()
    wrong = (short > tolerance) & ((t < 1) | np.isinf(rows.u))
    wrong |= (short < -tolerance) & (t > -1) & np.isfinite(rows.u)
    wrong &= rows.u > 0
    wrong.ravel()[held] = False
    slot = np.flatnonzero(wrong)
    i = slot % max(len(rows.u), 1)
    hard, t = np.isinf(rows.u[i]), t.ravel()[slot]
    # The optimum is near the guess, so the soft hinges that matter are those nearest their kink.
    urgency = np.where(hard, short.ravel()[slot], -np.abs(t))
    theta = _slopes(t, rows.u[i])
    kept = _most_urgent(urgency, _kinds(rows, i), most)
    return [_hold(rows, part, slot[kept], theta[kept], urgency[kept])], int((~hard).sum()), value
