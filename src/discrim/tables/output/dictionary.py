"""A codebook as the dictionary of an SPSS file, within SPSS's limits."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import polars as pl

from discrim.errors import listed
from discrim.tables.codebook import Entry
from discrim.tables.output.format import Field, noted

NAME, TITLE, LABEL, CODE = 64, 255, 120, 8  # the most bytes in each
RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


class Dictionary:
    """`parts` are the keywords of `pyreadstat.write_sav`."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.names = legal_names([f.name for f in sorted(fields, key=lambda f: not f.fixed)])
        self.parts: dict[str, Any] = defaultdict(dict)
        self.shortened: list[str] = []
        self.undeclared: list[str] = []

    def add(self, field: Field, column: pl.Series, shown: str | None) -> str:
        """Describe a column as it is stored, with its display format. Returns its name."""
        name, entry = self.names[field.name], field.entry
        title = entry.title or (field.name if name != field.name else "")
        labels = {_code(code, column): text for code, text in entry.labels.items()}
        labels.pop(None, None)
        if column.dtype == pl.Boolean and column.count():
            labels = {0: "false", 1: "true"}
        if cut(title, TITLE) != title or any(cut(x, LABEL) != x for x in labels.values()):
            self.shortened.append(field.name)
        missing, complete = _missing(entry, column)
        if not complete:
            self.undeclared.append(field.name)
        nominal = entry.nominal or column.dtype in (pl.String, pl.Boolean)
        parts = {
            "column_labels": cut(title, TITLE),
            "variable_value_labels": {code: cut(x, LABEL) for code, x in labels.items()},
            "missing_ranges": missing,
            "variable_format": shown,
            "variable_measure": "ordinal" if entry.order else "nominal" if nominal else "scale",
        }
        for part in filter(parts.get, parts):
            self.parts[part][name] = parts[part]
        return name

    @property
    def notes(self) -> list[str]:
        moved = [f"{old!r} is {new!r}" for old, new in self.names.items() if old != new]
        return [
            *([f"To suit SPSS, {listed(moved, quoted=False)}."] if moved else []),
            *noted(self.shortened, "Cut the labels of {} to the length that SPSS allows."),
            *noted(self.undeclared, "SPSS cannot declare all the missing codes of {}."),
        ]


def legal_names(names: Sequence[str], others: Iterable[str] = ()) -> dict[str, str]:
    """A name that SPSS takes for each, distinct in any letter case. Legal names have first claim.

    The `others` are in use already.

    >>> legal_names(["a b", "a_b", "A_B", "2nd", "by"])
    {'a_b': 'a_b', 'A_B': 'A_B_2', 'a b': 'a_b_3', '2nd': 'v2nd', 'by': 'vby'}
    """
    taken, legal = {name.casefold() for name in others}, {}
    for name in sorted(names, key=lambda name: _legal(name) != name):
        stem = _legal(name)
        numbered = (cut(stem, NAME - len(f"_{k}")) + f"_{k}" for k in count(2))
        legal[name] = stem
        while legal[name].casefold() in taken:
            legal[name] = next(numbered)
        taken.add(legal[name].casefold())
    return legal


def _legal(name: str) -> str:
    name = re.sub(r"[^\w.@#$]+", "_", name)
    if not name[:1].isalpha() or name.lower() in RESERVED:
        name = f"v{name}"
    return re.sub(r"\.$", "_", cut(name, NAME))


def cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _code(text: str, column: pl.Series) -> str | float | None:
    """A code in the column's type, or None if no cell of that type could hold it."""
    if column.dtype == pl.String:
        return text
    try:
        return float(text) if column.dtype.is_float() else None
    except ValueError:
        return None


def _missing(entry: Entry, column: pl.Series) -> tuple[list[Any], bool]:
    """Three codes, or a range and one code, and whether they cover all the missing codes."""
    codes: list[Any] = [_code(text, column) for text in entry.missing]
    codes = [code for code in dict.fromkeys(codes) if code is not None]
    if column.dtype == pl.String:
        # A code wider than the column would be cut, and might then be one of its answers.
        width = max([1, *(len(x.encode()) for x in [*column.drop_nulls().unique(), *entry.labels])])
        codes = [code for code in codes if len(code.encode()) <= width]
    if not column.dtype.is_float():
        short = [code for code in codes if len(code) <= CODE and code.isascii()][:3]
        return short, short == codes
    span = entry.missing_range
    if span is None and len(codes) > 3:
        answers, codes = column.filter(~column.is_in(codes)), sorted(codes)
        spans = [(codes[0], codes[-1]), (codes[1], codes[-1]), (codes[0], codes[-2])]
        span = next((ends for ends in spans if not answers.is_between(*ends).any()), None)
    if span is None:
        return codes[:3], len(codes) <= 3
    low, high = map(float, span)
    others = [code for code in codes if not low <= code <= high]
    return [{"lo": low, "hi": high}, *others[:1]], len(others) <= 1
