"""What all charts share. matplotlib itself is loaded only when one is drawn."""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import accumulate, takewhile
from math import ceil
from typing import Any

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


# Labels. Lengths are in points.

_EAST_ASIAN = "\u2e80-\ud7ff\uff00-\uffef"  # has no spaces, so a line may break anywhere
_WORD = re.compile(
    rf"[(\[]?(?:\d[\d.,]{{0,13}}|[^\s\d_./(\[{_EAST_ASIAN}-]{{1,14}}|\S)[)\]_./、。ー-]? ?"
)


def _printable(label: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", label)


def short(label: str, most: int = 26) -> str:
    """With its middle cut out. For labels that must be told from each other, use `fitted`."""
    label = _printable(label)
    return (
        label if len(label) <= most else f"{label[: most * 3 // 5]}…{label[-(most * 2 // 5 - 1) :]}"
    )


@cache
def _ems(character: str) -> float:
    """In matplotlib's own font, which is wider than those that a browser may put in its place."""
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if not font.get_char_index(ord(character)):
        return 1.15  # the box that stands in for it; an East Asian character takes 1
    font.set_size(10, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 2**16 / 10


def length(text: str, size: float = 9) -> float:
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def fitted(
    labels: Sequence[str], room: float, lines: int = 1, size: float = 9, among: Iterable[str] = ()
) -> list[str]:
    """Each cut to fit, around the words that tell it from the rest and from those it is `among`.

    >>> fitted([f"Shoppers in the {x} of the country, by car" for x in ("north", "south")], 110)
    ['Shoppers…north of…', 'Shoppers…south of…']
    """
    words = {x: _words(x, 0.6 * room / size) for x in (*labels, *among)}

    def fit(label: str, room: float) -> list[str]:
        return _cut(words[label], words.values(), room / size, lines)

    cut = [fit(label, room) for label in labels]
    if len({" ".join(x) for x in cut}) < len(cut):  # as a last resort, their places tell them apart
        cut = [fit(label, room - length(f" #{len(cut)}", size)) for label in labels]
        cut = [[*x[:-1], f"{x[-1]} #{k}"] for k, x in enumerate(cut, 1)]
    return ["\n".join(_directed(x, label)) for x, label in zip(cut, labels, strict=True)]


def _words(label: str, ems: float) -> list[str]:
    """Each with the space after it. One longer than `ems` may be cut anywhere."""
    words = _WORD.findall(" ".join(_printable(label).split()))
    return [
        x for word in words for x in ([word] if length(word, 1) <= ems else re.findall(". ?", word))
    ]


def _cut(words: list[str], others: Iterable[list[str]], ems: float, lines: int) -> list[str]:
    if len(whole := _broken(words, ems)) <= lines:
        return whole
    last = len(words) - 1
    telling = {min(_shared([words, other]), last) for other in others if other != words}
    starts = [0, *accumulate(length(word, 1) for word in words)]
    anchors = {0, *telling} if any(telling) else {0, last}

    def remoteness(k: int) -> tuple[bool, float, int]:
        gap = min(max(starts[a] - starts[k + 1], starts[k] - starts[a + 1]) for a in anchors)
        return k not in anchors, max(gap, 0), -k

    order = sorted(range(len(words)), key=remoteness)

    def keeping(count: int) -> list[str]:
        kept = set(order[:count])
        parts = [] if 0 in kept else ["…"]
        parts += [
            words[k] if k + 1 in kept or k == last else f"{words[k].strip()}…" for k in sorted(kept)
        ]
        return _broken(parts, ems)

    return keeping(bisect(range(2, len(words)), lines, key=lambda n: len(keeping(n))) + 1)[:lines]


def _shared(sentences: Iterable[Sequence[str]]) -> int:
    """How many words they all start with."""
    places = zip(*sentences, strict=False)
    return len(list(takewhile(lambda words: len({x.strip() for x in words}) == 1, places)))


def _broken(words: list[str], ems: float) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and length(lines[-1] + word.rstrip(), 1) > ems:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _directed(lines: list[str], label: str) -> list[str]:
    """A drawing reads left to right, which would misplace an Arabic label's dots and digits."""
    kinds = (x for x in map(unicodedata.bidirectional, label) if x in ("L", "R", "AL"))
    return lines if next(kinds, "L") == "L" else [f"\u202b{x}\u202c\u200e" for x in lines]


def wrapped(labels: Sequence[str], width: int = 36, among: Sequence[str] = ()) -> list[str]:
    """Each on two lines of about `width` letters. A battery's questions lose their common stem.

    >>> wrapped(["How much do you like tea?", "How much do you like coffee?"], 12)
    ['…tea?', '…coffee?']
    """
    batteries: dict[str, list[str]] = {}
    for label in dict.fromkeys((*labels, *among)):
        batteries.setdefault(label[:width], []).append(label)
    items: dict[str, str] = {}
    for battery in batteries.values():
        questions = [x.split() for x in battery]
        # If they also end alike, what sets them apart would make no sense without the stem.
        stem = 0 if _shared(x[::-1] for x in questions) else _shared(x[:-1] for x in questions)
        items |= {x: "…" + " ".join(x.split()[stem:]) if stem else x for x in battery}
    uses = Counter(items.values())
    items = {label: item if uses[item] == 1 else label for label, item in items.items()}
    return fitted([items[x] for x in labels], 4.8 * width, 2, among=items.values())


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
    whole = int(ACROSS // (max(length(_printable(x)) for x in shown) + _KEY))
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
