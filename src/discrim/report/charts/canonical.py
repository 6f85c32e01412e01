"""The cases in the space of the canonical functions."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix, Vector
from discrim.fitting import Findings
from discrim.model import Direct, Prediction, Rule
from discrim.report.charts.rule import plane, worded
from discrim.report.document import Chart, Charts
from discrim.report.labels import fitted, length
from discrim.report.style import ACROSS, INK, PAPER, legend_height
from discrim.report.wording import Wording

MOST_ARROWS = 6
REACH = 0.42, 0.75  # of the way to each edge, which leaves the sides to the labels
SLOTS = np.linspace(
    0.06, 0.94, 9
)  # the heights at which a label may stand, as shares of the plot's


def all_charts(findings: Findings) -> Charts:
    functions = min(len(findings.groups) - 1, len(findings.fit.estimate.view.columns))
    charts: Charts = {"canonical": partial(_plot, findings, [0, 1])} if functions > 1 else {}
    for i, j in combinations(range(functions), 2):
        charts[f"canonical:{i + 1},{j + 1}"] = partial(_plot, findings, [i, j])
    return charts


def assigning(base: Rule, **changes: object) -> Callable[[Matrix], Index]:
    """How the rule assigns points of another space, given its weights there."""
    return lambda points: np.asarray(Prediction(structs.replace(base, **changes), points).choice)


def scores(findings: Findings) -> Matrix:
    view, axes = findings.fit.estimate.view, findings.fit.estimate.canonical
    centred = view.matrix(findings.subsample) - (view.moments.mean - view.origin)
    return np.asarray(centred @ axes.raw)


def _plot(findings: Findings, pair: list[int]) -> Chart:
    fit, axes = findings.fit, findings.fit.estimate.canonical
    points, centroids = scores(findings)[:, pair], axes.centroids[:, pair]
    # In canonical space the pooled covariance is I, so the linear rule needs only the centroids.
    heights = np.log(fit.design.priors) - np.square(axes.centroids).sum(axis=1) / 2
    flat = assigning(fit.model.rule, weights=centroids.T, constants=heights, link=Direct())
    assign = flat if fit.estimate.territorial else None
    cases, groups, arrows = findings.subsample, findings.groups, _strongest(findings, pair)

    def draw(ax: Any) -> None:
        plane(ax, points, cases, groups, assign, True, centroids)
        _draw_arrows(ax, arrows, centroids)
        ax.set(xlabel=axes.names[pair[0]], ylabel=axes.names[pair[1]])

    guide = "The view that best separates the groups. " * (pair == [0, 1])
    which = "the strongest" if len(arrows) < len(axes.structure) else "the"
    guide += (
        f"Large marks are centroids. Arrows are in proportion to {which} variables' correlations "
        "with the functions, within groups."
    )
    if assign:
        others = ", with the other functions at 0" * (len(axes.names) > 2)
        guide += f" Shading shows where a case is assigned{others}."
    title = "Canonical plot" + " and territorial map" * bool(assign)
    return Chart(title, guide, draw, 5 + legend_height(groups))


def _strongest(findings: Findings, pair: list[int]) -> list[tuple[str, Vector]]:
    """The longest arrows in this plane, each with its label."""
    estimate = findings.fit.estimate
    structure, terms = estimate.canonical.structure[:, pair], estimate.view.terms
    lengths = np.hypot(*structure.T)
    longest = np.argsort(-lengths, kind="stable")[:MOST_ARROWS]
    visible = longest[lengths[longest] >= lengths.max() / 8]
    every = worded([term.name for term in terms], Wording.of(findings))
    labels = fitted([every[k] for k in visible], 120, 2, size=8, among=every)
    return list(zip(labels, structure[visible], strict=True))


def _draw_arrows(ax: Any, arrows: list[tuple[str, Vector]], centroids: Matrix) -> None:
    """From the origin, on one scale. Labels stand apart along the two sides, tied to the tips."""
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    tips = np.array([tip for _, tip in arrows])
    reach = np.multiply(np.where(tips < 0, low, high), REACH)
    tips /= (tips / reach).max()
    places, marks = ((points - low) / (high - low) for points in (tips, centroids))
    arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    tie = {"arrowstyle": "-", "color": INK, "linewidth": 0.6, "linestyle": ":", "shrinkA": 0}
    for right in (False, True):
        side = np.flatnonzero((tips[:, 0] >= 0) == right)
        side = side[np.argsort(places[side, 1])]
        widths = np.array([length(arrows[k][0], 8) for k in side]) / (ACROSS + 35)
        across = np.abs(marks[:, 0] - right) < widths[:, None] + 0.03
        hidden = across.astype(int) @ (np.abs(marks[:, 1:] - SLOTS) < 0.055)
        # Outward from the middle, where the arrows themselves are.
        heights = _slots(0.5 + 1.35 * (places[side, 1] - 0.5), hidden)
        for k, height in zip(side, heights, strict=True):
            ax.annotate("", tips[k], (0, 0), arrowprops=arrow, zorder=2.5)
            ax.annotate(
                arrows[k][0],
                tips[k],
                (0.99 if right else 0.01, height),
                textcoords="axes fraction",
                arrowprops=tie,
                bbox={"facecolor": PAPER, "alpha": 0.8, "linewidth": 0, "pad": 1.5},
                ha="right" if right else "left",
                va="center",
                size=8,
                color=INK,
            ).set_in_layout(False)


def _slots(wanted: Vector, hidden: Matrix) -> Vector:
    """Slots near some rising heights. Label i in slot k hides `hidden[i, k]` centroids."""
    costs = hidden + np.square(wanted[:, None] - SLOTS)
    choices = combinations(range(len(SLOTS)), len(wanted))
    return SLOTS[list(min(choices, key=lambda slots: sum(costs[x] for x in enumerate(slots))))]
