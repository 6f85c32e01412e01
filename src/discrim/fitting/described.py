"""A model as it is saved: what the file said of each variable, and what its cases were like."""

import numpy as np
from msgspec import structs

from discrim import limits
from discrim.arrays import Mask, Matrix, Vector
from discrim.features import HUGE, Binned, Cases, Category, Number, Schema
from discrim.features.answers import items
from discrim.fitting.plan import Fit
from discrim.fitting.study import Study
from discrim.model import Model
from discrim.model.record import Profile, Spread, Validated
from discrim.model.scores import Scores
from discrim.tables.cells import label
from discrim.validation import drift


def described(fit: Fit, study: Study, subsample: Cases, validated: Validated | None) -> Model:
    model, sample = fit.model, study.sample
    entry = study.source.entry(sample.column)
    *spreads, score_spread = drift.spreads(model, sample, subsample)
    each = zip(model.schema.variables, spreads, strict=True)
    schema = Schema(tuple(_variable(study, variable, spread) for variable, spread in each))
    return structs.replace(
        model,
        schema=schema,
        validated=validated,
        group_title=entry.title,
        group_codes={code: x for code, x in entry.labels.items() if x in model.groups},
        spreads=tuple(spreads),
        score_spread=score_spread,
        profile=_profile(study, schema),
        scores=discriminant_scores(fit),
    )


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


def _variable(study: Study, variable: Number | Category, spread: Spread) -> Number | Category:
    source, name = study.source, variable.name
    labels = source.entry(name).labels | variable.labels
    missing = (*map(label, source.missing_in(name)), *variable.missing)
    if isinstance(variable, Number) and (span := source.entry(name).missing_range):
        low, high = np.clip(span, -HUGE / 2, HUGE / 2).tolist()  # SPSS has LO and HI
        variable = structs.replace(variable, missing_range=(low, high))
    open_ended = isinstance(variable, Binned) or not study.sample.screened
    if isinstance(variable, Number) and not (open_ended or variable.scale):
        variable = structs.replace(variable, limits=(spread.low, spread.high))
    if isinstance(variable, Category) and variable.other is not None:  # rare levels stay unnamed
        labels = {code: x for code, x in labels.items() if x in variable.levels or code in missing}
    title = source.entry(name).title
    return structs.replace(variable, title=title, missing=missing, labels=labels)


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
