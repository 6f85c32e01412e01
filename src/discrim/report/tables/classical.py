"""The tables that an SPSS user knows, and Smith's importance."""

from collections.abc import Sequence

import numpy as np

from discrim.classical import significance
from discrim.classical.importance import origin_free_shares, smith_importance
from discrim.classical.linear import Canonical, Shrinkage, classification_functions, covariance
from discrim.classical.stepwise import Selection
from discrim.data.design import Design
from discrim.data.moments import Moments
from discrim.distributions import Test, f_test
from discrim.report.table import Count, Percent, PValue, Table, labelled

F_COLUMNS = ["F", "df1", "df2", "p"]


def test_cells(test: Test) -> list[float]:
    return [test.statistic, *map(Count, test.df), PValue(test.pvalue)]


def group_statistics(design: Design, apart: Moments) -> Table:
    spread = np.sqrt(
        apart.S.diagonal(axis1=1, axis2=2) / np.where(apart.n > 1, apart.n - 1, np.nan)[:, None]
    )
    whole = np.sqrt(apart.T.diagonal() / (apart.total - 1))
    columns = [
        x for pair in zip([*apart.m, apart.mean], [*spread, whole], strict=True) for x in pair
    ]
    return Table.of(
        "Group statistics",
        "Each variable's mean and standard deviation (SD). For a level, the mean is its share.",
        [
            "Variable",
            *(f"{label} {x}" for label in (*design.sample.groups, "All") for x in ("mean", "SD")),
        ],
        labelled(design.names, np.transpose(columns)),
    )


def univariate(design: Design, full_rank: bool) -> Table:
    tolerances = (
        significance.tolerances(design.moments) if full_rank else np.full(len(design.names), np.nan)
    )
    tests = significance.univariate(design.moments)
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


def covariances(design: Design) -> Table:
    guide = "Within groups, divided by the number of cases less the number of groups."
    return Table.of(
        "Pooled covariances",
        guide,
        ["Variable", *design.names],
        labelled(design.names, covariance(design.moments)),
    )


def correlations(design: Design) -> Table:
    W = design.moments.W
    return Table.of(
        "Pooled correlations",
        "Within groups. Variables that correlate strongly share their weight unpredictably.",
        ["Variable", *design.names],
        labelled(design.names, W / np.sqrt(np.outer(W.diagonal(), W.diagonal()))),
    )


def box_m(box: significance.BoxM | None) -> Table:
    guide = (
        "A small p says that the groups' covariances differ, so the quadratic rule may do better. "
        "It also reacts to any departure from normality, so let validation decide."
        if box
        else "There is no test, as some group's covariance matrix is singular."
    )
    rows = [[box.M, *test_cells(box.F), *test_cells(box.chi_square)]] if box else []
    return Table.of("Box's M", guide, ["M", *F_COLUMNS, "χ²", "df", "p of χ²"], rows)


def log_determinants(design: Design, box: significance.BoxM | None) -> Table:
    values = [*box.log_determinants, box.pooled_log_determinant] if box else []
    return Table.of(
        "Log determinants",
        "The larger, the more spread out the group."
        if box
        else "Some group's covariance matrix is singular.",
        ["Group", "Log determinant"],
        zip([*design.sample.groups, "Pooled"], values, strict=False),
    )


def eigenvalues(axes: Canonical) -> Table:
    shares = axes.eigenvalues / (axes.eigenvalues.sum() or 1)
    return Table.of(
        "Eigenvalues",
        "How much of the separation each canonical function carries.",
        ["Function", "Eigenvalue", "Share", "Cumulative", "Canonical correlation"],
        zip(
            _functions(axes),
            axes.eigenvalues,
            map(Percent, shares),
            map(Percent, shares.cumsum()),
            axes.correlations,
            strict=True,
        ),
    )


def wilks(design: Design, axes: Canonical, selected: bool) -> Table:
    moments, count = design.moments, len(axes.eigenvalues)
    (g, p), tests = moments.m.shape, significance.bartlett(axes, moments)
    overall = test_cells(significance.rao(axes.wilks[0], p, g - 1, moments.dof))
    return Table.of(
        "Wilks' lambda",
        "Whether these functions together separate the groups; the first row tests the whole rule, "
        "also by Rao's F."
        + (" The variables were selected, so these p-values are too small." if selected else ""),
        ["Functions", "Wilks' lambda", "χ²", "df", "p", "Rao's F", "df1", "df2", "p of F"],
        (
            [
                f"{k + 1} to {count}" if k + 1 < count else str(count),
                axes.wilks[k],
                *test_cells(test),
                *([None] * 4 if k else overall),
            ]
            for k, test in enumerate(tests)
        ),
    )


def _functions(axes: Canonical) -> list[str]:
    return [f"Function {k + 1}" for k in range(len(axes.eigenvalues))]


def raw_coefficients(design: Design, axes: Canonical) -> Table:
    return Table.of(
        "Canonical coefficients",
        "In the variables' own units: multiply, add up and add the constant to get a case's score.",
        ["Variable", *_functions(axes)],
        labelled([*design.names, "(constant)"], [*axes.raw, axes.constants]),
    )


def standardized(design: Design, axes: Canonical) -> Table:
    guide = "Per standard deviation within groups, so their sizes can be compared."
    return Table.of(
        "Standardised canonical coefficients",
        guide,
        ["Variable", *_functions(axes)],
        labelled(design.names, axes.standardized),
    )


def structure(design: Design, axes: Canonical) -> Table:
    guide = (
        "Each variable's correlation with each function, within groups. Use it to name the "
        "functions."
    )
    return Table.of(
        "Structure matrix",
        guide,
        ["Variable", *_functions(axes)],
        labelled(design.names, axes.structure),
    )


def centroids(design: Design, axes: Canonical, cutoff: float | None) -> Table:
    """`cutoff` is the log-odds of the second group at which a linear rule for two changes sides."""
    rows, guide = labelled(design.sample.groups, axes.centroids), "Each group's mean score."
    (low, *_), (high, *_) = axes.centroids[:2]
    if cutoff is not None and high - low > 1e-8:
        prior_odds = np.log(design.priors[1] / design.priors[0])
        rows.append(["(cutting score)", (low + high) / 2 + (cutoff - prior_odds) / (high - low)])
        guide += " The cutting score divides the two, allowing for priors and costs."
    return Table.of("Group centroids", guide, ["Group", *_functions(axes)], rows)


def classification(design: Design, shrinkage: Shrinkage) -> Table:
    moments = design.moments
    weights, constants = classification_functions(
        moments.m, covariance(moments, shrinkage), design.priors
    )
    return Table.of(
        "Classification functions",
        "Work out each group's function for a case; the largest marks the likeliest group.",
        ["Variable", *design.sample.groups],
        labelled([*design.names, "(constant)"], [*weights, constants]),
    )


def distances(design: Design) -> Table:
    groups = design.sample.groups
    return Table.of(
        "Distances between groups",
        "Squared Mahalanobis distances. Groups that are close will be confused most.",
        ["Group", "Other group", "D²", *F_COLUMNS],
        (
            [groups[a], groups[b], d2, *test_cells(test)]
            for (a, b), (d2, test) in significance.distances(design.moments).items()
        ),
    )


def smith(design: Design, shrinkage: Shrinkage) -> Table:
    moments, groups = design.moments, design.sample.groups
    cov = covariance(moments, shrinkage)
    weights, _ = classification_functions(moments.m, cov, design.priors)
    importance, relative = smith_importance(weights, moments.m, moments.n)
    shares = origin_free_shares(moments, cov)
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


def steps(selection: Selection, moments: Moments) -> Table:
    def row(number: int) -> Sequence[object]:
        step = selection.steps[number]
        partial = f_test(*step.partial)
        overall = (
            significance.rao(step.wilks, step.size, len(moments.n) - 1, moments.dof)
            if step.size
            else None
        )
        tests = test_cells(overall) if overall else [None] * 4
        return [
            number + 1,
            step.action,
            step.variable,
            partial.statistic,
            PValue(partial.pvalue),
            step.wilks,
            *tests,
        ]

    return Table.of(
        "Stepwise selection",
        "The partial F is what a variable adds to those already in; Wilks' lambda is the whole "
        "rule's. As the strongest was picked each time, the p-values are too small.",
        ["Step", "Action", "Variable", "Partial F", "Partial p", "Wilks' lambda", *F_COLUMNS],
        map(row, range(len(selection.steps))),
    )
