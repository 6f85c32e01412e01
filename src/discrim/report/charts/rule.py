"""Charts of the rule itself, over a subsample of the training cases."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.features import Cases
from discrim.model.evidence import Evidence
from discrim.report.document import Chart
from discrim.report.labels import fitted, length, wrapped
from discrim.report.style import (
    ACROSS,
    BAR,
    INK,
    QUIET,
    colour,
    legend,
    legend_height,
    line,
    marker,
    name_rows,
    percent,
    pitch,
    space_ticks,
)
from discrim.report.wording import Wording

MOST_BARS = 20
MOST_POINTS = 3000
Assign = Callable[[Matrix], Index]


def worded(names: Sequence[str], wording: Wording) -> list[str]:
    """With the name too, where columns have the same wording."""
    uses = Counter(map(wording, names))
    return [wording(x) if uses[wording(x)] == 1 else f"{wording(x)} ({x})" for x in names]


def importance(shares: Mapping[str, float], guide: str, wording: Wording) -> Chart:
    top, every = list(shares.values())[:MOST_BARS], worded(list(shares), wording)
    labels = wrapped(every[:MOST_BARS], 40, among=every)

    def draw(ax: Any) -> None:
        ax.barh(range(len(top)), top, color=BAR, height=0.7)
        name_rows(ax, range(len(top)), labels)
        ax.set(xlabel="Share", ylim=(len(top) - 0.4, -0.6))
        ax.locator_params(axis="x", nbins=4)
        percent(ax.xaxis)

    guide += f" The first {MOST_BARS} of {len(shares)}." if len(shares) > MOST_BARS else ""
    return Chart("Importance", guide, draw, max(2, 0.9 + pitch(labels) * len(top)))


def _span(x: Vector, *inside: float) -> tuple[float, float]:
    """A range that shows the bulk of the values, whatever the outliers."""
    low, high = np.quantile(x, [0.005, 0.995], method="nearest")
    low, high = min(low, *inside, low), max(high, *inside, high)
    pad = (high - low) / 14 or 1
    return low - pad, high + pad


def scores(
    score: Vector, cases: Cases, groups: Sequence[str], name: str, cuts: Sequence[float]
) -> Chart:
    """One histogram for each group, stacked so that none hides another."""
    labels = fitted(groups, 130, 1 + (len(groups) <= 16))

    def draw(ax: Any) -> None:
        edges = np.linspace(*_span(score, *cuts), int(np.clip(2 * np.sqrt(len(score)), 12, 60)))
        for j in range(len(groups)):
            own = cases.y == j
            heights, _ = np.histogram(score[own].clip(*edges[[0, -1]]), edges, weights=cases.w[own])
            tops = -j + 0.9 * heights / (heights.max() or 1)
            ax.stairs(tops, edges, baseline=-j, fill=True, color=colour(j))
            ax.axhline(-j, color=colour(j), linewidth=0.6)
        for cut in cuts:
            ax.axvline(cut, color=INK, linestyle="--", linewidth=1)
        name_rows(ax, 0.35 - np.arange(len(groups)), labels)
        ax.set(xlabel=name, ylim=(0.9 - len(groups), 1))
        space_ticks(ax, ACROSS + 50 - max(map(length, labels)))
        ax.spines["left"].set_visible(False)

    guide = "The training cases, each group on its own scale." + (
        " Dashed lines are the rule's cut-offs." if cuts else ""
    )
    height = max(3.2, min(8, 1 + 0.42 * len(groups)), 0.7 + pitch(labels) * len(groups))
    return Chart("Scores by group", guide, draw, height)


def plane(
    ax: Any,
    points: Matrix,
    cases: Cases,
    groups: Sequence[str],
    assign: Assign | None,
    singly: bool,
    centres: Matrix,
) -> None:
    """Groups in a plane, over the regions to which `assign` gives its points."""
    from matplotlib.colors import to_rgba

    (left, right), (bottom, top) = (_span(points[:, k], *centres[:, k]) for k in (0, 1))
    if assign:
        x, y = np.meshgrid(np.linspace(left, right, 300), np.linspace(bottom, top, 300))
        regions = assign(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        tints = np.array([to_rgba(colour(j), 0.16) for j in range(len(groups))])
        extent = left, right, bottom, top
        ax.imshow(
            tints[regions], extent=extent, origin="lower", aspect="auto", interpolation="none"
        )
    handles, step = [], len(points) // MOST_POINTS + 1
    for j in range(len(groups)):
        own, look = points[cases.y == j], {"color": colour(j), "marker": marker(j), "linestyle": ""}
        if singly:
            size = 6 if len(points) < 50 else 3.5 if len(points) < 500 else 2.2
            faint = {"alpha": 1 if size > 5 else 0.65, "rasterized": len(points) > 500}
            ax.plot(*own[::step].T, **look, **faint, markersize=size, markeredgewidth=0)
        elif len(own) > 2:  # 2.15 standard deviations hold 90% of a normal group
            sizes, axes = np.linalg.eigh(np.cov(own.T))
            turn = np.linspace(0, 2 * np.pi, 80)
            ring = 2.15 * (axes * np.sqrt(np.maximum(sizes, 0))) @ [np.cos(turn), np.sin(turn)]
            ax.plot(*(own.mean(axis=0)[:, None] + ring), color=colour(j))
        handles += ax.plot(
            *centres[j : j + 1].T, **look, markersize=8, markeredgecolor=INK, zorder=3
        )
    ax.set(xlim=(left, right), ylim=(bottom, top))
    space_ticks(ax)
    legend(ax, handles, list(groups))


def boundaries(
    points: Matrix,
    cases: Cases,
    groups: Sequence[str],
    names: Sequence[str],
    assign: Assign,
    singly: bool,
) -> Chart:
    def draw(ax: Any) -> None:
        plane(ax, points, cases, groups, assign, singly, np.empty((0, 2)))
        across, up = fitted(names, 230, 2, 10)
        ax.set(xlabel=across, ylabel=up)

    guide = "Shading shows where a case is assigned." + (
        " Each ellipse holds about 90% of a group." if not singly else ""
    )
    return Chart("Boundaries", guide, draw, 4.4 + legend_height(groups))


def curve(
    name: str,
    others: Sequence[str],
    wording: Wording,
    x: Vector,
    lines: Mapping[str, Vector],
    knots: Sequence[float],
    unit: str,
) -> Chart:
    several = len(lines) > 1

    def draw(ax: Any) -> None:
        drawn = [
            ax.plot(x, y, **line(k, len(lines)) if several else {"color": INK})[0]
            for k, y in enumerate(lines.values())
        ]
        for knot in knots:
            ax.axvline(knot, color=QUIET, linestyle=":", linewidth=1)
        (across,) = fitted([wording(name)], ACROSS, 2, 10, among=map(wording, others))
        ax.set(xlabel=across, ylabel=unit)
        space_ticks(ax)
        if several:
            legend(ax, drawn, list(lines))

    guide = "What each value adds, against the mean value. Dotted lines are knots."
    height = 3.2 + legend_height(list(lines)) if several else 2.4
    return Chart(f"Curve of {wording.brief(name)}", guide + _column(name, wording), draw, height)


def _column(name: str, wording: Wording) -> str:
    return f" The column is {name}." * (wording(name) != name)


def bins(evidence: Evidence, wording: Wording, worst: float, most: float) -> Chart:
    """All variables share two scales, up to the `worst` bad rate and the `most` points."""
    filled = np.flatnonzero(evidence.sizes > 0)
    shown = filled[:MOST_BARS]
    labels = fitted([evidence.labels[k] for k in shown], 140, 2, among=evidence.labels)

    def draw(ax: Any) -> None:
        rates, points, places = evidence.bad_rates[shown], evidence.points[shown], range(len(shown))
        # Two panels on one axes: bad rates from 0 to 1, and points around 2.3.
        bars = ax.barh(places, rates / worst, color="#8793a5", height=0.7)
        ax.bar_label(bars, [f"{rate:.0%}" for rate in rates], padding=3, size=9)
        colours = [colour(0 if x > 0 else 5) for x in points]
        bars = ax.barh(places, points / most / 2, left=2.3, color=colours, height=0.7)
        ax.bar_label(bars, [f"{x:+.0f}".replace("+0", "0") for x in points], padding=3, size=9)
        ax.axvline(2.3, color=QUIET, linewidth=0.8)
        name_rows(ax, places, labels)
        ax.set_xticks([0.3, 2.3], ["Bad rate", "Points"])
        ax.set(xlim=(0, 3.1), ylim=(len(shown) - 0.4, -0.6))
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines["bottom"].set_visible(False)

    guide = f"Information value {evidence.information_value:.3f}."
    guide += f" The first {MOST_BARS} of {len(filled)} bins." * (len(filled) > MOST_BARS)
    guide += _column(evidence.name, wording)
    height = 0.5 + max(0.27, pitch(labels)) * len(shown)
    return Chart(f"Bins of {wording.brief(evidence.name)}", guide, draw, height)
