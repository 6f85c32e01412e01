"""For each selected variable, the best one to take its place, and how the rule does then."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from discrim.features import Sample
from discrim.features.design import SEPARATES, design
from discrim.fitting.decision import Decision
from discrim.fitting.plan import Fit, Plan
from discrim.fitting.study import Study
from discrim.model import Model
from discrim.progress import tracked
from discrim.selection.sweep import Sweeper
from discrim.validation import Validation

MOST_SWAPS = 30  # that are validated, in order of entry


@dataclass(frozen=True)
class Substitutes:
    """`best` names each variable's substitute, if any other can enter.

    `before` is the rule's validation at the usual cut-offs, and `after` that of each swap.
    `selected` is the share of the folds that chose each variable, and so had it to swap.
    """

    best: dict[str, str | None]
    before: Validation
    after: dict[str, Validation]
    selected: dict[str, float]

    @classmethod
    def of(cls, study: Study, fit: Fit) -> "Substitutes":
        """Each fold makes its own selection and picks its own substitutes, once for all swaps.

        To test the swaps named in `best` would flatter them, as all the cases helped to pick them.
        """
        assert study.scheme
        run = partial(study.scheme.run, study.deal, shortcut=None)
        plan, folds, chosen = replace(fit.plan, decision=Decision()), list[_Fold](), list[str]()

        def unswapped(training: Sample) -> Model:
            folds.append(_Fold(plan, replace(training, in_fold=True), fit))
            chosen.extend(folds[-1].fit.variables)
            return folds[-1].fit.model

        def swapped(name: str, each: Iterator[_Fold], _: Sample) -> Model:
            return next(each).without(name)

        before, names = run(unswapped), fit.variables[:MOST_SWAPS]
        jobs = tracked(names, "Trying substitutes", len(names))
        after = {name: run(partial(swapped, name, iter(folds))) for name in jobs}
        selected = {name: chosen.count(name) / len(folds) for name in fit.variables}
        return cls(best_substitutes(fit), before, after, selected)


@dataclass(frozen=True)
class _Fold:
    plan: Plan
    training: Sample
    near: Fit

    @cached_property
    def fit(self) -> Fit:
        return self.plan.derive(self.training, self.near)

    @cached_property
    def best(self) -> dict[str, str | None]:
        return best_substitutes(self.fit)

    def without(self, name: str) -> Model:
        """A fold that did not select the variable has nothing to swap."""
        if name not in self.best:
            return self.fit.model
        used = {*self.best, self.best[name]} - {name}
        rest = set(self.training.schema.names) - used
        plan = replace(self.plan, selection=None, without=rest)
        return plan.derive(self.training, self.fit).model


def best_substitutes(fit: Fit) -> dict[str, str | None]:
    """With each variable swept out in turn, the unused one that leaves Wilks' lambda least."""
    plan = fit.plan
    assert plan.selection
    coded = design(fit.design.sample, plan.method.reference, plan.encoding.knots)
    coded = coded.without(coded.separating, SEPARATES)
    state, names, tolerance = Sweeper(coded), list(coded.variables), plan.selection.tolerance
    chosen = [names.index(name) for name in fit.variables]
    for v in chosen:
        state.admissible(tolerance)  # which also sets aside the features that add nothing
        state.toggle(v)
    best: dict[str, str | None] = {}
    for v in chosen:
        state.toggle(v)
        able = state.admissible(tolerance)
        able[v] = False
        W, T = state.S.diagonal(axis1=1, axis2=2)[:, state.first]
        wilks = np.divide(W, T, out=np.full(len(names), np.inf), where=able)
        for u in filter(able.__getitem__, state.wide):
            wilks[u] = np.exp(-state.merit(u, "wilks"))
        best[names[v]] = names[wilks.round(10).argmin()] if able.any() else None
        state.toggle(v)
    return best
