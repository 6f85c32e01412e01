"""A confusion matrix with Smith's three levels of tests, and what other cut-offs would give."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from discrim.arrays import Vector
from discrim.distributions import Test, z_test
from discrim.report.cells import Count, Percent, PValue
from discrim.report.table import Table
from discrim.validation import ConfusionMatrix, Validation
from discrim.validation.curves import Ranking


def all_tables(
    matrix: ConfusionMatrix, stage: str = "", outcome: Validation | None = None
) -> dict[str, Callable[[], Table]]:
    """`outcome` is the validation that gave the matrix, if one did."""
    return {
        "confusion": partial(counts, matrix, stage + _mean_of(outcome)),
        "hit_rates": partial(hit_rates, matrix, stage),
        "tests": partial(tests, matrix, stage, outcome),
        "cells": partial(cells, matrix, stage),
    }


def _mean_of(outcome: Validation | None) -> str:
    repeats = len(outcome.scorers) if outcome else 1
    return f", mean of {repeats} repeats" if repeats > 1 else ""


def _titled(title: str, stage: str) -> str:
    return f"{title}: {stage}" if stage else title


def counts(matrix: ConfusionMatrix, stage: str) -> Table:
    lost = [matrix.unscored] if matrix.unscored.any() else []
    body = np.column_stack([matrix.counts, *lost, matrix.sizes])
    rates = [*np.where(matrix.sizes > 0, matrix.hit_rates, np.nan), matrix.accuracy]
    return Table.of(
        _titled("Confusion matrix", stage),
        "Rows are the actual groups and columns the predicted ones, so hits lie on the diagonal.",
        ["Actual", *matrix.labels, *["(unscored)"] * len(lost), "Total", "Hit rate"],
        (
            [label, *map(Count, row), Percent(rate)]
            for label, row, rate in zip(
                [*matrix.labels, "Total"], [*body, body.sum(axis=0)], rates, strict=True
            )
        ),
    )


def hit_rates(matrix: ConfusionMatrix, stage: str) -> Table:
    named = matrix.counts.sum(axis=0)
    right = matrix.counts.diagonal() / np.where(named > 0, named, np.nan)
    low, high = zip(*matrix.hit_rate_intervals, strict=True)
    shares = zip(matrix.hit_rates, low, high, matrix.actual_shares, right, strict=True)
    rows = zip(matrix.labels, matrix.sizes, shares, strict=True)
    return Table.of(
        _titled("Hit rates", stage),
        "The share of each group that is found, with its 95% interval. C_max is the group's share "
        "of the cases. The last column is how often the rule is right when it names the group.",
        ["Group", "Cases", "Hit rate", "From", "To", "C_max", "Right when named"],
        ([label, Count(n), *map(Percent, row)] for label, n, row in rows if n),
    )


def tests(matrix: ConfusionMatrix, stage: str, outcome: Validation | None) -> Table:
    def cells(test: Test) -> list[object]:
        return [test.statistic, Count(test.df[0]) if test.df else None, PValue(test.pvalue)]

    sound = "optimistic: folds share cases" if outcome and outcome.shared > 1 else "sound"
    lenient = "to quote: passes almost any rule if groups differ in size"
    strict, guessing = "to quote: misses real gains", "the accuracy of guessing"
    largest = Percent(matrix.maximum_chance), None, PValue(matrix.against_largest.pvalue)
    rows: list[list[object]] = [
        ["I", "Press's Q", *cells(matrix.press_q), lenient],
        ["I", "χ² of independence", *cells(matrix.chi_square), sound],
        [
            "II",
            "Proportional chance C_pro",
            Percent(matrix.proportional_chance),
            None,
            None,
            guessing,
        ],
        ["II", "Smith's Z against C_pro", *cells(matrix.proportional_chance_z), strict],
        ["II", "Z with fixed margins", *cells(matrix.fixed_margins_z), sound],
        ["II", "Cohen's κ", matrix.kappa, None, None, "0 is chance and 1 is perfect"],
        ["III", "Exact test against the largest group", *largest, "sound"],
    ]
    if outcome:
        rows.append(
            ["", "Z that the AUC is above ½", *cells(outcome.chance_test), "gives the verdict"]
        )
    if outcome and outcome.cost is not None:
        rows.append(
            ["", "Z that the rule saves cost", *cells(outcome.cost_test), "gives the verdict"]
        )
    return Table.of(
        _titled("Tests against chance", stage),
        "Smith's statistics, each beside one that keeps its stated error rate.",
        ["Level", "Statistic", "Value", "df", "p", "Use"],
        rows,
    )


def cells(matrix: ConfusionMatrix, stage: str) -> Table:
    actual, predicted = zip(*product(matrix.labels, repeat=2), strict=True)
    residuals = matrix.adjusted_residuals.ravel()
    return Table.by_column(
        _titled("Single cells", stage),
        "Level III. An adjusted residual beyond ±2 marks a cell that differs from chance, and p is "
        "its. Smith's Z is for quoting: it often finds differences that are not there.",
        {
            "Actual": actual,
            "Predicted": predicted,
            "Cases": map(Count, matrix.counts.flat),
            "Row share": map(Percent, matrix.row_shares.flat),
            "χ² contribution": matrix.chi_square_cells.flat,
            "Smith's Z": matrix.cell_z.flat,
            "Adjusted residual": residuals,
            "p": (PValue(z_test(z, 1).pvalue) for z in residuals),
        },
    )


def gains(ranking: Ranking, group: str, stage: str) -> Table:
    predicted, actual = ranking.tenths
    reached, depth = actual.cumsum() / (actual.sum() or np.nan), np.arange(1, 11) / 10
    return Table.of(
        _titled(f"Gains for {group}", stage),
        "Cases ranked by their probability of this group, in tenths. Lift is how many times more "
        "of the group you reach, down to that tenth, than by picking at random.",
        ["Top", "Mean probability", "Actual share", "Group reached", "Lift"],
        (
            [*map(Percent, row), row[3] / row[0]]
            for row in zip(depth, predicted, actual, reached, strict=True)
        ),
    )


def floor(before: ConfusionMatrix, after: ConfusionMatrix, offsets: Vector, stage: str) -> Table:
    table = trade_off(before, after, "", stage)
    factors = [*np.exp(offsets), None]
    return Table.of(
        f"What the floor on the hit rates costs: {stage}",
        f"{table.guide} The saved rule multiplies each group's odds as shown, and then chooses.",
        [*table.columns, "Odds multiplied by"],
        ([*row, factor] for row, factor in zip(table.rows, factors, strict=True)),
    )


def trade_off(before: ConfusionMatrix, after: ConfusionMatrix, cutoff: str, stage: str) -> Table:
    old, new = ([*matrix.hit_rates, matrix.accuracy] for matrix in (before, after))
    return Table.of(
        f"What the hit rate costs the other groups: {stage}. {cutoff}",
        "The cut-off was set afresh in each fold, from that fold's training cases.",
        ["Group", "Hit rate at the usual cut-off", "At the moved cut-off", "Change"],
        (
            [label, *map(Percent, (a, b, b - a))]
            for label, a, b in zip([*after.labels, "All"], old, new, strict=True)
        ),
    )


def side_by_side(
    title: str,
    guide: str,
    stub: str,
    outcomes: Mapping[Any, Validation],
    more: Mapping[str, Sequence[Any]] | None = None,
) -> Table:
    """Several validations on the same cases, with any `more` columns."""
    each = list(outcomes.values())
    low, high = zip(*(v.expected.accuracy_interval for v in each), strict=True)
    shares = {"Accuracy": [v.accuracy for v in each], "From": low, "To": high}
    columns: dict[str, Sequence[Any]] = {name: list(map(Percent, x)) for name, x in shares.items()}
    if each[0].cost is not None:
        columns["Cost"] = [v.cost for v in each]
    columns |= {"κ": [v.expected.kappa for v in each], **(more or {})}
    return Table.by_column(f"{title}: {each[0].stage}", guide, {stub: outcomes, **columns})
