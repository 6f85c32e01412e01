"""What a report holds, before it is rendered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from discrim.errors import OptionError, listed
from discrim.report.table import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Chart:
    """`draw` paints on a matplotlib axes, ideally one `height` inches high and 5.4 wide."""

    title: str
    guide: str
    draw: Callable[[Any], None]
    height: float = 3.6


class Shelf(Mapping[str, T]):
    """Things by name, each made when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], T]]) -> None:
        self._makers, self._made = makers, dict[str, T]()

    def __getitem__(self, name: str) -> T:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return repr(list(self))

    def pick(self, names: Sequence[str], kind: str) -> dict[str, T]:
        if unknown := [name for name in names if name not in self]:
            raise OptionError(
                f"There is no {kind} {unknown[0]!r} here. There are {listed(self, 50)}."
            )
        return {name: self[name] for name in names}


@dataclass(frozen=True)
class Figure:
    """A headline number."""

    name: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Slider:
    """Confusion matrices at each cut-off for group `focus`, and `own` at the rule's own."""

    labels: Sequence[str]
    focus: int
    cutoffs: list[float]
    matrices: list[list[list[float]]]
    own: list[list[float]]
    own_cutoff: float | None
    unscored: list[float]
    costs: list[list[float]]


@dataclass(frozen=True)
class Section:
    title: str
    intro: str
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    folded: Sequence[Table] = ()
    slider: Slider | None = None


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    answer: Sequence[str]
    figures: Sequence[Figure] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    sections: Sequence[Section] = field(default_factory=tuple)
