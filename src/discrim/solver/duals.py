"""Every row's dual variable at an optimum, by which a column that was left out is priced."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from discrim.arrays import Index, Vector
from discrim.solver.problem import Rows, TallLP, Terms
from discrim.solver.vertex import vertex
from discrim.solver.working_set import ON, WorkingSet, on_kinks


@dataclass(frozen=True)
class Duals:
    """For one partition: the `slots` of its hinges that lie on a kink at z, and their `y`."""

    z: Vector
    slots: Index
    y: Vector

    def __call__(self, rows: Rows) -> Vector:
        """Each row's dual, summed over its goals."""
        y = rows.over_goals(rows.goals - rows.margins(self.z) > ON) * rows.u
        return np.asarray(y + np.bincount(self.slots % max(len(y), 1), self.y, len(y)))


def duals(lp: TallLP, z: Vector) -> tuple[Vector, Iterator[Duals]]:
    """Those of the side terms, and of each partition. No row may be hard.

    Off its kink a hinge's dual is 0 or u. The rest solve the LP that has only the kinks in it.
    """
    pieces, gradient = lp.rows.total(partial(on_kinks, z), count())
    kinks = WorkingSet.join(pieces)
    terms, which = kinks.merged()
    side, merged = np.split(_balancing(lp.c + gradient, lp.side + terms, z), [len(lp.side)])
    y = (merged / terms.high)[which] * kinks.u
    return side, (Duals(z, kinks.slot[kinks.part == k], y[kinks.part == k]) for k in count())


def _balancing(c: Vector, terms: Terms, z: Vector) -> Vector:
    """A y that proves z optimal. Without ties there is one kink for each variable, and one y."""
    short = terms.r - terms.A @ z
    y, kinks = np.where(short > 0, terms.high, terms.low), np.abs(short) <= ON
    if kinks.sum() == len(z):
        y[kinks] = 0
        with suppress(np.linalg.LinAlgError):
            y[kinks] = np.linalg.solve(terms.A[kinks].T, c - y @ terms.A)
            if ((terms.low <= y) & (y <= terms.high)).all():
                return y
    optimum = vertex(c, terms + Terms.box(len(z), 2 * np.abs(z).max() + 1), z)
    assert optimum
    return optimum.y[: len(terms)]
