"""What would happen at other cut-offs, from counts that add up across partitions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.validation.scoring import Scored

BINS = 8192  # of the log-odds, finest near 0; two cases in one bin count as tied
CUTOFFS = np.arange(1, 100) / 100
_STRETCH, _LIMIT = 20, 9.5


@dataclass(frozen=True)
class Ranking:
    """How well its probability picks out one group: weights by bin, from the likeliest down."""

    members: Vector
    others: Vector

    @cached_property
    def roc(self) -> tuple[Vector, Vector]:
        """The shares of the others and of the members caught, as the cut-off falls."""
        used = self.members + self.others > 0
        others, members = (
            np.r_[0, w[used].cumsum() / (w.sum() or 1)] for w in (self.others, self.members)
        )
        return others, members

    @property
    def auc(self) -> float | None:
        others, members = self.roc
        return float(np.trapezoid(members, others)) if others[-1] and members[-1] else None

    @property
    def parts(self) -> Vector:
        """What a member in each bin, and then another case, adds to n·(AUC − ½).

        The AUC less ½ is the members' mean rank less the others', with ranks from 0 to 1.
        """
        everyone = self.members + self.others
        if self.auc is None:
            return np.zeros(2 * BINS)
        rank = 0.5 - (everyone.cumsum() - everyone / 2) / everyone.sum()
        return np.concatenate([rank / self.share, -rank / (1 - self.share)])

    @property
    def ks(self) -> float:
        return float(np.abs(np.subtract(*self.roc)).max())

    @property
    def share(self) -> float:
        return float(self.members.sum() / (self.members.sum() + self.others.sum()))

    @cached_property
    def tenths(self) -> Matrix:
        """By tenth of the cases, likeliest first: mean probability, and share who are members."""
        everyone = self.members + self.others
        log_odds = np.sinh(np.linspace(_LIMIT, -_LIMIT, BINS)) / _STRETCH
        sums = [everyone * (1 + np.tanh(log_odds / 2)) / 2, self.members]
        depth, marks = np.r_[0, everyone.cumsum()], np.linspace(0, everyone.sum(), 11)
        return np.asarray(
            np.diff([np.interp(marks, depth, np.r_[0, x.cumsum()]) for x in sums]) / marks[1]
        )


def _slots(scored: Scored) -> Iterator[Index]:
    """For each group, each case's bin. Those of other groups come after all the members' bins."""
    p, place = scored.probabilities(), np.empty(0)
    for j in range(scored.g):
        if j and scored.g == 2:  # the other group's ranking, turned round
            place = 1 - place
        else:
            log_odds = np.log(p[j] / np.delete(p, j, axis=0).sum(axis=0))
            place = np.clip((1 - np.arcsinh(log_odds * _STRETCH) / _LIMIT) / 2, 0, 1)
        yield (scored.y != j) * BINS + np.rint(place * (BINS - 1)).astype(int)


def rank_counts(scored: Scored) -> Matrix:
    """Shape (g, 2, bins): for each group, its members and then the others."""
    w = scored.w * (scored.choice < scored.g)
    return np.array([np.bincount(slot, w, 2 * BINS).reshape(2, BINS) for slot in _slots(scored)])


def auc_parts(parts: Matrix, scored: Scored) -> Vector:
    """Each case's part in the excess of the groups' AUCs over ½, by their `Ranking.parts`."""
    each = sum(own[slot] for own, slot in zip(parts, _slots(scored), strict=True))
    return np.asarray(each * scored.w * (scored.choice < scored.g))


def cutoff_counts(focus: int, scored: Scored) -> Matrix:
    """Shape (cut-offs, g, g): the confusion matrix if `focus` is assigned above each cut-off.

    Other cases go to the best of the remaining groups.
    """
    g, values = scored.g, scored.decision_values()
    values[focus] = -np.inf
    passed = (np.ceil(100 * scored.probabilities()[focus]) - 1).clip(0).astype(np.intp)
    slot = (passed * g + scored.y) * g + values.argmax(axis=0)
    counts = np.bincount(slot, scored.w * (scored.choice < g), (len(CUTOFFS) + 1) * g * g)
    below = counts.reshape(-1, g, g).cumsum(axis=0)
    matrices = below[:-1].copy()
    matrices[:, :, focus] += (below[-1] - below[:-1]).sum(axis=2)
    return matrices
