"""Charts of the rule itself, over a subsample of the training cases."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.features import Cases
from discrim.model.evidence import Evidence
from discrim.report.document import Chart
from discrim.report.style import INK, QUIET, colour, legend, marker, percent, short, wrapped
from discrim.report.wording import Wording

MOST_BARS = 20
MOST_POINTS = 3000
Assign = Callable[[Matrix], Index]


def importance(shares: Mapping[str, float], guide: str, wording: Wording) -> Chart:
    top = dict(list(shares.items())[:MOST_BARS])
    labels = wrapped(list(map(wording, top)))
    labels = [
        x if labels.count(x) == 1 else f"{x} ({short(name, 12)})"
        for x, name in zip(labels, top, strict=True)
    ]
    pitch = 0.36 if any("\n" in label for label in labels) else 0.23

    def draw(ax: Any) -> None:
        ax.barh(range(len(top)), list(top.values()), color="#4a5a70", height=0.7)
        ax.set_yticks(range(len(top)), labels, size=9, linespacing=1)
        ax.set(xlabel="Share", ylim=(len(top) - 0.4, -0.6))
        ax.tick_params(axis="y", length=0)
        ax.locator_params(axis="x", nbins=4)
        percent(ax.xaxis)

    guide += f" The first {MOST_BARS} of {len(shares)}." if len(shares) > MOST_BARS else ""
    return Chart("Importance", guide, draw, max(2, 0.9 + pitch * len(top)))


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
        ax.set_yticks(0.35 - np.arange(len(groups)), [short(label, 18) for label in groups])
        ax.set(xlabel=name, ylim=(0.9 - len(groups), 1))
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)

    guide = "The training cases, each group on its own scale." + (
        " Dashed lines are the rule's cut-offs." if cuts else ""
    )
    return Chart("Scores by group", guide, draw, min(8, max(3.2, 1 + 0.42 * len(groups))))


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
    (left, right), (bottom, top) = (_span(points[:, k], *centres[:, k]) for k in (0, 1))
    if assign:
        x, y = np.meshgrid(np.linspace(left, right, 300), np.linspace(bottom, top, 300))
        regions = assign(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        for j in np.unique(regions):
            ax.contourf(
                x, y, regions == j, [0.5, 1.5], colors=[colour(j)], alpha=0.14, rasterized=True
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
        across, up = wrapped(names, 44)
        ax.set(xlabel=across, ylabel=up)

    guide = "Shading shows where a case is assigned." + (
        " Each ellipse holds about 90% of a group." if not singly else ""
    )
    return Chart("Boundaries", guide, draw, 4.4)


def curve(
    name: str, x: Vector, lines: Mapping[str, Vector], knots: Sequence[float], unit: str
) -> Chart:
    def draw(ax: Any) -> None:
        several = len(lines) > 1
        drawn = [
            ax.plot(x, y, color=colour(k) if several else INK)[0]
            for k, y in enumerate(lines.values())
        ]
        for knot in knots:
            ax.axvline(knot, color=QUIET, linestyle=":", linewidth=1)
        ax.set(xlabel=wrapped([name], 50)[0], ylabel=unit)
        if several:
            legend(ax, drawn, list(lines))

    guide = "What each value adds, against the mean value. Dotted lines are knots."
    return Chart(f"Curve of {name}", guide, draw, 2.4 + 0.8 * (len(lines) > 1))


def bins(evidence: Evidence, wording: Wording, worst: float, most: float) -> Chart:
    """All variables share two scales, up to the `worst` bad rate and the `most` points."""
    shown = np.flatnonzero(evidence.sizes > 0)[:MOST_BARS]

    def draw(ax: Any) -> None:
        rates, points, places = evidence.bad_rates[shown], evidence.points[shown], range(len(shown))
        # Two panels on one axes: bad rates from 0 to 1, and points around 2.3.
        bars = ax.barh(places, rates / worst, color="#8793a5", height=0.7)
        ax.bar_label(bars, [f"{rate:.0%}" for rate in rates], padding=3, size=9)
        colours = [colour(0 if x > 0 else 5) for x in points]
        bars = ax.barh(places, points / most / 2, left=2.3, color=colours, height=0.7)
        ax.bar_label(bars, [f"{x:+.0f}".replace("+0", "0") for x in points], padding=3, size=9)
        ax.axvline(2.3, color=QUIET, linewidth=0.8)
        ax.set_yticks(places, [short(evidence.labels[k], 24) for k in shown])
        ax.set_xticks([0.3, 2.3], ["Bad rate", "Points"])
        ax.set(xlim=(0, 3.1), ylim=(len(shown) - 0.4, -0.6))
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines["bottom"].set_visible(False)

    guide = f"Information value {evidence.information_value:.3f}."
    name = evidence.name
    guide += f" The column is {name}." * (wording(name) != name)
    return Chart(f"Bins of {wording.brief(name)}", guide, draw, 0.5 + 0.27 * len(shown))
