"""Scorers: what some rule or rules make of cases whose group is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector, rows_at
from discrim.data.sample import Cases
from discrim.data.schema import Schema
from discrim.model import Model
from discrim.model.algebra import Arrays
from discrim.model.links import FLOOR, Direct
from discrim.model.rule import Judgement, Rule
from discrim.validation.folds import FOLD, members


@dataclass(frozen=True)
class Scored:
    """Cases under test, with weights `w`. `choice` is g for one that could not be scored.

    Each of `judged` holds some cases' positions, their judgement, and its groups' positions.
    """

    y: Index
    w: Vector
    g: int
    choice: Index
    judged: list[tuple[Index | slice, Judgement, Index]] = field(default_factory=list)

    @classmethod
    def blank(cls, cases: Cases, g: int, w: Vector | None = None) -> "Scored":
        return cls(cases.y, cases.w if w is None else w, g, np.full(len(cases.y), g))

    def enter(self, i: Index | slice, judged: Judgement, scored: Mask, groups: Index) -> None:
        self.choice[i] = np.where(scored, groups[judged.choice], self.g)
        self.judged.append((i, judged, groups))

    def probabilities(self) -> Matrix:
        """Shape (g, cases). A group that a rule never saw has none."""
        return self._gathered(lambda judged: judged.probabilities, np.exp(FLOOR))

    def merits(self) -> Matrix:
        return self._gathered(lambda judged: judged.merits, -np.inf)

    def _gathered(self, step: Callable[[Judgement], Sequence[Vector]], absent: float) -> Matrix:
        found = np.full((self.g, len(self.y)), absent)
        for i, judged, groups in self.judged:
            for j, values in zip(groups, step(judged), strict=True):
                found[j, i] = values
        return found


Scorer = Callable[[Cases], Scored]


@dataclass(frozen=True)
class Bench:
    """How the cases under test are coded: their schema and their groups."""

    schema: Schema
    groups: tuple[str, ...]

    def apply(self, model: Model, cases: Cases, i: Index | slice, into: Scored) -> None:
        positions = np.array([self.groups.index(label) for label in model.groups])
        X = cases.X[i] if isinstance(i, slice) else rows_at(cases.X, i)
        into.enter(i, *model.judge(X, self.schema), positions)

    def one_rule(self, model: Model, cases: Cases) -> Scored:
        found = Scored.blank(cases, len(self.groups))
        self.apply(model, cases, slice(None), found)
        return found

    def by_fold(self, models: Mapping[int, Model], count: int, cases: Cases) -> Scored:
        """Each fold by its own rule. A fold that is not among `models` is not under test."""
        fold = cases.extras[FOLD]
        tested = np.bincount(list(models), minlength=count)
        found = Scored.blank(cases, len(self.groups), cases.w * tested[fold])
        for k, i in enumerate(members(fold, count)):
            if k in models and len(i):
                self.apply(models[k], cases, i, found)
        return found

    def by_row(
        self,
        models: Mapping[int, Model],
        shortcut: Callable[[Cases], Matrix] | None,
        costs: Matrix | None,
        cases: Cases,
    ) -> Scored:
        """Each row by its own rule if it has one, and otherwise by the evidence from `shortcut`."""
        g = len(self.groups)
        found = Scored.blank(cases, g)
        if shortcut:
            evidence = shortcut(cases)
            as_given = Rule(np.zeros(g), np.eye(g), np.zeros(g), Direct(), costs)
            judged = Judgement(as_given, Arrays(np.nan_to_num(evidence.T)))
            found.enter(slice(None), judged, ~np.isnan(evidence[0]), np.arange(g))
        for i in np.flatnonzero(np.isin(cases.row, list(models))):
            self.apply(models[cases.row[i]], cases, np.array([i]), found)
        return found
