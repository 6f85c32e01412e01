"""Charts of how far cases have moved, at one time and over time."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from discrim.report.document import Chart
from discrim.report.labels import fitted, short, wrapped
from discrim.report.style import (
    QUIET,
    colour,
    legend,
    legend_height,
    marker,
    name_rows,
    percent,
    pitch,
)
from discrim.report.wording import Wording
from discrim.validation.drift import LARGE, SCORE, SOME, Drift

MOST_BARS, MOST_LINES, MOST_TICKS = 15, 5, 12


def indices(drift: Drift, wording: Wording) -> Chart:
    shifts = drift.shifts
    names = sorted(shifts, key=lambda x: (not shifts[x].alarm, -shifts[x].psi))[:MOST_BARS]
    labels = wrapped(list(map(wording, names)))

    def draw(ax: Any) -> None:
        colours = [colour(5) if shifts[x].alarm else QUIET for x in names]
        ax.barh(range(len(names)), [shifts[x].psi for x in names], color=colours)
        for band in (SOME, LARGE):
            ax.axvline(band, color=QUIET, linestyle=":", linewidth=1)
        name_rows(ax, range(len(names)), labels)
        ax.set(xlabel="Population stability index", ylim=(len(names) - 0.5, -0.5))

    guide = f"A coloured bar is drift. The dotted lines are at {SOME:g} and {LARGE:g}."
    guide += f" These are the first {MOST_BARS}." * (len(shifts) > MOST_BARS)
    return Chart("What moved most", guide, draw, max(2.4, 1 + pitch(labels) * len(names)))


def _along(ax: Any, labels: Sequence[str], by: str) -> None:
    at = range(0, len(labels), ceil(len(labels) / MOST_TICKS))
    names = fitted([labels[k] for k in at], 90, 1)
    crowded = len(names) * max(map(len, names)) > 40
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(at, names, **slanted)
    ax.set_xlabel(short(by, 50))


def sizes_over_time(drifts: Mapping[str, Drift], by: str) -> Chart:
    first = next(iter(drifts.values()))
    groups, card = first.model.groups, first.model.scorecard
    shown = {card.good: "Approved"} if card else dict(enumerate(groups))
    shares = np.array([x.sizes.now for x in drifts.values()])
    if shares[:, -1].any():
        shown[len(groups)] = "(not scored)"

    def draw(ax: Any) -> None:
        lines = []
        for k in shown:
            lines += ax.plot(shares[:, k], color=colour(k), marker=marker(k), markersize=4)
            ax.axhline(first.sizes.then[k], color=colour(k), linestyle=":", linewidth=1)
        _along(ax, list(drifts), by)
        ax.set(ylabel="Share of the cases", ylim=(0, min(1.02, ax.get_ylim()[1] * 1.1)))
        percent(ax.yaxis)
        legend(ax, lines, list(shown.values()))

    title = "Approval rate over time" if card else "Predicted groups over time"
    return Chart(
        title, "A dotted line is the share expected.", draw, 3.4 + legend_height([*shown.values()])
    )


def indices_over_time(drifts: Mapping[str, Drift], by: str, wording: Wording) -> Chart:
    each = [drift.shifts for drift in drifts.values()]
    worst = {name: max((x[name].alarm, x[name].psi) for x in each) for name in each[0]}
    names = sorted(worst.keys() - {SCORE}, key=lambda x: (worst[x], x), reverse=True)
    names = [SCORE, *names[: MOST_LINES - 1]]

    def draw(ax: Any) -> None:
        lines = []
        for k, name in enumerate(names):
            psi, look = np.array([x[name].psi for x in each]), {"color": colour(k)}
            lines += ax.plot(psi, **look)
            alarms = np.flatnonzero([x[name].alarm for x in each])
            ax.plot(alarms, psi[alarms], linestyle="", marker=marker(k), **look)
        for band in (SOME, LARGE):
            ax.axhline(band, color=QUIET, linestyle=":", linewidth=1)
        _along(ax, list(drifts), by)
        ax.set(ylabel="Population stability index", ylim=(0, None))
        legend(ax, lines, list(map(wording, names)))

    guide = (
        "The score, and the variables that moved most. A marker is drift that is more than noise. "
        f"The dotted lines are at {SOME:g} and {LARGE:g}."
    )
    return Chart("Drift over time", guide, draw, 3.4 + legend_height([*map(wording, names)]))
