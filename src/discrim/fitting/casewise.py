"""The training cases one by one."""

import numpy as np
import polars as pl

from discrim.arrays import Matrix
from discrim.errors import find
from discrim.features import Cases
from discrim.fitting.plan import Fit
from discrim.fitting.study import Study


def casewise(fit: Fit, study: Study) -> Matrix:
    """Each case's row, group, assigned group, probabilities and any squared distances."""
    design, model, schema = fit.design, fit.model, study.sample.schema
    matrix, whiteners = design.matrix, fit.estimate.whiteners
    groups = list(zip(design.moments.m - design.origin, whiteners, strict=False))

    def listing(cases: Cases) -> Matrix:
        (prediction, _), F = model.score(cases.X, schema), matrix(cases)
        distances = [np.square((F - mean) @ V).sum(axis=1) for mean, V in groups]
        return np.column_stack(
            [cases.row, cases.y, prediction.choice, *prediction.probabilities, *distances]
        )

    return np.vstack(list(study.sample.cases.each(listing)))


def ids(study: Study) -> dict[str, pl.Series]:
    """The column that identifies the table's rows, if one was named."""
    source, asked = study.source, study.roles.columns.id
    names = [find(asked, source.names, "column")] if asked else []
    return {
        name: pl.concat(source.pieces.each(lambda frame: frame[names[0]].cast(pl.String)))
        for name in names
    }
