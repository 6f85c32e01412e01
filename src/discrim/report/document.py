"""What a report holds, before it is rendered."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from discrim.report.table import Table


@dataclass(frozen=True)
class Chart:
    """`draw` paints on a matplotlib axes, ideally one `height` inches high and 5.4 wide."""

    title: str
    guide: str
    draw: Callable[[Any], None]
    height: float = 3.6


Tables = dict[str, Callable[[], Table]]
Charts = dict[str, Callable[[], Chart]]


@dataclass(frozen=True)
class Headline:
    """A headline number."""

    name: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Slider:
    """Confusion matrices at each cut-off for group `focus`, and `own` at the rule's own.

    The cut-offs are evenly spaced. They are percentages of probability unless they are a card's,
    `in_points`, and then `focus` is the group that is refused.
    """

    labels: Sequence[str]
    focus: int
    cutoffs: list[float]
    matrices: list[list[list[float]]]
    own: list[list[float]]
    own_cutoff: float | None
    unscored: list[float]
    costs: list[list[float]]
    in_points: bool = False


@dataclass(frozen=True)
class Section:
    """It names its `tables` and `charts`, and the tables that are `folded` away.

    A name that the result lacks is passed over.
    """

    title: str
    intro: str
    tables: Iterable[str] = ()
    charts: Iterable[str] = ()
    folded: Iterable[str] = ()
    slider: Slider | None = None
