"""A card against the score that it would replace, on the cases that have both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.distributions import Test, z_test
from discrim.errors import DataError, option
from discrim.features import Cases
from discrim.features.keys import INCUMBENT
from discrim.partitions.histogram import Histogram
from discrim.validation.delong import Gini, Placements, variance
from discrim.validation.lending import Applicants, Lending

Repeats = Callable[[Cases], list[Applicants]]


@dataclass(frozen=True)
class Challenge:
    """The incumbent score in `column` is read in whichever direction ranks the cases better.

    `test` is DeLong's, that the two have the same AUC. `swaps[i, j]` holds the weights of the bad
    and the good cases that the card refuses (i = 0) or accepts (1), and that the incumbent refuses
    (j = 0) or accepts (1) when it approves as many. `left_out` is the share that lack a score.
    """

    column: str
    high_is_good: bool
    card: Gini
    incumbent: Gini
    ks: tuple[float, float]
    test: Test
    swaps: Matrix
    left_out: float

    @classmethod
    def of(cls, lending: Lending, column: str) -> "Challenge":
        """Two passes: one ranks the cases by each score, and one compares them case by case."""
        cases, squares = lending.outcome.sample.cases, lending.outcome.squares
        repeats = partial(_with_both, lending.applicants)
        points, scores, approved = cases.total(partial(_ranked, repeats))
        if not scores.weights.any(axis=1).all():
            raise DataError(
                f"Column {column!r} has no score for any tested case of one group, so there is "
                f"nothing to compare. Fill it in, or leave out {option('against')}."
            )
        ours, theirs = Placements(points), Placements(scores)
        sign = 1 if theirs.auc >= 0.5 else -1
        accepts = _accepting(scores.weights.sum(axis=0)[::sign], approved)[::sign]

        def sums(cases: Cases) -> tuple[Matrix, Matrix]:
            old = cases.extras[INCUMBENT]
            parts, swaps = np.zeros((4, 2, len(old))), np.zeros((2, 2, 2))
            before = accepts[scores.bins(old)]
            for points, now, w in repeats(cases):
                mine, other = ours.errors(points, w), sign * theirs.errors(old, w)
                parts += [mine, other, mine - other, w]
                swaps += np.einsum("in,jn,kn->ijk", [~now, now], [1 - before, before], w)
            return squares(parts, cases), swaps

        (*errors, weights), swaps = cases.total(sums)
        of_card, of_incumbent, of_gap = (variance(x, ours.sizes**2 / weights) for x in errors)
        auc = max(theirs.auc, 1 - theirs.auc)
        n = ours.sizes.sum()  # as sums, which stay clear of what `z_test` takes for no variance
        return cls(
            column,
            sign > 0,
            Gini.of(ours.auc, of_card),
            Gini.of(auc, of_incumbent),
            (ours.ks, theirs.ks),
            z_test(n * (ours.auc - auc), n**2 * of_gap),
            swaps,
            max(0, round(1 - n / lending.scores.totals.sum(), 12)),
        )

    @property
    def bad_rates(self) -> tuple[float, float] | None:
        """Among those whom the card accepts, and those whom the incumbent does; if any are."""
        ours, theirs = self.swaps[1].sum(axis=0), self.swaps[:, 1].sum(axis=0)
        return (ours[0] / ours.sum(), theirs[0] / ours.sum()) if ours.any() else None


def _with_both(repeats: Repeats, cases: Cases) -> list[Applicants]:
    old = cases.extras[INCUMBENT]
    return [x._replace(weights=x.weights * ~np.isnan(x.points + old)) for x in repeats(cases)]


def _ranked(repeats: Repeats, cases: Cases) -> tuple[Histogram, Histogram, float]:
    """By the card and by the incumbent; and the weight that the card accepts."""
    each = repeats(cases)
    points, accepted, w = map(np.hstack, zip(*each, strict=True))
    old = np.tile(cases.extras[INCUMBENT], len(each))
    return Histogram.of(points, w), Histogram.of(old, w), float(w.sum(axis=0) @ accepted)


def _accepting(weights: Vector, approved: float) -> Vector:
    """The share of each bin, from the worst up, that is among the best `approved` of the weight.

    The cases tied at the cut-off are accepted in part, as drawing lots would do on average.

    >>> _accepting(np.array([4, 4, 2]), 3).tolist()
    [0.0, 0.25, 1.0]
    """
    better = weights.sum() - weights.cumsum()
    return np.asarray(np.clip((approved - better) / weights, 0, 1).round(9))
