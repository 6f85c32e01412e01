"""From cases to a rule. Validation calls this for every fold, so all learning happens here."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from discrim.analysis import cutoffs
from discrim.arrays import Vector
from discrim.classical.linear import Shrinkage, linear_rule
from discrim.classical.quadratic import quadratic_rule
from discrim.classical.stepwise import Selection, Stepwise, select
from discrim.data.design import (
    CONSTANT,
    SEPARATES,
    SEPARATES_JOINTLY,
    TOLERANCE,
    Design,
    dependent,
    design,
)
from discrim.data.sample import Sample
from discrim.errors import DataError, NoDiscriminantError, counted
from discrim.goal.fit import fit_goal
from discrim.goal.planes import GoalFit
from discrim.goal.spec import Spec
from discrim.model import Model
from discrim.model.rule import Rule, over_schema

Method = Literal["lda", "qda", "goal", "interval"]


@dataclass(frozen=True)
class Plan:
    """How to derive a rule. `target` is a group and the share of it that must be found."""

    method: Method = "lda"
    shrinkage: Shrinkage = 0
    stepwise: Stepwise | None = None
    knots: int = 0
    goal: Spec | None = None
    target: tuple[str, float] | None = None


@dataclass(frozen=True)
class Fit:
    """`offered` is the number of features there were before any was dropped as collinear."""

    plan: Plan
    model: Model
    design: Design
    offered: int
    selection: Selection | None
    goal: GoalFit | None

    @property
    def variables(self) -> list[str]:
        """In order of entry."""
        return self.selection.variables if self.selection else list(self.design.variables)

    @property
    def wide(self) -> bool:
        return self.selection is None and self.offered > self.design.moments.dof


def derive(sample: Sample, plan: Plan, near: Fit | None = None) -> Fit:
    """`near` is a fit to much the same cases. It saves time and cannot change the answer."""
    coded = design(sample, "usual" if plan.goal else "first", plan.knots, plan.method == "qda")
    check_cases(coded)
    chosen, selection = _screened(coded, plan), None
    if plan.stepwise:
        selection = select(chosen, plan.stepwise)
        chosen = chosen.using(name for name in chosen.variables if name in selection.variables)
        chosen = chosen.independent(chosen.moments.W)  # two variables may share their blanks
    goal = fit_goal(chosen, plan.goal, near.goal if near else None) if plan.goal else None
    if goal:
        rule = goal.rule
    else:
        rule = (quadratic_rule if plan.method == "qda" else linear_rule)(chosen, plan.shrinkage)
    model = as_model(chosen, rule, plan.method)
    if plan.target and plan.target[0] in model.groups:
        model = cutoffs.reaching(model, chosen.sample, *plan.target)
    if plan.goal and plan.goal.policy.groups:
        model = cutoffs.placing(model, chosen.sample, plan.goal.policy)
    return Fit(plan, model, chosen, len(coded.columns), selection, goal)


def as_model(chosen: Design, rule: Rule, method: str) -> Model:
    sample, (schema, rule) = chosen.sample, over_schema(chosen, rule)
    return Model(
        method=method,
        groups=sample.groups,
        schema=schema,
        rule=rule,
        costs=sample.costs,
        fill=sample.blanks,
    )


def check_cases(coded: Design) -> None:
    groups, moments = coded.sample.groups, coded.whole
    if len(groups) < 2:
        raise DataError(
            f"At least two groups are needed, but every case is of one class, {groups[0]!r}. "
            "Check the group column."
        )
    if moments.dof <= 0:
        light = coded.sample.rows > len(groups)
        raise DataError(
            f"Too few cases: {counted(moments.total, 'case')} in {len(groups)} groups. "
            + (
                "The weights count as frequencies; rescale them, or give them as sampling weights "
                "(--weight)."
                if light
                else "There must be more cases than groups."
            )
        )


def separating(coded: Design) -> Vector:
    """Which features vary between the groups and not at all within them."""
    moments = coded.moments
    return coded.constant(moments.W) | (moments.W.diagonal() <= 1e-14 * moments.T.diagonal())


def _screened(coded: Design, plan: Plan) -> Design:
    """Without the features that this method could not use."""
    if plan.stepwise or not plan.goal:
        coded = coded.without(separating(coded), SEPARATES)
    for name in plan.stepwise.keep if plan.stepwise else ():
        if name not in coded.variables:
            raise DataError(f"{name!r} cannot be kept in: {coded.reasons.get(name, CONSTANT)}.")
    if not len(coded.columns):
        why = "; ".join(f"{name!r}: {reason}" for name, reason in list(coded.reasons.items())[:8])
        raise NoDiscriminantError(
            f"No discriminant found: no predictor is left ({why}). Add others."
        )
    wide = len(coded.columns) > coded.moments.dof
    if plan.stepwise or (wide and (plan.goal or plan.shrinkage)):
        return coded
    if plan.goal or plan.shrinkage:
        # A copy that stood in for a variable under a condition would be free of it.
        bound = {name for c in plan.goal.conditions for name, _ in c.terms} if plan.goal else ()
        return coded.independent(coded.moments.T, prefer=bound)
    kept = coded.independent(coded.moments.W)
    if kept is coded or wide:
        return kept
    still_vary = coded.columns[~dependent(coded.moments.T, TOLERANCE)]
    telling = np.setdiff1d(still_vary, kept.columns).tolist()
    return replace(kept, dropped=kept.dropped | dict.fromkeys(telling, SEPARATES_JOINTLY))
