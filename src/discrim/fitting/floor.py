"""Moving the cut-offs until a given share of every group's new cases will be found.

The rule of least loss under such floors raises only the groups that fall short, each just far
enough (Neyman and Pearson). Raising one can only cost the others, so doing it in turn climbs to
the least offsets that will do. If that comes to raising every group, none will.
"""

from bisect import bisect_left
from dataclasses import dataclass
from math import ceil

import numpy as np
from msgspec import structs

from discrim.arrays import Mask, Matrix, Vector
from discrim.errors import option, require
from discrim.features import Cases, Design
from discrim.features.keys import key_of
from discrim.features.random import SUBSAMPLE, uniform
from discrim.fitting.held_out import held_out
from discrim.fitting.hit_rate import share_to_find
from discrim.model import Model, Prediction
from discrim.validation import ConfusionMatrix
from discrim.validation.schemes import Derive

STEP = 0.01  # of log-odds, past what is needed, lest two groups outbid each other by a hair
MOST_ROUNDS = 500


def with_floor(model: Model, design: Design, rate: float, derive: Derive) -> Model:
    """A fold that cannot reach the rate takes the highest whole percentage that it can."""
    groups = _held_out_groups(model, design, derive)
    offsets = _least_offsets(groups, rate)
    if offsets is None:
        percents = range(1, ceil(rate * 100))
        most = bisect_left(percents, True, key=lambda x: _least_offsets(groups, x / 100) is None)
        less = f"Give {option('hit_rate', most / 100)} or less, use" if most else "Use"
        require(
            design.sample.in_fold,
            f"No cut-offs let this rule find {rate * 100:g}% of every group: the most that all can "
            f"reach at once is {most}%. {less} more variables, or name one group in "
            f"{option('interest')}.",
        )
        offsets = _least_offsets(groups, most / 100) if most else np.zeros(len(groups))
    return structs.replace(model, rule=structs.replace(model.rule, offsets=offsets))


def worst_group(matrix: ConfusionMatrix) -> int:
    """The group with the lowest hit rate, of those that were tested."""
    return int(np.where(matrix.sizes > 0, matrix.hit_rates, np.inf).argmin())


@dataclass(frozen=True)
class _Group:
    """`leads[k]` is how far group k's decision value is above its own, for each of its cases.

    They have weights `w`, and the whole group has an effective size of `n`.
    """

    leads: Matrix
    w: Vector
    n: float

    def needed(self, offsets: Vector, rate: float) -> float:
        """Its own offset, beside these of the others."""
        shortfalls = (self.leads + offsets[:, None]).max(axis=0)
        order = np.argsort(shortfalls)
        found = self.w[order].cumsum()
        share = max(share_to_find(rate, self.n), 0)
        return float(shortfalls[order[np.searchsorted(found, (share - 1e-9) * found[-1])]])


def _least_offsets(groups: list[_Group], rate: float) -> Vector | None:
    offsets = np.zeros(len(groups))
    for _ in range(MOST_ROUNDS):
        before = offsets.copy()
        for j, group in enumerate(groups):
            if (needed := group.needed(offsets, rate)) >= offsets[j]:
                offsets[j] = needed + STEP
            if offsets.min() > 0 or np.isinf(needed):
                return None
        if (offsets == before).all():
            return offsets
    return None


def _held_out_groups(model: Model, design: Design, derive: Derive) -> list[_Group]:
    """Of a large group some thousands of cases will do, and they take only one pass to gather."""
    sample, n = design.sample, design.effective.n
    values = held_out(_decision_values, model, design, int(n.argmin()), derive)
    chance = SUBSAMPLE / np.maximum(sample.counts[0], 1)

    def some(cases: Cases) -> list[Vector]:
        drawn = (uniform(2**23, key_of(cases)) < chance[cases.y]) & (cases.w > 0)
        cases = cases[np.flatnonzero(drawn)]
        return [values(cases), cases.y, cases.w]

    D, y, w = map(np.concatenate, zip(*sample.cases.each(some), strict=True))
    groups = []
    for j in range(len(n)):
        # A case that cannot be scored is missed whatever the offsets.
        leads = (D[y == j] - D[y == j, j : j + 1]).T
        leads[np.isnan(leads)] = np.inf
        leads[j] = -np.inf
        groups.append(_Group(np.ascontiguousarray(leads), w[y == j], n[j]))
    return groups


def _decision_values(prediction: Prediction, scored: Mask) -> Matrix:
    return np.where(scored, prediction.decision_values, np.nan).T
