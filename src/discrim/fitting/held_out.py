"""What the training cases would score if they were new. A cut-off is aimed by this."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from discrim.arrays import Index, Mask, Vector
from discrim.features import Cases, Design
from discrim.features.keys import unit_of
from discrim.features.random import uniform
from discrim.model import Model, Prediction
from discrim.validation.schemes import Attempts, Derive

FOLDS = 5
PLENTY = 100  # cases of the group for each weight, at which a rule hardly flatters its own

Measure = Callable[[Prediction, Mask], Vector]  # of what `Model.score` gives, a row for each case


def held_out(
    measure: Measure, model: Model, design: Design, j: int, derive: Derive
) -> Callable[[Cases], Vector]:
    """A rule fits its own cases too well, so each is measured by one derived without it.

    That is spared if group j, whose errors are aimed at, is large.
    """
    sample = replace(design.sample, priors=design.priors)
    schema, fold = sample.schema, partial(_fold, sample.seed)
    size = max(len(design.columns), int(model.rule.weights.any(axis=1).sum()))
    if design.effective.n[j] >= PLENTY * size:
        return lambda cases: measure(*model.score(cases.X, schema))
    rest = (sample.weighted(partial(_without, fold, k)) for k in range(FOLDS))
    inner = map(Attempts(derive), rest)
    rules = [x if x.groups == model.groups and x.schema.variables else model for x in inner]

    def measured(cases: Cases) -> Vector:
        each = np.array([measure(*rule.score(cases.X, schema)) for rule in rules])
        return np.asarray(each[fold(cases), np.arange(len(cases.y))])

    return measured


def _fold(seed: int, cases: Cases) -> Index:
    return (uniform(2**22 + seed, unit_of(cases)) * FOLDS).astype(int)


def _without(fold: Callable[[Cases], Index], k: int, cases: Cases) -> Vector:
    return np.asarray(cases.w * (fold(cases) != k))
