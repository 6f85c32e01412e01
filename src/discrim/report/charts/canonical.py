"""The cases in the space of the canonical functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix
from discrim.features import Cases
from discrim.fitting import Findings
from discrim.model import Direct, Prediction, Rule
from discrim.report.charts.rule import Assign, plane
from discrim.report.document import Chart, Charts


def all_charts(findings: Findings) -> Charts:
    several = len(findings.groups) > 2 and len(findings.fit.estimate.view.columns) > 1
    return {"canonical": partial(_plot, findings)} if several else {}


def assigning(base: Rule, **changes: object) -> Callable[[Matrix], Index]:
    """How the rule assigns points of another space, given its weights there."""
    return lambda points: np.asarray(Prediction(structs.replace(base, **changes), points).choice)


def scores(findings: Findings) -> Matrix:
    view, axes = findings.fit.estimate.view, findings.fit.estimate.canonical
    centred = view.matrix(findings.subsample) - (view.moments.mean - view.origin)
    return np.asarray(centred @ axes.raw)


def _plot(findings: Findings) -> Chart:
    fit, points = findings.fit, scores(findings)[:, :2]
    centroids = fit.estimate.canonical.centroids
    # In canonical space the pooled covariance is I, so the linear rule needs only the centroids.
    heights = np.log(fit.design.priors) - np.square(centroids).sum(axis=1) / 2
    flat = assigning(fit.model.rule, weights=centroids[:, :2].T, constants=heights, link=Direct())
    assign = flat if fit.estimate.territorial else None
    return _chart(points, findings.subsample, findings.groups, centroids[:, :2], assign)


def _chart(
    points: Matrix, cases: Cases, groups: Sequence[str], centroids: Matrix, assign: Assign | None
) -> Chart:
    def draw(ax: Any) -> None:
        plane(ax, points, cases, groups, assign, True, centroids)
        ax.set(xlabel="Function 1", ylabel="Function 2")

    guide = "The view that best separates the groups. Large marks are centroids."
    if assign:
        guide += " Shading shows where a case is assigned, with any later functions at 0."
    return Chart("Canonical plot" + " and territorial map" * bool(assign), guide, draw, 4.4)
