"""The commands that put a saved rule to work: classify and export."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from discrim.cli.output import protect, remark, working
from discrim.cli.parameters import (
    Reads,
    Target,
)
from discrim.data.files import Reading, open_table, write_table
from discrim.errors import DataError, counted
from discrim.export import Dialect, export_model
from discrim.model import Model, load
from discrim.model.classify import classified, renames
from discrim.model.model import model_file
from discrim.progress import tracked


def classify(
    model: Path, data: Path, *, output: Target, fill: bool = False, reading: Reads = Reading()
) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    data
        The cases to assign.
    output
        A .csv, .tsv, .xlsx or .parquet file: the input's columns, then the answers.
    fill
        Give blanks their variable's typical value, and say so in the note.
    """
    protect([model_file(model), data], [output])
    rule, tally = _loaded(model, fill), _Tally()
    with working(reading.scheduler):
        source = open_table(data, reading)
        pieces = tracked(classified(rule, source), "Classifying", len(source.pieces))
        write_table(tally.counting(pieces), output)
    for note in source.notes:
        remark("Note", note)
    for old, new in renames(rule, source.names).items():
        remark("Note", f"The input's column {old!r} is now {new!r}.")
    if tally.unscored:
        why = f"The note column says why; the first is: {tally.first_reason}."
        remark("Warning", f"{counted(tally.unscored, 'row')} got no group. {why}")
    if tally.flagged:
        remark("Note", f"The note column has a remark on {counted(tally.flagged, 'assigned row')}.")
    _state_standing(rule)
    remark("Saved", f"{output}, with {counted(tally.assigned, 'case')} assigned")


@dataclass
class _Tally:
    assigned: int = 0
    unscored: int = 0
    flagged: int = 0
    first_reason: str | None = None

    def counting(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for frame in frames:
            reasons = frame["note"].filter(frame["predicted"].is_null())
            self.assigned += len(frame) - len(reasons)
            self.unscored += len(reasons)
            self.flagged += frame["note"].count() - len(reasons)
            self.first_reason = self.first_reason or next(iter(reasons), None)
            yield frame
        if not self.assigned + self.unscored:
            raise DataError("The table has no cases: there are no rows below its header.")


def export(
    model: Path,
    *,
    output: Target,
    dialect: Dialect = "postgres",
    table: str = "cases",
    fill: bool = False,
    rows: int = 500,
) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    output
        An .xlsx typing tool, or a .sql query.
    dialect
        For SQL: the database.
    table
        For SQL: the table of cases, perhaps as schema.table.
    fill
        Give blanks their variable's typical value.
    rows
        For Excel: how many rows can be pasted in.
    """
    protect([model_file(model)], [output])
    rule = _loaded(model, fill)
    export_model(rule, output, dialect=dialect, table=table, rows=rows)
    _state_standing(rule)
    remark("Saved", str(output))


def _loaded(path: Path, fill: bool) -> Model:
    return load(path).filling() if fill else load(path)


def _state_standing(model: Model) -> None:
    remark(
        "Note" if model.validated and model.validated.better_than_chance else "Warning",
        model.standing,
    )
