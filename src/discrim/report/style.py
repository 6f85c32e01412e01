"""What all charts share. matplotlib itself is loaded only when one is drawn."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import takewhile
from typing import Any

WIDTH = 5.4  # inches
INK, QUIET = "#1c2430", "#7a8494"
# Okabe and Ito's colours and then Tol's, both safe for colour-blind readers.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
_COLOURS += ["#332288", "#999933", "#882255", "#444444"]
_MARKERS = "os^Dv<>PX*h"
_STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "discrim",
    "svg.fonttype": "none",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": QUIET,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.2,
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


def short(label: str, most: int = 26) -> str:
    """With its middle cut out, as long names tend to differ at one end or the other."""
    label = re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", label)
    return (
        label if len(label) <= most else f"{label[: most * 3 // 5]}…{label[-(most * 2 // 5 - 1) :]}"
    )


def wrapped(labels: Sequence[str], width: int = 36) -> list[str]:
    """Each on two lines at most. The questions of a battery lose the stem that they share.

    >>> wrapped(["How much do you like tea?", "How much do you like coffee?"], 12)
    ['…tea?', '…coffee?']
    """
    lines = []
    for label in labels:
        battery = {x for x in labels if x[:width] == label[:width]}
        places = zip(*(x.split()[:-1] for x in battery), strict=False)
        stem = len(list(takewhile(lambda words: len(set(words)) == 1, places)))
        if stem and len(battery) > 1:
            label = "…" + " ".join(label.split()[stem:])
        fitted = (textwrap.wrap(short(label, most), width) for most in range(2 * width, 0, -4))
        lines.append("\n".join(next(x for x in fitted if len(x) <= 2)))
    return lines


def legend(ax: Any, handles: list[Any], labels: list[str]) -> None:
    """Above the plot, where it can hide nothing."""
    names = [short(label) for label in labels]
    if len(names) <= 20:
        columns = max(1, 56 // (max(map(len, names)) + 6))
        ax.legend(handles, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns)


def percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}%")
