"""The training cases one by one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from msgspec import structs

from discrim.arrays import Index, Matrix
from discrim.errors import find
from discrim.features import Cases
from discrim.fitting.described import discriminant_scores
from discrim.fitting.findings import Findings
from discrim.fitting.study import Study
from discrim.model import Direct, Prediction
from discrim.validation.schemes import taken_out


@dataclass(frozen=True)
class Casewise:
    """Each case's row and group, and what the rule makes of it. A matrix has a row for each.

    `distances` are squared, and `scores` are in the order of `score_names`. `left_out` has the
    position of the group assigned without the case and then the probabilities, or NaN where it
    would take a refit. A matrix that the method cannot give has no columns.
    """

    score_names: tuple[str, ...]
    row: Index
    actual: Index
    predicted: Index
    probabilities: Matrix
    distances: Matrix
    scores: Matrix
    left_out: Matrix


def casewise(findings: Findings) -> Casewise:
    fit, sample = findings.fit, findings.study.sample
    design, model, schema = fit.design, fit.model, sample.schema
    matrix, scores, left_out = design.matrix, discriminant_scores(fit), _left_out(findings)
    groups = list(zip(design.moments.m - design.origin, fit.estimate.whiteners, strict=False))

    def listing(cases: Cases) -> list[Matrix]:
        (prediction, _), F = model.score(cases.X, schema), matrix(cases)
        distances = [np.square((F - mean) @ V).sum(axis=1) for mean, V in groups]
        none = np.empty((len(F), 0))
        return [
            *(cases.row, cases.y, prediction.choice, np.transpose(prediction.probabilities)),
            np.transpose(distances) if groups else none,
            scores.of(prediction) if scores else none,
            left_out(cases) if left_out else none,
        ]

    columns = map(np.concatenate, zip(*sample.cases.each(listing), strict=True))
    return Casewise(scores.names if scores else (), *columns)


def validated_one_by_one(findings: Findings) -> bool:
    return bool(findings.study.scheme and findings.study.scheme.one_by_one)


def _left_out(findings: Findings) -> Callable[[Cases], Matrix] | None:
    """The validation's own answers if it left out one at a time, or else any closed form."""
    fit, g = findings.fit, len(findings.groups)
    if findings.validated and validated_one_by_one(findings):
        (scorer,) = findings.validated.scorers

        def validated(cases: Cases) -> Matrix:
            scored = scorer(cases)
            return np.where(scored.choice < g, [scored.choice, *scored.probabilities()], np.nan).T

        return validated
    if not (log_posteriors := fit.estimate.left_out):
        return None
    matrix, counts = fit.design.matrix, findings.study.sample.frequency_weights
    # With the rule's own costs and cut-offs.
    rule = structs.replace(fit.model.rule, weights=np.eye(g), constants=np.zeros(g), link=Direct())

    def closed_form(cases: Cases) -> Matrix:
        logs = log_posteriors(matrix(cases), cases.y, taken_out(counts, cases))
        prediction = Prediction(rule, np.nan_to_num(logs.T))
        return np.where(np.isnan(logs[0]), np.nan, [prediction.choice, *prediction.probabilities]).T

    return closed_form


def ids(study: Study) -> dict[str, pl.Series]:
    """The column that identifies the table's rows, if one was named."""
    source, asked = study.source, study.roles.columns.id
    names = [find(asked, source.names, "column")] if asked else []
    return {
        name: pl.concat(source.pieces.each(lambda frame: frame[names[0]].cast(pl.String)))
        for name in names
    }
