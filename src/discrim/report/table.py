"""A table keeps its numbers as numbers. Only a renderer turns them into text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite, isnan
from typing import Any

import numpy as np
import polars as pl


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


@dataclass(frozen=True, repr=False)
class Table:
    """`guide` says how to read it."""

    title: str
    guide: str
    columns: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(
        cls, title: str, guide: str, columns: Sequence[str], rows: Iterable[Iterable[Any]]
    ) -> "Table":
        names: list[str] = []
        for name in columns:  # a group may share its name with a heading
            while name in names:
                name += "'"
            names.append(name)
        return cls(title, guide, names, [list(map(_cell, row)) for row in rows])

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so align to the right."""
        return [any(isinstance(x, int | float) for x in self[name]) for name in self.columns]

    def __getitem__(self, column: str) -> list[Cell]:
        j = self.columns.index(column)
        return [row[j] for row in self.rows]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as for JSON, which has no infinity."""
        rows = [
            [(float(x) if isfinite(x) else None) if isinstance(x, float) else x for x in row]
            for row in self.rows
        ]
        return {"title": self.title, "columns": self.columns, "rows": rows}

    def _by_column(self) -> dict[str, list[Cell]]:
        return {
            name: [float(x) if isinstance(x, float) else x for x in self[name]]
            for name in self.columns
        }

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(self._by_column(), strict=False)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self._by_column())

    def __repr__(self) -> str:
        from discrim.report.terminal import as_text

        return as_text([self])

    def _repr_html_(self) -> str:
        from discrim.report.html import fragment

        return fragment([self])


def _cell(value: Any) -> Cell:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and isnan(value) else value


def labelled(
    names: Iterable[Any], rows: Iterable[Iterable[Any]], kind: Any = float
) -> list[list[Any]]:
    """A matrix's rows, each after its name."""
    return [[name, *map(kind, row)] for name, row in zip(names, rows, strict=True)]
