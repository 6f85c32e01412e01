"""From cases to a rule. Validation calls `derive` for every fold, so all learning happens here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from discrim import limits
from discrim.errors import DataError, counted, option, require
from discrim.features import Number, Sample
from discrim.features.design import Design, design
from discrim.features.random import thinned
from discrim.fitting.card import as_card
from discrim.fitting.decision import AIMS, Decision
from discrim.fitting.parity import with_parity
from discrim.methods import Estimate, Method
from discrim.model import Model
from discrim.options import Options
from discrim.selection.stepwise import Selection, Stepwise, select


class Encoding(Options):
    """The rule.

    Parameters
    ----------
    knots
        Give each number a curve with this many bends, at its quantiles.
    """

    knots: int = 0

    def check(self) -> None:
        require(0 <= self.knots <= limits.KNOTS, f"{option('knots')} must be 0 to {limits.KNOTS}.")


class Selecting(Options):
    """Stepwise selection.

    Parameters
    ----------
    stepwise
        Select the predictors. Any other option of selection implies it.
    """

    stepwise: bool | Stepwise | None = None

    def selection(self, keywords: Mapping[str, Any]) -> Stepwise | None:
        """Keywords that are fields of `Stepwise` take the place of its own."""
        fields = {name: keywords[name] for name in Stepwise.names() if name in keywords}
        if isinstance(self.stepwise, Stepwise):
            return replace(self.stepwise, **fields) if fields else self.stepwise
        stepwise = Stepwise(**fields) if fields or self.stepwise else None
        if stepwise and self.stepwise is not None and not self.stepwise:
            stepwise.refuse(fields, f"has no use with {option('stepwise', False)}.")
        return stepwise if self.stepwise or set(fields) - {"keep"} or fields.get("keep") else None


@dataclass(frozen=True)
class Fit:
    """`offered` is the number of features there were before any was dropped as collinear."""

    plan: "Plan"
    model: Model
    estimate: Estimate
    offered: int
    selection: Selection | None

    @property
    def design(self) -> Design:
        return self.estimate.design

    @property
    def variables(self) -> list[str]:
        """In order of entry."""
        used = self.design.variables
        return [x for x in self.selection.variables if x in used] if self.selection else list(used)

    @property
    def wide(self) -> bool:
        return self.selection is None and self.offered > self.design.moments.dof

    @property
    def shape(self) -> str:
        moments = self.design.moments
        return (
            f"{counted(self.offered, 'variable')} and only {counted(moments.total, 'case')} in "
            f"{len(moments.n)} groups"
        )


@dataclass(frozen=True)
class Plan:
    """How to derive a rule: code the variables, select some, fit them, and set the cut-offs.

    The variables in `without` are not offered.
    """

    method: Method
    encoding: Encoding = Encoding()
    selection: Stepwise | None = None
    decision: Decision = Decision()
    without: Collection[str] = ()

    @classmethod
    def of(cls, method: type[Method], keywords: Mapping[str, Any]) -> "Plan":
        """From the options of `analyze`, or the parameters of an estimator."""
        if keywords.get("policy") is not None:
            Decision.take(keywords).refuse(AIMS, "and policy cases both set the cut-off. Give one.")
        knots = f"A binned card has no {option('knots')}. Leave out the one or the other."
        require(not (method.bins_numbers and keywords.get("knots")), knots)
        parity = f"{option('parity')} needs the binned card. Give no method, and no knots."
        require(method.takes_parity or keywords.get("parity") is None, parity)
        selection = Selecting.take(keywords).selection(keywords)
        others = {name: x for name, x in keywords.items() if name not in method.names()}
        if not Selecting.take(others).selection(others):  # the method limits its own variables
            selection = None
        return cls(
            method.take(keywords), Encoding.take(keywords), selection, Decision.take(keywords)
        )

    def bound(self, sample: Sample) -> "Plan":
        """With all that names a group or a variable checked against the whole sample."""
        method, selection = (
            self.method.bound(sample),
            self.selection and self.selection.bound(sample),
        )
        return Plan(method, self.encoding, selection, self.decision.bound(sample))

    def derive(self, sample: Sample, near: Fit | None = None) -> Fit:
        """`near` is a fit to much the same cases. It saves time and cannot change the answer."""
        method = self.method
        if sample.in_fold and (self.encoding.knots or method.bins_numbers):
            sample = thinned(sample)  # such folds can share no work, as each has its own features
        if sample.blanks and sample.missing == "auto" and not method.takes_rare_dummies:
            sample = replace(sample, missing="fill")
        coded = design(sample, method.reference, self.encoding.knots, method.per_group)
        check_cases(coded)
        if self.without:
            coded = coded.using(name for name in coded.variables if name not in self.without)
        selection = select(coded, self.selection) if self.selection else None
        chosen = selection.design if selection else method.screen(coded.not_empty())
        estimate = method.fit(chosen, near and near.estimate)
        fit = Fit(self, model_of(estimate, method.name), estimate, len(coded.columns), selection)
        if ratio := self.decision.parity:
            return with_parity(self._decided(fit), partial(self._decided, fit), ratio, sample)
        return self._decided(fit) if self.decision.given else fit

    def _decided(self, fit: Fit, gap: float | None = None) -> Fit:
        """With its cut-off, and perhaps first with a `gap` between the trait's levels."""
        usual = replace(self, decision=Decision())

        def narrowed(estimate: Estimate) -> tuple[Estimate, Model]:
            estimate = estimate if gap is None else estimate.within(gap)
            return estimate, model_of(estimate, self.method.name)

        estimate, model = narrowed(fit.estimate)
        model = self.decision.applied(
            model, estimate.design, lambda x: narrowed(usual.derive(x, fit).estimate)[1]
        )
        if self.decision.scorecard is not None:
            model = as_card(model, estimate, self.decision)
        # The estimate's tables show the cut-off too.
        rule = structs.replace(estimate.rule, offsets=model.rule.offsets)
        return replace(fit, model=model, estimate=replace(estimate, rule=rule))


def model_of(estimate: Estimate, method: str) -> Model:
    sample, (schema, rule) = estimate.design.sample, estimate.portable
    # An option of a list is never blank, so half of the other variables must be answered.
    ticks = sum(isinstance(v, Number) and v.tick is not None for v in schema.variables)
    return Model(
        method=method,
        group=sample.column,
        groups=sample.groups,
        schema=schema,
        rule=rule,
        costs=sample.costs,
        population=sample.population,
        fill=sample.missing != "drop",
        min_answers=(len(schema.variables) + ticks + 1) // 2 if sample.screened else 0,
    )


def check_cases(coded: Design) -> None:
    groups, moments = coded.sample.groups, coded.whole
    if len(groups) < 2:
        raise DataError(
            f"At least two groups are needed, but every case is of one class, {groups[0]!r}. "
            "Check the group column."
        )
    if moments.dof <= 0:
        fix = "There must be more cases than groups."
        if coded.sample.rows > len(groups):
            fix = f"They count as frequencies; rescale the weights, or use {option('weight')}."
        raise DataError(
            f"Too few cases: {counted(moments.total, 'case')} in {len(groups)} groups. {fix}"
        )
