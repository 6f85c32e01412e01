"""What every job returns: an answer in words, tables, charts, and ways to hand them on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from discrim.data.files import replacing
from discrim.report.document import Chart, Document, Figure, Section, Shelf, Slider
from discrim.report.table import Table

Tables = dict[str, Callable[[], Table]]
Charts = dict[str, Callable[[], Chart]]


class Result(ABC):
    """`notes` say what was assumed or left out; `warnings` what to watch out for."""

    title: str
    subtitle: str
    notes: list[str]
    summary: Sequence[str]  # the tables shown unasked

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

    def _figures(self) -> list[Figure]:
        return []

    def _sections(self) -> list[Section]:
        return [self.section("In detail", "", self.tables, self.charts)]

    @cached_property
    def tables(self) -> Shelf[Table]:
        """By name. Each is worked out when it is first asked for."""
        return Shelf(self._tables())

    @cached_property
    def charts(self) -> Shelf[Chart]:
        return Shelf(self._charts())

    def section(
        self,
        title: str,
        intro: str,
        tables: Iterable[str],
        charts: Iterable[str] = (),
        folded: Iterable[str] = (),
        slider: Slider | None = None,
    ) -> Section:
        shown, hidden = (
            [self.tables[name] for name in names if name in self.tables]
            for names in (tables, folded)
        )
        return Section(
            title,
            intro,
            shown,
            [self.charts[name] for name in charts if name in self.charts],
            hidden,
            slider,
        )

    def chosen(self, names: Sequence[str] = ()) -> dict[str, Table]:
        """The named tables, "all" of them, or by default those of the summary."""
        if not names:
            names = [name for name in self.summary if name in self.tables]
        return self.tables.pick(list(self.tables) if "all" in names else names, "table")

    def to_dict(self, tables: Sequence[str] = ()) -> dict[str, Any]:
        """What `--json` prints."""
        found = {name: table.to_dict() for name, table in self.chosen(tables).items()}
        return self._facts() | {"notes": self.notes, "warnings": self.warnings, "tables": found}

    def plot(self, name: str, ax: Any = None) -> Any:
        """Draw one of `charts` on a matplotlib axes, or on a new figure. Returns the axes."""
        from matplotlib import rc_context

        from discrim.report.charts.style import STYLE, WIDTH

        chart = self.charts.pick([name], "chart")[name]
        with rc_context(STYLE):
            if ax is None:
                from matplotlib import pyplot

                _, ax = pyplot.subplots(figsize=(WIDTH, chart.height), layout="constrained")
            chart.draw(ax)
        return ax

    def to_html(self) -> str:
        from discrim.report.html import page

        return page(
            Document(
                self.title,
                self.subtitle,
                self.answer,
                self._figures(),
                self.warnings,
                self.notes,
                self._sections(),
            )
        )

    def save_report(self, path: str | Path) -> None:
        html = self.to_html()
        with replacing(Path(path)) as draft:
            draft.write_text(html, encoding="utf-8")

    def save_tables(self, path: str | Path) -> None:
        """All the tables, one to a sheet of a workbook."""
        from discrim.report.sheets import save_tables

        save_tables(self.tables, Path(path))

    def _items(self) -> list[Table | str]:
        return [
            *self.answer,
            *(f"Warning: {w}" for w in self.warnings),
            *(f"Note: {n}" for n in self.notes),
            *self.chosen().values(),
        ]

    def __repr__(self) -> str:
        from discrim.report.terminal import as_text

        return as_text(self._items())

    def _repr_html_(self) -> str:
        from discrim.report.html import fragment

        return fragment(self._items())
