"""New cases, coded as the training cases were. Answers are matched by label, and not by code."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from discrim.arrays import Matrix, Vector
from discrim.errors import DataError, find, folded, listed, option
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number
from discrim.tables import Column, Source, cells
from discrim.tables.ticks import Tick, check_options


@dataclass(frozen=True)
class Reader:
    """Finds a schema's variables in a table by name, and codes them."""

    schema: Schema
    columns: list[Column]

    @classmethod
    def of(cls, schema: Schema, source: Source) -> "Reader":
        named = list(zip(_found(schema, source), schema.variables, strict=True))
        numbers = [name for name, v in named if isinstance(v, Number) and not v.tick]
        texts = [name for name, v in named if isinstance(v, Category) or v.tick]
        read = cells.columns(source, numbers, texts)
        if source.untyped:
            typical = [
                (read[name], v.mean) for name, v in named if isinstance(v, Number) and not v.tick
            ]
            source.pieces.first(partial(cells.check_magnitudes, typical))
        for name, variable in named:
            _check_labels(read[name], variable)
        ticks = [
            (Tick(name, option=v.tick[1]), v.mean)
            for name, v in named
            if isinstance(v, Number) and v.tick
        ]
        if ticks:
            source.pieces.first(partial(check_options, ticks))
        return cls(schema, [_as_in_training(read[name], variable) for name, variable in named])

    def __call__(self, frame: pl.DataFrame) -> Matrix:
        X = np.empty((len(self.columns), len(frame)))
        for out, variable, column in zip(X, self.schema.variables, self.columns, strict=True):
            if isinstance(variable, Category):
                out[:] = _positions(column, frame, variable)
            else:
                out[:] = column.numbers(frame)
        return X.T


def _found(schema: Schema, source: Source) -> list[str]:
    """Each variable's column, unless its question now stands under another name."""
    now = {folded(x.title): name for name, x in source.codebook.items() if x.title}
    then = {folded(v.title): v.column for v in schema.variables if v.title}
    names = []
    for variable in schema.variables:
        moved = now.get(folded(variable.title))
        fix = f" Its wording, {variable.title!r}, is now under {moved!r}."
        fix += (
            f" Say which column is which with {option('rename')}, as in {moved}={variable.column}."
        )
        try:
            names.append(name := find(variable.column, source.names, "column"))
        except DataError as error:
            why = fix if moved else f" If it has another name, give {option('rename')}."
            notes = " ".join(source.notes)
            raise DataError(
                f"The rule needs a column that the table lacks. {error}{why} {notes}".strip()
            ) from None
        title = source.entry(name).title
        if variable.title and folded(title) != folded(variable.title):
            if moved:
                raise DataError(f"Column {name!r} holds another question than before.{fix}")
            if other := then.get(folded(title)):
                raise DataError(
                    f"Column {name!r} has the wording that {other!r} had, {title!r}. Say which "
                    f"column is which with {option('rename')}."
                )
    return names


def _wording(label: str) -> str:
    """Without a number in front, as in "1 Never" or "(1) Never"."""
    return re.sub(r"^\(?\d+[.):]?\s+(- )?(?=[^\W\d])", "", folded(label))


def _check_labels(column: Column, variable: Number | Category) -> None:
    """If no label is as it was, nothing shows whether the codes still run the same way."""
    then = {
        _wording(x)
        for code, x in variable.labels.items()
        if cells.numeric([code]) and code not in variable.missing and not cells.numeric([x])
    }
    now = [x for code, x in column.value_labels.items() if code not in column.missing_codes]
    if len(then) > 1 and len(now) > 1 and then.isdisjoint(map(_wording, now)):
        raise DataError(
            f"Column {column.name!r} has the labels {listed(now, 3)}, and none was in training. "
            "Restore the old labels, or remove these if the codes mean what they did."
        )


@dataclass(frozen=True)
class _Recoded(Column):
    """A scale whose labels have other codes than in training. Other values cannot be used."""

    codes: dict[float, float] = field(default_factory=dict)

    def numbers(self, frame: pl.DataFrame) -> Vector:
        x = super().numbers(frame)
        recoded = np.where(np.isnan(x), np.nan, np.inf)
        for now, then in self.codes.items():
            recoded[x == now] = then
        return recoded


def _as_in_training(column: Column, variable: Number | Category) -> Column:
    labelled = [variable.labels[x] for x in variable.missing if x in variable.labels]
    # A code that now has the label of an answer is one, whatever it meant in training.
    answers = set(map(folded, variable.labels.values())) - set(map(folded, labelled))
    codes = [x for x in variable.missing if folded(column.value_labels.get(x, "")) not in answers]
    codes += [x for x, text in column.value_labels.items() if folded(text) in map(folded, labelled)]
    column = replace(column, missing_codes=[*column.missing_codes, *codes, *labelled])
    if isinstance(variable, Category):
        return column
    if variable.tick:
        return Tick(column.name, option=variable.tick[1])
    if recoding := _recoding(column, variable):
        return _Recoded(
            column.name, column.missing_codes, column.decimal, column.value_labels, recoding
        )
    return replace(column, value_labels=variable.labels)


def _recoding(column: Column, variable: Number) -> dict[float, float]:
    """The training code for each code of this column, or nothing if they are the same."""
    labels = variable.labels.values()  # a number in front may matter, as in "2 days"
    key = _wording if len(set(map(_wording, labels))) == len(labels) else folded
    then = {
        key(text): float(code) for code, text in variable.labels.items() if cells.numeric([code])
    }
    now = {
        float(x): key(text)
        for x, text in column.value_labels.items()
        if cells.numeric([x]) and x not in column.missing_codes
    }
    codes = {code: then[text] for code, text in now.items() if text in then}
    if all(a == b for a, b in codes.items()):
        return {}
    # If the scale was only reversed or shifted, the points between its labels move with it.
    for sign in (1, -1):
        shifts = {b - sign * a for a, b in codes.items()}
        if len(shifts) == 1 and len(codes) > 1 and max(codes) - min(codes) <= 100:
            points = np.arange(min(codes), max(codes) + 1).tolist()
            return {a: min(shifts) + sign * a for a in points} | codes
    return codes


def _positions(column: Column, frame: pl.DataFrame, variable: Category) -> Vector:
    """Each cell's level: NaN for a blank, and infinity for a value that is not known."""
    fold = str.lower if variable.any_case else str
    position = {fold(text): k for text, k in variable.spellings.items()}
    for text in (x for x in column.value_labels.values() if fold(x) not in position):
        same = [
            k
            for level, k in position.items()
            if _wording(text) == folded(level) or folded(text) == _wording(level)
        ]
        position |= {fold(text): same[0]} if len(same) == 1 else {}
    # The rule may know the codes and not the labels.
    if not any(fold(text) in position for text in column.value_labels.values()):
        position |= {
            fold(text): position.get(fold(code), -1) for code, text in column.value_labels.items()
        }
    codes, labels, _ = column.labels(frame)
    known = np.array([*(position.get(fold(text), -1) for text in labels), np.nan])
    return np.where(known < 0, np.inf, known)[codes]
