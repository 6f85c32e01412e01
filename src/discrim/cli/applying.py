"""The commands that put a saved rule to work: classify and export."""

import sys
from pathlib import Path
from typing import Any

from discrim.cli.flags import Target, with_flags
from discrim.cli.output import Terminal, progress_bars, protect, remark, writing
from discrim.errors import counted, option
from discrim.export import TARGETS, export_model
from discrim.model import Filling, Model, load
from discrim.model.classify import classified, fields, renames
from discrim.model.saved import model_file
from discrim.model.scores import Scoring
from discrim.model.tally import Tally
from discrim.progress import tracked
from discrim.report.cells import Count, Percent
from discrim.report.table import Table
from discrim.report.terminal import show
from discrim.tables.files import Reading, open_table
from discrim.tables.output import format_of


@with_flags([Scoring, Filling, Reading])
def classify(
    model: Path, data: Path, *, output: Target, weight: str | None = None, **options: Any
) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    data
        The cases to assign.
    output
        A .csv, .tsv, .xlsx, .parquet or .sav file: the input's columns, then the answers.
    weight
        A column of weights or frequencies for the groups' sizes. It changes no case's answer.
    """
    protect([model_file(model), data], [output])
    kind = format_of(output)
    rule = load(model).filling(options.pop("fill", False))
    scores = rule.scoring(options.pop("scores", False))
    with progress_bars():
        source = open_table(data, Reading(**options), rule.schema.columns)
        columns = fields(rule, source, scores)
        tally = Tally(rule, source, kind.coded, scores, weight)
        kind.check(source, columns)
        pieces = classified(rule, source, kind.coded, scores)
        pieces = tally.counting(tracked(pieces, "Classifying", len(source.pieces)))
        changes = kind.save(columns, pieces, output)
    if tally.assigned:
        with writing(sys.stdout):
            show(Terminal(), [_sizes(rule, tally)])
    for note in [*source.notes, *changes]:
        remark("Note", note)
    if source.weight and weight is None:
        how = option("weight", source.weight)
        remark(
            "Note", f"The file is weighted, but these sizes are not. To weight them, give {how}."
        )
    for old, new in renames(rule, source.names, scores).items():
        remark("Note", f"The input's column {old!r} is now {new!r}.")
    if tally.unscored:
        why = f"The note column says why; the first is: {tally.first_reason}."
        remark("Warning", f"{counted(tally.unscored, 'row')} got no group. {why}")
    if tally.flagged:
        remark("Note", f"The note column has a remark on {counted(tally.flagged, 'assigned row')}.")
    _state_standing(rule)
    remark("Saved", f"{output}, with {counted(tally.assigned, 'case')} assigned")


def _sizes(model: Model, tally: Tally) -> Table:
    codes = {group: code for code, group in model.group_codes.items()}
    columns: dict[str, Any] = {"Code": map(codes.get, model.groups)} if codes else {}
    columns |= {"Group": model.groups, "Rows": map(Count, tally.rows)}
    title = "Sizes of the groups"
    if tally.weight is not None:
        columns["Weighted"] = map(Count, tally.weights)
        title += f", weighted by {tally.weight}"
    shares = map(Percent, tally.weights / tally.weights.sum())
    return Table.by_column(title, "Of the rows that got a group.", columns | {"Share": shares})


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
