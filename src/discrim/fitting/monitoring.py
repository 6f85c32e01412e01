"""A saved rule watched on cases whose group is not known, in one pass."""

import re
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import polars as pl

from discrim.arrays import Index, first
from discrim.errors import DataError, ModelError, counted, find, option
from discrim.features import Reader
from discrim.features.terms import BLANK
from discrim.model import Model
from discrim.tables import Column, Source, Weights, cells
from discrim.tables.source import from_frame
from discrim.tables.times import times
from discrim.validation.census import Census, Edges
from discrim.validation.drift import Drift
from discrim.validation.reference import Reference

PERIODS = 120  # at most
_DAY = r"^\s*(\d{4}-\d\d)-\d\d([ T].*)?\s*$"
_MONTHS = "january february march april may june july august september october november december"


@dataclass(frozen=True)
class Monitoring:
    """The drift of all the cases, and of those in each period of the column `by`, in order."""

    whole: Drift
    periods: dict[str, Drift]
    by: str | None
    notes: list[str]

    @classmethod
    def of(cls, model: Model, source: Source, by: str | None, weights: Weights) -> "Monitoring":
        if not (reference := Reference.of(model)):
            raise ModelError("This model does not describe its training cases. Fit it again.")
        by, weight = (
            None if name is None else find(name, source.names, "column")
            for name in (by, weights.weight or weights.frequency)
        )
        counter = _Counter(
            model,
            reference.edges,
            Reader.of(model.schema, source),
            None if by is None else cells.columns(source, [], [by])[by],
            None if weight is None else cells.columns(source, [weight], [])[weight],
        )
        rows, found = 0, dict[str, Census]()
        for count, fault, censuses in source.pieces.at_once(counter):
            if fault:
                raise DataError(
                    f"Column {weight!r}, row {rows + fault[0] + 1}: the weight is {fault[1]}. "
                    "Give 0 or more; 0 leaves the row out."
                )
            rows += count
            found |= {x: found[x] + new if x in found else new for x, new in censuses.items()}
            _check_periods(by, len(found))
        if not rows:
            raise DataError("The table has no cases: there are no rows below its header.")
        if not found:
            raise DataError(f"Column {weight!r}: every case has weight 0. Name another column.")
        labels = [] if by is None else _in_order(list(found), source, by)

        def drift(census: Census) -> Drift:
            n = census.total**2 / census.squared_weights if weights.weight else census.total
            return Drift(model, reference, census, n, 1 + len(labels))

        whole, notes = drift(reduce(add, found.values())), [*source.notes]
        if weight:
            notes.append(
                f"{weight!r} counts as {'sampling weights' if weights.weight else 'frequencies'}: "
                f"{counted(rows, 'row')}, as informative as {counted(round(whole.n), 'case')}."
            )
        return cls(whole, {label: drift(found[label]) for label in labels}, by, notes)


@dataclass(frozen=True)
class _Counter:
    model: Model
    edges: Edges
    read: Reader
    by: Column | None
    weight: Column | None

    def __call__(
        self, frame: pl.DataFrame
    ) -> tuple[int, tuple[int, str] | None, dict[str, Census]]:
        """A piece's rows, its first bad weight, and the census of each period in it."""
        w = np.ones(len(frame))
        if self.weight:
            w = self.weight.numbers(frame)
            if (i := first(~((w >= 0) & (w < np.inf)))) is not None:
                cell = "blank" if np.isnan(w[i]) else repr(str(frame[self.weight.name][int(i)]))
                return len(frame), (i, cell), {}
        X, censuses = self.read(frame), {}
        period, labels = self._periods(frame)
        for k, label in enumerate(labels):
            if (own := (period == k) & (w > 0)).any():
                rows = slice(None) if own.all() else own
                censuses[label] = Census.of(self.model, self.edges, X[rows], w[rows])
        return len(frame), None, censuses

    def _periods(self, frame: pl.DataFrame) -> tuple[Index, list[str]]:
        """Each row's position among the labels. A date counts by its month."""
        if not self.by:
            return np.zeros(len(frame), dtype=int), [""]
        column = cells.of(frame, self.by.name)
        if not column.dtype.is_numeric():
            column = column.cast(pl.String).str.replace(_DAY, "$1")
        period, labels, _ = self.by.labels(column.to_frame(self.by.name))
        _check_periods(self.by.name, len(labels))
        return period % (len(labels) + 1), [*labels, BLANK]


def _check_periods(by: str | None, count: int) -> None:
    if count > PERIODS:
        raise DataError(
            f"Column {by!r} has over {PERIODS} values, too many for {option('by')}. Give a column "
            "of months or waves, or of dates written as 2024-01-31, which count by their month."
        )


def _in_order(labels: list[str], source: Source, by: str) -> list[str]:
    """As the codebook has them, or by date, or else by name, with numbers in it as numbers."""
    entry, named = source.entry(by), [x for x in labels if x != BLANK]
    named.sort(key=lambda x: re.sub(r"\d+", lambda digits: digits[0].zfill(20), x.casefold()))
    dates = pl.DataFrame({by: pl.Series(named, dtype=pl.String)})
    months = {x[:k]: j for j, x in enumerate(_MONTHS.split()) for k in (3, 9)}
    if ranked := cells.natural_order(named, entry.order or [*entry.labels.values()] or None):
        named = [*dict.fromkeys(ranked)]
    elif all(x.casefold() in months for x in named):
        named.sort(key=lambda x: months[x.casefold()])
    elif all(re.fullmatch(r"(?i)q[1-4][-/ ]?\d{4}", x) for x in named):
        named.sort(key=lambda x: x[-4:])
    elif Column(by).kind(dates) == "date":
        days = times(from_frame(dates), by).numbers(dates)
        named = [named[k] for k in np.argsort(days, kind="stable")]
    return named + [BLANK] * (BLANK in labels)
