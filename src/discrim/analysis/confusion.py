"""Smith's tests on any classifier's results, from a table of counts or of labels."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from discrim.analysis import remarks
from discrim.analysis.result import Result, Tables
from discrim.data import cells, limits
from discrim.data.files import Reading, open_table
from discrim.data.source import Source
from discrim.errors import DataError, counted, find, folded, listed
from discrim.report.tables import confusion
from discrim.validation.confusion import ConfusionMatrix, beats_chance
from discrim.validation.outcome import LEVEL, verdict


class Confusion(Result):
    summary = ("confusion", "hit_rates", "tests", "cells")

    def __init__(self, matrix: ConfusionMatrix, notes: Sequence[str] = ()) -> None:
        self.matrix, self.notes = matrix, list(notes)
        self.title, self.subtitle = "A confusion matrix", counted(matrix.total, "case")
        self.better_than_chance = beats_chance([matrix]).pvalue < LEVEL

    @property
    def answer(self) -> list[str]:
        return [
            remarks.accuracy(self.matrix, "Accuracy"),
            verdict(self.matrix, self.better_than_chance),
            "That holds if the rule never saw these cases; training or cross-validated "
            "predictions flatter it.",
        ]

    @property
    def warnings(self) -> list[str]:
        matrix = self.matrix
        empty = {
            "No case is in": matrix.sizes == 0,
            "No case is predicted to be in": matrix.predicted_shares == 0,
        }
        return [
            f"{what} {listed(np.array(matrix.labels)[which].tolist())}, so χ² has fewer degrees "
            "of freedom."
            for what, which in empty.items()
            if which.any()
        ]

    def _tables(self) -> Tables:
        return confusion.all_tables(self.matrix)

    def _facts(self) -> dict[str, Any]:
        matrix = self.matrix
        tests = {
            name: getattr(matrix, name)
            for name in (
                "chi_square",
                "press_q",
                "proportional_chance_z",
                "fixed_margins_z",
                "against_largest",
            )
        }
        return (
            {
                name: getattr(matrix, name)
                for name in ("labels", "accuracy", "kappa", "proportional_chance", "maximum_chance")
            }
            | {name: vars(test) for name, test in tests.items()}
            | {"better_than_chance": self.better_than_chance}
        )


def read_confusion(
    data: Any, actual: str | None, predicted: str | None, reading: Reading
) -> Confusion:
    """From a row for each case, or from counts with the predicted groups as the header."""
    source = open_table(data, reading)
    names = {folded(name): name for name in source.names}
    if actual is None and predicted is None and "predicted" not in names and len(names) != 2:
        return Confusion(_counts(source), source.notes)
    if actual is None and predicted is None and "predicted" not in names:
        frame = source.pieces.first(lambda piece: piece)
        if len(frame) == 2 and cells.Column(source.names[0]).kind(frame) == "number":
            return Confusion(_counts(source), source.notes)
        actual, predicted = source.names
    predicted = find(predicted or "predicted", source.names, "column")
    others = [name for name in source.names if name != predicted]
    actual = (
        actual
        or names.get("actual")
        or names.get("group")
        or (others[0] if len(others) == 1 else None)
    )
    if actual is None:
        raise DataError("Say which column holds the actual groups, with --actual.")
    actual = find(actual, source.names, "column")
    columns = cells.columns(source, [], [actual, predicted])
    pairs = source.pieces.total(partial(_pairs, columns[actual], columns[predicted]))
    labels = cells.in_order(list({label for pair in pairs for label in pair} - {""}))
    counts = np.array([[pairs[a, b] for b in [*labels, ""]] for a in labels]).reshape(
        len(labels), len(labels) + 1
    )
    notes = [
        *source.notes,
        f"Took {actual!r} as the actual groups and {predicted!r} as the predicted.",
    ]
    if unknown := sum(pairs.values()) - counts.sum():
        notes.append(f"Left out {counted(unknown, 'row')} with no {actual!r}.")
    return Confusion(ConfusionMatrix(counts[:, :-1], labels, counts[:, -1]), notes)


def _pairs(
    actual: cells.Column, predicted: cells.Column, frame: pl.DataFrame
) -> Counter[tuple[str, str]]:
    (a, rows, _), (b, columns, _) = actual.labels(frame), predicted.labels(frame)
    for column, labels in ((actual, rows), (predicted, columns)):
        if len(labels) > limits.GROUPS:
            raise DataError(
                f"Column {column.name!r} has more than {limits.GROUPS} different values, the "
                "limit on groups."
            )
    counts = np.zeros((len(rows) + 1, len(columns) + 1), dtype=int)
    np.add.at(counts, (a, b), 1)
    return Counter(
        {([*rows, ""][i], [*columns, ""][j]): int(counts[i, j]) for i, j in np.argwhere(counts)}
    )


def _counts(source: Source) -> ConfusionMatrix:
    frame = source.pieces.first(lambda piece: piece)
    names, rows = source.names, source.names
    if len(frame) == len(names) - 1:
        codes, found, _ = cells.Column(names[0]).labels(frame)
        names, rows = names[1:], [[*found, ""][k] for k in codes]
    if (
        len(frame) != len(names)
        or len(source.pieces) > 1
        or sorted(map(folded, rows)) != sorted(map(folded, names))
    ):
        raise DataError(
            "Give counts, with the groups in the header and again in the first column, and no "
            "totals; or give a row for each case, and name its columns with --actual and "
            "--predicted."
        )
    columns = cells.columns(source, names, [])
    counts = np.column_stack([columns[name].numbers(frame) for name in names])
    for i, j in np.argwhere(~np.isfinite(counts))[:1].tolist():
        raise DataError(
            f"Column {names[j]!r}, row {i + 1}: {frame[names[j]][i] or ''!r} is not a count. Give "
            "a number, or 0."
        )
    return ConfusionMatrix(counts[[rows.index(find(name, rows, "group")) for name in names]], names)
