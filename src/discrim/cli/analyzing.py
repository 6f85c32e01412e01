"""The commands that show a result: fit, validate, compare and confusion."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from rich.console import Console

from discrim.analysis import options as o
from discrim.analysis.compare import comparison
from discrim.analysis.confusion import read_confusion
from discrim.analysis.fit import Analysis
from discrim.analysis.result import Result
from discrim.analysis.study import Study
from discrim.analysis.validate import Check, Trial
from discrim.cli.output import protect, remark, working
from discrim.cli.parameters import (
    USUAL,
    Columns,
    Deriving,
    Detail,
    Goals,
    Output,
    Printing,
    Prints,
    Reads,
    Scoring,
    Selecting,
    Validating,
    Weighting,
)
from discrim.data.files import Reading
from discrim.errors import OptionError
from discrim.model import load
from discrim.report.terminal import show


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
    fill: bool = False,
    weighting: Weighting = USUAL.weighting,
    printing: Prints = Printing(),
    reading: Reads = Reading(),
) -> None:
    """
    Parameters
    ----------
    fill
        Give blanks their variable's typical value. Otherwise such a case counts as missed.
    model
        A model.json, or its folder.
    data
        New cases with their groups.
    group
        The column that holds the groups. Default: the one that the rule was fitted on.
    output
        A folder for report.html, or the name of an .html file.
    """
    rule = load(model).filling() if fill else load(model)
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
    frequency: str | None = None,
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
    frequency
        A column that says how many cases each row stands for.
    """
    _run(
        lambda: read_confusion(table, actual, predicted, frequency, reading),
        [table],
        None,
        printing,
        reading,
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
    if output and fitting and (output.is_file() or output.suffix in (".html", ".json")):
        raise OptionError(
            f"{str(output)!r} is a file's name. Give a folder for the model and report."
        )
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
