"""What all charts share. matplotlib itself is loaded only when one is drawn."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from math import ceil
from typing import Any

from discrim.report.labels import fitted, length, printable

WIDTH = 5.4  # inches
ACROSS = 300  # points: the least that a plot with numbers up its side is wide
PAPER, INK, QUIET, BAR = "#ffffff", "#1c2430", "#7a8494", "#4a5a70"
DARK = {PAPER: "#151a21", INK: "#e6eaf0", BAR: "#8fa3bf"}  # other colours suit both themes
# The first row is Okabe and Ito's, safe for colour-blind readers. Each later colour is the mid-tone
# that lies furthest from those before it, and past the first row a chart adds markers.
_COLOURS = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#776655", "#aabbaa", "#8844bb", "#667700", "#cc0055", "#77bb22",
    "#ff9988", "#778899", "#aa88ff", "#117777", "#aaaa66", "#bbaacc",
    "#885577", "#995533", "#44bbbb", "#ff5566", "#bb9988", "#55cc88",
    "#dd33aa", "#0077ee", "#007733", "#778866", "#ff77dd", "#8877bb",
]  # fmt: skip
_SAFE_COLOURS = 6
_MARKERS = "os^Dv<>PX*h"  # prime to the number of colours, so that pairs of them do not repeat
_STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "discrim",
    "svg.fonttype": "none",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Helvetica", "Arial"],
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    "axes.titley": 1,  # or every draw measures the axes to place a title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": QUIET,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-12, 15),  # a power of ten in the corner would run into other labels
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.6,
    "legend.labelspacing": 0.35,
}
# Of marked cells: blue for more and orange for less, which colour-blind readers can tell apart.
SHADES = {3: "#8fc1e3", 2: "#bcdaee", 1: "#e3f0f8", -1: "#fdf0dc", -2: "#f9d9a8", -3: "#f2b866"}


def styled() -> AbstractContextManager[None]:
    """Our style on top of matplotlib's defaults, so that none of the user's settings applies."""
    from matplotlib import style

    return style.context(_STYLE, after_reset=True)


def colour(group: int) -> str:
    return _COLOURS[group % len(_COLOURS)]


def marker(group: int) -> str:
    return _MARKERS[group % len(_MARKERS)]


def line(group: int, groups: int) -> dict[str, Any]:
    """How a group's line looks: with markers, once colours alone would be too alike."""
    marks = {"marker": marker(group), "markersize": 5.5, "markevery": (group % 10 / 40, 0.25)}
    return {"color": colour(group)} | (marks | {"linewidth": 1.1} if groups > _SAFE_COLOURS else {})


def percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}%")


def space_ticks(ax: Any, room: float = ACROSS) -> None:
    """No more numbers along the bottom than have room. Call it once the limits are set."""
    from matplotlib.ticker import EngFormatter

    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        if 1e6 <= max(-low, high) < 100 * (high - low):
            axis.set_major_formatter(EngFormatter(sep=""))  # 1.5M
    numbers = ax.xaxis.get_major_formatter().format_ticks(ax.get_xticks())
    ax.locator_params(axis="x", nbins=min(8, max(2, int(room / (max(map(length, numbers)) + 22)))))


def pitch(labels: Sequence[str]) -> float:
    """The inches from one to the next of some labels that `name_rows` sets."""
    return 0.34 if any("\n" in label for label in labels) else 0.2


def name_rows(ax: Any, places: Iterable[float], labels: Sequence[str]) -> None:
    ax.set_yticks(places, labels, size=9, linespacing=1.15)
    ax.tick_params(axis="y", length=0)


# Legends

_MOST_ROWS, _KEY = 13, 26  # the key is the mark beside a name, with the space around it


def _entries(labels: Sequence[str]) -> tuple[list[str], int]:
    """The names in a legend, and its number of columns."""
    shown = labels[: len(_COLOURS)]
    whole = int(ACROSS // (max(length(printable(x)) for x in shown) + _KEY))
    columns = max(whole, min(2, ceil(len(shown) / _MOST_ROWS)))
    return fitted(shown, ACROSS / columns - _KEY, 1 + (len(shown) < 5), among=labels), columns


def legend(ax: Any, handles: list[Any], labels: list[str]) -> None:
    """Above the plot, where it can hide nothing. Add `legend_height` to the chart's height."""
    names, columns = _entries(labels)
    title = f"The first {len(names)} of {len(labels)}" if len(names) < len(labels) else None
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1)}
    ax.legend(handles[: len(names)], names, ncols=columns, title=title, **place)


def legend_height(labels: Sequence[str]) -> float:
    """In inches, beyond the one row for which every chart has room."""
    names, columns = _entries(labels)
    return 0.175 * (ceil(sum(1 + x.count("\n") for x in names) / columns) - 1)
