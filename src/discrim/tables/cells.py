"""From cells as people type them to numbers and labels."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from discrim.arrays import Index, Vector
from discrim.errors import DataError, find, option
from discrim.tables.source import Source

Kind = Literal["number", "text", "date", "other", "blank"]

# These mean "no value" only among numbers: a region may well be called NA.
NO_NUMBER = ["", "na", "n/a", "nan", "null", "none", "<na>", ".", "-", "?", "\\n"]
ERRORS = ["#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"]  # a spreadsheet's
NO_NUMBER += map(str.lower, ERRORS)
_DECORATION = r"^[$€£¥]\s*|\s*[$€£¥%]$"
_FIGURES = r"^[-+(]?[$€£¥]?\s*[-+]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s*[$€£¥%]?\)?$"
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?:\d\d(:\d\d)?"
    rf"|\d\d?(st|nd|rd|th)?\.?[-/ ]?{_MONTH}[-/ ,.]*\d+"
    rf"|([a-z]+day,? )?{_MONTH}\.? \d\d?(st|nd|rd|th)?,? \d{{4}}"
    rf"|{_MONTH}[-/ ,.']*(\d\d|\d{{4}})|\d{{4}}[-/ ]?({_MONTH}|[qw]\d\d?)|q[1-4][-/ ]?\d{{4}}"
    r"|(19|20)\d\d[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/](19|20)\d\d)([ T].*)?$"
)
_EITHER = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"  # 1.234 is a fraction or a thousand


def label(value: object) -> str:
    """The one spelling of a label or level.

    >>> label(10.0), label(" Loyal\\xa0"), label("007")
    ('10', 'Loyal', '007')
    """
    text = unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip("\0").strip()
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)


def group_named(name: object, groups: Sequence[str]) -> str:
    return find(label(name), groups, "group")


def of(frame: pl.DataFrame, name: str) -> pl.Series:
    """A column without its name, which polars would take for a pattern if it were "*" or "^a$"."""
    return frame.get_column(name).rename("")


def numeric(labels: Sequence[str]) -> bool:
    return all(re.fullmatch(r"-?\d+(\.\d+)?", text) for text in labels)


def in_order(labels: Sequence[str]) -> list[str]:
    return sorted(sorted(labels), key=float) if numeric(labels) else sorted(labels)


def natural_order(labels: Sequence[str], ranked: Sequence[object] | None) -> tuple[str, ...] | None:
    """The order of an ordered category's `ranked` levels, or of numbers. Other labels have none."""
    if ranked is not None and set(labels) <= set(map(label, ranked)):
        return tuple(text for text in map(label, ranked) if text in labels)
    return tuple(in_order(labels)) if numeric(labels) else None


@dataclass(frozen=True)
class Column:
    """How to read one column. `decimal` is None if nothing shows which mark the file uses."""

    name: str
    missing_codes: Sequence[str] = ()
    decimal: str | None = None
    value_labels: dict[str, str] = field(default_factory=dict)

    def numbers(self, frame: pl.DataFrame) -> Vector:
        """NaN for a blank, and infinity for a cell that holds no finite number."""
        cells = of(frame, self.name)
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            values = cells.cast(pl.Float64).to_numpy()
        else:
            cells = cells.cast(pl.String)
            values = cells.cast(pl.Float64, strict=False).to_numpy()
            odd = np.flatnonzero(np.isnan(values) | (self.decimal == ","))
            if len(odd):
                values = values.copy()
                values[odd] = self._typed(cells.gather(odd))
        if self.missing_codes:
            codes = self._typed(pl.Series(self.missing_codes), codes=False)
            values = np.where(np.isin(values, codes[np.isfinite(codes)]), np.nan, values)
        return values

    def _typed(self, cells: pl.Series, codes: bool = True) -> Vector:
        text = _tidy(cells)
        blank = text.is_null() | text.is_in(self._blanks() if codes else [])
        words = {"true": "1", "false": "0"} | {x.lower(): k for k, x in self.value_labels.items()}
        percent = text.str.ends_with("%").fill_null(False).to_numpy()
        text = text.replace(words).str.replace(r"^\((.*)\)$", "-$1")
        text = text.str.replace(r"^([-+])([$€£¥])", "$2$1").str.replace_all(_DECORATION, "")
        between = {".": r"[,'’\s]", ",": r"[.'’\s]", None: r"['’\s]"}[self.decimal]
        end = re.escape(self.decimal or ".")
        grouped = text.str.contains(
            rf"^[-+]?[1-9]\d{{0,2}}({between}\d\d\d?)*{between}\d{{3}}({end}|$)"
        )
        text = text.str.replace_all(between, "").zip_with(grouped.fill_null(False), text)
        if self.decimal == ",":
            text = text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
        values = text.cast(pl.Float64, strict=False).fill_null(np.inf).to_numpy()
        return np.where(blank.to_numpy(), np.nan, np.where(percent, values / 100, values))

    def _blanks(self) -> list[str]:
        answers = {text.lower() for text in self.value_labels.values()}  # "None" may be one
        usual = (text for text in NO_NUMBER if not text or text not in answers)
        return [*usual, *(code.strip().lower() for code in self.missing_codes)]

    def labels(self, frame: pl.DataFrame) -> tuple[Index, list[str], bool]:
        """Each cell's position among the labels or −1, the labels, and whether any was padded."""
        cells = of(frame, self.name)
        if not cells.dtype.is_numeric():
            cells = cells.cast(pl.String)
        elif cells.dtype.is_float():
            cells = cells.fill_nan(None)
        seen = cells.drop_nulls().unique()
        raw = seen.to_list()
        absent = {"", *ERRORS, *map(label, self.missing_codes)}
        texts = ["" if x in absent else self.value_labels.get(x, x) for x in map(label, raw)]
        labels = sorted(set(texts) - absent)
        position = {text: k for k, text in enumerate(labels)}
        which = np.full(len(cells), -1)
        if raw and cells.dtype == pl.String:  # twice as fast as the general way
            which = cells.cast(pl.Enum(raw)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        elif raw:
            which = cells.replace_strict(
                seen, range(len(raw)), default=-1, return_dtype=pl.Int32
            ).to_numpy()
        codes = np.array([*(position.get(text, -1) for text in texts), -1])[which]
        return codes, labels, any(isinstance(x, str) and "" != x.strip() != x for x in raw)

    def kind(self, frame: pl.DataFrame) -> Kind:
        """What most of the cells hold. A few others do not make a column of numbers text."""
        cells = of(frame, self.name)
        if cells.null_count() == len(cells):
            return "blank"
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            return "number"
        if cells.dtype.is_temporal():
            return "date"
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return "other"
        for some in (_tidy(_some(cells)), cells):
            text = _tidy(some).drop_nulls()
            if len(text := text.filter(~text.is_in(self._blanks()))):
                if text.str.contains(_DATE).sum() > len(text) / 2:
                    return "date"
                if _are_codes(text):
                    return "text"
                return "number" if text.str.contains(_FIGURES).sum() > len(text) / 2 else "text"
        return "blank"


class Identity(Column):
    """A column that names subjects. Its numbers say only which cells are the same."""

    def numbers(self, frame: pl.DataFrame) -> Vector:
        names = _tidy(of(frame, self.name)).str.replace(r"^(\d+)\.0$", "$1")
        blank = (names.is_null() | names.is_in(self._blanks())).to_numpy()
        return np.where(blank, np.nan, names.hash().to_numpy() >> 11)


def _are_codes(text: pl.Series) -> bool:
    """Digits of one length, some of which start with 0, as postcodes do."""
    zeros = text.str.contains(r"^0\d\d+$").any()
    return zeros and text.str.contains(r"^\d+$").all() and text.str.len_bytes().n_unique() == 1


def _tidy(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).str.strip_chars().str.to_lowercase()
    return text.str.replace_many(list("−０１２３４５６７８９．"), list("-0123456789."))


def _some(cells: pl.Series) -> pl.Series:
    return cells.drop_nulls().gather_every(len(cells) // 2000 + 1)


def columns(source: Source, numbers: Sequence[str], texts: Sequence[str]) -> dict[str, Column]:
    """How to read each named column. A column's own cells settle its decimal mark if they can."""
    marks = dict.fromkeys(numbers, source.decimal)
    if source.decimal is None and numbers:
        continental = source.continental
        marks = source.pieces.first(lambda frame: _decimal_marks(frame, numbers, continental))
    return {
        name: Column(name, source.missing_in(name), marks.get(name), source.entry(name).labels)
        for name in [*numbers, *texts]
    }


def _decimal_marks(
    frame: pl.DataFrame, names: Sequence[str], continental: bool
) -> dict[str, str | None]:
    typed = [name for name in names if of(frame, name).dtype == pl.String]
    own = {name: _shown(_some(of(frame, name))) for name in typed}
    shown = set(own.values()) - {None}
    common = shown.pop() if len(shown) == 1 else None
    for name in typed:
        if own[name] or common:
            continue
        unclear = of(frame, name).str.contains(_EITHER)
        # No program writes both 800 and 2.500 for fractions.
        marks = (of(frame, name).str.contains(x).any() for x in (r"^[1-9]\d\d?$", r"\.\d\d0$"))
        if not continental and not all(marks):
            unclear &= of(frame, name).str.contains(",")
        own[name] = _shown(of(frame, name)) if unclear.any() else None
        if unclear.any() and not own[name]:
            raise _unclear(frame, name, unclear)
    return {name: own.get(name) or common for name in names}


def check_magnitudes(typical: Sequence[tuple[Column, float]], frame: pl.DataFrame) -> None:
    """Refuse 2.500, if nothing shows the decimal mark and typical values are nearer to 2,500."""
    for column, value in typical:
        if column.decimal is None and (text := of(frame, column.name)).dtype == pl.String:
            small = text.cast(pl.Float64, strict=False).abs() * 30 < abs(value)
            if (unclear := small & text.str.contains(_EITHER)).any():
                raise _unclear(frame, column.name, unclear)


def _unclear(frame: pl.DataFrame, name: str, rows: pl.Series) -> DataError:
    i = rows.arg_true()[0]
    return DataError(
        f"Column {name!r}, row {i + 1}: {of(frame, name)[i]!r} could hold a decimal mark "
        "or a thousands separator. Say which mark is the decimal: "
        f"{option('decimal', '.')} or {option('decimal', ',')}"
    )


def _shown(cells: pl.Series) -> str | None:
    """The decimal mark that most of the unambiguous cells show."""
    text = cells.filter(cells.str.contains(r"\d[.,]|[.,]\d") & ~cells.str.contains(_EITHER))
    if not len(text):
        return None
    repeated = text.str.contains(r"^[^,]*\.\d{3}\.[^,]*$|^[^.]*,\d{2,3},[^.]*$")  # 1.234.567
    commas = (text.str.contains(r",[^.]*$") ^ repeated).sum()
    return "," if commas > len(text) / 2 else "."
