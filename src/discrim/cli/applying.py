"""The commands that put a saved rule to work: classify and export."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from discrim.cli.flags import Target, with_flags
from discrim.cli.output import progress_bars, protect, remark
from discrim.errors import DataError, counted
from discrim.export import TARGETS, export_model
from discrim.model import Filling, Model, load
from discrim.model.classify import classified, fields, renames
from discrim.model.saved import model_file
from discrim.progress import tracked
from discrim.tables.files import Reading, open_table
from discrim.tables.output import format_of


@with_flags([Filling, Reading])
def classify(model: Path, data: Path, *, output: Target, **options: Any) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    data
        The cases to assign.
    output
        A .csv, .tsv, .xlsx, .parquet or .sav file: the input's columns, then the answers.
    """
    protect([model_file(model), data], [output])
    kind = format_of(output)
    rule, tally = load(model).filling(options.pop("fill", False)), _Tally()
    with progress_bars():
        source = open_table(data, Reading(**options), rule.schema.columns)
        columns = fields(rule, source)
        kind.check(source, columns)
        pieces = tracked(classified(rule, source, kind.coded), "Classifying", len(source.pieces))
        changes = kind.save(columns, tally.counting(pieces), output)
    for note in [*source.notes, *changes]:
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


@with_flags([Filling, *TARGETS.values()])
def export(model: Path, *, output: Target, **options: Any) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    output
        An .xlsx or .html typing tool, a .js, .py or .sps script, a .tsv table or a .sql query.
    """
    protect([model_file(model)], [output])
    rule = load(model).filling(options.pop("fill", False))
    for note in export_model(rule, output, **options):
        remark("Note", note)
    _state_standing(rule)
    remark("Saved", str(output))


def _state_standing(model: Model) -> None:
    trusted = model.validated and model.validated.better_than_chance
    remark("Note" if trusted else "Warning", model.standing)
