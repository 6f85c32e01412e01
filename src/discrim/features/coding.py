"""Typed cells to cases, counting the rows that are lost on the way."""

from collections import Counter
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.errors import DataError, counted, option
from discrim.features.algebra import ARRAYS
from discrim.features.keys import NAME
from discrim.features.sample import Cases, Sample
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number
from discrim.tables import Account
from discrim.tables.profile import Typed


@dataclass(frozen=True)
class Losses:
    """Counts of rows by group, with the unlabelled last. `blanks` has a row for each predictor."""

    rows: Index
    weightless: Index
    blanks: Matrix

    def __add__(self, other: "Losses") -> "Losses":
        return Losses(
            self.rows + other.rows, self.weightless + other.weightless, self.blanks + other.blanks
        )


def codes(piece: Typed, variable: Number | Category) -> Vector:
    if isinstance(variable, Number):
        x = piece.numbers[variable.name]
        return (
            np.where(np.isin(x, [*map(float, variable.missing)]), np.nan, x)
            if variable.missing
            else x
        )
    cells = piece.coded(variable.name, variable.position)
    return cells * 0 if variable.name in piece.numbers else cells  # a tick, stored as a number


def identities(piece: Typed, name: str) -> Vector:
    """Numbers that are the same where the column's cells are."""
    return piece.coded(name, lambda label: crc32(label.encode()))


@dataclass(frozen=True)
class Coder:
    """`extras` maps a key of `Cases.extras` to a column, and `groups` is the column of groups.

    With `drop`, an incomplete row is left out, unless its blanks have terms of their own.
    """

    schema: Schema
    groups: Category
    weight: str | None
    extras: dict[str, Number | Category]
    subject: str | None
    drop: bool

    def __call__(self, piece: Typed, rows_before: int) -> tuple[Cases, Losses]:
        g, variables = len(self.groups.levels), self.schema.variables
        X = np.array([codes(piece, v) for v in variables]).T if piece.X is None else piece.X
        y = np.nan_to_num(codes(piece, self.groups), nan=g).astype(int)
        w = piece.numbers[self.weight] if self.weight else np.ones(piece.rows)
        extras = {key: codes(piece, variable) for key, variable in self.extras.items()}
        if self.subject:
            extras[NAME] = identities(piece, self.subject)
        cases = Cases(X, y, w, rows_before + 1 + np.arange(piece.rows), extras)

        blank = np.zeros((piece.rows, len(variables) * self.drop), dtype=bool, order="F")
        for j, variable in enumerate(variables if self.drop else ()):
            blank[:, j] = not variable.missing_indicator and variable.blank(ARRAYS, X[:, j])
        kept = (y < g) & (w != 0) & ~blank.any(axis=1)
        if (bad := kept & ~(w > 0)).any():
            i = bad.argmax()
            raise DataError(
                f"Column {self.weight!r}, row {cases.row[i]}: the weight is "
                f"{'blank' if np.isnan(w[i]) else w[i]}. Give 0 or more; 0 leaves the row out."
            )
        counts = np.array(
            [np.bincount(y[rows], minlength=g + 1) for rows in (y >= 0, w == 0, *blank.T)]
        )
        return cases if kept.all() else cases[kept], Losses(counts[0], counts[1], counts[2:])


def count_losses(sample: Sample, losses: Losses, group: str, account: Account) -> Sample:
    """Record why rows were left out, and drop the groups that have none left."""
    names = sample.schema.names
    reasons = {f"no {group!r}": losses.rows[-1], "weight 0": losses.weightless[:-1].sum()}
    reasons |= {f"no {name!r}": n[:-1].sum() for name, n in zip(names, losses.blanks, strict=False)}
    account.excluded = {reason: int(count) for reason, count in reasons.items() if count}
    if account.excluded:
        why = [f"{n:,} with {reason}" for reason, n in Counter(account.excluded).most_common(6)]
        why += ["and others"] if len(account.excluded) > 6 else []
        account.notes.append(
            f"Left out {counted(account.rows - sample.rows, 'row')}: {', '.join(why)}."
        )
    populated = sample.counts[0] > 0
    for k in np.flatnonzero(~populated):
        if 1 < losses.rows[k] == losses.blanks[:, k].max(initial=0):
            raise DataError(
                f"Column {names[losses.blanks[:, k].argmax()]!r} is blank for every case of "
                f"{sample.groups[k]!r}, so that group would have no cases. Leave the column out, "
                f"or keep incomplete rows with {option('missing', 'auto')}."
            )
        account.warnings.append(f"Left out the group {sample.groups[k]!r}: it has no usable rows.")
    if not populated.any():
        raise DataError(
            f"No cases are left. {account.notes[-1]} Leave out the emptiest columns, or keep "
            f"incomplete rows with {option('missing', 'auto')}."
        )
    return sample if populated.all() else sample.among(np.flatnonzero(populated))
