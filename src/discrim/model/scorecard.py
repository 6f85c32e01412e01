"""A two-group rule as points, with the reasons for each refusal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from math import ceil, inf, log
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from discrim.arrays import Matrix, Vector
from discrim.errors import counted, require
from discrim.features import ARRAYS, Binned, Category, Number, Schema, Value
from discrim.features.terms import Bin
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
        super().check()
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

    A case within `refer` points of the cut-off is too close to call, and a refusal gets up to
    `reasons` reasons. A binned card has the `counts` of each group's training cases in each bin.
    Any other has the features, less the rule's origin, of the `average` case that just passes.
    """

    good: int
    base: float
    odds: float
    double: float
    refer: float
    reasons: int
    average: Vector | None = None
    counts: Matrix | None = None

    @property
    def whole(self) -> bool:
        """Whether the rule's one score is the points, and is always a whole number."""
        return self.counts is not None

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


class Answer(NamedTuple):
    """A column that `classify` adds. With `labels`, the value is a position among them."""

    value: Value
    labels: Sequence[str | None] = ()


class Losses(NamedTuple):
    """On a binned card every bin's loss is known beforehand, so the bins are ranked once.

    `ranks` is (bins, variables), from the least loss up, and `reasons` has the words for each rank.
    """

    reasons: list[str | None]
    ranks: Matrix

    @classmethod
    def of(cls, schema: Schema, points: Vector) -> "Losses":
        each = (points[schema.owners == j] for j in range(len(schema.names)))
        best = np.array(list(map(_attainable, schema.variables, each)))
        lost, ranks = best[schema.owners] - points, np.zeros(len(points))
        reasons: list[str | None] = [None]
        for k in sorted(np.flatnonzero(lost > 0).tolist(), key=lambda k: (lost[k], -k)):
            term, ranks[k] = schema.terms[k], len(reasons)
            assert isinstance(term, Bin)
            wording = schema.variables[term.variable].title or term.column
            reasons.append(f"{wording} {term.phrase}: {counted(lost[k], 'point')} lost")
        return cls(reasons, _by_variable(schema, ranks))


def _by_variable(schema: Schema, weights: Vector) -> Matrix:
    """A column for each variable, with only its own terms' weights."""
    return np.asarray(weights[:, None] * (schema.owners[:, None] == range(len(schema.names))))


@dataclass(frozen=True)
class Points:
    """A scorecard's steps in some algebra."""

    card: Scorecard
    prediction: Prediction
    schema: Schema
    losses: Losses | None

    @cached_property
    def total(self) -> Value:
        return self.prediction.ops.let("points", self.card.points(self.prediction))

    @property
    def referred(self) -> Value:
        """The condition that a case is too close to call. Whole points are cut at a half."""
        past = self.total - (self.card.cutoff(self.prediction.rule) - self.card.whole / 2)
        return (past < self.card.refer) & (past > -self.card.refer)

    @property
    def reasons(self) -> list[Answer]:
        """For a refused case, the variables on which it lost most points. Any other has none."""
        most = min(self.card.reasons, len(self.schema.variables))
        refused = self.prediction.ops.equal(self.prediction.choice, 1 - self.card.good)
        each = self._against_the_best if self.card.whole else self._against_the_average
        return list(islice(each(refused), most))

    def _against_the_best(self, refused: Value) -> Iterator[Answer]:
        assert self.losses
        ops, (labels, ranks) = self.prediction.ops, self.losses
        ranked = ops.linear("rank of loss", self.prediction.F, ranks, np.zeros(ranks.shape[1]))
        reason = ops.let("reason 1", ops.where(refused, ops.maximum(ranked), 0))
        for r in count(2):
            yield Answer(reason, labels)
            reason = ops.let(
                f"reason {r}", ops.maximum([ops.where(x < reason, x, 0) for x in ranked])
            )

    def _against_the_average(self, refused: Value) -> Iterator[Answer]:
        ops, (per_unit, _) = self.prediction.ops, self.card.linear(self.prediction.rule)
        weights = _by_variable(self.schema, -per_unit)
        lost = ops.linear("points lost", self.prediction.F, weights, -(self.card.average @ weights))
        for r in count(1):
            most = ops.let(f"most lost {r}", ops.maximum(lost))
            reason = ops.where(refused & (most >= 1000 * TIE), ops.first(lost, most - TIE), -1)
            reason = ops.let(f"reason {r}", reason)
            yield Answer(reason + 1, [None, *self.schema.names])
            left = (ops.where(ops.equal(reason, j), 0, x) for j, x in enumerate(lost))
            lost = [ops.let(f"points lost {j} after {r}", x) for j, x in enumerate(left, 1)]


def _attainable(variable: Number | Category, points: Vector) -> float:
    """The most that an answer earns. A blank or a code is no aim, if answers differ at all."""
    answers = points[: len(variable.edges) + 1] if isinstance(variable, Binned) else points[:-2]
    return float((answers if len(answers) > 1 else points).max())
