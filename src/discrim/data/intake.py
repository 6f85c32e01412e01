"""From a table to a sample: one pass to survey the columns, and one to code the rows."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from discrim.data import cells
from discrim.data.account import Account
from discrim.data.choosing import UNFIT, earlier_answers, inspect, kinds_of, unlike_a_predictor
from discrim.data.coding import Coder, settle
from discrim.data.roles import Roles
from discrim.data.sample import Missing, Sample
from discrim.data.schema import Category, Number, Schema
from discrim.data.source import Source
from discrim.data.survey import Coding, Summary, Typed, summaries
from discrim.errors import DataError
from discrim.partitions import Partitions


def read_sample(
    source: Source, given: Roles, missing: Missing = "drop", coding: Coding | None = None
) -> tuple[Sample, Account]:
    """The table's cases of known group. A `coding` gives their `X` in place of the predictors."""
    try:
        roles, account = given.resolved(source.names), Account()
    except DataError as error:  # a wrong guess at the sheet or the header may be why
        raise DataError(" ".join([str(error), *source.notes])) from None
    kinds = kinds_of(source, roles)
    account.left_out = {name: UNFIT[kind] for name, kind in kinds.items() if kind in UNFIT}
    if given.predictors is not None and account.left_out:
        name = next(iter(account.left_out))
        raise DataError(f"Column {name!r} cannot be a predictor: {account.left_out[name]}.")

    if given.predictors is None:
        answers = [name for name in earlier_answers(source.names) if kinds.pop(name, None)]
        account.left_out |= dict.fromkeys(answers, "it is an answer from an earlier rule")

    survey = _Survey.of(source, roles, kinds, coding, account)
    for name in kinds if given.predictors is None else ():
        if name in survey.columns and (reason := unlike_a_predictor(survey.columns[name], missing)):
            account.left_out[name] = reason
    used = {name: x for name, x in survey.columns.items() if name not in account.left_out}
    for name, column in used.items():
        inspect(name, column, name == roles.group, account)
    levels = {name: tuple(cells.in_order(list(x.levels))) for name, x in used.items() if x.levels}
    schema = Schema(
        tuple(
            Category(name=name, levels=levels[name]) if name in levels else Number(name=name)
            for name in kinds
            if name in used
        )
    )
    if not schema.variables and coding is None:
        reasons = "".join(f" {n!r} was left out: {why}." for n, why in account.left_out.items())
        raise DataError(f"There are no predictors.{reasons} Name some with --predictors.")

    asked, found = ([*r.extra_numbers, *r.extra_labels] for r in (given, roles))
    extras, weight = dict(zip(asked, found, strict=True)), roles.weight or roles.frequency
    coder = Coder(schema.names, levels, roles.group, weight, extras, missing)
    coded = survey.pieces.map(coder, accumulate(survey.sizes, initial=0)).persist()
    groups = levels[roles.group]
    sample = Sample(
        schema,
        groups,
        coded.map(lambda piece: piece[0]),
        missing,
        repeats=roles.weight is None,
        order=cells.natural_order(groups, source.orders.get(roles.group)),
    )
    sample = settle(sample, coded.total(lambda piece: piece[1]), roles.group, account)
    if roles.weight:
        mean = sample.counts[1].sum() / sample.rows
        sample = sample.mapped(lambda cases: replace(cases, w=cases.w / mean))
    return sample, account


@dataclass(frozen=True)
class _Survey:
    """The typed pieces, the number of rows in each, and a summary of each column that was read."""

    pieces: Partitions[Typed]
    sizes: list[int]
    columns: dict[str, Summary]

    @classmethod
    def of(
        cls,
        source: Source,
        roles: Roles,
        kinds: dict[str, cells.Kind],
        coding: Coding | None,
        account: Account,
    ) -> "_Survey":
        kinds = kinds | dict.fromkeys([roles.group, *roles.extra_labels], "text")
        kinds |= dict.fromkeys(
            filter(None, [roles.weight, roles.frequency, *roles.extra_numbers]), "number"
        )
        numbers = [name for name in kinds if kinds[name] == "number"]
        texts = [name for name in kinds if kinds[name] == "text"]
        read = cells.columns(source, numbers, texts)
        if not source.decimal and any(column.decimal == "," for column in read.values()):
            account.notes.append("Read a comma in a number as its decimal mark.")
        typing = partial(Typed.of, [read[n] for n in numbers], [read[n] for n in texts], coding)
        pieces = source.pieces.map(typing)
        sizes, found = pieces.total(lambda piece: ([piece.rows], summaries(piece)))
        account.rows = sum(sizes)
        if not account.rows:
            raise DataError("The table has no cases: there are no rows below its header.")
        return cls(pieces, sizes, dict(zip([*numbers, *texts], found, strict=True)))
