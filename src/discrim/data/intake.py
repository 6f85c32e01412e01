"""From a table to a sample, with an account of every row and column left behind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data import cells, limits
from discrim.data.cells import Kind
from discrim.data.roles import Roles
from discrim.data.sample import Cases, Missing, Sample
from discrim.data.schema import Category, Number, Schema
from discrim.data.source import Source
from discrim.data.survey import Coding, Summary, Typed, summaries
from discrim.errors import DataError, counted, folded, listed
from discrim.partitions import Partitions


@dataclass
class Account:
    """Of `rows` in the table, how many were left out for each reason; a row may have several."""

    rows: int = 0
    excluded: dict[str, int] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_sample(
    source: Source, given: Roles, missing: Missing = "drop", coding: Coding | None = None
) -> tuple[Sample, Account]:
    """The table's cases of known group. A `coding` gives their `X` in place of the predictors."""
    roles, account = given.resolved(source.names), Account()
    choosing = given.predictors is None
    kinds = _kinds(source, roles)
    for name, kind in list(kinds.items()):
        if kind not in ("number", "text"):
            _leave_out(account, name, _UNFIT[kind], choosing)
            del kinds[name]
    weight = roles.weight or roles.frequency
    numbers = [name for name in kinds if kinds[name] == "number"]
    numbers = list(dict.fromkeys([*numbers, *filter(None, [weight]), *roles.extra_numbers]))
    texts = [roles.group, *(name for name in kinds if kinds[name] == "text"), *roles.extra_labels]
    texts = list(dict.fromkeys(texts))
    read = cells.columns(source, numbers, texts)
    as_numbers, as_texts = ([read[name] for name in names] for names in (numbers, texts))
    typed = source.pieces.map(partial(Typed.of, as_numbers, as_texts, coding))
    sizes, found = typed.total(lambda piece: ([piece.rows], summaries(piece)))
    summary = dict(zip([*numbers, *texts], found, strict=True))
    account.rows = sum(sizes)
    if not account.rows:
        raise DataError("The table has no cases: there are no rows below its header.")

    for name in list(kinds):
        if reason := choosing and _unlike_a_predictor(summary[name], missing):
            _leave_out(account, name, reason, choosing)
            del kinds[name], summary[name]
    for name in summary:
        _inspect(name, summary[name], name == roles.group, account)
    if not source.decimal and any(column.decimal == "," for column in read.values()):
        account.notes.append("Read a comma in a number as its decimal mark.")
    levels = {
        name: tuple(cells.in_order(list(summary[name].levels))) for name in texts if name in summary
    }
    schema = Schema(
        tuple(Category(name=n, levels=levels[n]) if n in levels else Number(name=n) for n in kinds)
    )
    if coding is None:
        _check_schema(schema, account)
    groups = levels[roles.group]
    extras = dict(zip(given.extra_numbers, roles.extra_numbers, strict=True))
    extras |= dict(zip(given.extra_labels, roles.extra_labels, strict=True))
    coder = _Coder(schema.names, levels, roles.group, weight, extras, missing)
    coded = typed.map(coder, accumulate(sizes, initial=0)).persist()
    order = [
        *map(cells.label, source.orders.get(roles.group, groups if cells.numeric(groups) else []))
    ]
    sample = Sample(
        schema,
        groups,
        coded.map(lambda piece: piece[0]),
        missing,
        repeats=roles.weight is None,
        order=tuple(label for label in order if label in groups) or None,
    )
    sample = _account_for_rows(sample, coded, roles.group, weight, account)
    if roles.weight:
        mean = sample.counts[1].sum() / sample.rows
        sample = sample.weighted(lambda cases: cases.w / mean)
    return sample, account


_UNFIT = {
    "blank": "it is empty",
    "date": "it holds dates; turn them into numbers, such as days since, or name it as categorical",
    "other": "it holds neither numbers nor text",
}


def _kinds(source: Source, roles: Roles) -> dict[str, Kind]:
    said: dict[str, Kind] = dict.fromkeys(source.nominal, "text")
    said |= dict.fromkeys(roles.numeric, "number")
    said |= dict.fromkeys(roles.categorical, "text")
    kinds = {name: said.get(name, "blank") for name in roles.predictors or ()}
    codes = source.missing_codes

    def unknown() -> "partial[dict[str, Kind]]":
        names = [name for name in kinds if kinds[name] == "blank"]
        return partial(lambda frame: {n: cells.Column(n, codes).kind(frame) for n in names})

    kinds |= source.pieces.first(unknown())
    if "blank" in kinds.values():  # so far; its values may come later
        for later in source.pieces.each(unknown()):
            kinds |= {name: kind for name, kind in later.items() if kinds[name] == "blank"}
    return kinds


def _leave_out(account: Account, name: str, reason: str, choosing: bool) -> None:
    if not choosing:
        raise DataError(f"Column {name!r} cannot be a predictor: {reason}.")
    account.left_out[name] = reason


def _unlike_a_predictor(column: Summary, missing: Missing) -> str | None:
    if not column.filled:
        return _UNFIT["blank"]
    if missing == "drop" and column.filled < column.rows / 2:
        return f"it is {1 - column.filled / column.rows:.0%} empty"
    return "it looks like an identifier" if column.identifies else None


def _inspect(name: str, column: Summary, is_group: bool, account: Account) -> None:
    if column.faults:
        rows, values = zip(*column.faults, strict=True)
        where = f"row {rows[0]}" if len(rows) == 1 else f"rows {listed(rows[:8])}"
        raise DataError(
            f"Column {name!r}, {where}{' and later' * (len(rows) > 8)}: {values[0]!r} is not a "
            "finite number. Correct the cell, or list it in --missing-codes. "
            "If the column holds categories, name it in --categorical."
        )
    if not column.filled and column.rows:
        raise DataError(f"Column {name!r} is empty. Fill it in, or use another.")
    if is_group and len(column.levels) > limits.GROUPS:
        raise DataError(
            f"Column {name!r} has more than {limits.GROUPS} different values, the limit on "
            "groups. Name the column that holds each case's group."
        )
    if len(column.levels) > limits.LEVELS:
        raise DataError(
            f"Column {name!r} has more than {limits.LEVELS:,} different values, the limit for a "
            "category. Merge its levels, or leave it out with --exclude."
        )
    if column.padded:
        account.notes.append(f"Trimmed the spaces around some values of {name!r}.")
    spellings = defaultdict(list)
    for level, count in column.levels.most_common():
        spellings[folded(level)].append(f"{level!r} ({count})")
    account.warnings += [
        f"Column {name!r} has spellings that differ only in case or spacing, kept apart: "
        f"{', '.join(alike)}. If they are the same, spell them alike."
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _check_schema(schema: Schema, account: Account) -> None:
    if not schema.variables:
        reasons = "".join(f" {n!r} was left out: {why}." for n, why in account.left_out.items())
        raise DataError(f"There are no predictors.{reasons} Name some with --predictors.")


@dataclass(frozen=True)
class _Losses:
    """By group, with the unlabelled last: rows, rows of weight 0, and blanks in each predictor."""

    counts: Matrix
    bad_weight: list[tuple[int, str]]

    def __add__(self, other: "_Losses") -> "_Losses":
        return _Losses(self.counts + other.counts, (self.bad_weight + other.bad_weight)[:1])


@dataclass(frozen=True)
class _Coder:
    predictors: Sequence[str]
    levels: dict[str, tuple[str, ...]]
    group: str
    weight: str | None
    extras: dict[str, str]
    missing: Missing

    def __call__(self, piece: Typed, offset: int) -> tuple[Cases, _Losses]:
        def coded(name: str) -> Vector:
            return piece.coded(name, self.levels.get(name))

        g = len(self.levels[self.group])
        X = np.array([coded(name) for name in self.predictors]).T if piece.X is None else piece.X
        y = np.nan_to_num(coded(self.group), nan=g).astype(int)
        w = coded(self.weight) if self.weight else np.ones(piece.rows)
        row = offset + 1 + np.arange(piece.rows)
        extras = {key: coded(name) for key, name in self.extras.items()}
        blank = np.isnan(X) & (self.missing == "drop")
        lost = [y >= 0, w == 0, *blank.T[: len(self.predictors)]]
        counts = np.array([np.bincount(y[rows], minlength=g + 1) for rows in lost])
        kept = (y < g) & (w != 0) & ~blank.any(axis=1)
        bad = [(int(row[i]), str(w[i])) for i in np.flatnonzero(kept & ~(w > 0))[:1]]
        cases = Cases(X, y, w, row, extras)
        return cases if kept.all() else cases[kept], _Losses(counts, bad)


def _account_for_rows(
    sample: Sample,
    coded: Partitions[tuple[Cases, _Losses]],
    group: str,
    weight: str | None,
    account: Account,
) -> Sample:
    """Record why rows were left out, and drop the groups that have none left."""
    losses = coded.total(lambda piece: piece[1])
    for row, value in losses.bad_weight:
        raise DataError(
            f"Column {weight!r}, row {row}: the weight is {value.replace('nan', 'blank')}. "
            "Give a weight of 0 or more; 0 leaves the row out."
        )
    rows, weightless, blank = losses.counts[0], losses.counts[1], losses.counts[2:]
    reasons = Counter({f"no {group!r}": rows[-1], "weight 0": weightless[:-1].sum()})
    reasons.update(
        {f"no {n!r}": b[:-1].sum() for n, b in zip(sample.schema.names, blank, strict=True)}
    )
    account.excluded = {reason: int(count) for reason, count in (+reasons).items()}
    if account.excluded:
        why = ", ".join(f"{count:,} with {reason}" for reason, count in (+reasons).most_common(6))
        why += ", and others" * (len(account.excluded) > 6)
        account.notes.append(f"Left out {counted(account.rows - sample.rows, 'row')}: {why}.")
    for k in np.flatnonzero(sample.counts[0] == 0):
        if rows[k] > 1 and blank[:, k].max(initial=0) == rows[k]:
            raise DataError(
                f"Column {sample.schema.names[blank[:, k].argmax()]!r} is blank for every case of "
                f"{sample.groups[k]!r}, so that group would have no cases. Leave the column out, "
                "or keep incomplete rows with --missing fill or --missing level."
            )
        account.warnings.append(f"Left out the group {sample.groups[k]!r}: it has no usable rows.")
    if not sample.rows:
        raise DataError(
            f"No cases are left. {account.notes[-1]} "
            "Leave out the emptiest columns, or keep incomplete rows with --missing fill."
        )
    populated = sample.counts[0] > 0
    return sample if populated.all() else sample.among(np.flatnonzero(populated))
