"""The kinds of number that a table holds, and how each is shown."""

from math import isfinite
from typing import Self


class Percent(float):
    """A share, shown as a percentage."""


class PValue(float):
    """Shown to three decimals, and never as 0."""


class Count(float):
    """A number of cases, which weights can make fractional."""


class Mean(float):
    """An average answer, shown with few decimals."""


class Marked(float):
    """A figure that was tested against others. Its `strength` is from −3, far below them, to 3."""

    strength: int

    def __new__(cls, value: float, strength: int = 0) -> Self:
        cell = super().__new__(cls, value)
        cell.strength = strength
        return cell


class MarkedMean(Marked, Mean):
    pass


class MarkedPercent(Marked, Percent):
    pass


class Worded(str):
    """A variable's name, which is all that a program sees. People also see its `wording`."""

    wording: str

    def __new__(cls, name: str, wording: str = "") -> Self:
        cell = super().__new__(cls, name)
        cell.wording = wording
        return cell


Cell = str | int | float | None


def text(cell: Cell) -> str:
    """A cell as people read it. A number that is not 0 never looks like 0.

    >>> [text(x) for x in (Percent(0.742), PValue(1e-9), Count(1200), 0.25, 3e-9, None)]
    ['74.2%', '<0.001', '1,200', '0.2500', '3.000e-09', '']
    """
    match cell:
        case None:
            return ""
        case str() | int():
            return str(cell)
        case Percent():
            return f"{cell:.1%}"
        case PValue():
            return "<0.001" if cell < 0.001 else f"{cell:.3f}"
        case Mean() if places := decimals(cell):
            return f"{cell:.{places}f}"
        case Count():
            whole = abs(cell - round(cell)) < 1e-6
            return f"{cell:,.0f}" if whole else f"{cell:,.1f}" if cell >= 0.1 else f"{cell:.1g}"
    if cell == 0 or not isfinite(cell):
        return {"inf": "∞", "-inf": "−∞"}.get(str(cell), "0")
    return f"{cell:,.0f}" if 999.95 <= abs(cell) < 1e13 else f"{cell:#.4g}"


def decimals(mean: float) -> int | None:
    """None if it is so large or small that it is shown as any other number is."""
    return None if not 0.1 <= abs(mean) < 1000 else 2 if abs(mean) < 10 else 1


def mark(cell: Cell) -> str:
    """What a cell's shade says, for where there is no colour.

    >>> mark(MarkedMean(4.2, 2)), mark(MarkedPercent(0.1, -1)), mark(4.2)
    ('▲▲', '▼', '')
    """
    return "▲" * cell.strength + "▼" * -cell.strength if isinstance(cell, Marked) else ""


def points(value: float) -> str:
    """A card's points, with no more decimals than they need.

    >>> points(540), points(599.99997), points(533.567)
    ('540', '600', '533.57')
    """
    return f"{round(value, 2) + 0:.12g}"
