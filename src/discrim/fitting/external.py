"""Saved rules tested on new cases of known group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from discrim.arrays import Matrix, Vector
from discrim.errors import DataError, folded, listed, option, require
from discrim.features import Cases, Costing, Reader, Sample, Schema
from discrim.features.intake import Draft
from discrim.model import Model
from discrim.screening import levels, review, subjects
from discrim.tables import Account, Columns, Review, Roles, Source, Weights
from discrim.validation import Validation, schemes
from discrim.validation.census import census
from discrim.validation.drift import Drift
from discrim.validation.reference import Reference
from discrim.validation.scoring import Scored, Scorer

NEW = "a test on new cases"
SEEN = "what look like the training cases (biased)"


@dataclass(frozen=True)
class ExternalValidation:
    """Several rules on the same cases. `drifts` are from each rule's own training cases."""

    models: Sequence[Model]
    outcomes: list[Validation]
    drifts: list[Drift | None]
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
        sample, account = in_groups(draft.sample(), known, codes), draft.account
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
        scorers, drifts, end = [], [], 0
        for model in models:
            end += (width := len(model.schema.variables))
            own = partial(_columns, slice(end - width, end))
            coded = replace(sample.mapped(own), schema=model.schema)
            scorers.append(partial(_scored, schemes.one_rule(NEW, coded, model).scorers[0], own))
            drifts.append(_drift(model, coded))
        seen = any(drift.seen_in_part for drift in drifts if drift)
        outcomes = [Validation(SEEN if seen else NEW, sample, [scorer]) for scorer in scorers]
        return cls(models, outcomes, drifts, account)


def _drift(model: Model, sample: Sample) -> Drift | None:
    if not (known := Reference.of(model)):
        return None

    def of(cases: Sample) -> Drift:
        return Drift(model, known, *census(model, known.edges, cases, stated_shares(model, sample)))

    drift = of(sample)
    if model.training or not any(x.now[-1] and not x.then[-1] for x in drift.measures):
        return drift
    # An older model describes only the complete rows of its training file, which this may be.
    strict = structs.replace(model, fill=False)
    complete = sample.weighted(lambda cases: cases.w * strict.score(cases.X)[1])
    return own if complete.rows and (own := of(complete)).seen else drift


def _widened(model: Model, groups: Sequence[str]) -> Matrix | None:
    """Its costs among these groups, with 1 for an error that it does not know of."""
    if model.costs is None:
        return None
    costs, own = 1 - np.eye(len(groups)), list(map(groups.index, model.groups))
    costs[np.ix_(own, own)] = model.costs
    return costs


def stated_shares(model: Model, sample: Sample) -> Vector | None:
    """The shares at which it describes its training cases, for each of these groups."""
    if model.population is None:
        return None
    stated = dict(zip(model.groups, model.population, strict=True))
    return np.array([stated.get(label, 0) for label in sample.groups])


def _columns(own: slice, cases: Cases) -> Cases:
    return replace(cases, X=cases.X[:, own])


def _scored(scorer: Scorer, own: Callable[[Cases], Cases], cases: Cases) -> Scored:
    return scorer(own(cases))


def in_groups(sample: Sample, known: list[str], codes: dict[str, str]) -> Sample:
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
