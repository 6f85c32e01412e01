"""Each kind of export, with its options. Its emitter is imported only when it is used."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Literal

from discrim.export.program import Program
from discrim.options import Options
from discrim.tables import replacing
from discrim.tables.output import Field, format_of


class Target(Options, ABC):
    @abstractmethod
    def write(self, program: Program, path: Path) -> None: ...

    def save(self, program: Program, path: Path) -> list[str]:
        """Whole or not at all. Returns any notes."""
        with replacing(path) as draft:
            self.write(program, draft)
        return []


class Sql(Target):
    """SQL.

    Parameters
    ----------
    dialect
        The database.
    table
        The table of cases, perhaps as schema.table.
    """

    dialect: Literal[
        "postgres", "sqlite", "duckdb", "mysql", "sqlserver", "bigquery", "snowflake", "spark"
    ] = "postgres"
    table: str = "cases"

    def write(self, program: Program, path: Path) -> None:
        from discrim.export.sql import query

        path.write_text(query(program, self.dialect, self.table), encoding="utf-8")


class Workbook(Target):
    """Excel.

    Parameters
    ----------
    rows
        How many rows can be pasted in.
    """

    rows: int = 500

    def write(self, program: Program, path: Path) -> None:
        from discrim.export.workbook import write_workbook

        write_workbook(program, path, self.rows)


class Script(Target):
    """It comes with made-up cases for a programmer, and the answers that they should get.

    It takes `blanks` unless it is only a table.
    """

    blanks: ClassVar[bool] = True

    def tests(self, path: Path) -> Path:
        return path.with_name(f"{path.name}.tests.csv")

    def save(self, program: Program, path: Path) -> list[str]:
        from discrim.export.respondents import save_tests

        with replacing(path) as draft:
            self.write(program, draft)
            return save_tests(program.model, self.tests(path), self.blanks)


class JavaScript(Script):
    def write(self, program: Program, path: Path) -> None:
        from discrim.export import languages
        from discrim.export.scripts import outline

        path.write_text(outline.script(program, languages.JavaScript()), encoding="utf-8")


class Python(Script):
    def write(self, program: Program, path: Path) -> None:
        from discrim.export import languages
        from discrim.export.scripts import outline

        path.write_text(outline.script(program, languages.Python()), encoding="utf-8")


class Syntax(Script):
    def tests(self, path: Path) -> Path:
        return super().tests(path).with_suffix(".sav")

    def write(self, program: Program, path: Path) -> None:
        from discrim.export.syntax import syntax

        path.write_text(syntax(program), encoding="utf-8-sig")  # by which SPSS knows the encoding


class Coefficients(Script):
    blanks = False

    def write(self, program: Program, path: Path) -> None:
        from discrim.export.coefficients import coefficients

        table = coefficients(program.model)
        format_of(path).write(list(map(Field, table.columns)), [table], path)


class Page(Target):
    def write(self, program: Program, path: Path) -> None:
        from discrim.export.page import page

        path.write_text(page(program), encoding="utf-8")
