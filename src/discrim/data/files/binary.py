"""Parquet, Excel, SPSS, Stata and SAS files."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from discrim.data.cells import label
from discrim.data.files.layout import HEAD, Found, Layout, check_width
from discrim.errors import find, listed

PIECE = 2**22  # cells


def read_parquet(path: Path) -> Found:
    scan = pl.scan_parquet(path.resolve(), glob=False)
    types, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    check_width(len(types))
    size = max(PIECE // len(types), 1)
    loaders: list[Any] = [
        partial(_slice, path.resolve(), k, size) for k in range(0, rows or 1, size)
    ]
    orders = {name: list(t.categories) for name, t in types.items() if isinstance(t, pl.Enum)}
    nominal = frozenset(name for name, t in types.items() if t in (pl.Categorical, pl.Enum))
    return Found(
        types.names(), loaders, rows * len(types), [], {"orders": orders, "nominal": nominal}
    )


def _slice(path: Path, start: int, rows: int) -> pl.DataFrame:
    return pl.scan_parquet(path, glob=False).slice(start, rows).collect()


def read_excel(path: Path, sheet: str | None, header_row: int | None) -> Found:
    import fastexcel

    book = fastexcel.read_excel(path)
    names = book.sheet_names
    load = partial(book.load_sheet, header_row=None, skip_rows=0)
    notes = []
    if sheet is None:
        sheet = next((name for name in names if load(name, n_rows=HEAD).width > 1), names[0])
        notes += [f"Read sheet {sheet!r}; choose another with --sheet."] if len(names) > 1 else []
    sheet = find(sheet, names, "sheet")
    texts, values = (
        load(sheet, dtypes="string").to_polars(),
        load(sheet, dtypes="float").to_polars(),
    )
    grid = pl.DataFrame([_exact(text, value) for text, value in zip(texts, values, strict=True)])
    layout = Layout.of(grid.head(HEAD + (header_row or 0)).rows(), header_row)
    table = layout.table(grid[layout.header + 1 :])
    return Found(table.columns, [table.clone], 0, notes + layout.notes)


def _exact(text: pl.Series, value: pl.Series) -> pl.Series:
    """The reader rounds a number to nine decimals when it gives it as text."""
    rounded = (text.cast(pl.Float64, strict=False) != value).fill_null(False)
    return value.cast(pl.String).zip_with(rounded, text).alias(text.name)


def read_statistical(path: Path, reader: str, encoding: str | None) -> Found:
    """User-missing codes come as blanks. Value labels make a category of a nominal column."""
    import pyreadstat

    table, about = getattr(pyreadstat, reader)(path, output_format="polars", encoding=encoding)
    check_width(table.width)
    labels, measure = about.variable_value_labels, about.variable_measure
    # Labels at the ends of a scale alone, or on a measure of degree, describe numbers.
    nominal = [
        name
        for name in labels
        if measure.get(name) not in ("scale", "ordinal")
        and set(table[name].drop_nulls().unique()) <= set(labels[name])
    ]
    orders = {
        name: [label(labels[name][code]) for code in sorted(labels[name])]
        for name in labels
        if measure.get(name) == "ordinal"
    }
    notes = [f"Took {listed(nominal)} as categories, by their value labels; --numeric overrides."]
    details = {"labels": labels, "nominal": frozenset(nominal), "orders": orders}
    return Found(table.columns, [table.clone], 0, (notes if nominal else []), details)
