"""Saved rules tested on new cases of known group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import DataError, folded, listed, option, require
from discrim.features import Cases, Costing, Reader, Sample, Schema
from discrim.features.intake import Draft
from discrim.model import Model
from discrim.screening import levels, review, subjects
from discrim.tables import Account, Columns, Review, Roles, Source, Weights
from discrim.validation import Validation, drift, schemes
from discrim.validation.scoring import Scored, Scorer

NEW = "a test on new cases"
SEEN = "what look like the training cases (biased)"


@dataclass(frozen=True)
class ExternalValidation:
    """Several rules on the same cases. `drifts` are from each rule's own training cases."""

    models: Sequence[Model]
    outcomes: list[Validation]
    drifts: list[dict[str, float]]
    account: Account

    @classmethod
    def of(
        cls,
        models: Sequence[Model],
        source: Source,
        group: str | None,
        weights: Weights,
        costing: Costing,
        reviewed: Review,
    ) -> "ExternalValidation":
        readers = [Reader.of(model.schema, source) for model in models]
        roles = Roles(group or models[0].group, Columns(missing="fill"), weights, review=reviewed)
        used = {column.name for read in readers for column in read.columns}
        for kind, name in reviewed.given.items():
            require(
                folded(name) not in map(folded, used),
                f"Column {name!r} is one of the card's predictors, so it cannot be {option(kind)}.",
            )
        spare = [name for name in source.names if name not in used]
        draft = Draft(
            source, roles, lambda frame: np.hstack([read(frame) for read in readers]), spare
        )
        known = list(dict.fromkeys(label for model in models for label in model.groups))
        if not set(draft.groups.levels) <= set(known):
            levels.groups(draft)
        for check in (subjects.repeated, review.incumbent, review.trait):
            check(draft)
        labelled = source.entry(draft.roles.group).labels
        codes = {} if labelled else {k: x for model in models for k, x in model.group_codes.items()}
        sample, account = _in_groups(draft.sample(), known, codes), draft.account
        if draft.subject:
            variables = tuple(v for model in models for v in model.schema.variables)
            sample = subjects.with_subjects(replace(sample, schema=Schema(variables)), draft)
        if strange := sample.groups[len(known) :]:
            account.warnings.append(
                f"The rule does not know the group {listed(strange)}, whose cases all count as "
                "missed."
            )
        costs = costing.matrix(sample.groups)
        if costs is None:
            costs, *others = (_widened(model, sample.groups) for model in models)
            require(
                all(np.array_equal(np.asarray(costs), np.asarray(other)) for other in others),
                f"The rules were saved with different costs. Give {option('costs')} for all.",
            )
        sample = replace(sample, costs=costs)
        scorers, drifts, seen, end = [], [], False, 0
        for model in models:
            end += (width := len(model.schema.variables))
            own = partial(_columns, slice(end - width, end))
            coded = replace(sample.mapped(own), schema=model.schema)
            scorers.append(partial(_scored, schemes.one_rule(NEW, coded, model).scorers[0], own))
            shares = None if model.population is None else _shares(model, sample)
            drifts.append(drift.stability(model, coded, shares))
            # A fresh sample would not fill every bin of every variable exactly as the old one did.
            seen |= max(drifts[-1].values(), default=1) < 1e-12
        outcomes = [Validation(SEEN if seen else NEW, sample, [scorer]) for scorer in scorers]
        return cls(models, outcomes, drifts, account)


def _widened(model: Model, groups: Sequence[str]) -> Matrix | None:
    """Its costs among these groups, with 1 for an error that it does not know of."""
    if model.costs is None:
        return None
    costs, own = 1 - np.eye(len(groups)), list(map(groups.index, model.groups))
    costs[np.ix_(own, own)] = model.costs
    return costs


def _shares(model: Model, sample: Sample) -> Vector:
    """The shares at which it describes its training cases, for each of these groups."""
    stated = dict(zip(model.groups, np.asarray(model.population), strict=True))
    return np.array([stated.get(label, 0) for label in sample.groups])


def _columns(own: slice, cases: Cases) -> Cases:
    return replace(cases, X=cases.X[:, own])


def _scored(scorer: Scorer, own: Callable[[Cases], Cases], cases: Cases) -> Scored:
    return scorer(own(cases))


def _in_groups(sample: Sample, known: list[str], codes: dict[str, str]) -> Sample:
    """With the rule's groups first, in its order and spelling, and then any others."""
    spelling = codes | {folded(label): label for label in known} | {label: label for label in known}
    labels = [spelling.get(label, spelling.get(folded(label), label)) for label in sample.groups]
    if not set(labels) & set(known):
        raise DataError(
            f"The cases' groups, {listed(labels)}, are none of the rule's: {listed(known)}. "
            "Check the group column."
        )
    groups = tuple(dict.fromkeys([*known, *labels]))
    position = np.array([groups.index(label) for label in labels])
    return replace(sample.mapped(lambda cases: replace(cases, y=position[cases.y])), groups=groups)
