"""The sets of options that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from discrim.analysis import options as o
from discrim.data.files import Reading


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
