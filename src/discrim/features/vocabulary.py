"""The texts that `classify` knows in a variable's cells, to look up without a table."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import isfinite, isnan
from unicodedata import normalize

import polars as pl

from discrim.features.reader import Reader
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number
from discrim.tables.cells import ERRORS, NO_NUMBER, label, numeric
from discrim.tables.source import from_frame
from discrim.tables.ticks import options_in


def ticked(option: str) -> str:
    """An option or a cell in lower case, without spaces, and between commas, to be compared."""
    return f",{','.join(options_in(option))},"


def spellings(word: str, any_case: bool) -> list[str]:
    """The usual ways to write a word beyond ASCII, which is as far as some engines' LOWER goes.

    >>> [x for x in spellings("Peña", any_case=True) if len(x) == 4]
    ['PEÑA', 'Peña', 'peña']
    """
    cases = [word, word.lower(), word.upper(), word.title(), word.capitalize()]
    same = [x for x in cases if x.lower() == word.lower()] if any_case else [word]
    return sorted({normalize(form, x) for x in same for form in ("NFC", "NFD")})


@dataclass(frozen=True)
class Vocabulary:
    """A trimmed cell is one of the `blanks`, or else may be one of the texts that have `codes`.

    The two flags say whether letter case is ignored in each. A cell that holds one of the
    `missing_numbers` is a blank too.

    >>> question = Number(name="q", labels={"4": "Agree", "9": "Unsure"}, missing=("9",))
    >>> known = Vocabulary.of(question)
    >>> known.codes["Agree"], known.codes["true"], "Unsure" in known.blanks
    (4.0, 1.0, True)
    """

    blanks: list[str]
    codes: dict[str, float]
    blanks_in_any_case: bool
    codes_in_any_case: bool
    missing_numbers: list[float]

    @classmethod
    def of(cls, variable: Number | Category) -> "Vocabulary":
        if isinstance(variable, Number):  # many have the same, whatever their names and figures
            return cls._of_numbers(variable.missing, tuple(variable.labels.items()))
        return cls._read(variable)

    @classmethod
    @lru_cache
    def _of_numbers(
        cls, missing: tuple[str, ...], labels: tuple[tuple[str, str], ...]
    ) -> "Vocabulary":
        return cls._read(Number(name="any", missing=missing, labels=dict(labels)))

    @classmethod
    def _read(cls, variable: Number | Category) -> "Vocabulary":
        """Each text that might mean something is put to the reader that `classify` uses."""
        own = [*variable.missing, *variable.labels, *variable.labels.values()]
        if isinstance(variable, Category):
            texts = [label(text) for text in ("", *ERRORS, *variable.spellings, *own)]
        else:
            texts = [text.strip() for text in (*NO_NUMBER, "true", "false", *own)]
        cells = pl.DataFrame({variable.name: list(dict.fromkeys(texts))})
        read = Reader.of(Schema((variable,)), replace(from_frame(cells), decimal="."))
        codes = dict(zip(cells.to_series(), read(cells)[:, 0].tolist(), strict=True))
        return cls(
            blanks=[text for text, code in codes.items() if isnan(code)],
            codes={text: code for text, code in codes.items() if isfinite(code)},
            blanks_in_any_case=isinstance(variable, Number),
            codes_in_any_case=isinstance(variable, Number) or variable.any_case,
            missing_numbers=[float(text) for text in variable.missing if numeric([text])],
        )
