"""A model where people use it. To add a target, subclass `Target` and list it here."""

from pathlib import Path
from typing import Any

from discrim.errors import OptionError, option, require
from discrim.export import targets
from discrim.export.program import Program
from discrim.keywords import checked, listing
from discrim.model import as_model

TARGETS: dict[str, type[targets.Target]] = {
    ".xlsx": targets.Workbook,
    ".html": targets.Page,
    ".js": targets.JavaScript,
    ".py": targets.Python,
    ".sps": targets.Syntax,
    ".tsv": targets.Coefficients,
    ".sql": targets.Sql,
}


@listing(list(TARGETS.values()))
def export_model(model: Any, path: str | Path, **options: Any) -> list[str]:
    """Write a rule as the kind of file that the path's ending names, as `discrim export` does.

    `model` is a `Model`, its path, an analysis or a fitted estimator. Returns notes, such as
    where a script's test cases are.
    """
    path, keywords = Path(path), checked(options, list(TARGETS.values()))
    if (kind := TARGETS.get(path.suffix.lower())) is None:
        raise OptionError(f"Cannot export to {path.name!r}. End its name in {', '.join(TARGETS)}.")
    for name in keywords:
        require(name in kind.names(), f"{option(name)} has no meaning for a {path.suffix} file.")
    return kind.take(keywords).save(Program(as_model(model)), path)
