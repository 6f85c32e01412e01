"""The tables that an SPSS user knows, and Smith's importance."""

from typing import Any

import numpy as np

from discrim.arrays import Mask, Matrix, Vector
from discrim.distributions import Test
from discrim.features import Design
from discrim.methods.classical import significance
from discrim.methods.classical.importance import origin_free_shares, smith_importance
from discrim.methods.classical.linear import covariance
from discrim.methods.classical.normality import mardia_by_group
from discrim.methods.lda import ClassicalEstimate, LinearEstimate
from discrim.report.cells import Count, Percent, PValue
from discrim.report.table import Table, labelled

F_COLUMNS = ["F", "df1", "df2", "p"]
MOST_COVARIANCES = 250_000  # cells of a table that the pooled matrix does not already give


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


def separate_covariances(estimate: ClassicalEstimate) -> Table:
    title, design = "Separate covariances", estimate.design
    names, groups = design.names, design.sample.groups
    if len(groups) * len(names) ** 2 > MOST_COVARIANCES:
        return _too_large(title)
    moments = design.per_group_moments
    return Table.of(
        title,
        "Each group's own, divided by its cases less one. What rests on one or two cases is left "
        "out, as it would give their values away.",
        ["Group", "Variable", *names],
        (
            [label, *row]
            for label, n, m, S in zip(groups, moments.n, moments.m, moments.S, strict=True)
            if n > 2
            for row in labelled(names, np.where(_telling(design, n, m, S), np.nan, S / (n - 1)))
        ),
    )


def _telling(design: Design, n: float, m: Vector, S: Matrix) -> Mask:
    """A group's covariances with a level of one or two cases, from which their values follow."""
    dummy = np.isclose(S.diagonal(), n * m * (1 - m))  # whether by its coding or by its values
    hidden = np.zeros(S.shape, dtype=bool)
    for own in design.variables.values():
        counts = n * m[own[dummy[own]]]
        counts = np.r_[counts, n - counts.sum()].round(6)  # with the level that has no dummy
        if ((counts > 0) & (counts <= 2)).any():
            hidden[own] = hidden[:, own] = True
    return hidden


def total_covariances(estimate: ClassicalEstimate) -> Table:
    title, names, moments = "Total covariances", estimate.design.names, estimate.design.moments
    if len(names) ** 2 > MOST_COVARIANCES:
        return _too_large(title)
    guide = "Over all cases, whatever their group, divided by the number of cases less one."
    return Table.by_variable(title, guide, names, names, moments.T / (moments.total - 1))


def _too_large(title: str) -> Table:
    guide = f"Left out, as it would have over {MOST_COVARIANCES:,} cells. Use fewer variables."
    return Table.of(title, guide, ["Variable"], [])


def normality(estimate: ClassicalEstimate) -> Table:
    tests, share = mardia_by_group(estimate.design)
    guide = (
        "Mardia's tests on the numbers, less their group's means. A small p says that they are not "
        "normal, as ratings seldom are. The rule may still assign well, so let validation decide."
        if tests
        else "There is no test, as there are no numbers, or too few cases for them."
    )
    guide += f" They use a random {share * 100:.2g}% of the rows." * (share < 1)
    guide += " Sampling weights play no part." * (not estimate.design.sample.frequency_weights)
    return Table.of(
        "Multivariate normality",
        guide,
        ["Group", "Cases", "Skewness", "χ²", "df", "p", "Kurtosis", "If normal", "z", "p of z"],
        (
            [
                *("(pooled)" if label is None else label, Count(x.n)),
                *(x.skewness, *test_cells(x.of_skewness)),
                *(x.kurtosis, x.normal_kurtosis, *test_cells(x.of_kurtosis)),
            ]
            for label, x in tests.items()
        ),
    )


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
    columns: dict[str, Any] = {"Function": axes.names, "Eigenvalue": axes.eigenvalues}
    columns |= {"Share": map(Percent, shares), "Cumulative": map(Percent, shares.cumsum())}
    guide = "How much of the separation each canonical function carries."
    return Table.by_column(
        "Eigenvalues", guide, columns | {"Canonical correlation": axes.correlations}
    )


def wilks(estimate: ClassicalEstimate) -> Table:
    design, axes = estimate.design, estimate.canonical
    moments, last = design.effective, len(axes.eigenvalues)
    names = [f"{k} to {last}" if k < last else str(last) for k in range(1, last + 1)]
    tests = significance.bartlett(axes, moments), significance.rao_by_function(axes, moments)
    return Table.of(
        "Wilks' lambda",
        "Whether these functions together separate the groups, by Bartlett's χ² and by Rao's F. "
        "The first row tests the whole rule.",
        ["Functions", "Wilks' lambda", "χ²", "df", "p", "Rao's F", "df1", "df2", "p of F"],
        (
            [name, x, *test_cells(chi_square), *test_cells(F)]
            for name, x, chi_square, F in zip(names, axes.wilks, *tests, strict=True)
        ),
    )


def canonical(estimate: ClassicalEstimate) -> Table:
    names, axes = estimate.design.names, estimate.canonical
    guide = "In the variables' own units: multiply, add up and add the constant to get a score."
    rows = [*axes.raw, axes.constants]
    return Table.by_variable("Canonical coefficients", guide, names, axes.names, rows)


def standardized(estimate: ClassicalEstimate) -> Table:
    title, axes = "Standardised canonical coefficients", estimate.canonical
    guide = "Per standard deviation within groups, so their sizes can be compared."
    return Table.by_variable(title, guide, estimate.design.names, axes.names, axes.standardized)


def structure(estimate: ClassicalEstimate) -> Table:
    names, axes = estimate.design.names, estimate.canonical
    guide = "Each variable's correlation with each function, within groups. It helps to name them."
    return Table.by_variable("Structure matrix", guide, names, axes.names, axes.structure)


def total_structure(estimate: ClassicalEstimate) -> Table:
    guide = "Each variable's correlation with each function over all cases, whatever their group."
    return _loadings("Total structure", guide, estimate, estimate.design.moments.T)


def between_structure(estimate: ClassicalEstimate) -> Table:
    guide = "The correlation of the groups' means with their centroids, weighted by group size."
    return _loadings("Between structure", guide, estimate, estimate.design.moments.B)


def _loadings(title: str, guide: str, estimate: ClassicalEstimate, squares: Matrix) -> Table:
    design, axes = estimate.design, estimate.canonical
    loadings = axes.loadings(squares, floor=1e-14 * design.moments.T)
    return Table.by_variable(title, guide, design.names, axes.names, loadings)


def centroids(estimate: ClassicalEstimate) -> Table:
    design, axes = estimate.design, estimate.canonical
    rows, guide = labelled(design.sample.groups, axes.centroids), "Each group's mean score."
    (low, *_), (high, *_) = axes.centroids[:2]
    if estimate.territorial and len(rows) == 2 and high - low > 1e-8:
        cutoff, prior_odds = estimate.rule.cutoff(1), np.log(design.priors[1] / design.priors[0])
        rows.append(["(cutting score)", (low + high) / 2 + (cutoff - prior_odds) / (high - low)])
        guide += " The cutting score divides the two, allowing for priors and costs."
    return Table.of("Group centroids", guide, ["Group", *axes.names], rows)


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
