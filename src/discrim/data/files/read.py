"""A file, or a folder of files, as a source."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import polars as pl

from discrim.data.files import binary
from discrim.data.files.delimited import read_delimited
from discrim.data.files.layout import Found, check_ending
from discrim.data.source import Source, from_frame, split
from discrim.errors import DataError, DiscrimError, listed
from discrim.partitions import InMemory, Partitions, Streamed
from discrim.partitions.cluster import OnCluster

IN_MEMORY = 2**25  # cells; a larger table is streamed
_PARQUET = (".parquet", ".pq")
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_STATISTICAL = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file, where it does not say so itself.

    Parameters
    ----------
    encoding
        The text's encoding, such as cp1252.
    decimal
        The decimal mark.
    header_row
        The row that holds the column names, counting from 1.
    footer
        How many last rows to leave out, such as totals.
    sheet
        The sheet of a workbook.
    missing_codes
        Values that mean "no answer" in any column, such as 999.
    stream
        Keep only a piece in memory at a time. Large files are streamed anyway.
    scheduler
        The address of a Dask scheduler whose workers can read the file.
    """

    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    footer: int | None = None
    sheet: str | None = None
    missing_codes: Sequence[str] = ()
    stream: bool = False
    scheduler: str | None = None


def open_table(data: Any, how: Reading) -> Source:
    """From a data frame, or the path of a file or of a folder of files with the same columns."""
    codes = [code.strip() for item in how.missing_codes for code in str(item).split(",")]
    if not isinstance(data, str | Path):
        return replace(from_frame(data), missing_codes=codes, decimal=how.decimal)
    files = _files(Path(data))
    tables = [_read(file, how) for file in files]
    names, loaders = tables[0].names, list[Callable[[], pl.DataFrame]]()
    for file, table in zip(files, tables, strict=True):
        if odd := set(table.names) ^ set(names):
            raise DataError(
                f"{files[0].name} and {file.name} differ in the columns {listed(sorted(odd))}. "
                "Files in one folder need the same columns."
            )
        footers = [0] * (len(table.loaders) - 1) + [how.footer]
        loaders += map(partial(partial, _load, file.name, names), table.loaders, footers)
    pieces: Partitions[pl.DataFrame]
    if how.scheduler:
        pieces = OnCluster.loading(loaders)
    elif how.stream or sum(table.cells for table in tables) > IN_MEMORY:
        pieces = Streamed(loaders)
    else:
        pieces = InMemory(block for load in loaders for block in split(load()))
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    return Source(names, pieces, codes, how.decimal, notes=notes, **tables[0].details)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise DataError(f"There is no file {str(path)!r}. Check the path.")
    if not path.is_dir():
        return [path]
    known = (".csv", ".tsv", ".gz", *_PARQUET)
    files = [f for f in path.iterdir() if f.suffix.lower() in known and f.name[0] not in "._"]
    if not files:
        raise DataError(f"The folder {str(path)!r} holds no CSV or Parquet files.")
    return sorted(files)


def _read(path: Path, how: Reading) -> Found:
    ending = path.suffix.lower()
    with _reading(path.name):
        if ending in _PARQUET:
            return binary.read_parquet(path)
        if ending in _EXCEL:
            return binary.read_excel(path, how.sheet, how.header_row)
        if ending in _STATISTICAL:
            return binary.read_statistical(path, _STATISTICAL[ending], how.encoding)
        return read_delimited(path, how.encoding, how.header_row)


def _load(
    file: str, names: list[str], load: Callable[[], pl.DataFrame], footer: int | None
) -> pl.DataFrame:
    with _reading(file):
        frame = load()
    if footer is None:
        check_ending(frame)
    if frame.columns != names:
        frame = pl.DataFrame([frame.get_column(name) for name in names])
    return frame[: max(len(frame) - (footer or 0), 0)]


@contextmanager
def _reading(file: str) -> Iterator[None]:
    """Each format's library has errors of its own, and all mean the same to the user."""
    try:
        yield
    except (DiscrimError, MemoryError):
        raise
    except UnicodeError:
        raise DataError(f"{file} is not in the expected encoding. Give its --encoding.") from None
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise DataError(
            f"Could not read {file}: {cause}. Check that it is whole and that its ending "
            "matches its format."
        ) from error
