"""A model where people use it: in a workbook or in a database."""

from pathlib import Path
from typing import Any, Literal, get_args

from discrim.data.files import replacing
from discrim.errors import OptionError, listed, require
from discrim.model import Model

Dialect = Literal[
    "postgres", "sqlite", "duckdb", "mysql", "sqlserver", "bigquery", "snowflake", "spark"
]


def export_model(
    model: Any,
    path: str | Path,
    *,
    dialect: Dialect = "postgres",
    table: str = "cases",
    rows: int = 500,
) -> None:
    """Write an .xlsx typing tool with room for `rows` pasted cases, or a .sql query on `table`.

    `model` is a `Model`, an analysis or a fitted estimator.
    """
    model = getattr(model, "model_", getattr(model, "model", model))
    require(isinstance(model, Model), "Give a model, an analysis or a fitted estimator to export.")
    path = Path(path)
    if path.suffix.lower() == ".sql":
        from discrim.export.sql import query

        if dialect not in get_args(Dialect):
            raise OptionError(
                f"There is no dialect {dialect!r}. The dialects are {listed(get_args(Dialect))}."
            )
        text = query(model, dialect, table)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
    elif path.suffix.lower() == ".xlsx":
        from discrim.export.workbook import write_workbook

        with replacing(path) as draft:
            write_workbook(model, draft, rows)
    else:
        raise OptionError(f"Cannot export to {path.name!r}. End its name in .xlsx or .sql.")
