"""What every job returns: an answer in words, tables, charts, and ways to hand them on."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from discrim.api.basis import Basis
from discrim.errors import listed, require
from discrim.features import Sample
from discrim.lazy import LazyMapping
from discrim.options import Texts, items
from discrim.report import html, sentences
from discrim.report.document import Chart, Charts, Headline, Section, Tables
from discrim.report.sheets import save_tables
from discrim.report.style import WIDTH, styled
from discrim.report.table import Table
from discrim.report.terminal import as_text
from discrim.report.wording import Wording
from discrim.tables import replacing

T = TypeVar("T")


class Result(ABC):
    """`notes` say what was assumed or left out; `warnings` what to watch out for."""

    title: str
    subtitle: str
    notes: list[str]
    summary: Sequence[str]  # the tables shown unasked
    wording = Wording()  # what the variables are called
    basis: Basis | None = None
    sample: Sample | None = None  # of known groups, with their priors and costs

    @property
    @abstractmethod
    def answer(self) -> list[str]: ...

    @property
    @abstractmethod
    def warnings(self) -> list[str]: ...

    @abstractmethod
    def _tables(self) -> Tables: ...

    @abstractmethod
    def _facts(self) -> dict[str, Any]: ...

    def _charts(self) -> Charts:
        return {}

    @property
    def headlines(self) -> list[Headline]:
        return []

    @property
    def sections(self) -> list[Section]:
        return [Section("In detail", "", self.tables, self.charts)]

    @property
    def thresholds(self) -> dict[str, str]:
        """Any bands and bars of its own, in words."""
        return {}

    @property
    def grounds(self) -> list[tuple[str, str]]:
        """What a reader needs to know in order to check it."""
        assumed = sentences.assumptions(self.sample) if self.sample else {}
        return [*(self.basis.facts() if self.basis else ()), *(assumed | self.thresholds).items()]

    @cached_property
    def tables(self) -> LazyMapping[Table]:
        """By name. Each is worked out when it is first asked for."""
        makers = self._tables().items()
        return LazyMapping({name: partial(self._worded, make) for name, make in makers})

    def _worded(self, make: Callable[[], Table]) -> Table:
        return self.wording.table(make())

    @cached_property
    def charts(self) -> LazyMapping[Chart]:
        return LazyMapping(self._charts())

    def chosen(self, names: Texts = ()) -> dict[str, Table]:
        """The named tables, "all" of them, or by default those of the summary."""
        names = items([names] if isinstance(names, str) else names)
        names = list(self.tables) if "all" in names else names
        names = names or [name for name in self.summary if name in self.tables]
        return {name: _named(self.tables, name, "table") for name in names}

    def to_dict(self, tables: Texts = ()) -> dict[str, Any]:
        """What `--json` prints."""
        shown = {name: table.to_dict() for name, table in self.chosen(tables).items()}
        return self._facts() | {"notes": self.notes, "warnings": self.warnings, "tables": shown}

    def plot(self, name: str, ax: Any = None) -> Any:
        """Draw one of `charts` on a matplotlib axes, or on a new figure. Returns the axes."""
        chart = _named(self.charts, name, "chart")
        with styled():
            if ax is None:
                from matplotlib import pyplot

                _, ax = pyplot.subplots(figsize=(WIDTH, chart.height), layout="constrained")
            chart.draw(ax)
        return ax

    def to_html(self) -> str:
        return html.page(self)

    def save_report(self, path: str | Path) -> None:
        page = self.to_html()
        with replacing(Path(path)) as draft:
            draft.write_text(page, encoding="utf-8")

    def save_tables(self, path: str | Path) -> None:
        """All the tables, one to a sheet of a workbook."""
        sheets = {name: partial(self._sheet, name) for name in self.tables}
        save_tables(LazyMapping(sheets), Path(path))

    def _sheet(self, name: str) -> Table:
        return self.tables[name].with_wording()

    def __getstate__(self) -> bytes:
        """What is not yet worked out is held as closures, which plain pickling refuses."""
        import cloudpickle

        state = {name: x for name, x in vars(self).items() if not isinstance(x, LazyMapping)}
        return bytes(cloudpickle.dumps(state))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def _items(self) -> list[Table | str]:
        remarks = [f"Warning: {x}" for x in self.warnings] + [f"Note: {x}" for x in self.notes]
        return [*self.answer, *remarks, *self.chosen().values()]

    def __repr__(self) -> str:
        return as_text(self._items())

    def _repr_html_(self) -> str:
        return html.fragment(self._items())


def _named(things: Mapping[str, T], name: str, kind: str) -> T:
    require(name in things, f"There is no {kind} {name!r} here. There are {listed(things, 50)}.")
    return things[name]
