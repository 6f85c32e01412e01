"""Saved rules on new cases of known group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from discrim.analysis import planning, remarks, showing
from discrim.analysis.keywords import sort_out
from discrim.analysis.options import Weighting
from discrim.analysis.result import Charts, Result, Tables
from discrim.analysis.showing import Showing
from discrim.arrays import Matrix
from discrim.data.files import Reading, open_table
from discrim.data.intake import read_sample
from discrim.data.roles import Roles
from discrim.data.sample import Cases, Sample
from discrim.data.stakes import cost_matrix
from discrim.errors import DataError, OptionError, counted, folded, listed
from discrim.model import Model, load
from discrim.model.classify import Reader
from discrim.report.document import Figure, Section
from discrim.report.tables import confusion
from discrim.validation import drift, schemes
from discrim.validation.outcome import Validation
from discrim.validation.scoring import Scored, Scorer

NEW = "a test on new cases"
SEEN = "what look like the training cases (biased)"


def validate(
    model: Model | str | Path, data: Any, group: str | None = None, **options: Any
) -> "Check":
    """What `discrim validate` does. `group` defaults to the column that the rule was fitted on."""
    reading, weighting = sort_out(options, Reading, Weighting)
    model = model if isinstance(model, Model) else load(model)
    return Check(model, Trial.of([model], data, group, weighting, reading))


@dataclass(frozen=True)
class Trial:
    """Several rules' showings on the same cases. `drifts` are from each rule's training cases."""

    outcomes: list[Validation]
    drifts: list[dict[str, float]]
    notes: list[str]
    warnings: list[str]

    @classmethod
    def of(
        cls,
        models: Sequence[Model],
        data: Any,
        group: str | None,
        weighting: Weighting,
        reading: Reading,
    ) -> "Trial":
        source = open_table(data, reading)
        readers = [Reader.of(model.schema, source) for model in models]
        roles = Roles(
            group or models[0].group, [], weight=weighting.weight, frequency=weighting.frequency
        )
        sample, account = read_sample(
            source, roles, "fill", lambda frame: np.hstack([read(frame) for read in readers])
        )
        known = list(dict.fromkeys(label for model in models for label in model.groups))
        sample = _in_groups(sample, known)
        if strange := sample.groups[len(known) :]:
            account.warnings.append(
                f"The rule does not know the group {listed(strange)}, whose cases all count as "
                "missed."
            )
        costs = cost_matrix(planning.costs(weighting.costs, sample.groups), sample.groups)
        if costs is None:
            saved = [_widened(model, sample.groups) for model in models]
            if len({None if x is None else x.tobytes() for x in saved}) > 1:
                raise OptionError(
                    "The rules were saved with different costs. Give --costs for all."
                )
            costs = saved[0]
        sample = replace(sample, costs=costs)
        scorers, drifts, end = [], [], 0
        for model in models:
            end += (width := len(model.schema.variables))
            own = partial(_columns, slice(end - width, end))
            coded = replace(sample.mapped(own), schema=model.schema)
            scorers.append(partial(_scored, schemes.one_rule(NEW, coded, model).scorer, own))
            drifts.append(drift.stability(model, coded))
        # A fresh sample would not fill every bin of every variable exactly as the old one did.
        seen = any(max(psi.values(), default=1) < 1e-12 for psi in drifts)
        outcomes = [Validation(SEEN if seen else NEW, sample, scorer) for scorer in scorers]
        weights = remarks.on_the_weights(sample, weighting.weight, weighting.frequency)
        return cls(outcomes, drifts, [*source.notes, *account.notes, *weights], account.warnings)


def _widened(model: Model, groups: Sequence[str]) -> Matrix | None:
    """Its costs among these groups, with 1 for an error that it does not know of."""
    if model.costs is None:
        return None
    costs, own = 1 - np.eye(len(groups)), list(map(groups.index, model.groups))
    costs[np.ix_(own, own)] = model.costs
    return costs


def _columns(own: slice, cases: Cases) -> Cases:
    return replace(cases, X=cases.X[:, own])


def _scored(scorer: Scorer, own: Callable[[Cases], Cases], cases: Cases) -> Scored:
    return scorer(own(cases))


def _in_groups(sample: Sample, known: list[str]) -> Sample:
    """With the rule's groups first, in its order and spelling, and then any others."""
    spelling = {folded(label): label for label in known} | {label: label for label in known}
    labels = [spelling.get(label, spelling.get(folded(label), label)) for label in sample.groups]
    if not set(labels) & set(known):
        raise DataError(
            f"The cases' groups, {listed(labels)}, are none of the rule's: {listed(known)}. "
            "Check --group, and that the groups are given by label and not by code."
        )
    groups = tuple(dict.fromkeys([*known, *labels]))
    position = np.array([groups.index(label) for label in labels])
    return replace(sample.mapped(lambda cases: replace(cases, y=position[cases.y])), groups=groups)


class Check(Result):
    """`validated` is the rule's showing, and `drift` each variable's population stability index."""

    summary = ("confusion", "drift")

    def __init__(self, model: Model, trial: Trial) -> None:
        self.model, self.notes, self._trial = model, trial.notes, trial
        (self.validated,), (self.drift,) = trial.outcomes, trial.drifts
        self._showing = Showing(self.validated, model, model.interest)
        self.title = f"Testing the rule for {model.group}"
        self.subtitle = f"Method {model.method} · {counted(self.validated.confusion.total, 'case')}"

    @property
    def answer(self) -> list[str]:
        return self._showing.answer

    @cached_property
    def warnings(self) -> list[str]:
        # In a small sample chance alone gives an index of about (bins − 1) / cases.
        moved = [
            name for name, psi in self.drift.items() if psi > 0.25 + 25 / self.validated.confusion.n
        ]
        drifted = (
            [f"The cases have drifted far from the training cases in {listed(moved)}."]
            if moved
            else []
        )
        return [*self._trial.warnings, *remarks.on_the_outcome(self.validated), *drifted]

    def _tables(self) -> Tables:
        return self._showing.tables() | (
            {"drift": lambda: confusion.stability(self.drift)} if self.drift else {}
        )

    def _charts(self) -> Charts:
        return self._showing.charts()

    def _figures(self) -> list[Figure]:
        return self._showing.figures()

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "groups": self.validated.sample.groups,
            "validated": self._showing.facts(),
            "psi": self.drift,
        }

    def _sections(self) -> list[Section]:
        intro = (
            "These figures are fair only if none of the cases helped to make the rule. "
            f"{self.model.standing}"
        )
        return [
            self.section(
                "Validation",
                intro,
                self.summary,
                showing.CHARTS,
                showing.DETAIL,
                self._showing.slider(),
            )
        ]
