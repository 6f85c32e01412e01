"""All that is learned by running one plan on a study. A report only lays it out."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from discrim.errors import NoDiscriminantError
from discrim.features import Cases, Category
from discrim.features.random import subsample
from discrim.fitting.decision import Decision
from discrim.fitting.described import described
from discrim.fitting.plan import Plan
from discrim.fitting.profiles import Profiles
from discrim.fitting.study import Study
from discrim.fitting.substitutes import Substitutes
from discrim.methods import Linear
from discrim.methods.lda import Classical
from discrim.model import Model
from discrim.progress import tracked
from discrim.selection.stepwise import Stepwise
from discrim.tables.account import Change
from discrim.validation import schemes
from discrim.validation.lending import Lending
from discrim.validation.outcome import TRAINING, Validation

MOST_SIZES = 20
QUICK_TO_SCORE, QUICK_TO_REFIT = 100_000, 1_000  # rows
NEAR_PERFECT = 0.9  # Cohen's κ


class Findings:
    """`model` is the rule, derived from all the cases. `validated` is how the same plan did on
    cases that it had not seen, and `training` is the rule's biased fit to its own.

    With `cases`, single cases may be shown. What takes time is worked out when first asked for.
    """

    def __init__(self, study: Study, plan: Plan, cases: bool) -> None:
        self.study, self.plan, self.cases = study, plan.bound(study.sample), cases
        self.fit = study.fit(self.plan)
        self.validated = study.test(self.plan, self.fit) if study.scheme else None

    @property
    def groups(self) -> tuple[str, ...]:
        return self.fit.model.groups

    @property
    def variables(self) -> list[str]:
        """Those that the rule uses, in order of entry."""
        return self.fit.variables

    @cached_property
    def training(self) -> Validation:
        return schemes.one_rule(TRAINING, self.study.sample, self.fit.model)

    @cached_property
    def training_card(self) -> Lending | None:
        card = self.fit.model.scorecard
        return Lending(self.training, card) if card else None

    @cached_property
    def validated_card(self) -> Lending | None:
        card = self.fit.model.scorecard
        return Lending(self.validated, card) if self.validated and card else None

    @cached_property
    def subsample(self) -> Cases:
        return subsample(self.study.sample)

    @cached_property
    def model(self) -> Model:
        tested, own = self.validated_card, self.training_card
        figures = tested.record(own) if tested and own else None
        record = self.validated.record(figures) if self.validated else None
        return described(self.fit, self.study, self.subsample, record, self.validated)

    def _variant(self, **changes: Any) -> Validation:
        """The same validation, on the same folds, of a plan that differs in these parts."""
        return self.study.test(replace(self.plan, **changes), self.fit)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.of(self.study)

    @cached_property
    def substitutes(self) -> Substitutes:
        return Substitutes.of(self.study, self.fit)

    @property
    def quick_to_swap(self) -> bool:
        """Whether the substitutes take little enough time for a report to have them unasked."""
        from_moments = isinstance(self.plan.method, Classical) and not self.plan.encoding.knots
        return self.study.sample.rows <= (QUICK_TO_SCORE if from_moments else QUICK_TO_REFIT)

    @cached_property
    def _limited(self) -> dict[int, Stepwise]:
        """The selection, with each limit on the number of variables."""
        how = self.plan.selection
        assert how
        most = min(how.max_variables or len(self.variables), len(self.study.sample.schema.names))
        least = min(max(1, len(how.keep)), most)
        sizes = sorted(set(np.linspace(least, most, MOST_SIZES).round().astype(int).tolist()))
        return {k: replace(how, max_variables=max(k, len(how.keep))) for k in sizes}

    @cached_property
    def by_size(self) -> dict[int, Validation]:
        """For each limit on the number of variables."""
        each = tracked(self._limited.items(), "Trying each size", len(self._limited))
        return {k: self._variant(selection=how) for k, how in each}

    @cached_property
    def shortlists(self) -> dict[int, list[str]]:
        """The variables that all the cases select, at each of those limits."""
        usual = replace(self.plan, decision=Decision())
        plans = {k: replace(usual, selection=how) for k, how in self._limited.items()}
        return {k: plan.derive(self.study.sample, self.fit).variables for k, plan in plans.items()}

    @cached_property
    def without_conditions(self) -> Validation:
        return self._variant(method=self.plan.method.unconstrained)

    @cached_property
    def without_parity(self) -> Validation:
        return self._variant(decision=replace(self.plan.decision, parity=None))

    @cached_property
    def at_usual_cutoff(self) -> Validation:
        return self._variant(decision=replace(self.plan.decision, hit_rate=None))

    @cached_property
    def near_perfect(self) -> tuple[str, Validation] | None:
        """A variable that nearly gives the groups away, and how the plan does without it."""
        design, names = self.fit.design, set(self.study.sample.schema.names)
        if not self.validated or self.validated.confusion.kappa < NEAR_PERFECT or len(names) < 2:
            return None
        explained = design.moments.B.diagonal() / design.moments.T.diagonal()
        name = max(design.variables, key=lambda name: explained[design.variables[name]].max())
        if explained.max() < 0.5:
            return None
        try:
            alone = Plan(Linear(), without=names - {name}).derive(self.study.sample).model
            if schemes.one_rule("", self.study.sample, alone).confusion.kappa < NEAR_PERFECT:
                return None
        except NoDiscriminantError:  # it is constant within the groups, which LDA cannot use
            pass
        how = self.plan.selection
        how = how and replace(how, keep=[x for x in how.keep if x != name])
        return name, self._variant(selection=how, without={name})

    @property
    def left_out(self) -> dict[str, str]:
        """Why each column, or single feature, is not in the rule, selection apart."""
        return self.study.account.left_out | self.fit.design.reasons

    @cached_property
    def changes(self) -> list[Change]:
        """All that was done to the data: by screening, and then in deriving the rule."""
        fit, account = self.fit, self.study.account
        changes = [*account.changes]
        plain = {v.name for v in fit.model.schema.variables if not v.binned}
        for given, used in zip(
            self.study.sample.schema.variables, fit.design.schema.variables, strict=True
        ):
            is_tick = isinstance(given, Category) and len(given.levels) == 1
            if given.name in plain and given.missing_indicator and not is_tick:
                action = (
                    "given a weight of their own"
                    if used.missing_indicator
                    else "given the typical value"
                )
                changes.append(Change(given.name, "blanks", action))
        if fit.estimate.regularized and not fit.plan.method.given:
            changes.append(Change("", "few cases for the variables", "covariances shrunk"))
        return changes
