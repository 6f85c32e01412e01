"""Charts of how well a rule did."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from discrim.arrays import Vector
from discrim.report.document import Chart
from discrim.report.style import INK, QUIET, colour, legend, percent, short
from discrim.validation import ConfusionMatrix, Validation
from discrim.validation.curves import Ranking

# A ranking for each group that is drawn, by its position and label.
Rankings = Mapping[tuple[int, str], Ranking]


def confusion(matrix: ConfusionMatrix, stage: str) -> Chart:
    g, shares = len(matrix.labels), matrix.row_shares

    def draw(ax: Any) -> None:
        edges = np.arange(g + 1) - 0.5
        look = {"ha": "center", "va": "center", "size": 10 if g < 7 else 8}
        ax.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
        for (i, j), share in np.ndenumerate(shares if g <= 10 else shares[:0]):
            ax.text(j, i, f"{share:.0%}", color="white" if share > 0.6 else INK, **look)
        names = [short(label, 18) for label in matrix.labels]
        crowded = g * max(map(len, names)) > 36
        slanted = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        ax.set_xticks(range(g), names, **slanted)
        ax.set_yticks(range(g), names)
        ax.set(xlabel="Predicted", ylabel="Actual", ylim=(g - 0.5, -0.5))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)

    height = min(7, max(3.6, 1.8 + 0.24 * g))
    return Chart("Where each group goes", f"Each row's shares, in {stage}.", draw, height)


def _curves(
    title: str, guide: str, rankings: Rankings, points: Any, x: str, y: str, **style: Any
) -> Chart:
    def draw(ax: Any) -> None:
        lines = [ax.plot(*points(r), color=colour(j), **style)[0] for (j, _), r in rankings.items()]
        ax.plot([0, 1], [0, 1], color=QUIET, linestyle=":", linewidth=1)
        ax.set(xlabel=x, ylabel=y)
        percent(ax.xaxis, ax.yaxis)
        legend(ax, lines, [label for _, label in rankings])

    return Chart(title, guide, draw)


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
    return _curves("Calibration", guide, rankings, lambda r: r.tenths, *axes, marker="o", ms=4)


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
        ax.set_xlabel(
            f"Cut-off on the probability of {short(group, 20)}" if group else "Cut-off in points"
        )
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
            ax.barh(places, [v.cost for v in outcomes.values()], color="#4a5a70", height=0.6)
        else:
            accuracy, errors = _errors([v.expected for v in outcomes.values()])
            ax.errorbar(accuracy, places, xerr=errors, fmt="o", color=INK, ecolor=QUIET)
            percent(ax.xaxis)
        ax.axvline(some.baseline_cost if priced else some.baseline, color=QUIET, linestyle=":")
        ax.set_yticks(places, list(map(short, outcomes)))
        ax.set(
            xlabel="Mean cost of a case" if priced else "Accuracy", ylim=(len(places) - 0.5, -0.5)
        )

    guide = f"In {some.stage}. The dotted line is for treating every case alike."
    return Chart(
        f"{'Cost' if priced else 'Accuracy'} of each rule", guide, draw, 1.2 + 0.4 * len(places)
    )
