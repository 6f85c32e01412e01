"""A model as it is saved: what the file said of each variable, and what its cases were like."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from msgspec import structs

from discrim import limits
from discrim.arrays import Mask, Matrix, Vector
from discrim.errors import DataError
from discrim.features import HUGE, Binned, Cases, Category, Number, Reader, Sample, Schema
from discrim.features.answers import items
from discrim.features.intake import Draft
from discrim.fitting.external import in_groups, stated_shares
from discrim.fitting.plan import Fit
from discrim.fitting.study import Study
from discrim.model import Model
from discrim.model.record import Profile, Validated
from discrim.model.scores import Scores
from discrim.tables import Columns, Roles
from discrim.tables.cells import Column, label
from discrim.validation import Validation, reference
from discrim.validation.census import census
from discrim.validation.change import remembered


def described(
    fit: Fit,
    study: Study,
    subsample: Cases,
    validated: Validated | None,
    outcome: Validation | None,
) -> Model:
    """`validated` is the record of the validation whose `outcome` this is."""
    model, sample = fit.model, study.sample
    entry = study.source.entry(sample.column)
    edges = reference.decile_edges(model, sample, subsample)
    counted, cases = census(model, edges, sample, sample.population)
    ranges, filled = reference.ranges(model, counted), None
    each = zip(model.schema.variables, ranges, strict=False)
    schema = Schema(tuple(_variable(study, variable, ends) for variable, ends in each))
    model = structs.replace(
        model,
        schema=schema,
        validated=remembered(validated, outcome) if validated and outcome else validated,
        group_title=entry.title,
        group_codes={code: x for code, x in entry.labels.items() if x in model.groups},
        profile=_profile(study, schema),
        scores=discriminant_scores(fit),
    )
    if whole := _with_incomplete_rows(model, study):
        shares = stated_shares(model, whole)
        counted, cases = census(model, edges, whole, shares)
        filled, _ = census(model.filling(), edges, whole, shares)
    *spreads, score_spread = map(reference.spread, ranges, edges, counted.weights)
    training = reference.training(counted, cases, filled)
    return structs.replace(
        model, spreads=tuple(spreads), score_spread=score_spread, training=training
    )


def _with_incomplete_rows(model: Model, study: Study) -> Sample | None:
    """The training file read again, if any were left out. New files will have their like."""
    sample, source = study.sample, study.source
    if not any(f"no {name!r}" in study.account.excluded for name in sample.schema.names):
        return None
    # By now each tick has a column of its own.
    variables = model.schema.variables
    plain = (structs.replace(v, tick=None) if isinstance(v, Number) else v for v in variables)
    roles = Roles(sample.column, Columns(missing="fill"), study.roles.weights)
    try:
        whole = Draft(source, roles, Reader.of(Schema(tuple(plain)), source)).sample()
    except DataError:  # a row that was left out has no weight, and so cannot be counted
        return None
    efficiency = min(whole.efficiency, sample.efficiency)  # which allows for repeated subjects
    whole = replace(whole, schema=model.schema, efficiency=efficiency)
    return in_groups(whole, list(model.groups), {})


def discriminant_scores(fit: Fit) -> Scores | None:
    """Those whose coefficients the tables show: the canonical functions, or else the weights."""
    estimate, design, origin = fit.estimate, fit.design, fit.model.rule.origin

    def over_terms(rows: Matrix) -> Matrix:
        every = np.zeros((len(design.schema.terms), *rows.shape[1:]))
        every[design.columns] = rows
        return every[design.retained]

    if "canonical" in estimate.tables:
        weights, mean = over_terms(estimate.canonical.raw), over_terms(design.moments.mean)
        return Scores(tuple(estimate.canonical.names), weights, (origin - mean) @ weights)
    if linear := estimate.coefficients:
        weights = over_terms(linear.weights)
        return Scores(tuple(linear.names), weights, linear.constants + origin @ weights)
    return None


def _variable(
    study: Study, variable: Number | Category, ends: tuple[float, float]
) -> Number | Category:
    source, name = study.source, variable.name
    labels = source.entry(name).labels | variable.labels
    missing = (*map(label, source.missing_in(name)), *variable.missing)
    if isinstance(variable, Number) and (span := source.entry(name).missing_range):
        low, high = np.clip(span, -HUGE / 2, HUGE / 2).tolist()  # SPSS has LO and HI
        variable = structs.replace(variable, missing_range=(low, high))
    open_ended = isinstance(variable, Binned) or not study.sample.screened
    if isinstance(variable, Number) and not (open_ended or variable.scale):
        variable = structs.replace(variable, limits=ends)
    if isinstance(variable, Category) and variable.other is not None:  # rare levels stay unnamed
        labels = {code: x for code, x in labels.items() if x in variable.levels or code in missing}
    if isinstance(variable, Number) and source.entry(name).scale:
        variable = structs.replace(
            variable, in_words=source.pieces.first(partial(_has_words, name))
        )
    title = source.entry(name).title
    return structs.replace(variable, title=title, missing=missing, labels=labels)


def _has_words(name: str, frame: pl.DataFrame) -> bool:
    return Column(name).kind(frame) == "text"


def _profile(study: Study, schema: Schema) -> Profile:
    sample, answers = study.sample, study.answers
    cases = answers.weights**2 / np.maximum(answers.squared_weights, 1e-300)
    enough = (answers.weights if sample.frequency_weights else cases) >= limits.DESCRIBED
    keys = [(variable.name, level) for variable, level in items(sample.schema)]

    def of_group(means: Vector, shown: Mask) -> tuple[float | None, ...]:
        known = {
            key: float(f"{x:.4g}") for key, x, ok in zip(keys, means, shown, strict=True) if ok
        }
        return tuple(known.get((variable.name, level)) for variable, level in items(schema))

    shares = (sample.counts[1] / sample.counts[1].sum()).round(6)
    return Profile(tuple(shares.tolist()), tuple(map(of_group, answers.means, enough)))
