"""The kinds of number that a table holds, and how each is shown."""

from math import isfinite


class Percent(float):
    """A share, shown as a percentage."""


class PValue(float):
    """Shown to three decimals, and never as 0."""


class Count(float):
    """A number of cases, which weights can make fractional."""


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
        case Count():
            whole = abs(cell - round(cell)) < 1e-6
            return f"{cell:,.0f}" if whole else f"{cell:,.1f}" if cell >= 0.1 else f"{cell:.1g}"
    if cell == 0 or not isfinite(cell):
        return {"inf": "∞", "-inf": "−∞"}.get(str(cell), "0")
    return f"{cell:,.0f}" if 999.95 <= abs(cell) < 1e13 else f"{cell:#.4g}"


def points(value: float) -> str:
    """A card's points, with no more decimals than they need.

    >>> points(540), points(599.99997), points(533.567)
    ('540', '600', '533.57')
    """
    return f"{round(value, 2) + 0:.12g}"
