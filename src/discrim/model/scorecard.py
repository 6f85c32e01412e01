"""A two-group rule as points, with the reasons for each refusal."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from msgspec import Struct

from discrim.arrays import Index, Matrix, Vector
from discrim.model.algebra import Arrays, Value
from discrim.model.rule import TIE, Judgement, Rule


class Scorecard(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """`base` points stand for `odds` to 1 on group `good`, and `double` more for twice the odds.

    `average` holds the training means of the features less the rule's origin. A case within
    `refer` points of the cut-off is too close to call. A refusal gets up to `reasons` reasons.
    """

    good: int
    average: Vector
    base: float
    odds: float
    double: float
    refer: float
    reasons: int

    @property
    def factor(self) -> float:
        """Points for one unit of log-odds."""
        return self.double / log(2)

    def scale(self, log_odds: Value) -> Value:
        return (log_odds - log(self.odds)) * self.factor + self.base

    def points(self, evidence: list[Value]) -> Value:
        return self.scale(evidence[self.good] - evidence[1 - self.good])

    def linear(self, rule: Rule) -> tuple[Vector, float]:
        """The points for a unit of each feature, and the points of the average case."""
        ops = Arrays(np.empty((0, 0)))

        def points(scores: Matrix) -> Vector:
            return np.asarray(self.points(rule.link.evidence(ops, list(scores))))

        k = len(rule.constants)
        per_score = points(np.eye(k)) - points(np.zeros((k, 1)))
        average = self.average @ rule.weights + rule.constants
        return rule.weights @ per_score, float(points(average[:, None])[0])

    def cutoff(self, rule: Rule) -> float:
        """The points above which a case is accepted."""
        return float(self.scale(rule.cutoff(self.good)))


@dataclass(frozen=True)
class Marking:
    """A scorecard's steps in some algebra. `owners` gives each feature's variable."""

    card: Scorecard
    judged: Judgement
    owners: Index

    @cached_property
    def points(self) -> Value:
        return self.judged.ops.let("points", self.card.points(self.judged.evidence))

    @cached_property
    def referred(self) -> Value:
        """1 for a case that is too close to call, else 0."""
        ops, past = self.judged.ops, self.points - self.card.cutoff(self.judged.rule)
        return ops.when(ops.maximum([past, past * -1]), self.card.refer, 0, 1)

    @cached_property
    def reasons(self) -> list[Value]:
        """The variables on which a refused case falls furthest below the average; else −1."""
        card, ops = self.card, self.judged.ops
        per_unit, _ = card.linear(self.judged.rule)
        weights = per_unit[:, None] * (self.owners[:, None] == np.unique(self.owners))
        lost = ops.linear("points lost", -weights, card.average @ weights)
        refused = _differs(self.judged.choice, card.good)
        found: list[Value] = []
        for r in range(1, min(card.reasons, len(lost)) + 1):
            if found:
                lost = [
                    ops.let(
                        f"points lost {j + 1} after {r - 1}",
                        x * ops.when(_differs(found[-1], j), 1, 1, 0),
                    )
                    for j, x in enumerate(lost)
                ]
            most = ops.let(f"most lost {r}", ops.maximum(lost))
            reason = ops.when(most * refused, 1000 * TIE, ops.first(lost, most - TIE), -1)
            found.append(ops.let(f"reason {r}", reason))
        return found


def _differs(position: Value, other: int) -> Value:
    """0 if the positions are the same, else at least 1."""
    return (position - other) * (position - other)
