"""The commands that show a result. Each hands its flags to the library's function as keywords."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from discrim.api import analyze as fitting
from discrim.api import compare as comparing
from discrim.api import monitor as monitoring
from discrim.api import validate as validating
from discrim.api.confusion import read_confusion
from discrim.api.options import NOT_COMPARED, OF_MONITOR, OF_VALIDATE, of_analyze
from discrim.api.result import Result
from discrim.cli.flags import Output, Printing, with_flags
from discrim.cli.output import Terminal, progress_bars, protect, remark, writing
from discrim.cli.pages import page_for, refuge
from discrim.errors import require
from discrim.model import Filling
from discrim.report.terminal import show
from discrim.tables import Reading, replacing


@with_flags([*of_analyze(), Printing])
def fit(data: Path, *, group: str, output: Output = None, **options: Any) -> None:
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
    require(
        not (output and (output.is_file() or output.suffix in (".html", ".json"))),
        f"{str(output)!r} is a file's name. Give a folder for the model and report.",
    )
    files = [output / "model.json", output / "report.html"] if output else []
    kept = refuge(files[1]) if files else None
    _run(partial(fitting.analyze, data, group), options, [data], files, kept)


@with_flags([*OF_VALIDATE, Printing])
def validate(
    model: Path, data: Path, *, group: str | None = None, output: Output = None, **options: Any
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
        A folder for the page, or the name of an .html file.
    """
    _run(
        partial(validating.validate, model, data, group),
        options,
        [model, data],
        page_for("validate", output),
    )


@with_flags([*OF_MONITOR, Printing])
def monitor(model: Path, data: Path, *, output: Output = None, **options: Any) -> None:
    """
    Parameters
    ----------
    model
        A model.json, or its folder.
    data
        New cases. They need no group column.
    output
        A folder for monitoring.html, or the name of an .html file.
    """
    job = partial(monitoring.monitor, model, data)
    _run(job, options, [model, data], page_for("monitor", output))


@with_flags([*of_analyze(), Filling, Printing], NOT_COMPARED)
def compare(
    data: Path,
    *,
    group: str | None = None,
    methods: Sequence[str] = (),
    models: Annotated[Sequence[Path], Parameter(consume_multiple=True)] = (),
    output: Output = None,
    **options: Any,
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
        A folder for the page, or the name of an .html file.
    """
    job = partial(comparing.compare, data, group, methods, models)
    _run(job, options, [data, *models], page_for("compare", output))


@with_flags([Reading, Printing])
def confusion(
    table: Path,
    *,
    actual: str | None = None,
    predicted: str | None = None,
    frequency: str | None = None,
    **options: Any,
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
    _run(partial(read_confusion, table, actual, predicted, frequency), options, [table], [])


def _run(
    job: Callable[..., Result],
    options: dict[str, Any],
    inputs: list[Path],
    files: list[Path],
    kept: Path | None = None,
) -> None:
    """Another command's page, where the last of the `files` goes, is `kept` under that name."""
    printing = Printing.take(options)
    protect([*inputs, options.get("policy"), printing.config], [*files, printing.workbook])
    with progress_bars():
        result = job(**{name: x for name, x in options.items() if name not in Printing.names()})
        shown: Any = (
            result.to_dict(printing.tables)
            if printing.json
            else [*result.answer, *result.chosen(printing.tables).values()]
        )
        remarks = [*(("Note", x) for x in result.notes), *(("Warning", x) for x in result.warnings)]
        if printing.workbook:
            result.save_tables(printing.workbook)
            remarks.append(("Saved", str(printing.workbook)))
        if kept:
            with replacing(kept) as draft:
                draft.write_bytes(files[-1].read_bytes())
            remarks.append(("Note", f"The page that was {files[-1]} is now {kept}."))
        if files:
            if isinstance(result, fitting.Analysis):
                result.save(files[0].parent)
            else:
                result.save_report(files[0])
            remarks.append(("Saved", " and ".join(map(str, files))))
    with writing(sys.stdout):
        if printing.json:
            print(json.dumps(shown, indent=2, allow_nan=False))
        else:
            show(Terminal(), shown)
    for kind, message in remarks:
        remark(kind, message)
