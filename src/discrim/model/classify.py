"""New cases in, groups out: one row for each row, with a note on any that needs one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from discrim.arrays import Matrix
from discrim.errors import DataError, folded
from discrim.features import ARRAYS, Reader
from discrim.model.classifier import Classifier, Note
from discrim.model.rule import Prediction
from discrim.model.scores import Scores
from discrim.tables import cells
from discrim.tables.codebook import Entry
from discrim.tables.output import Field
from discrim.tables.output.values import as_number
from discrim.tables.source import Source, from_frame, is_dask


def predict_all(model: Classifier, source: Source, step: Callable[[Prediction], Matrix]) -> Matrix:
    """One `step` of the rule for every row; an error for the first row that cannot be scored."""
    read = Reader.of(model.schema, source)

    def predict(frame: pl.DataFrame) -> tuple[Matrix, list[tuple[int, str]]]:
        prediction, scored = model.score(read(frame))
        unscored = np.flatnonzero(~scored)[:1].tolist()
        return step(prediction), [(i, _answers(model, read, frame[i])["note"][0]) for i in unscored]

    pieces: list[Matrix] = []
    for piece, faults in source.pieces.each(predict):
        for i, note in faults:
            raise DataError(
                f"Row {sum(map(len, pieces)) + i + 1} cannot be scored: {note}. Correct it, "
                "or use `classify`, which gives such a row a note instead of a group."
            )
        pieces.append(piece)
    return np.concatenate(pieces)


def renames(model: Classifier, names: list[str], scores: Scores | None = None) -> dict[str, str]:
    """New names for the input's columns that the output would otherwise overwrite."""
    added = [*model.added_columns, *(scores.columns if scores else ())]
    taken, new = {folded(name) for name in [*names, *added]}, {}
    for name in set(names) & set(added):
        new[name] = f"input_{name}"
        while folded(new[name]) in taken:
            new[name] = f"input_{new[name]}"
    return new


def classified(
    model: Classifier, source: Source, coded: bool = False, scores: Scores | None = None
) -> Iterator[pl.DataFrame]:
    """The source's pieces with the answers, and any `scores`, beside them.

    Categories and groups are shown by label, or if `coded` by the codes that `fields` explains.
    """
    read, moved = Reader.of(model.schema, source), renames(model, source.names, scores)
    shown = {name: x.labels for name, x in source.codebook.items() if x.nominal and x.labels}
    codes = {group: code for code, group in group_codes(model).items()}

    def extend(frame: pl.DataFrame) -> pl.DataFrame:
        answers = _answers(model, read, frame, scores)
        if coded:
            answers = answers.with_columns(pl.col("predicted").replace(codes))
        else:
            frame = frame.with_columns(
                _labelled(cells.of(frame, name), shown[name]).alias(name) for name in shown
            )
        return frame.rename(moved).hstack(answers)

    return source.pieces.each(extend)


def _labelled(column: pl.Series, labels: dict[str, str]) -> pl.Series:
    text = column.cast(pl.String)
    return text.replace({x: labels.get(cells.label(x), x) for x in text.drop_nulls().unique()})


def group_codes(model: Classifier) -> dict[str, str]:
    """Each group by its code in the training file. Groups that had only names are numbered."""
    if not model.group_codes and not all(map(as_number, model.groups)):
        return {str(k): group for k, group in enumerate(model.groups, 1)}
    own = {group: code for code, group in model.group_codes.items()}
    return {own.get(group, group): group for group in model.groups}


def fields(model: Classifier, source: Source, scores: Scores | None = None) -> list[Field]:
    """What is known of each column that `classified` gives."""
    moved = renames(model, source.names, scores)
    decimal = source.decimal or ("," if source.continental else ".")
    given = [
        Field(
            moved.get(name, name),
            replace(source.entry(name), missing=source.missing_in(name)),
            decimal if source.untyped else None,
            source.mixed.get(name),
        )
        for name in source.names
    ]
    predicted, *others, note = model.added_columns
    groups = Entry("Predicted group", group_codes(model), nominal=True)
    added = [Field(name, fixed=True) for name in others]
    if scores:
        added += [Field(name, Entry(title), fixed=True) for name, title in scores.columns.items()]
    return [*given, Field(predicted, groups, ".", fixed=True), *added, Field(note, fixed=True)]


def classify_frame(
    model: Classifier, data: Any, scores: Scores | None = None, partition: bool = False
) -> Any:
    """A frame of the same library as `data`.

    Pandas infers a type from the cells, but each `partition` of a Dask frame needs the same types.
    """
    if is_dask(data):
        each = partial(classify_frame, model, scores=scores, partition=True)
        return data.map_partitions(each, meta=each(data._meta))
    source = from_frame(data)
    read = Reader.of(model.schema, source)
    answers = pl.concat(source.pieces.each(partial(_answers, model, read, scores=scores)))
    frame = nw.from_native(data, eager_only=True).rename(renames(model, source.names, scores))
    if frame.implementation.is_pandas_like():
        table = frame.to_native().assign(**{c.name: c.to_numpy() for c in answers})
        types = {c.name: "string" for c in answers if c.dtype == pl.String}
        types |= {c.name: "Int64" for c in answers if c.dtype.is_integer()}
        return table.astype(types) if partition else table
    series = nw.from_native(answers if frame.implementation.is_polars() else answers.to_arrow())
    return nw.concat([frame, series], how="horizontal").to_native()


def _answers(
    model: Classifier, read: Reader, frame: pl.DataFrame, scores: Scores | None = None
) -> pl.DataFrame:
    X = read(frame)
    prediction, scored = model.score(X)
    codes = list(X.T)
    answers, notes = model.answers(prediction, codes, scored, model.too_few_answers(ARRAYS, codes))
    table = pl.DataFrame(
        {
            name: pl.Series(labels, dtype=pl.String).gather(x.astype(int, copy=False))
            if labels
            else x
            for name, (x, labels) in answers.items()
        }
    )
    if scores:
        table = table.hstack(list(map(pl.Series, scores.columns, scores.of(prediction).T)))
    if not scored.all():
        table = table.select(pl.when(pl.Series(scored)).then(pl.all()).name.keep())

    def worded(note: Note) -> pl.Expr:
        cell = cells.of(frame, read.columns[note.j].name).cast(pl.String).str.strip_chars()
        return pl.when(pl.Series(note.applies)).then(pl.lit(note.about(cell)))

    if not (said := [worded(note) for note in notes if note.applies.any()]):
        return table.with_columns(note=pl.lit(None, pl.String))
    return table.with_columns(
        note=pl.concat_str(said, separator="; ", ignore_nulls=True).replace("", None)
    )
