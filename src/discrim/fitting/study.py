"""Cases read and dealt into folds, on which any number of plans can be derived and tested."""

from dataclasses import dataclass, replace
from functools import cached_property

from discrim.errors import DataError, option
from discrim.features import Cases, PriorsAndCosts, Sample
from discrim.features.answers import Answers
from discrim.fitting.plan import Fit, Plan
from discrim.model import Model
from discrim.screening import screened
from discrim.tables import Account, Roles, Source
from discrim.validation import Validating, Validation
from discrim.validation.schemes import MOST_REFITS, Deal, Scheme, Shortcut, taken_out


@dataclass(frozen=True)
class Study:
    """`scheme` is None if no validation was asked for."""

    source: Source
    roles: Roles
    account: Account
    deal: Deal
    scheme: Scheme | None

    @classmethod
    def open(
        cls, source: Source, roles: Roles, known: PriorsAndCosts, how: Validating, knots: int = 0
    ) -> "Study":
        sample, account, source = screened(source, roles)
        if knots:  # which multiply the columns
            sample = replace(sample, cases=sample.cases.cut(Cases.part, knots // 2 + 1))
        sample, scheme = replace(known.attached(sample), seed=how.seed), how.scheme
        return cls(source, roles, account, scheme.deal(sample) if scheme else Deal(sample), scheme)

    @property
    def sample(self) -> Sample:
        return self.deal.sample

    @cached_property
    def answers(self) -> Answers:
        return Answers.of(self.sample)

    def fit(self, plan: Plan) -> Fit:
        fit = plan.derive(self.sample)
        if fit.wide and plan.method.full_rank:
            raise DataError(
                f"There are {fit.shape}, too few to use them all. Select some with "
                f"{option('stepwise', True)}, or use {option('shrinkage', 'auto')}."
            )
        return fit

    def test(self, plan: Plan, near: Fit) -> Validation:
        """How rules derived by the plan do on cases that they have not seen."""
        assert self.scheme
        priors, shortcut = self.sample.priors, None
        if self.scheme.one_by_one and plan.method.takes_priors:
            # Estimated afresh, the priors would turn against each case that is left out.
            priors, shortcut = near.design.priors, self._closed_form(plan, near)

        def derive(sample: Sample) -> Model:
            return plan.derive(replace(sample, priors=priors, in_fold=True), near).model

        return self.scheme.run(self.deal, derive, shortcut)

    def _closed_form(self, plan: Plan, fit: Fit) -> Shortcut:
        """There is one only if nothing but the method's own estimate is learned from the cases.

        The coding of blanks is learned too, but among thousands of cases no single one sways it.
        """
        sample = self.sample
        learns = bool(plan.encoding.given or plan.selection or plan.decision.aim)
        learns = learns or (sample.blanks and sample.rows <= MOST_REFITS)
        if learns or plan is not fit.plan or not (left_out := fit.estimate.left_out):
            return None
        matrix, counts = fit.design.matrix, sample.frequency_weights
        return lambda cases: left_out(matrix(cases), cases.y, taken_out(counts, cases))
