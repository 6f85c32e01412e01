"""Hold-out, k-fold and leave-one-out. Each derives its rules afresh from the training cases."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import inf
from typing import Literal

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import DiscrimError, NoDiscriminantError, option, require
from discrim.features import Cases, Sample, Schema
from discrim.features.keys import SUBJECT, has_subjects, unit_of
from discrim.model import Direct, Model, Rule
from discrim.options import Options
from discrim.partitions.threads import side_by_side
from discrim.progress import tracked
from discrim.validation.folds import Folds
from discrim.validation.outcome import Validation
from discrim.validation.scoring import Scorers
from discrim.validation.splitters import fold_column, splitter_for

Derive = Callable[[Sample], Model]
# Each case's log posteriors when it is left out, or NaN for a case that needs a refit.
Shortcut = Callable[[Cases], Matrix] | None
MOST_REFITS = 2_000


@dataclass
class Attempts:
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
    return Validation(stage, sample, [partial(Scorers.of(sample).one_rule, model)])


@dataclass(frozen=True)
class Deal:
    """A sample, and its folds in each repeat. `whole_rows` is as for a splitter."""

    sample: Sample
    repeats: Sequence[Folds] = ()
    whole_rows: bool = True


class Scheme(ABC):
    """A scheme that goes `one_by_one` holds the priors fixed, and can use a shortcut."""

    one_by_one = False

    @abstractmethod
    def deal(self, sample: Sample) -> Deal: ...

    @abstractmethod
    def run(self, deal: Deal, derive: Derive, shortcut: Shortcut) -> Validation: ...


def _dealt(sample: Sample, shares: Vector, repeats: int) -> Deal:
    splitter, count = splitter_for(sample), len(shares)
    repeats = repeats if splitter.repeatable else 1
    dealt = splitter.deal(sample, shares, repeats)
    folds = [Folds(dealt, fold_column(r), count) for r in range(repeats)]
    if sample.rows > 1000:  # worth saving a pass
        sample = replace(sample, known_moments=folds[0].summed(range(count)))
    return Deal(sample, folds, splitter.whole_rows)


def _by_fold(stage: str, deal: Deal, derive: Derive, tested: int, shared: float) -> Validation:
    """Each of the first few folds is `tested` by a rule from all the others."""
    attempt, sample = Attempts(derive), deal.repeats[0].dealt
    models: list[list[Model]] = [[] for _ in deal.repeats]
    jobs = list(product(range(len(models)), range(tested)))
    # On few rows the time goes to the interpreter, which threads would only queue for.
    slow = 0.5 if sample.rows > 10_000 * len(sample.groups) else inf
    rules = side_by_side(
        lambda x: attempt(deal.repeats[x[0]].without(x[1])), jobs, most=3, least=slow
    )
    for rule, (r, _) in zip(tracked(rules, "Validating", len(jobs)), jobs, strict=True):
        models[r].append(rule)
    scorers = [
        partial(Scorers.of(sample).by_fold, rules, folds.column, folds.count)
        for rules, folds in zip(models, deal.repeats, strict=True)
    ]
    return Validation(stage, sample, scorers, shared, sorted(attempt.failures), deal.whole_rows)


@dataclass(frozen=True)
class HoldOut(Scheme):
    """Fold 0, with this share of the cases, is tested by the rule from fold 1."""

    share: float
    stage: str

    def deal(self, sample: Sample) -> Deal:
        return _dealt(sample, np.array([self.share, 1 - self.share]), 1)

    def run(self, deal: Deal, derive: Derive, shortcut: Shortcut) -> Validation:
        return _by_fold(self.stage, deal, derive, tested=1, shared=1)


@dataclass(frozen=True)
class KFold(Scheme):
    """By default a small sample is dealt up to five times, so that the seed hardly matters."""

    k: int
    repeats: int | None

    def deal(self, sample: Sample) -> Deal:
        usual = int(np.clip(1000 / (sample.rows * min(sample.efficiency, 1)), 1, 5))
        repeats = self.repeats or (usual if sample.rows <= 5000 else 1)
        return _dealt(sample, np.full(self.k, 1 / self.k), repeats)

    def run(self, deal: Deal, derive: Derive, shortcut: Shortcut) -> Validation:
        shared = 1 + self.k / (self.k - 1)  # Nadeau and Bengio (2003)
        return _by_fold(f"{self.k}-fold cross-validation", deal, derive, self.k, shared)


class LeaveOneOut(Scheme):
    """One case at a time or, where rows share a subject, one subject."""

    one_by_one = True

    def deal(self, sample: Sample) -> Deal:
        return Deal(sample, whole_rows=splitter_for(sample).whole_rows)

    def run(self, deal: Deal, derive: Derive, shortcut: Shortcut) -> Validation:
        sample, attempt = deal.sample, Attempts(derive)
        shortcut = None if has_subjects(sample) else shortcut

        def refitted(cases: Cases) -> list[int]:
            units = unit_of(cases)[np.isnan(shortcut(cases)[0])] if shortcut else unit_of(cases)
            return list(np.unique(units)[: MOST_REFITS + 1].tolist())

        units, counts = set(sample.cases.total(refitted)), sample.frequency_weights
        require(
            shortcut is not None or len(units) <= MOST_REFITS,
            f"Leave-one-out has no closed form here, and would take over {MOST_REFITS:,} refits, "
            "which is the limit. Use k-fold validation, which answers the same question.",
        )

        def without(unit: int, cases: Cases) -> Vector:
            return np.asarray(cases.w - (unit_of(cases) == unit) * taken_out(counts, cases))

        jobs = tracked(sorted(units), "Leaving one out", len(units))
        models = {unit: attempt(sample.weighted(partial(without, unit))) for unit in jobs}
        scorer = partial(Scorers.of(sample).by_unit, models, shortcut, sample.costs)
        stage = "leave-one-out validation"
        return Validation(stage, sample, [scorer], 2, attempt.failures, deal.whole_rows)


def taken_out(frequency_weights: bool, cases: Cases) -> Vector:
    """The weight that leaves with a case: a row of repeats gives up one, unless it is a subject."""
    return np.minimum(cases.w, 1) if frequency_weights and SUBJECT not in cases.extras else cases.w


class Validating(Options):
    """Validation.

    Parameters
    ----------
    validation
        k-fold, a hold-out sample, leave-one-out, or none. The saved rule uses all cases.
    folds
        How many folds.
    repeats
        How many times to deal the folds. Default: 5 for 200 cases or fewer, down to 1 over 500.
    holdout
        Hold out this share of the cases, instead of using folds. Default: 0.3.
    time
        A column of dates or numbers. The latest cases are held out, and the earlier ones train.
    seed
        Decides the folds, and any resamples.
    """

    validation: Literal["kfold", "holdout", "loo", "none"] = "kfold"
    folds: int = 10
    repeats: int | None = None
    holdout: float | None = None
    time: str | None = None
    seed: int = 0

    def check(self) -> None:
        require(2 <= self.folds <= 100, f"Give 2 to 100 folds, not {self.folds}.")
        require(self.repeats is None or 1 <= self.repeats <= 100, "Give 1 to 100 repeats.")
        require(self.seed >= 0, "The seed must be 0 or more.")
        if self.holdout is not None:
            require(0 < self.holdout < 1, f"{option('holdout')} is a share, such as 0.3.")
        if self.validation in ("loo", "none"):
            self.refuse(
                ["holdout", "time"], f"has no use with {option('validation', self.validation)}."
            )
        if not isinstance(self.scheme, KFold):
            self.refuse(["folds", "repeats"], "has no use without k-fold validation. Leave it out.")

    @property
    def scheme(self) -> Scheme | None:
        if self.validation == "holdout" or self.holdout or self.time:
            stage = "validation on the latest cases" if self.time else "hold-out validation"
            return HoldOut(self.holdout or 0.3, stage)
        return {"kfold": KFold(self.folds, self.repeats), "loo": LeaveOneOut()}.get(self.validation)

    @property
    def random(self) -> bool:
        """Whether the seed decides which cases are held out."""
        return self.validation in ("kfold", "holdout") and not self.time
