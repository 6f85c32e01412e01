"""Cases read and dealt into folds, on which any number of plans can be derived and tested."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from discrim.analysis import planning, remarks
from discrim.analysis.derive import Fit, Plan, check_cases, derive, separating
from discrim.analysis.options import Options
from discrim.arrays import Matrix
from discrim.classical.leave_one_out import LeaveOneOut
from discrim.data.account import Account
from discrim.data.design import SEPARATES, design
from discrim.data.files import Reading, open_table
from discrim.data.intake import read_sample
from discrim.data.roles import Roles
from discrim.data.sample import Cases, Sample
from discrim.data.source import Source
from discrim.errors import DataError, find
from discrim.model import Model
from discrim.validation import schemes
from discrim.validation.folds import Folds
from discrim.validation.outcome import Validation


@dataclass(frozen=True)
class Study:
    source: Source
    group: str
    options: Options
    account: Account
    folds: Folds

    @classmethod
    def open(cls, data: Any, group: str, options: Options, reading: Reading) -> "Study":
        source, roles = open_table(data, reading), planning.roles(group, options)
        study = cls._of(source, roles, options)
        if roles.predictors is None and (copies := study._copies_of_the_label()):
            study = cls._of(source, replace(roles, exclude=[*roles.exclude, *copies]), options)
            study.account.left_out |= dict.fromkeys(copies, SEPARATES)
        return study

    @classmethod
    def _of(cls, source: Source, roles: Roles, options: Options) -> "Study":
        how = options.validating
        sample, account = read_sample(source, roles, options.columns.missing)
        sample = planning.staked(
            sample, options.deriving.priors, options.weighting.costs, options.goals.order
        )
        shares = (
            [how.holdout, 1 - how.holdout]
            if how.validation == "holdout"
            else [1 / how.folds] * how.folds
        )
        group = find(roles.group, source.names, "column")
        return cls(source, group, options, account, Folds.deal(sample, shares, how.seed))

    def _copies_of_the_label(self) -> list[str]:
        coded = design(self.sample)
        check_cases(coded)
        copies = [name for name, own in coded.variables.items() if separating(coded)[own].all()]
        if len(copies) == len(self.sample.schema.variables):
            raise DataError(
                f"The only predictor to be had is {copies[0]!r}, but {SEPARATES}. Add others."
            )
        return copies

    @cached_property
    def sample(self) -> Sample:
        return self.folds.among(range(self.folds.count))

    @property
    def notes(self) -> list[str]:
        weighting = self.options.weighting
        weights = remarks.on_the_weights(self.sample, weighting.weight, weighting.frequency)
        return [
            *self.source.notes,
            *self.account.notes,
            *weights,
            *remarks.left_out(self.account.left_out),
        ]

    def fit(self, plan: Plan) -> Fit:
        fit = derive(self.sample, plan)
        if fit.wide and not (plan.goal or plan.shrinkage):
            raise DataError(
                f"There are {remarks.shape(fit)}, too few to use them all. "
                "Select some with --stepwise, or use --shrinkage auto."
            )
        return fit

    def test(self, plan: Plan, near: Fit, scheme: str | None = None) -> Validation:
        """How rules derived by the plan do on cases that they have not seen."""
        scheme = scheme or self.options.validating.validation
        if scheme == "holdout":
            return schemes.hold_out(self.folds, lambda sample: derive(sample, plan, near).model)
        priors = near.design.priors

        def rule(sample: Sample) -> Model:
            # Re-estimated, the priors would turn against each case as it is left out.
            return derive(
                replace(sample, priors=priors) if scheme == "loo" else sample, plan, near
            ).model

        if scheme != "loo":
            return schemes.k_fold(self.folds, rule)
        closed = not (
            plan.goal
            or plan.stepwise
            or plan.shrinkage
            or plan.knots
            or plan.target
            or self.sample.blanks
        )
        if not closed or plan != near.plan:
            return schemes.leave_one_out(self.folds, rule, None)
        formula, matrix, repeats = (
            LeaveOneOut.of(near.design),
            near.design.matrix,
            self.sample.repeats,
        )

        def evidence(cases: Cases) -> Matrix:
            return formula.evidence(matrix(cases), cases.y, schemes.taken_out(repeats, cases))

        return schemes.leave_one_out(self.folds, rule, evidence)
