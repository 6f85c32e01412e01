"""A two-group rule as points, with the reasons for each refusal."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf, log

import numpy as np
from msgspec import Struct

from discrim.arrays import Index, Matrix, Vector
from discrim.errors import require
from discrim.features import ARRAYS, Value
from discrim.model.rule import TIE, Prediction, Rule
from discrim.options import Label, Options


class Scaling(Options):
    """Cut-offs, flags and scorecards.

    Parameters
    ----------
    scorecard
        Make a scorecard, on which this one of two groups scores high.
    base_points
        The points that stand for the base odds.
    base_odds
        The odds on the good group at the base points.
    double_odds
        The points that double the odds.
    """

    scorecard: Label = None
    base_points: float = 600
    base_odds: float = 50
    double_odds: float = 20

    def check(self) -> None:
        require(
            0 < self.base_odds < inf and 0 < self.double_odds < inf and abs(self.base_points) < inf,
            "The base odds, and the points that double them, must be above 0.",
        )

    @property
    def factor(self) -> float:
        """Points for one unit of log-odds."""
        return self.double_odds / log(2)

    def points(self, log_odds: Value) -> Value:
        return (log_odds - log(self.base_odds)) * self.factor + self.base_points

    def log_odds(self, points: Value) -> Value:
        return (points - self.base_points) / self.factor + log(self.base_odds)


class Scorecard(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """`base` points stand for `odds` to 1 on group `good`, and `double` more for twice the odds.

    `average` holds the training means of the features less the rule's origin. A case within
    `refer` points of the cut-off is too close to call. A refusal gets up to `reasons` reasons.
    On a `whole` card the rule's one score is the points, and is always a whole number.
    """

    good: int
    average: Vector
    base: float
    odds: float
    double: float
    refer: float
    reasons: int
    whole: bool = False

    @property
    def scaling(self) -> Scaling:
        return Scaling(base_points=self.base, base_odds=self.odds, double_odds=self.double)

    def points(self, prediction: Prediction) -> Value:
        if self.whole:
            return prediction.scores[0]
        return self.scaling.points(prediction.log_odds(self.good))

    def linear(self, rule: Rule) -> tuple[Vector, float]:
        """The points for a unit of each feature, and the points of the average case."""

        def points(scores: Matrix) -> Vector:
            logs = rule.link.log_posteriors(ARRAYS, list(scores))
            return np.asarray(self.scaling.points(logs[self.good] - logs[1 - self.good]))

        k = len(rule.constants)
        per_score = points(np.eye(k)) - points(np.zeros((k, 1)))
        average = self.average @ rule.weights + rule.constants
        return rule.weights @ per_score, float(points(average[:, None])[0])

    def cutoff(self, rule: Rule) -> float:
        """The points from which a case is accepted. On a tie the first group wins."""
        least = self.scaling.points(rule.cutoff(self.good) + (TIE if self.good else -TIE))
        return ceil(least) if self.whole else float(least)


@dataclass(frozen=True)
class Points:
    """A scorecard's steps in some algebra. `owners` gives each feature's variable."""

    card: Scorecard
    prediction: Prediction
    owners: Index

    @cached_property
    def total(self) -> Value:
        points = self.card.points(self.prediction)
        return self.prediction.ops.let("points", points)

    @property
    def referred(self) -> Value:
        """The condition that a case is too close to call."""
        past = self.total - self.card.cutoff(self.prediction.rule)
        return (past < self.card.refer) & (past > -self.card.refer)

    @cached_property
    def reasons(self) -> list[Value]:
        """The variables on which a refused case falls furthest below the average; else −1."""
        card, prediction, ops = self.card, self.prediction, self.prediction.ops
        per_unit, _ = card.linear(prediction.rule)
        weights = per_unit[:, None] * (self.owners[:, None] == np.unique(self.owners))
        lost = ops.linear("points lost", prediction.F, -weights, card.average @ weights)
        refused = ops.equal(prediction.choice, 1 - card.good)
        reasons: list[Value] = []
        for r in range(1, min(card.reasons, len(lost)) + 1):
            if reasons:
                left = (ops.where(ops.equal(reasons[-1], j), 0, x) for j, x in enumerate(lost))
                lost = [ops.let(f"points lost {j} after {r - 1}", x) for j, x in enumerate(left, 1)]
            most = ops.let(f"most lost {r}", ops.maximum(lost))
            reason = ops.where(refused & (most >= 1000 * TIE), ops.first(lost, most - TIE), -1)
            reasons.append(ops.let(f"reason {r}", reason))
        return reasons
