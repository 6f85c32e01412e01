"""Made-up cases with which a programmer can check an export, drawn from the model alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from discrim.arrays import Matrix, Vector
from discrim.export.syntax import is_number, is_string
from discrim.features import Binned, Category, Number
from discrim.model import Model
from discrim.model.record import Spread
from discrim.tables.codebook import Entry
from discrim.tables.output import Field, format_of
from discrim.tables.output.format import noted
from discrim.tables.source import distinct

DRAWS, ROUNDS = 400, 3


def save_tests(model: Model, path: Path, blanks: bool) -> list[str]:
    """The cases, and then each column that `classify` adds as `expected_NAME`. Returns notes."""
    kind, variables = format_of(path), model.schema.variables
    coded = {v.name for v in variables if kind.coded and not is_string(v)}
    cases = _as_cells(model, _made_up(model, blanks), coded, worded=kind.coded)
    answers = model.classify(cases)[:, -len(model.added_columns) :]
    absent = set(model.groups) - set(answers["predicted"])
    answers = answers.rename(lambda name: f"expected_{name}")
    table = pl.DataFrame(
        dict(zip(distinct([*cases.columns, *answers.columns]), [*cases, *answers], strict=True))
    )
    entries = {v.column: Entry(v.title, v.labels if v.name in coded else {}) for v in variables}
    fields = [Field(name, entries.get(name, Entry())) for name in table.columns]
    kind.save(fields, [table], path)
    return [
        f"{path} has {len(table)} made-up cases, with the answers that they should get.",
        *noted(sorted(absent), "No ordinary answers were found that lead to {}."),
    ]


def _made_up(model: Model, blanks: bool) -> Matrix:
    """The codes of a sure, a usual and a close case for each group, and of some with `blanks`.

    A group has none only if no mix of ordinary answers was found to lead to it.
    """
    spreads = model.spreads or [None] * len(model.schema.variables)
    choices = list(map(_choices, model.schema.variables, spreads))
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.choice(own, DRAWS) for own in choices])
    cases = [case for j in range(len(model.groups)) for case in _of_group(model, j, X, choices)]
    if blanks:
        cases[1:1] = [np.r_[np.nan, cases[0][1:]], np.full(len(choices), np.nan)]
    return np.array(cases)


def _choices(variable: Number | Category, spread: Spread | None) -> Vector:
    if isinstance(variable, Category):
        return np.setdiff1d(
            np.arange(len(variable.levels) + 0.0),
            [-1 if variable.other is None else variable.other],
        )
    if variable.tick:
        return np.array([0.0, 1.0])
    low, high = variable.scale or (spread and (spread.low, spread.high)) or (-3, 3)
    if low % 1 == high % 1 == 0 and high - low <= 10 and _is_whole(variable, spread):
        return np.arange(low, high + 1.0)
    inner = variable.edges if isinstance(variable, Binned) else spread.edges if spread else ()
    return np.unique(np.add([low, *inner, high], 0 if spread else round(variable.mean)))


def _is_whole(variable: Number, spread: Spread | None) -> bool:
    return bool(variable.scale) or spread is None or all(2 * x % 1 == 0 for x in spread.edges)


def _of_group(model: Model, j: int, X: Matrix, choices: list[Vector]) -> Iterator[Vector]:
    def margins(cases: Matrix) -> Vector:
        return -model.score(cases)[0].shortfall(j)

    drawn = margins(X)
    best = X[drawn.argmax()]
    for k in [*range(len(choices))] * ROUNDS:  # a rare group is sought one answer at a time
        if margins(best[None])[0] > 0:
            break
        tries = np.tile(best, (len(choices[k]), 1))
        tries[:, k] = choices[k]
        best = tries[margins(tries).argmax()]
    own = X[np.argsort(-drawn)[: (drawn > 1e-3).sum()]]
    cases = np.unique([best, *own[len(own) // 2 :][:1], *own[-1:]], axis=0)
    yield from cases[model.score(cases)[0].choice == j]


def _as_cells(model: Model, X: Matrix, coded: set[str], worded: bool) -> pl.DataFrame:
    """Categories are given by their levels, or if they are `coded` by their numbers.

    If `worded`, a scale that was in words is so again.
    """
    columns, ticks = dict[str, pl.Series](), dict[str, list[list[str]]]()
    for variable, codes in zip(model.schema.variables, X.T, strict=True):
        cells = pl.Series(codes).fill_nan(None)
        if isinstance(variable, Category):
            texts = dict(enumerate(variable.levels))
            if variable.name in coded:
                texts = {k: x for x, k in variable.spellings.items() if is_number(x)}
            cells = cells.cast(pl.Int64).replace_strict(texts, default=None, return_dtype=pl.String)
            cells = cells.cast(pl.Float64) if variable.name in coded else cells
        elif variable.in_words and worded:
            labels = {float(code): text for code, text in variable.labels.items()}
            cells = cells.replace_strict(labels, default=None, return_dtype=pl.String)
        elif variable.tick:
            lists = ticks.setdefault(variable.column, [[] for _ in X])
            for i in np.flatnonzero(codes == 1):
                lists[i].append(variable.tick[1])
            cells = pl.Series(map(",".join, lists))
        elif not np.nansum(codes % 1) and np.nanmax(np.abs(codes)) < 1e15:
            cells = cells.cast(pl.Int64)
        columns[variable.column] = cells
    return pl.DataFrame(columns)
