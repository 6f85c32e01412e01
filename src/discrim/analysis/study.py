"""Cases read and dealt into folds, on which any number of plans can be derived and tested."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from msgspec import structs

from discrim.analysis import planning, remarks
from discrim.analysis.derive import Fit, Plan, check_cases, derive, separating
from discrim.analysis.options import Options
from discrim.arrays import Matrix
from discrim.classical.leave_one_out import LeaveOneOut
from discrim.data.account import Account
from discrim.data.cells import label
from discrim.data.design import SEPARATES, design
from discrim.data.files import Reading, open_table
from discrim.data.intake import read_sample
from discrim.data.roles import Roles
from discrim.data.sample import Cases, Sample
from discrim.data.schema import Schema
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
        group = find(roles.group, source.names, "column")
        return cls(source, group, options, account, Folds.deal(sample, how.shares, how.seed))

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

    def described(self, schema: Schema) -> Schema:
        """With what the file and the options said of each variable, for reading new cases."""
        source = self.source
        return Schema(
            tuple(
                structs.replace(
                    v,
                    title=source.titles.get(v.name, ""),
                    missing=tuple(map(label, source.missing_in(v.name))),
                    labels=source.labels.get(v.name, {}),
                )
                for v in schema.variables
            )
        )

    def fit(self, plan: Plan) -> Fit:
        fit = derive(self.sample, plan)
        if fit.wide and not (plan.goal or plan.shrinkage):
            raise DataError(
                f"There are {remarks.shape(fit)}, too few to use them all. "
                "Select some with --stepwise, or use --shrinkage auto."
            )
        return fit

    def test(self, plan: Plan, near: Fit) -> Validation:
        """How rules derived by the plan do on cases that they have not seen."""
        scheme, priors = self.options.validating.scheme, self.sample.priors
        if scheme == "loo" and (plan.goal is None or plan.goal.tiered):
            priors = near.design.priors  # re-estimated, they would turn against each case left out

        def rule(sample: Sample) -> Model:
            return derive(replace(sample, priors=priors), plan, near).model

        if scheme == "loo":
            return schemes.leave_one_out(self.folds, rule, self._closed_form(plan, near))
        return (schemes.hold_out if scheme == "holdout" else schemes.k_fold)(self.folds, rule)

    def _closed_form(self, plan: Plan, fit: Fit) -> Callable[[Cases], Matrix] | None:
        """Each case's evidence when it is left out, if nothing but the moments is learned."""
        if plan.goal or self.sample.blanks or not plan == fit.plan == Plan(plan.method):
            return None
        formula, matrix = LeaveOneOut.of(fit.design), fit.design.matrix
        taken_out = partial(schemes.taken_out, self.sample.repeats)
        return lambda cases: formula.evidence(matrix(cases), cases.y, taken_out(cases))
