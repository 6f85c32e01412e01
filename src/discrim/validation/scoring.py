"""Scorers: what some rule or rules make of cases whose group is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector, rows_at
from discrim.features import Cases, Sample, Schema
from discrim.features.keys import unit_of
from discrim.model import Model, Prediction, Rule
from discrim.model.links import FLOOR, Direct
from discrim.validation.folds import arranged


@dataclass(frozen=True)
class Scored:
    """Cases under test, with weights `w`. `choice` is g for one that could not be scored.

    Each of `parts` holds some cases' positions, the prediction for them, and its groups' positions.
    """

    y: Index
    w: Vector
    g: int
    choice: Index
    parts: list[tuple[Index | slice, Prediction, Index]] = field(default_factory=list)

    @classmethod
    def blank(cls, cases: Cases, g: int, w: Vector | None = None) -> "Scored":
        return cls(cases.y, cases.w if w is None else w, g, np.full(len(cases.y), g))

    def enter(self, i: Index | slice, prediction: Prediction, scored: Mask, groups: Index) -> None:
        self.choice[i] = np.where(scored, groups[prediction.choice], self.g)
        self.parts.append((i, prediction, groups))

    def probabilities(self) -> Matrix:
        """Shape (g, cases). A group that a rule never saw has none."""
        return self._gathered(lambda prediction: prediction.probabilities, np.exp(FLOOR))

    def decision_values(self) -> Matrix:
        return self._gathered(lambda prediction: prediction.decision_values, -np.inf)

    def log_odds(self, j: int) -> Vector:
        """Of group j, by rules for the first two groups. NaN for a case that was not scored."""
        log_odds = np.full(len(self.y), np.nan)
        for i, prediction, _ in self.parts:
            log_odds[i] = prediction.log_odds(j)
        return np.where(self.choice < self.g, log_odds, np.nan)

    def _gathered(self, step: Callable[[Prediction], Sequence[Vector]], absent: float) -> Matrix:
        steps = np.full((self.g, len(self.y)), absent)
        for i, prediction, groups in self.parts:
            for j, values in zip(groups, step(prediction), strict=True):
                steps[j, i] = values
        return steps


Scorer = Callable[[Cases], Scored]


@dataclass(frozen=True)
class Scorers:
    """Ways to score cases under test, which are coded by this schema and these groups."""

    schema: Schema
    groups: tuple[str, ...]

    @classmethod
    def of(cls, sample: Sample) -> "Scorers":
        return cls(sample.schema, sample.groups)

    def apply(self, model: Model, X: Matrix, i: Index | slice, into: Scored) -> None:
        """`X` has the cases at positions `i`."""
        positions = np.array([self.groups.index(label) for label in model.groups])
        into.enter(i, *model.score(X, self.schema), positions)

    def one_rule(self, model: Model, cases: Cases) -> Scored:
        scored = Scored.blank(cases, len(self.groups))
        self.apply(model, cases.X, slice(None), scored)
        return scored

    def by_fold(self, models: Sequence[Model], column: str, count: int, cases: Cases) -> Scored:
        """Each fold by its own rule. Folds past the last rule are not under test."""
        fold = cases.extras[column]
        scored = Scored.blank(cases, len(self.groups), cases.w * (fold < len(models)))
        order, spans = arranged(fold, count)
        X = rows_at(cases.X, order[: spans[len(models) - 1].stop])
        for model, i in zip(models, spans, strict=False):
            if i.stop > i.start:
                self.apply(model, X[i], order[i], scored)
        return scored

    def by_unit(
        self,
        models: Mapping[int, Model],
        shortcut: Callable[[Cases], Matrix] | None,
        costs: Matrix | None,
        cases: Cases,
    ) -> Scored:
        """Each row or subject by its own rule if it has one, and otherwise by the `shortcut`."""
        g = len(self.groups)
        scored = Scored.blank(cases, g)
        if shortcut:
            logs = shortcut(cases)
            as_given = Rule(np.zeros(g), np.eye(g), np.zeros(g), Direct(), costs)
            prediction = Prediction(as_given, np.nan_to_num(logs.T))
            scored.enter(slice(None), prediction, ~np.isnan(logs[0]), np.arange(g))
        units = unit_of(cases)
        for unit in models.keys() & set(units.tolist() if models else ()):
            i = np.flatnonzero(units == unit)
            self.apply(models[unit], cases.X[i], i, scored)
        return scored
