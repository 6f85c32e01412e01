"""The tables that an SPSS user knows, and Smith's importance."""

from typing import Any

import numpy as np

from discrim.distributions import Test
from discrim.features import Design
from discrim.methods.classical import significance
from discrim.methods.classical.importance import origin_free_shares, smith_importance
from discrim.methods.classical.linear import Canonical, covariance
from discrim.methods.lda import ClassicalEstimate, LinearEstimate
from discrim.report.cells import Count, Percent, PValue
from discrim.report.table import Table, labelled

F_COLUMNS = ["F", "df1", "df2", "p"]


def test_cells(test: Test) -> list[float]:
    return [test.statistic, *map(Count, test.df), PValue(test.pvalue)]


def group_statistics(design: Design) -> Table:
    per_group = design.per_group_moments
    spread = np.sqrt(
        per_group.S.diagonal(axis1=1, axis2=2)
        / np.where(per_group.n > 2, per_group.n - 1, np.nan)[:, None]
    )
    means = np.where(per_group.n[:, None] > 2, per_group.m, np.nan)  # or they are someone's own
    whole = np.sqrt(per_group.T.diagonal() / (per_group.total - 1))
    columns = [
        x for pair in zip([*means, per_group.mean], [*spread, whole], strict=True) for x in pair
    ]
    guide = "Each variable's mean and standard deviation (SD). For a level, the mean is its share."
    names = [f"{label} {x}" for label in (*design.sample.groups, "All") for x in ("mean", "SD")]
    return Table.by_variable("Group statistics", guide, design.names, names, np.transpose(columns))


def univariate(design: Design, full_rank: bool) -> Table:
    tolerances = (
        significance.tolerances(design.moments) if full_rank else np.full(len(design.names), np.nan)
    )
    tests = significance.univariate(design.effective)
    return Table.of(
        "Tests of equal group means",
        "Each variable by itself: a smaller Wilks' lambda and a larger F mean more separation. "
        "A tolerance near 0 means that the other variables nearly repeat it.",
        ["Variable", "Wilks' lambda", *F_COLUMNS, "Tolerance"],
        (
            [name, wilks, *test_cells(test), t]
            for name, (wilks, test), t in zip(design.names, tests, tolerances, strict=True)
        ),
    )


def covariances(estimate: ClassicalEstimate) -> Table:
    names, cov = estimate.design.names, covariance(estimate.design.moments)
    guide = "Within groups, divided by the number of cases less the number of groups."
    return Table.by_variable("Pooled covariances", guide, names, names, cov)


def correlations(estimate: ClassicalEstimate) -> Table:
    names, W = estimate.design.names, estimate.design.moments.W
    guide = "Within groups. Variables that correlate strongly share their weight unpredictably."
    R = W / np.sqrt(np.outer(W.diagonal(), W.diagonal()))
    return Table.by_variable("Pooled correlations", guide, names, names, R)


def box_m(estimate: ClassicalEstimate) -> Table:
    box = estimate.box_m
    guide = (
        "A small p says that the groups' covariances differ, so the quadratic rule may do better. "
        "It also reacts to any departure from normality, so let validation decide."
        if box
        else "There is no test, as some group's covariance matrix is singular."
    )
    rows = [[box.M, *test_cells(box.F), *test_cells(box.chi_square)]] if box else []
    return Table.of("Box's M", guide, ["M", *F_COLUMNS, "χ²", "df", "p of χ²"], rows)


def log_determinants(estimate: ClassicalEstimate) -> Table:
    design, box = estimate.design, estimate.box_m
    values = [*box.log_determinants, box.pooled_log_determinant] if box else []
    return Table.of(
        "Log determinants",
        "The larger, the more spread out the group."
        if box
        else "Some group's covariance matrix is singular.",
        ["Group", "Log determinant"],
        zip([*design.sample.groups, "Pooled"], values, strict=False),
    )


def eigenvalues(estimate: ClassicalEstimate) -> Table:
    axes = estimate.canonical
    shares = axes.eigenvalues / (axes.eigenvalues.sum() or 1)
    columns: dict[str, Any] = {"Function": _functions(axes), "Eigenvalue": axes.eigenvalues}
    columns |= {"Share": map(Percent, shares), "Cumulative": map(Percent, shares.cumsum())}
    guide = "How much of the separation each canonical function carries."
    return Table.by_column(
        "Eigenvalues", guide, columns | {"Canonical correlation": axes.correlations}
    )


def wilks(estimate: ClassicalEstimate) -> Table:
    design, axes = estimate.design, estimate.canonical
    moments, last = design.effective, len(axes.eigenvalues)
    (g, p), tests = moments.m.shape, significance.bartlett(axes, moments)
    overall = test_cells(significance.rao(axes.wilks[0], p, g - 1, moments.dof))
    names = [f"{k} to {last}" if k < last else str(last) for k in range(1, last + 1)]
    rows = enumerate(zip(names, axes.wilks, tests, strict=True))
    return Table.of(
        "Wilks' lambda",
        "Whether these functions together separate the groups; the first row tests the whole rule, "
        "also by Rao's F.",
        ["Functions", "Wilks' lambda", "χ²", "df", "p", "Rao's F", "df1", "df2", "p of F"],
        ([name, x, *test_cells(t), *([None] * 4 if k else overall)] for k, (name, x, t) in rows),
    )


def _functions(axes: Canonical) -> list[str]:
    return [f"Function {k + 1}" for k in range(len(axes.eigenvalues))]


def canonical(estimate: ClassicalEstimate) -> Table:
    names, axes = estimate.design.names, estimate.canonical
    guide = "In the variables' own units: multiply, add up and add the constant to get a score."
    rows = [*axes.raw, axes.constants]
    return Table.by_variable("Canonical coefficients", guide, names, _functions(axes), rows)


def standardized(estimate: ClassicalEstimate) -> Table:
    title, axes = "Standardised canonical coefficients", estimate.canonical
    guide = "Per standard deviation within groups, so their sizes can be compared."
    return Table.by_variable(
        title, guide, estimate.design.names, _functions(axes), axes.standardized
    )


def structure(estimate: ClassicalEstimate) -> Table:
    names, axes = estimate.design.names, estimate.canonical
    guide = "Each variable's correlation with each function, within groups. It helps to name them."
    return Table.by_variable("Structure matrix", guide, names, _functions(axes), axes.structure)


def centroids(estimate: ClassicalEstimate) -> Table:
    design, axes = estimate.design, estimate.canonical
    rows, guide = labelled(design.sample.groups, axes.centroids), "Each group's mean score."
    (low, *_), (high, *_) = axes.centroids[:2]
    if estimate.territorial and len(rows) == 2 and high - low > 1e-8:
        cutoff, prior_odds = estimate.rule.cutoff(1), np.log(design.priors[1] / design.priors[0])
        rows.append(["(cutting score)", (low + high) / 2 + (cutoff - prior_odds) / (high - low)])
        guide += " The cutting score divides the two, allowing for priors and costs."
    return Table.of("Group centroids", guide, ["Group", *_functions(axes)], rows)


def classification(estimate: LinearEstimate) -> Table:
    design, rows = estimate.design, np.vstack(estimate.functions)
    guide = "Work out each group's function for a case; the largest marks the likeliest group."
    return Table.by_variable(
        "Classification functions", guide, design.names, design.sample.groups, rows
    )


def distances(estimate: ClassicalEstimate) -> Table:
    design = estimate.design
    groups = design.sample.groups
    return Table.of(
        "Distances between groups",
        "Squared Mahalanobis distances. Groups that are close will be confused most.",
        ["Group", "Other group", "D²", *F_COLUMNS],
        (
            [groups[a], groups[b], d2, *test_cells(test)]
            for (a, b), (d2, test) in significance.distances(design).items()
        ),
    )


def smith(estimate: LinearEstimate) -> Table:
    design, (weights, _) = estimate.design, estimate.functions
    moments, groups = design.moments, design.sample.groups
    importance, relative = smith_importance(weights, moments.m, moments.n)
    shares = origin_free_shares(moments, estimate.whitener)
    return Table.of(
        "Smith's importance",
        "I is a classification coefficient times the gap in means, and R is its share. Both change "
        "if a variable is measured from another zero. The origin-free share does not.",
        ["Variable", "Origin-free share", *(f"{x} for {label}" for label in groups for x in "IR")],
        (
            [name, Percent(share), *(x for i, r in zip(I, R, strict=True) for x in (i, Percent(r)))]
            for name, share, I, R in zip(design.names, shares, importance, relative, strict=True)  # noqa: E741
        ),
    )
