"""Charts of how well a rule did."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from discrim.arrays import Vector
from discrim.report.document import Chart
from discrim.report.labels import fitted, length
from discrim.report.style import (
    ACROSS,
    BAR,
    INK,
    PAPER,
    QUIET,
    colour,
    legend,
    legend_height,
    line,
    name_rows,
    percent,
    pitch,
    space_ticks,
)
from discrim.validation import ConfusionMatrix, Validation
from discrim.validation.curves import Ranking

# A ranking for each group that is drawn, by its position and label.
Rankings = Mapping[tuple[int, str], Ranking]
MOST_NUMBERED = 30  # groups in a heat map whose cells have room for a number


def confusion(matrix: ConfusionMatrix, stage: str) -> Chart:
    g, shares = len(matrix.labels), matrix.row_shares
    names = fitted(matrix.labels, 125 if g <= 16 else 105, 1 + (g <= 16))
    longest = max(map(length, names))
    cell = (ACROSS + 35 - longest) / g  # its width in points
    level = longest < cell - 4
    slanted = not level and longest < 70 and cell > 18
    keyed = not (level or slanted)  # the columns have no room for names, so they take numbers
    figures = {
        place: f"{100 * share:.0f}" + "%" * (g <= 7)
        for place, share in np.ndenumerate(shares)
        if g <= MOST_NUMBERED and shares[place[0]].any() and share >= (0 if g <= 7 else 0.005)
    }
    size = min(10, 0.88 * cell / max((length(x, 1) for x in figures.values()), default=1))

    def draw(ax: Any) -> None:
        from matplotlib.colors import LinearSegmentedColormap
        from matplotlib.transforms import offset_copy

        # A tint lets the paper through, so that ink can be read on it in either theme.
        tints = LinearSegmentedColormap.from_list("", [(colour(0), 0.04), (colour(0), 0.72)])
        edges = np.arange(g + 1) - 0.5
        ax.pcolormesh(edges, edges, shares, cmap=tints, vmin=0, vmax=1, edgecolor=PAPER, lw=0.6)
        for (i, j), figure in figures.items():
            ax.text(j, i, figure, ha="center", va="center", size=size, in_layout=False)
        name_rows(ax, range(g), names)
        if keyed:
            columns = range(0, g, ceil(g / MOST_NUMBERED) + (g > MOST_NUMBERED))
            look = {"size": min(9, 0.65 * cell * columns.step), "color": INK}
            ax.set_xticks(columns, [str(j + 1) for j in columns], **look)
            ax.tick_params(axis="y", pad=18)
            beside = offset_copy(ax.get_yaxis_transform(), ax.figure, x=-8, units="points")
            for i in range(g):
                ax.text(
                    0,
                    i,
                    i + 1,
                    transform=beside,
                    ha="center",
                    va="center",
                    weight="bold",
                    size=7.5,
                    in_layout=False,
                )
        else:
            slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
            ax.set_xticks(range(g), names, size=9, **slant)
        across = "Predicted" + ", numbered as the rows are" * keyed
        ax.set(xlabel=across, ylabel="Actual", ylim=(g - 0.5, -0.5))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)

    guide = f"Each row's shares, in {stage}."
    if g > 7 and figures:
        guide += " The numbers are percentages, and a blank is under 0.5%."
    height = max(3.6, 0.7 + 0.7 * slanted + max(pitch(names), min(cell, 22) / 72) * g)
    return Chart("Where each group goes", guide, draw, height)


def _curves(
    title: str, guide: str, rankings: Rankings, points: Any, x: str, y: str, dotted: bool = False
) -> Chart:
    rankings = {key: x for key, x in rankings.items() if x.share} or rankings  # groups with cases
    labels = [label for _, label in rankings]
    dots, every = ({"marker": "o", "markersize": 4}, {"markevery": 1}) if dotted else ({}, {})

    def draw(ax: Any) -> None:
        lines = [
            ax.plot(*points(ranking), **dots | line(j, len(labels)) | every)[0]
            for (j, _), ranking in rankings.items()
        ]
        ax.plot([0, 1], [0, 1], color=QUIET, linestyle=":", linewidth=1)
        ax.set(xlabel=x, ylabel=y)
        percent(ax.xaxis, ax.yaxis)
        legend(ax, lines, labels)

    return Chart(title, guide, draw, 3.6 + legend_height(labels))


def _thin(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """A curve that rises to (1, 1), with no more points than can be seen."""
    kept = np.unique(np.rint((x + y) * 300), return_index=True)[1]
    return np.append(x[kept], x[-1]), np.append(y[kept], y[-1])


def roc(rankings: Rankings, stage: str) -> Chart:
    guide = f"In {stage}. The further above the dotted line of chance, the better the ranking."
    axes = "Share of the other cases caught", "Share of the group found"
    return _curves("ROC curve", guide, rankings, lambda r: _thin(*r.roc), *axes)


def gains(rankings: Rankings, stage: str) -> Chart:
    def points(ranking: Ranking) -> tuple[Vector, Vector]:
        others, members = ranking.roc
        return _thin(members * ranking.share + others * (1 - ranking.share), members)

    guide = f"In {stage}: how much of the group you reach by taking the likeliest cases first."
    return _curves(
        "Gains", guide, rankings, points, "Share of all cases taken", "Share of the group found"
    )


def calibration(rankings: Rankings, stage: str) -> Chart:
    guide = f"In {stage}, by tenths. Near the dotted line, probabilities mean what they say."
    axes = "Probability given", "Share actually in the group"
    return _curves("Calibration", guide, rankings, lambda r: r.tenths, *axes, dotted=True)


def cost(
    cutoffs: Vector,
    costs: Vector,
    j: int,
    group: str | None,
    own: float | None,
    priced: bool,
    stage: str,
) -> Chart:
    """The cut-offs are on the probability of a `group`, at position j, or with none in points."""

    def draw(ax: Any) -> None:
        ax.plot(cutoffs, costs, color=colour(j))
        if own is not None:
            ax.axvline(own, color=INK, linestyle="--", linewidth=1)
        across = "Cut-off in points"
        if group:
            (name,) = fitted([group], ACROSS, 2, size=10)
            space = " " if length(name) < 120 else "\n"
            across = f"Cut-off on the probability of{space}{name}"
        ax.set_xlabel(across)
        space_ticks(ax)
        ax.set(ylabel="Mean cost of a case" if priced else "Error rate", ylim=(0, None))
        percent(*[ax.xaxis] * bool(group), *[ax.yaxis] * (not priced))

    guide = f"In {stage}." + (
        " The dashed line is the rule's own cut-off." if own is not None else ""
    )
    return Chart(f"{'Cost' if priced else 'Errors'} against the cut-off", guide, draw)


def _errors(matrices: Sequence[ConfusionMatrix]) -> tuple[Vector, Vector]:
    accuracy = np.array([matrix.accuracy for matrix in matrices])
    return accuracy, np.abs(
        np.transpose([matrix.accuracy_interval for matrix in matrices]) - accuracy
    )


def by_size(outcomes: Mapping[int, Validation]) -> Chart:
    some = next(iter(outcomes.values()))

    def draw(ax: Any) -> None:
        accuracy, errors = _errors([v.expected for v in outcomes.values()])
        ax.errorbar(list(outcomes), accuracy, errors, fmt="o-", ms=4, color=INK, ecolor=QUIET)
        ax.axhline(some.baseline, color=QUIET, linestyle=":")
        ax.set(xlabel="Most variables allowed", ylabel="Accuracy")
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        percent(ax.yaxis)

    guide = f"In {some.stage}, with 95% intervals. The dotted line is the largest group's share."
    return Chart("Accuracy against the number of variables", guide, draw)


def by_rule(outcomes: Mapping[str, Validation]) -> Chart:
    """By what the best is chosen by: cost if there are costs, and otherwise accuracy."""
    some, places = next(iter(outcomes.values())), range(len(outcomes))
    priced = some.cost is not None

    def draw(ax: Any) -> None:
        if priced:
            ax.barh(places, [v.cost for v in outcomes.values()], color=BAR, height=0.6)
        else:
            accuracy, errors = _errors([v.expected for v in outcomes.values()])
            ax.errorbar(accuracy, places, xerr=errors, fmt="o", color=INK, ecolor=QUIET)
            percent(ax.xaxis)
        ax.axvline(some.baseline_cost if priced else some.baseline, color=QUIET, linestyle=":")
        name_rows(ax, places, fitted(list(outcomes), 150, 2))
        ax.locator_params(axis="x", nbins=4)
        ax.set(
            xlabel="Mean cost of a case" if priced else "Accuracy", ylim=(len(places) - 0.5, -0.5)
        )

    guide = f"In {some.stage}. The dotted line is for treating every case alike."
    return Chart(
        f"{'Cost' if priced else 'Accuracy'} of each rule", guide, draw, 1.2 + 0.4 * len(places)
    )
