"""The six commands. Each is a thin layer over the library."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter
from rich.console import Console

from discrim.analysis import options as o
from discrim.analysis.compare import comparison
from discrim.analysis.confusion import read_confusion
from discrim.analysis.fit import Analysis
from discrim.analysis.result import Result
from discrim.analysis.study import Study
from discrim.analysis.validate import Check, Trial
from discrim.cli.output import protect, remark, working
from discrim.data.files import Reading, open_table, write_table
from discrim.errors import DataError, counted
from discrim.export import Dialect, export_model
from discrim.model import Model, load
from discrim.model.classify import classified, renames
from discrim.model.model import model_file
from discrim.progress import tracked
from discrim.report.terminal import show


@dataclass(frozen=True, kw_only=True)
class Printing:
    """
    Parameters
    ----------
    tables
        Which tables to print, by name with commas between, or "all".
    json
        Print JSON instead.
    workbook
        Save all the tables in this .xlsx file.
    config
        A TOML file that holds any of these options.
    """

    tables: Sequence[str] = ()
    json: bool = False
    workbook: Path | None = None
    config: Path | None = None


def _panel(title: str) -> Parameter:
    """The fields of a set of options become options themselves, under one heading in the help."""
    return Parameter(name="*", group=Group.create_ordered(title))


Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Target = Annotated[Path, Parameter(name=["--output", "-o"])]
Columns = Annotated[o.Columns, _panel("Columns")]
Weighting = Annotated[o.Weighting, _panel("Weights and costs")]
Deriving = Annotated[o.Deriving, _panel("The rule")]
Selecting = Annotated[o.Selecting, _panel("Stepwise selection")]
Goals = Annotated[o.Goals, _panel("Goal models")]
Validating = Annotated[o.Validating, _panel("Validation")]
Scoring = Annotated[o.Scoring, _panel("Flags and scorecards")]
Detail = Annotated[o.Detail, _panel("More detail")]
Prints = Annotated[Printing, _panel("Output")]
Reads = Annotated[Reading, _panel("Reading the file")]
USUAL = o.Options()


def fit(
    data: Path,
    *,
    group: str,
    output: Output = None,
    columns: Columns = USUAL.columns,
    weighting: Weighting = USUAL.weighting,
    deriving: Deriving = USUAL.deriving,
    selecting: Selecting = USUAL.selecting,
    goals: Goals = USUAL.goals,
    validating: Validating = USUAL.validating,
    scoring: Scoring = USUAL.scoring,
    detail: Detail = USUAL.detail,
    printing: Prints = Printing(),
    reading: Reads = Reading(),
) -> None:
    """
    Parameters
    ----------
    data
        CSV, Excel, SPSS, Stata, SAS or Parquet, or a folder of CSV or Parquet files.
    group
        The column that holds each case's group.
    output
        A folder for model.json and report.html.
    """
    options = o.Options(columns, weighting, deriving, selecting, goals, validating, scoring, detail)
    _run(
        lambda: Analysis(Study.open(data, group, options, reading)),
        [data, goals.policy],
        output,
        printing,
        reading,
        fitting=True,
    )


def validate(
    model: Path,
    data: Path,
    *,
    group: str | None = None,
    output: Output = None,
    weighting: Weighting = USUAL.weighting,
    printing: Prints = Printing(),
    reading: Reads = Reading(),
) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    data
        New cases with their groups.
    group
        The column that holds the groups. Default: the one that the rule was fitted on.
    output
        A folder for report.html, or the name of an .html file.
    """
    rule = load(model)
    _run(
        lambda: Check(rule, Trial.of([rule], data, group, weighting, reading)),
        [model, data],
        output,
        printing,
        reading,
    )


def compare(
    data: Path,
    *,
    group: str | None = None,
    methods: Sequence[str] = (),
    models: Annotated[Sequence[Path], Parameter(consume_multiple=True)] = (),
    output: Output = None,
    columns: Columns = USUAL.columns,
    weighting: Weighting = USUAL.weighting,
    deriving: Deriving = USUAL.deriving,
    selecting: Selecting = USUAL.selecting,
    goals: Goals = USUAL.goals,
    validating: Validating = USUAL.validating,
    printing: Prints = Printing(),
    reading: Reads = Reading(),
) -> None:
    """
    Parameters
    ----------
    data
        Cases of known group.
    group
        The column that holds each case's group.
    methods
        With commas between, and perhaps a form, as in goal:A. Default: lda,qda,goal.
    models
        Saved rules to compare instead, on cases that none of them has seen.
    output
        A folder for report.html, or the name of an .html file.
    """
    options = o.Options(columns, weighting, deriving, selecting, goals, validating)
    _run(
        lambda: comparison(data, group, methods, models, options, reading),
        [data, *models],
        output,
        printing,
        reading,
    )


def confusion(
    table: Path,
    *,
    actual: str | None = None,
    predicted: str | None = None,
    printing: Prints = Printing(),
    reading: Reads = Reading(),
) -> None:
    """
    Parameters
    ----------
    table
        Counts, with actual groups down the side and predicted ones across; or a row for each case.
    actual
        The column of actual groups.
    predicted
        The column of predicted groups.
    """
    _run(
        lambda: read_confusion(table, actual, predicted, reading), [table], None, printing, reading
    )


def _run(
    job: Callable[[], Result],
    inputs: list[Path | None],
    output: Path | None,
    printing: Printing,
    reading: Reading,
    fitting: bool = False,
) -> None:
    names = [name.strip() for item in printing.tables for name in item.split(",")]
    report = output if output is None or output.suffix == ".html" else output / "report.html"
    if output and not fitting and (output / "model.json").exists():
        report = output / "new-cases.html"  # the report there is the rule's own
    protect([*inputs, printing.config], [report, printing.workbook])
    with working(reading.scheduler):
        result = job()
        shown: Any = (
            result.to_dict(names)
            if printing.json
            else [*result.answer, *result.chosen(names).values()]
        )
        remarks = [
            *(("Note", note) for note in result.notes),
            *(("Warning", w) for w in result.warnings),
        ]
        if printing.workbook:
            result.save_tables(printing.workbook)
            remarks.append(("Saved", str(printing.workbook)))
        if output and isinstance(result, Analysis):
            result.save(output)
            remarks.append(("Saved", f"{output / 'model.json'} and {output / 'report.html'}"))
        elif report:
            result.save_report(report)
            remarks.append(("Saved", str(report)))
    if printing.json:
        print(json.dumps(shown, indent=2, allow_nan=False))
    else:
        show(Console(), shown)
    for kind, message in remarks:
        remark(kind, message)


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
    rule, tally = _loaded(model, fill), [0, 0, 0]

    def counting(frames: Any) -> Any:
        for frame in frames:
            unscored, noted = frame["predicted"].null_count(), frame["note"].count()
            tally[:] = (
                tally[0] + len(frame) - unscored,
                tally[1] + unscored,
                tally[2] + noted - unscored,
            )
            yield frame
        if not sum(tally):
            raise DataError("The table has no cases: there are no rows below its header.")

    with working(reading.scheduler):
        source = open_table(data, reading)
        write_table(
            counting(tracked(classified(rule, source), "Classifying", len(source.pieces))), output
        )
    moved = [
        f"The input's column {old!r} is now {new!r}."
        for old, new in renames(rule, source.names).items()
    ]
    for note in [*source.notes, *moved]:
        remark("Note", note)
    assigned, unscored, flagged = tally
    if unscored:
        remark("Warning", f"{counted(unscored, 'row')} got no group. The note column says why.")
    if flagged:
        remark("Note", f"The note column has a remark on {counted(flagged, 'assigned row')}.")
    _state_standing(rule)
    remark("Saved", f"{output}, with {counted(assigned, 'case')} assigned")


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
