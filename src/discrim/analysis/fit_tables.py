"""Which tables an analysis has, and the few that draw on more than one part of it."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from discrim.analysis.derive import Fit, separating
from discrim.analysis.result import Tables
from discrim.analysis.weights import coefficients, importance
from discrim.arrays import Matrix
from discrim.classical import significance
from discrim.classical.linear import Canonical, covariance, whitener
from discrim.classical.quadratic import group_covariances
from discrim.data.sample import Cases
from discrim.errors import find
from discrim.goal import sensitivity
from discrim.goal.spec import PairSpec
from discrim.progress import tracked
from discrim.report.table import Count, Percent, Table, labelled
from discrim.report.tables import classical, confusion, goal, model
from discrim.validation.chance import resampled
from discrim.validation.outcome import TRAINING, Validation

if TYPE_CHECKING:
    from discrim.analysis.fit import Analysis


def all_tables(analysis: "Analysis") -> Tables:
    fit, plan = analysis.fit, analysis.fit.plan
    found: Tables = {
        "rows": partial(_rows, analysis),
        "groups": partial(_groups, fit),
        "importance": partial(_importance, fit),
        "training": lambda: confusion.counts(analysis.training.confusion, TRAINING),
    }
    if titles := analysis.study.source.titles:
        asked = [[name, titles.get(name)] for name in fit.variables]
        guide = "As the file describes them."
        found["variables"] = partial(Table.of, "The variables", guide, ["Variable", "Label"], asked)
    if plan.method != "qda":
        found["weights"] = partial(_weights, fit)
    if analysis.options.scoring.scorecard is not None:
        found["points"] = lambda: model.points(analysis.model)
    if fit.selection:
        found["steps"] = partial(classical.steps, fit.selection, fit.design.moments)
    found |= _classical(fit) | _goal(analysis)
    if tested := analysis.validated:
        if plan.stepwise and analysis.options.validating.scheme != "loo":
            found["sizes"] = partial(_sizes, analysis)
        if plan.target:
            found["trade_off"] = partial(_trade_off, analysis, tested)
        if plan.goal and (plan.goal.conditions or plan.goal.policy.groups):
            found["conditions"] = partial(_conditions, analysis, tested)
    if analysis.options.detail.cases:
        found["cases"] = partial(_cases, analysis)
    return found


def _classical(fit: Fit) -> Tables:
    design, plan = fit.design, fit.plan
    full_rank = not (plan.goal or plan.shrinkage)

    apart = cache(design.measured_apart)
    found: Tables = {
        "group_statistics": lambda: classical.group_statistics(design, apart()),
        "univariate": lambda: classical.univariate(
            design.without(separating(design), ""), full_rank
        ),
    }
    if plan.goal:
        return found
    axes, box = (
        cache(lambda: Canonical.of(design.moments, plan.shrinkage)),
        cache(lambda: significance.box_m(apart())),
    )
    cutoff = (
        fit.model.rule.cutoff(1) if plan.method == "lda" and len(fit.model.groups) == 2 else None
    )
    found |= {
        "covariances": partial(classical.covariances, design),
        "correlations": partial(classical.correlations, design),
        "eigenvalues": lambda: classical.eigenvalues(axes()),
        "canonical": lambda: classical.raw_coefficients(design, axes()),
        "standardized": lambda: classical.standardized(design, axes()),
        "structure": lambda: classical.structure(design, axes()),
        "centroids": lambda: classical.centroids(design, axes(), cutoff),
    }
    if plan.method == "lda":
        found["classification"] = partial(classical.classification, design, plan.shrinkage)
        found["smith"] = partial(classical.smith, design, plan.shrinkage)
    if full_rank:  # the tests' distributions do not hold for a shrunken covariance
        found["wilks"] = lambda: classical.wilks(design, axes(), fit.selection is not None)
        found["box_m"] = lambda: classical.box_m(box())
        found["log_determinants"] = lambda: classical.log_determinants(design, box())
        found["distances"] = partial(classical.distances, design)
    return found


def _goal(analysis: "Analysis") -> Tables:
    fit, design, detail = analysis.fit.goal, analysis.fit.design, analysis.options.detail
    if fit is None:
        return {}
    found: Tables = {"optimum": partial(goal.optimum, fit)}
    if fit.planes[0].intervals:
        found["intervals"] = partial(goal.intervals, fit.planes[0])
    if fit.search:
        found["orders"] = partial(goal.orders, fit.search)
    if fit.spec.conditions or fit.spec.policy.groups:
        found["shadow_prices"] = partial(goal.shadow_prices, fit)
    if detail.sensitivity:
        found |= {
            "worth": partial(goal.worth, fit),
            "boundary_cases": partial(goal.boundary_cases, fit),
        }
        if isinstance(fit.spec, PairSpec) and not fit.spec.tiered:
            found["sweep"] = lambda: goal.sweep(
                design.names, sensitivity.sweep(design, fit, [0.5, 0.75, 1, 2, 4, 16])
            )

    def bootstrap() -> Table:
        first, count = analysis.options.validating.seed * detail.bootstrap + 1, detail.bootstrap
        keys = tracked(range(first, first + count), "Resampling", count)
        draws = sensitivity.bootstrap(
            design, fit, (partial(resampled, key, design.sample.repeats) for key in keys)
        )
        return goal.bootstrap(design.names, fit, draws, count)

    return found | ({"bootstrap": bootstrap} if detail.bootstrap > 0 else {})


def _rows(analysis: "Analysis") -> Table:
    account = analysis.study.account
    counts = (
        {"In the table": account.rows}
        | {f"With {why}": n for why, n in account.excluded.items()}
        | {"Used": analysis.study.sample.rows}
    )
    return Table.of(
        "Rows used",
        "A row can be left out for more than one reason.",
        ["Rows", "Count", "Share"],
        ([name, Count(n), Percent(n / account.rows)] for name, n in counts.items()),
    )


def _groups(fit: Fit) -> Table:
    design = fit.design
    columns = (
        map(Count, design.sample.counts[0]),
        map(Count, design.whole.n),
        map(Percent, design.whole.n / design.whole.total),
        map(Percent, design.priors),
    )
    return Table.of(
        "The groups",
        "Cases are rows times their weights. The prior is the share that the rule expects among "
        "new cases.",
        ["Group", "Rows", "Cases", "Share", "Prior"],
        zip(fit.model.groups, *columns, strict=True),
    )


def _weights(fit: Fit) -> Table:
    linear = coefficients(fit)
    assert linear
    guide = f"In the variables' own units. {linear.guide}"
    rows = np.vstack([linear.weights, linear.constants])
    if not fit.goal and len(linear.names) > 1:  # what all share can dwarf what tells them apart
        rows -= rows.mean(axis=1, keepdims=True)
        guide += " These are the classification functions less their mean."
    if any(feature.level is not None for feature in fit.design.features):
        guide += " A level is measured against the one that is not shown."
    return Table.of(
        "Weights",
        guide,
        ["Variable", *linear.names],
        labelled([*fit.design.names, "(constant)"], rows),
    )


def _importance(fit: Fit) -> Table:
    shares, guide = importance(fit)
    return Table.of(
        "Importance",
        guide,
        ["Variable", "Share"],
        ([name, Percent(x)] for name, x in shares.items()),
    )


def _sizes(analysis: "Analysis") -> Table:
    guide = (
        "With the selection redone in each fold, and 95% intervals. Stop where the gain levels off."
    )
    return confusion.side_by_side(
        "Accuracy by number of variables", guide, "At most", analysis.by_size
    )


def _conditions(analysis: "Analysis", tested: Validation) -> Table:
    spec = analysis.fit.plan.goal
    assert spec
    free = analysis.variant(goal=replace(spec, conditions=(), policy=type(spec.policy)()))
    guide = f"On the same folds. The difference has p = {tested.differs(free).pvalue:.2f}."
    return confusion.side_by_side(
        "What the conditions cost", guide, "Rule", {"With the conditions": tested, "Without": free}
    )


def _trade_off(analysis: "Analysis", tested: Validation) -> Table:
    rule, j = analysis.fit.model.rule, analysis.interest or 0
    assert rule.lean is not None
    group = analysis.groups[j]
    if len(analysis.groups) == 2:
        cutoff = (
            f"A case is {group!r} if its probability is above "
            f"{(1 + np.tanh(rule.cutoff(j) / 2)) / 2:.3g}."
        )
    else:
        cutoff = (
            f"The odds of {group!r} are multiplied by {np.exp(rule.lean[j]):.3g} before a group "
            "is chosen."
        )
    table = confusion.trade_off(
        analysis.variant(target=None).confusion, tested.confusion, cutoff, tested.stage
    )
    return replace(
        table,
        title=f"{table.title}. {cutoff}",
        guide="The cut-off was set afresh in each fold, so the hit rate can fall a little short.",
    )


def _cases(analysis: "Analysis") -> Table:
    fit, study, groups = analysis.fit, analysis.study, analysis.groups
    design, rule, schema = fit.design, fit.model, study.sample.schema
    matrix, means, shrinkage = design.matrix, design.moments.m - design.origin, fit.plan.shrinkage
    covs = (
        []
        if fit.goal
        else group_covariances(design, shrinkage)
        if fit.plan.method == "qda"
        else [covariance(design.moments, shrinkage)] * len(groups)
    )
    whiteners = list(map(whitener, covs))

    def listing(cases: Cases) -> Matrix:
        judged, _ = rule.judge(cases.X, schema)
        F = matrix(cases)
        distances = [
            np.square((F - m) @ V).sum(axis=1) for m, V in zip(means, whiteners, strict=False)
        ]
        return np.column_stack(
            [cases.row, cases.y, judged.choice, *judged.probabilities, *distances]
        )

    found = np.vstack(list(study.sample.cases.each(listing)))
    row, actual, predicted = found[:, :3].astype(int).T
    ids = {}
    if name := analysis.options.columns.id:
        name = find(name, study.source.names, "column")
        ids[name] = (
            pl.concat(study.source.pieces.each(lambda frame: frame[name].cast(pl.String)))
            .gather(row - 1)
            .to_list()
        )
    return Table.of(
        f"Cases: {TRAINING}",
        "Each case's probabilities"
        + (" and its squared Mahalanobis distance from each group" if covs else "")
        + ".",
        [
            "Row",
            *ids,
            "Actual",
            "Predicted",
            *(f"p_{x}" for x in groups),
            *(f"D² to {x}" for x in groups[: len(covs)]),
        ],
        zip(
            row,
            *ids.values(),
            np.take(groups, actual),
            np.take(groups, predicted),
            *found[:, 3:].T,
            strict=True,
        ),
    )
