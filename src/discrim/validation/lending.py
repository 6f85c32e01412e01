"""A scorecard under test: how well its points rank, and what each cut-off would accept.

Weights come in pairs of rows, for the bad cases and then the good, and are at any stated priors.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.features import Cases
from discrim.model.record import CardFigures
from discrim.model.rule import Rule
from discrim.model.scorecard import Scorecard
from discrim.partitions.histogram import Histogram
from discrim.validation.confusion import ConfusionMatrix, wilson
from discrim.validation.delong import Gini, Placements, variance
from discrim.validation.outcome import Validation
from discrim.validation.scoring import Scored


def by_outcome(y: Index, w: Vector, good: int) -> Matrix:
    """The weights as a pair of rows. A case of any third group is in neither."""
    return np.array([w * (y == 1 - good), w * (y == good)])


class Applicants(NamedTuple):
    """Some cases in one repeat. One that could not be scored has no points and is not accepted."""

    points: Vector
    accepted: Mask
    weights: Matrix


class Rate(NamedTuple):
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Lending:
    """`outcome` is a validation of cards on the scale of this one.

    If there is a common `cutoff`, in log-odds, each card's points are moved to bring its own there.
    """

    outcome: Validation
    card: Scorecard
    cutoff: float | None = None

    def aligned(self, rule: Rule) -> "Lending":
        """Where each fold found its own cut-off, so that this rule's decides as they did."""
        return replace(self, cutoff=rule.cutoff(self.card.good))

    @property
    def applicants(self) -> Callable[[Cases], list[Applicants]]:
        """In each repeat. The repeats share each case's weight, so that their sum is their mean."""
        scorers = self.outcome.weighted_scorers
        each = partial(_applicants, self.card, self.cutoff, len(scorers))
        return lambda cases: [each(score(cases)) for score in scorers]

    @cached_property
    def scores(self) -> Histogram:
        return self.outcome.sample.cases.total(partial(_scores, self.applicants))

    # The ranking

    @cached_property
    def placements(self) -> Placements | None:
        """None unless cases of both groups were scored."""
        return Placements(self.scores) if self.scores.weights.any(axis=1).all() else None

    @cached_property
    def gini(self) -> Gini | None:
        placements, applicants, squares = self.placements, self.applicants, self.outcome.squares
        if placements is None:
            return None

        def sums(cases: Cases) -> Matrix:
            repeats = applicants(cases)
            errors = sum(placements.errors(x.points, x.weights) for x in repeats)
            weights = sum(x.weights * ~np.isnan(x.points) for x in repeats)
            return squares(np.array([errors, weights]), cases)

        of_errors, of_weights = self.outcome.sample.cases.total(sums)
        return Gini.of(placements.auc, variance(of_errors, placements.sizes**2 / of_weights))

    # The decisions, each made at the cut-off of the case's own fold

    @cached_property
    def _accepted(self) -> Vector:
        good = self.card.good
        return np.asarray(self.outcome.expected.counts[[1 - good, good], good])

    @property
    def approval_rate(self) -> Rate:
        matrix = self.outcome.expected
        rate = min(1, float(self._accepted.sum() / matrix.sizes[:2].sum()))
        return Rate(rate, *wilson(rate, matrix.n))

    @property
    def bad_rate(self) -> Rate | None:
        """Among the accepted, if there are any."""
        if not self._accepted.any():
            return None
        rate = float(self._accepted[0] / self._accepted.sum())
        return Rate(rate, *wilson(rate, self.outcome.expected.n * self.approval_rate.value))

    def record(self, training: "Lending") -> CardFigures | None:
        if not (self.placements and self.gini and training.placements):
            return None
        return CardFigures(
            gini=self.gini.value,
            low=self.gini.low,
            high=self.gini.high,
            ks=self.placements.ks,
            training_gini=Gini.of(training.placements.auc, 0).value,
            approval_rate=self.approval_rate.value,
            bad_rate=self.bad_rate.value if self.bad_rate else None,
        )

    # Other cut-offs

    def at_cutoffs(self, points: Vector) -> Matrix:
        """The confusion matrices, (cut-offs, 2, 2), if cases are accepted from these points."""
        accepted = self.scores.at_least(points).T
        refused = np.maximum(self.scores.weights.sum(axis=1) - accepted, 0)
        bad_first = np.stack([refused, accepted], axis=2)
        return bad_first if self.card.good else bad_first[:, ::-1, ::-1]

    def costs_at(self, points: Vector, costs: Matrix) -> Vector:
        """The mean cost of a case at each of these cut-offs."""
        unscored = self.outcome.expected.unscored[:2]
        matrices = (ConfusionMatrix(counts, None, unscored) for counts in self.at_cutoffs(points))
        return np.array([matrix.cost(costs) for matrix in matrices])

    def round_cutoffs(self, most: int, tails: float) -> Vector:
        """About `most` or fewer, evenly spaced, across all scores but this share at each end."""
        low, high = self.scores.quantiles(tails, 1 - tails)
        least = max((high - low) / most, 1 if self.card.whole else self.card.double / 20)
        unit = 10 ** np.floor(np.log10(least))
        step = unit * min(k for k in (1, 2, 5, 10) if k * unit >= least)
        return np.asarray((np.arange(low // step, high // step + 2) * step).round(9))


def _applicants(card: Scorecard, cutoff: float | None, repeats: int, scored: Scored) -> Applicants:
    # By way of the log-odds, which even a fold that had no card gives.
    log_odds = scored.log_odds(card.good)
    if cutoff is not None:
        for i, prediction, _ in scored.parts:
            log_odds[i] += cutoff - prediction.rule.cutoff(card.good)
    points = card.scaling.points(log_odds).round(0 if card.whole else 9)
    weights = by_outcome(scored.y, scored.w / repeats, card.good)
    return Applicants(points, scored.choice == card.good, weights)


def _scores(applicants: Callable[[Cases], list[Applicants]], cases: Cases) -> Histogram:
    return reduce(add, (Histogram.of(x.points, x.weights) for x in applicants(cases)))
