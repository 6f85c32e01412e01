"""The cases in the space of the canonical functions."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations, count
from textwrap import wrap
from typing import Any

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix, Vector
from discrim.features.terms import Term
from discrim.fitting import Findings
from discrim.model import Direct, Prediction, Rule
from discrim.report.charts.rule import plane
from discrim.report.document import Chart, Charts
from discrim.report.style import INK, short

MOST_ARROWS = 6
REACH = 0.42, 0.75  # of the way to each edge, which leaves the sides to the labels
LINE = 0.11  # of the plot's height, for one label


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
        _draw_arrows(ax, arrows)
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
    return Chart("Canonical plot" + " and territorial map" * bool(assign), guide, draw, 5)


def _strongest(findings: Findings, pair: list[int]) -> list[tuple[str, Vector]]:
    """The longest arrows in this plane, each with its label."""
    estimate, titles = (
        findings.fit.estimate,
        {v.name: v.title for v in findings.model.schema.variables},
    )
    structure, terms = estimate.canonical.structure[:, pair], estimate.view.terms
    lengths = np.hypot(*structure.T)
    longest = np.argsort(-lengths, kind="stable")[:MOST_ARROWS]
    visible = longest[lengths[longest] >= lengths.max() / 8]
    return [(_label(terms[k], titles), structure[k]) for k in visible]


def _label(term: Term, titles: Mapping[str, str]) -> str:
    """On two lines at most. Questions often share a stem, so long wording loses its middle."""
    level = f" [{short(term.label, 16)}]" if term.label else ""
    words = short(titles.get(term.column) or short(term.column, 24), 46 - len(level)) + level
    return "\n".join(next(x for width in count(24) if len(x := wrap(words, width)) <= 2))


def _draw_arrows(ax: Any, arrows: list[tuple[str, Vector]]) -> None:
    """From the origin, on one scale. Labels stand apart along the two sides, tied to the tips."""
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    tips = np.array([tip for _, tip in arrows])
    reach = np.multiply(np.where(tips < 0, low, high), REACH)
    tips /= (tips / reach).max()
    places = (tips - low) / (high - low)
    arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    tie = {"arrowstyle": "-", "color": INK, "linewidth": 0.6, "linestyle": ":", "shrinkA": 0}
    for right in (False, True):
        side = np.flatnonzero((tips[:, 0] >= 0) == right)
        side = side[np.argsort(places[side, 1])]
        # Outward from the middle, where the arrows themselves are.
        for k, height in zip(side, _apart(0.5 + 1.35 * (places[side, 1] - 0.5)), strict=True):
            ax.annotate("", tips[k], (0, 0), arrowprops=arrow, zorder=2.5)
            ax.annotate(
                arrows[k][0],
                tips[k],
                (0.99 if right else 0.01, height),
                textcoords="axes fraction",
                arrowprops=tie,
                bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1.5},
                ha="right" if right else "left",
                va="center",
                size=8,
                color=INK,
            ).set_in_layout(False)


def _apart(heights: Vector) -> Vector:
    """Rising heights, moved until they are a line apart and between 0 and 1."""
    below = LINE * np.arange(len(heights))
    slack = heights - below
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.asarray(slack.clip(LINE / 2, 1 - LINE * (len(heights) - 0.5)) + below)
