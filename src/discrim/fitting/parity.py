"""Bringing the levels' approval rates within a ratio, by a condition on their mean scores."""

from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from discrim import limits
from discrim.arrays import Matrix
from discrim.errors import NoDiscriminantError, OptionError, option
from discrim.features import Cases, Sample, Schema
from discrim.features.keys import TRAIT
from discrim.model import Model
from discrim.validation.audit import Audit
from discrim.validation.schemes import one_rule

TRIES = 8
BELOW, ABOVE = 0.005, 0.01  # how far from the aim a ratio may be: whole points make it jump


class _HasModel(Protocol):
    @property
    def model(self) -> Model: ...


F = TypeVar("F", bound=_HasModel)


def with_parity(free: F, within: Callable[[float], F], ratio: float, sample: Sample) -> F:
    """The card with the widest gap that gives the `ratio`, found by false position.

    `within` derives a card, cut-off and all, whose levels' mean points are at most a gap apart.
    Approval does not depend on the groups, so a card's own cases hardly flatter its ratio.
    """
    reached = _ratio(free.model, sample)
    if not reached < ratio:
        return free
    tried = [(reached, free)]
    narrow, wide = (0.0, 1.0), (_gap(free.model, sample), reached)  # each a gap and its ratio
    for k in range(TRIES):
        along = np.clip((narrow[1] - ratio) / (narrow[1] - wide[1]), 0.15, 0.85)
        last_hope = k == TRIES - 1 and not narrow[0]
        gap = 0 if last_hope else narrow[0] + along * (wide[0] - narrow[0])
        try:
            fit = within(gap)
            reached = _ratio(fit.model, sample)
        except (NoDiscriminantError, OptionError):
            reached = np.nan
        if np.isnan(reached):  # too narrow for any card
            narrow = gap, narrow[1]
            continue
        tried.append((reached, fit))
        if -BELOW <= reached - ratio <= ABOVE:
            break
        narrow, wide = ((gap, reached), wide) if reached > ratio else (narrow, (gap, reached))
    reached, fit = min(tried, key=lambda x: (x[0] < ratio - BELOW, abs(x[0] - ratio)))
    if reached < ratio - BELOW and not sample.in_fold:
        raise OptionError(
            f"{option('parity', ratio)} leaves no card that both accepts and refuses. The highest "
            f"ratio found was {np.floor(reached * 100) / 100:.2f}. Ask for less, approve more, or "
            "add predictors that are less tied to the trait."
        )
    return fit


def _ratio(model: Model, sample: Sample) -> float:
    """The least of the levels' approval rates over the greatest; NaN if all are treated alike."""
    assert model.scorecard
    rates = Audit.of(one_rule("", sample, model), model.scorecard.good).approval_rates
    rates = rates[~np.isnan(rates)]
    if len(rates) < 2 or rates.min() > 1 - 1e-9 or not rates.any():
        return np.nan
    return float(rates.min() / rates.max())


def _gap(model: Model, sample: Sample) -> float:
    """Between the highest and the lowest of the levels' mean points."""
    assert sample.trait
    n, sums = sample.cases.total(partial(_sums, model, sample.schema, len(sample.trait.levels)))
    return float(np.ptp((sums / n.clip(1e-300))[n >= min(limits.AUDITED, np.sort(n)[-2])]))


def _sums(model: Model, schema: Schema, levels: int, cases: Cases) -> Matrix:
    assert model.scorecard
    cases = cases[np.flatnonzero(~np.isnan(cases.extras[TRAIT]))]
    points, level = model.scorecard.points(model.score(cases.X, schema)[0]), cases.extras[TRAIT]
    return np.array([np.bincount(level.astype(int), cases.w * x, levels) for x in (1, points)])
