"""New cases in, groups out: one row for each row, with a note on any that needs one."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import polars as pl

from discrim.arrays import Mask, Matrix, Vector
from discrim.data import cells
from discrim.data.cells import Column
from discrim.data.schema import Category, Number, Schema
from discrim.data.source import Source, from_frame, is_dask
from discrim.errors import DataError, find, folded
from discrim.model.links import Pairwise
from discrim.model.rule import TIE, Judgement
from discrim.model.scorecard import Marking

if TYPE_CHECKING:
    from discrim.model.model import Model

# Exports give the same notes in the same words.
REFER = "refer: too close to call"
DOUBTFUL = "doubtful"
NO_REGION = "in no group's region"
OUTSIDE = float(np.log(0.5)) - TIE  # a pairwise rule's top evidence when no margin is positive


@dataclass(frozen=True)
class Reader:
    """Finds a schema's variables in a table by name, and codes them."""

    schema: Schema
    columns: list[Column]

    @classmethod
    def of(cls, schema: Schema, source: Source) -> "Reader":
        try:
            names = [find(name, source.names, "column") for name in schema.names]
        except DataError as error:
            raise DataError(f"The rule needs a column that the table lacks. {error}") from None
        texts = [n for n, v in zip(names, schema.variables, strict=True) if isinstance(v, Category)]
        read = cells.columns(source, [name for name in names if name not in texts], texts)
        return cls(
            schema,
            [_as_in_training(read[n], v) for n, v in zip(names, schema.variables, strict=True)],
        )

    def __call__(self, frame: pl.DataFrame) -> Matrix:
        X = np.empty((len(self.columns), len(frame)))
        for out, variable, column in zip(X, self.schema.variables, self.columns, strict=True):
            if isinstance(variable, Category):
                out[:] = _positions(column, frame, variable.spellings)
            else:
                out[:] = column.numbers(frame)
        return X.T


def _as_in_training(column: Column, variable: Number | Category) -> Column:
    missing = [
        *variable.missing,
        *(variable.labels[x] for x in variable.missing if x in variable.labels),
    ]
    labels = variable.labels if isinstance(variable, Number) else column.value_labels
    return replace(column, missing_codes=[*column.missing_codes, *missing], value_labels=labels)


def any_case(spellings: Collection[str]) -> bool:
    """A value in another letter case is the same level, unless some levels differ only in case."""
    return len({text.lower() for text in spellings}) == len(spellings)


def _positions(column: Column, frame: pl.DataFrame, spellings: dict[str, int]) -> Vector:
    """Each cell's level: NaN for a blank, and infinity for a value that is not known."""
    fold = str.lower if any_case(spellings) else str
    position = {fold(text): k for text, k in spellings.items()}
    for code, text in column.value_labels.items():  # the rule may know the codes and not the labels
        position.setdefault(fold(text), position.get(fold(code), -1))
    codes, found, _ = column.labels(frame)
    known = np.array([*(position.get(fold(text), -1) for text in found), np.nan])
    return np.where(known < 0, np.inf, known)[codes]


def judge_all(model: "Model", data: Any, answer: Callable[[Judgement], Matrix]) -> Matrix:
    """`answer` for every row of a frame; an error for the first row that cannot be scored."""
    source = from_frame(data)
    read = Reader.of(model.schema, source)

    def judge(frame: pl.DataFrame) -> tuple[Matrix, list[tuple[int, str]]]:
        X = read(frame)
        judged, scored = model.judge(X)
        return answer(judged), [
            (i, _notes(model, read, frame[i], X[i : i + 1], {}).item())
            for i in np.flatnonzero(~scored)[:1].tolist()
        ]

    found: list[Matrix] = []
    for answers, faults in source.pieces.each(judge):
        for i, note in faults:
            raise DataError(
                f"Row {sum(map(len, found)) + i + 1} cannot be scored: {note}. Correct it, "
                "or use `classify`, which gives such a row a note instead of a group."
            )
        found.append(answers)
    return np.concatenate(found)


def added_columns(model: "Model") -> list[str]:
    card = model.scorecard
    reasons = min(card.reasons, len(model.schema.variables)) if card else 0
    marks = (["points"] if card else []) + [f"reason_{r + 1}" for r in range(reasons)]
    return ["predicted", *(f"p_{label}" for label in model.groups), *marks, "note"]


def renames(model: "Model", names: list[str]) -> dict[str, str]:
    """New names for the input's columns that the output would otherwise overwrite."""
    taken = {folded(name) for name in [*names, *added_columns(model)]}
    found = {}
    for name in set(names) & set(added_columns(model)):
        found[name] = f"input_{name}"
        while folded(found[name]) in taken:
            found[name] = f"input_{found[name]}"
    return found


def classified(model: "Model", source: Source) -> Iterator[pl.DataFrame]:
    """The source's pieces with the answers beside them."""
    read, moved = Reader.of(model.schema, source), renames(model, source.names)
    shown = {name: source.labels[name] for name in source.nominal if name in source.labels}

    def extend(frame: pl.DataFrame) -> pl.DataFrame:
        answers = _answers(model, read, frame)
        labelled = (frame[n].cast(pl.String).replace(shown[n]) for n in shown)
        return frame.with_columns(labelled).rename(moved).hstack(answers)

    return source.pieces.each(extend)


def classify_frame(model: "Model", data: Any) -> Any:
    """A frame of the same library as `data`."""
    if is_dask(data):
        return data.map_partitions(
            partial(classify_frame, model), meta=classify_frame(model, data.head(1))
        )
    source = from_frame(data)
    read = Reader.of(model.schema, source)
    answers = pl.concat(source.pieces.each(partial(_answers, model, read)))
    frame = nw.from_native(data, eager_only=True).rename(renames(model, source.names))
    if frame.implementation.is_pandas_like():
        return frame.to_native().assign(**{c.name: c.to_numpy() for c in answers})
    series = nw.from_native(answers if frame.implementation.is_polars() else answers.to_arrow())
    return nw.concat([frame, series], how="horizontal").to_native()


def _answers(model: "Model", read: Reader, frame: pl.DataFrame) -> pl.DataFrame:
    X = read(frame)
    judged, scored = model.judge(X)
    columns = [pl.Series(model.groups).gather(judged.choice), *map(pl.Series, judged.probabilities)]
    if marking := model.mark(judged):
        names = pl.Series([*model.schema.names, None])
        columns += [pl.Series(marking.points), *(names.gather(r) for r in marking.reasons)]
    answers = pl.DataFrame(dict(zip(added_columns(model), columns, strict=False)))
    if not scored.all():
        answers = answers.select(pl.when(pl.Series(scored)).then(pl.all()).name.keep())
    raised = {text: scored & (x > 0) for text, x in flags(model, judged, marking).items()}
    return answers.with_columns(note=_notes(model, read, frame, X, raised))


def _notes(
    model: "Model",
    read: Reader,
    frame: pl.DataFrame,
    X: Matrix,
    raised: dict[str, Mask],
) -> pl.Series:
    """What is wrong with each row's cells, and then the flags `raised` by the rule."""
    notes: list[pl.Expr] = []
    usable = model.usable(X)

    def note(rows: Mask, text: str, column: Column | None = None, after: str = "") -> None:
        if rows.any():
            words = pl.lit(text)
            if column:
                typed = cells.of(frame, column.name).cast(pl.String).str.strip_chars()
                words = words + typed + after
            notes.append(pl.when(pl.Series(rows)).then(words))

    for j, (variable, column) in enumerate(zip(model.schema.variables, read.columns, strict=True)):
        x, name = X[:, j], variable.name
        if not variable.gap:
            note(np.isnan(x), f"{name} filled in" if model.fill else f"{name} is blank")
        unusable = ~usable[:, j] & ~np.isnan(x)
        if isinstance(variable, Category):
            note(unusable, f"{name} is '", column, "', a level not seen in training")
            continue
        note(unusable, f"{name} is '", column, "', not a usable number")
        if model.spreads:
            spread = model.spreads[j]
            far = ((x < spread.plausible[0]) | (x > spread.plausible[1])) & ~unusable
            note(
                far,
                f"{name} is ",
                column,
                f", far outside the training range {spread.low:g} to {spread.high:g}",
            )
    for text, rows in raised.items():
        note(rows, text)
    if not notes:
        return pl.repeat(None, len(frame), dtype=pl.String, eager=True)
    return pl.select(
        pl.concat_str(notes, separator="; ", ignore_nulls=True).replace("", None)
    ).to_series()


def flags(model: "Model", judged: Judgement, marking: Marking | None) -> dict[str, Any]:
    """For each note that the rule itself can raise, 1 for the cases that get it and else 0."""
    found, ops = {}, judged.ops
    if isinstance(model.rule.link, Pairwise):
        found[NO_REGION] = ops.when(judged.top, OUTSIDE, 0, 1)
    if model.doubt:
        found[DOUBTFUL] = ops.when(ops.maximum(judged.probabilities), model.doubt - TIE, 0, 1)
    if marking and marking.card.refer:
        found[REFER] = marking.referred
    return found
