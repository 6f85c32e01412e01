"""What became of the rows, counted as `classified` yields them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from discrim.arrays import Mask, Vector, first
from discrim.errors import DataError, find
from discrim.model.classifier import Classifier
from discrim.model.classify import group_codes, renames
from discrim.model.scores import Scores
from discrim.tables import cells
from discrim.tables.source import Source


class Tally:
    """Each group's `rows`, and their `weights`, which are 1 each unless a column is named.

    `coded` and `scores` are those that `classified` was given.
    """

    def __init__(
        self,
        model: Classifier,
        source: Source,
        coded: bool,
        scores: Scores | None,
        weight: str | None,
    ) -> None:
        codes = {group: code for code, group in group_codes(model).items()} if coded else {}
        self._labels = pl.Enum([codes.get(group, group) for group in model.groups])
        self.weight = None if weight is None else find(weight, source.names, "column")
        if self.weight is not None:
            column = cells.columns(source, [self.weight], [])[self.weight]
            moved = renames(model, source.names, scores)
            self._column = replace(column, name=moved.get(column.name, column.name))
        self.rows, self.weights = np.zeros((2, len(model.groups)))
        self.unscored = self.flagged = 0
        self.first_reason: str | None = None

    @property
    def assigned(self) -> int:
        return int(self.rows.sum())

    def counting(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for frame in frames:
            assigned, g = frame["predicted"].is_not_null(), len(self.rows)
            y = frame["predicted"].drop_nulls().cast(self._labels).to_physical().to_numpy()
            self.weights += np.bincount(y, self._weights(frame, assigned.to_numpy()), g)
            self.rows += np.bincount(y, minlength=g)
            reasons = frame["note"].filter(~assigned)
            self.unscored += len(reasons)
            self.flagged += frame["note"].count() - len(reasons)
            self.first_reason = self.first_reason or next(iter(reasons), None)
            yield frame
        if not self.assigned + self.unscored:
            raise DataError("The table has no cases: there are no rows below its header.")
        if self.assigned and not self.weights.any():
            raise DataError(
                f"Column {self.weight!r}: every assigned case has weight 0. Name another column."
            )

    def _weights(self, frame: pl.DataFrame, assigned: Mask) -> Vector | None:
        """Of the assigned rows. One that gets no group needs none."""
        if self.weight is None:
            return None
        w = self._column.numbers(frame)
        if (i := first(assigned & ~((w >= 0) & (w < np.inf)))) is not None:
            cell = str(cells.of(frame, self._column.name)[i])
            shown = "blank" if np.isnan(w[i]) else repr(cell) if np.isinf(w[i]) else w[i]
            raise DataError(
                f"Column {self.weight!r}, row {self.assigned + self.unscored + i + 1}: the weight "
                f"is {shown}. Give 0 or more; 0 leaves the row out of the sizes."
            )
        return w[assigned]
