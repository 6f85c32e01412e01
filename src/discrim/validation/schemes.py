"""Hold-out, k-fold and leave-one-out. Each derives its rules afresh from the training cases."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.sample import Cases, Sample
from discrim.data.schema import Schema
from discrim.distributions import Test
from discrim.errors import DiscrimError, NoDiscriminantError, OptionError
from discrim.model import Model
from discrim.model.links import Direct
from discrim.model.rule import Rule
from discrim.progress import tracked
from discrim.validation.confusion import beats_chance
from discrim.validation.folds import Folds
from discrim.validation.outcome import Validation
from discrim.validation.scoring import Bench

Derive = Callable[[Sample], Model]
MOST_REFITS = 2_000
DECISIVE = 0.005


@dataclass
class _Attempts:
    """Rules from training samples. Where there is none, the held-out cases are guessed."""

    derive: Derive
    failures: list[str] = field(default_factory=list)

    def __call__(self, training: Sample) -> Model:
        try:
            return self.derive(training)
        except DiscrimError as error:
            if not isinstance(error, NoDiscriminantError):  # which is a result, not a failure
                self.failures.append(str(error))
            return _guessing(training)


def _guessing(training: Sample) -> Model:
    """The rule of someone with no predictors."""
    shares = training.counts[1] if training.priors is None else training.priors
    g = len(shares)
    rule = Rule(np.empty(0), np.empty((0, g)), np.log(shares + 1e-300), Direct(), training.costs)
    return Model(method="none", groups=training.groups, schema=Schema(()), rule=rule)


def one_rule(stage: str, sample: Sample, model: Model) -> Validation:
    return Validation(stage, sample, partial(Bench(sample.schema, sample.groups).one_rule, model))


def _by_fold(
    stage: str,
    folds: Folds,
    derive: Derive,
    trainers: Mapping[int, Iterable[int]],
    test: Callable[[Validation], Test] | None = None,
    shared: float = 1,
) -> Validation:
    attempt, sample = _Attempts(derive), folds.dealt
    jobs = tracked(trainers.items(), "Validating", len(trainers))
    models = {k: attempt(folds.among(others)) for k, others in jobs}
    scorer = partial(Bench(sample.schema, sample.groups).by_fold, models, folds.count)
    return Validation(
        stage, sample, scorer, folds.count, test, shared, attempt.failures, not folds.singly
    )


def hold_out(folds: Folds, derive: Derive) -> Validation:
    """Fold 0 is tested by the rule from fold 1."""
    return _by_fold(
        "hold-out validation", folds, derive, {0: [1]}, lambda v: beats_chance(v.by_fold)
    )


def k_fold(folds: Folds, derive: Derive) -> Validation:
    k = folds.count

    def test(outcome: Validation) -> Test:
        # Each fold alone is a fair test, so even if all erred together the variance would be only
        # k times what independence gives. A clear result needs no more than that.
        bound = beats_chance(outcome.by_fold, inflation=k)
        return (
            bound if bound.pvalue < DECISIVE or bound.statistic <= 0 else in_sequence(folds, derive)
        )

    trainers = {i: [j for j in range(k) if j != i] for i in range(k)}
    # Nadeau and Bengio's (2003) correction for differences between cross-validated rules.
    return _by_fold(f"{k}-fold cross-validation", folds, derive, trainers, test, 1 + k / (k - 1))


def in_sequence(folds: Folds, derive: Derive) -> Test:
    """Whether the method beats chance, with each fold tested by a rule from earlier folds only.

    In ordinary cross-validation two folds each help to train the other's rule, so their luck is
    shared and a naive test passes far too much noise. Here no rule has seen a later fold.
    """
    trainers = {k: range(k) for k in range(max(1, folds.count // 5), folds.count)}
    return beats_chance(_by_fold("", folds, derive, trainers).by_fold)


def taken_out(repeats: bool, cases: Cases) -> Vector:
    """The weight that leaves with one case: a row of repeats gives up only one of them."""
    return np.minimum(cases.w, 1) if repeats else cases.w


def leave_one_out(
    folds: Folds, derive: Derive, shortcut: Callable[[Cases], Matrix] | None
) -> Validation:
    """`shortcut` gives the evidence in closed form, or NaN for a case that needs a refit.

    `folds` serve the verdict only.
    """
    sample, attempt = folds.sample, _Attempts(derive)
    if shortcut is None and sample.rows > MOST_REFITS:
        raise OptionError(
            f"This method has no closed form for leave-one-out, and {sample.rows:,} refits are "
            f"over the limit of {MOST_REFITS:,}. Use k-fold validation, which answers the same "
            "question."
        )
    rows = sample.cases.total(
        lambda c: (c.row[np.isnan(shortcut(c)[0])] if shortcut else c.row).tolist()
    )
    repeats = sample.repeats

    def without(row: int, cases: Cases) -> Vector:
        return np.asarray(cases.w - (cases.row == row) * taken_out(repeats, cases))

    jobs = tracked(rows, "Leaving one out", len(rows))
    models = {row: attempt(sample.weighted(partial(without, row))) for row in jobs}
    scorer = partial(Bench(sample.schema, sample.groups).by_row, models, shortcut, sample.costs)
    return Validation(
        "leave-one-out validation",
        sample,
        scorer,
        1,
        lambda _: in_sequence(folds, derive),
        2,
        attempt.failures,
    )
