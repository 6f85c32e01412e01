"""A table keeps its numbers as numbers. Only a renderer turns them into text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from math import isfinite, isnan
from typing import Any

import numpy as np
import polars as pl

from discrim.report.cells import Cell, Marked, Worded
from discrim.report.html import fragment
from discrim.report.terminal import as_text

# Headings of the figure that a reader looks for first. Of several in a table, the earliest here.
KEYS = ["Points", "Accuracy", "Hit rate", "PSI", "Gini", "Approval rate", "Bad rate", "Change"]
KEYS += ["Lift", "p"]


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

    @classmethod
    def by_column(cls, title: str, guide: str, columns: Mapping[str, Iterable[Any]]) -> "Table":
        return cls.of(title, guide, list(columns), zip(*columns.values(), strict=True))

    @classmethod
    def by_variable(
        cls, title: str, guide: str, names: Sequence[str], columns: Sequence[str], rows: Any
    ) -> "Table":
        """A matrix with a row for each of the `names`, and perhaps a last one of constants."""
        return cls.of(title, guide, ["Variable", *columns], labelled([*names, "(constant)"], rows))

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so align to the right."""
        return [any(isinstance(x, int | float) for x in self[name]) for name in self.columns]

    @property
    def marked(self) -> list[bool]:
        """Which columns leave room for marks."""
        return [any(isinstance(x, Marked) for x in self[name]) for name in self.columns]

    @property
    def stub(self) -> int:
        """How many columns name a row: the fewest that tell the rows apart, and three at most."""
        most = min(3, [*self.numeric, True].index(True, 1))
        apart = (n for n in range(1, most) if len({(*x[:n],) for x in self.rows}) == len(self.rows))
        return next(apart, most)

    @property
    def key(self) -> int | None:
        """The column that matters most, which a narrow screen keeps in view."""
        figures = list(compress(self.columns, self.numeric))
        return next((self.columns.index(name) for name in KEYS if name in figures), None)

    @property
    def wording(self) -> dict[str, str]:
        """Of each name in the table that has any."""
        return {str(x): x.wording for row in self.rows for x in row if isinstance(x, Worded)}

    def with_wording(self) -> "Table":
        """With a column of wording after each column of names, as for a worksheet."""
        names, columns = list[str](), list[list[Cell]]()
        for name in self.columns:
            wording: list[Cell] = [x.wording if isinstance(x, Worded) else None for x in self[name]]
            names += (
                [name, "Wording" if name == "Variable" else f"{name}: wording"]
                if any(wording)
                else [name]
            )
            columns += [self[name], wording] if any(wording) else [self[name]]
        return Table.of(self.title, self.guide, names, zip(*columns, strict=True))

    def __getitem__(self, column: str) -> list[Cell]:
        j = self.columns.index(column)
        return [row[j] for row in self.rows]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as for JSON, which has no infinity."""
        rows = [
            [None if isinstance(x, float) and not isfinite(x) else _plain(x) for x in row]
            for row in self.rows
        ]
        wording = {"wording": self.wording} if self.wording else {}
        return {"title": self.title, "columns": self.columns, "rows": rows, **wording}

    def _plain(self) -> dict[str, list[Cell]]:
        return {name: list(map(_plain, self[name])) for name in self.columns}

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(self._plain(), strict=False)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self._plain())

    def __repr__(self) -> str:
        return as_text([self])

    def _repr_html_(self) -> str:
        return fragment([self])


def _plain(cell: Cell) -> Cell:
    return float(cell) if isinstance(cell, float) else str(cell) if isinstance(cell, str) else cell


def _cell(value: Any) -> Cell:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and isnan(value) else value


def labelled(names: Iterable[Any], rows: Iterable[Iterable[Any]]) -> list[list[Any]]:
    """A matrix's rows, each after its name."""
    return [[name, *map(float, row)] for name, row in zip(names, rows, strict=False)]
