"""From a table to a sample: one pass to profile the columns, and one to code the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Vector
from discrim.errors import DataError, counted, listed, option, require
from discrim.features.coding import Coder, codes, count_losses, identities
from discrim.features.keys import INCUMBENT, TIME, TRAIT
from discrim.features.sample import Sample
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number
from discrim.tables import Account, Columns, Roles, Source, cells, kinds
from discrim.tables.account import Change
from discrim.tables.cells import Column, Identity
from discrim.tables.profile import Coding, Typed, profiles
from discrim.tables.roles import by_column
from discrim.tables.scales import with_scales
from discrim.tables.ticks import with_ticks
from discrim.tables.times import times

EXCERPT = 6_000  # rows


class Draft:
    """A table that has been profiled and not yet coded. Screening may amend it first.

    `predictors` and `groups` say how the cells will be coded, and rows with one value in the
    column `subject` are of one subject. The user `named` some columns as predictors. A `coding`
    gives the cases' X in place of any predictors. Of the `spare` columns, those that have no role
    but might name the subjects are typed too, as `bystanders`. The `extras` are the columns
    that are carried along with the cases, by their keys.
    """

    def __init__(
        self, source: Source, given: Roles, coding: Coding | None = None, spare: Sequence[str] = ()
    ) -> None:
        try:
            self.roles = roles = given.resolved(source.names)
        except DataError as error:  # a wrong guess at the sheet or the header may be why
            raise DataError(" ".join([str(error), *source.notes])) from None
        source = source if coding else with_scales(source, roles.columns)
        self.account, asked = Account(notes=[*source.notes]), roles.columns
        if not coding:
            source, asked = self._with_answers(source, asked)
        self.source = source
        self.subject, self._coded = asked.id, coding is not None
        self.named = {*asked.categorical, *asked.numeric}
        self.named |= set(asked.predictors if given.columns.predictors else ())
        held = {} if coding else kinds.kinds_of(source, asked)
        for name in (name for name, kind in held.items() if kind in kinds.UNFIT):
            self.account.left_out[name] = reason = kinds.UNFIT[held[name]]
            if name in self.named:
                raise DataError(f"Column {name!r} cannot be a predictor: {reason}.")
        against, audit = roles.review.against, roles.review.audit
        used = held | dict.fromkeys(filter(None, [roles.group, audit, *roles.extra_labels]), "text")
        used |= dict.fromkeys(filter(None, [roles.weight, against, *roles.extra_numbers]), "number")
        idle = [x for x in spare if x not in used and x not in (asked.id, roles.time)]
        self.bystanders = kinds.recurring(source, idle, EXCERPT)
        self._profile(used, coding)
        self.predictors = {name: self._variable(name) for name in held if name in self.profiles}
        self.groups = self._groups()
        keys, names = ([*r.extra_numbers, *r.extra_labels] for r in (given, roles))
        extras = [*zip(keys, names, strict=True), (TIME, roles.time)]
        extras += [(INCUMBENT, against), (TRAIT, audit)]
        self.extras = {key: self._variable(name) for key, name in extras if name}
        self._mark_special_codes()

    def _with_answers(self, source: Source, asked: Columns) -> tuple[Source, Columns]:
        """With a predictor for each option, in place of a column that lists several."""
        whole = {*asked.categorical, *(name for name, x in source.codebook.items() if x.labels)}
        source, parts = with_ticks(
            source, [x for x in asked.predictors if x not in whole and not asked.as_is]
        )
        for name, ticks in parts.items():
            self.note(
                name, "several answers in a cell", "split into ticks", counted(len(ticks), "option")
            )
        predictors = [tick for name in asked.predictors for tick in parts.get(name, [name])]
        return source, replace(asked, predictors=predictors) if parts else asked

    def _profile(self, held: dict[str, str], coding: Coding | None) -> None:
        source, roles = self.source, self.roles
        numbers, texts = ([x for x in held if held[x] == kind] for kind in ("number", "text"))
        read = cells.columns(source, numbers, texts)
        if not source.decimal and any(column.decimal == "," for column in read.values()):
            self.account.notes.append("Read a comma in a number as its decimal mark.")
        measured: list[Column] = [read[name] for name in numbers]
        measured += [times(source, roles.time)] if roles.time else []
        measured += [Identity(self.subject)] if self.subject and self.subject not in held else []
        measured += [
            (Column if kind == "number" else Identity)(x) for x, kind in self.bystanders.items()
        ]
        self._pieces = source.pieces.map(
            partial(Typed.of, measured, [read[x] for x in texts], coding)
        )
        if source.untyped:  # parsing text again would take longer than keeping the numbers
            self._pieces = self._pieces.persist()
        group, quota = roles.group, max(EXCERPT // len(source.pieces), 200)
        self._sizes, columns, self._excerpts = self._pieces.total(
            lambda piece: ([piece.rows], profiles(piece), [piece.excerpt(group, quota)])
        )
        self.profiles = dict(zip([*(x.name for x in measured), *texts], columns, strict=True))
        self._texts, self.account.rows = set(texts), sum(self._sizes)
        if not self.account.rows:
            raise DataError("The table has no cases: there are no rows below its header.")

    def _variable(self, name: str) -> Number | Category:
        return (
            self._category(name)
            if name in self._texts
            else Number(name=name, tick=self.source.entry(name).tick)
        )

    def _category(self, name: str) -> Category:
        return Category(name=name, levels=tuple(cells.in_order(list(self.profiles[name].levels))))

    def _groups(self) -> Category:
        """In the codebook's order, if it has one."""
        found, entry = self._category(self.roles.group), self.source.entry(self.roles.group)
        place = {cells.label(x): k for k, x in enumerate(entry.order or entry.labels.values())}
        levels = sorted(found.levels, key=lambda level: place.get(level, len(place)))
        return structs.replace(found, levels=tuple(levels))

    def _mark_special_codes(self) -> None:
        common, own = by_column(self.roles.columns.special, self.source.names)
        for name in own:
            is_number = isinstance(self.predictors.get(name), Number)
            require(
                is_number,
                f"{name!r} is no numeric predictor, so it cannot be in {option('special')}.",
            )
            both = set(own[name]) & set(self.source.entry(name).missing)
            require(
                not both,
                f"{listed(sorted(both))} in {name!r} cannot be both a missing code and special.",
            )
        for name, variable in self.predictors.items():
            if isinstance(variable, Number) and (given := [*common, *own.get(name, ())]):
                require(cells.numeric(given), f"Each code in {option('special')} must be a number.")
                column, codes = self.profiles[name], sorted(set(map(float, given)))
                # A code that no training case has can get no weight, so it will be a blank.
                seen = tuple(code for code in codes if column.low <= code <= column.high)
                unseen = tuple(f"{code:.12g}" for code in codes if code not in seen)
                self.amend(name, special=seen, missing=unseen)

    def excerpt(self, name: str) -> Vector:
        """A column over a few thousand rows of known group. Labels become `identities`."""
        return np.concatenate([identities(piece, name) for piece in self._known])

    @cached_property
    def y(self) -> Index:
        """The groups of those rows. They are fixed when first asked for."""
        return np.concatenate([codes(piece, self.groups) for piece in self._known]).astype(int)

    @cached_property
    def _known(self) -> list[Typed]:
        return [piece.only(np.isfinite(codes(piece, self.groups))) for piece in self._excerpts]

    def people(self, variable: Category) -> Counter[str]:
        """How many subjects, or else cases, of known group each label of a column stands for."""
        roles, groups, subject, name = self.roles, self.groups, self.subject, variable.name
        labelled = self.profiles[roles.group].filled == self.account.rows and not groups.missing
        if name not in self._texts or (labelled and not roles.weight and not subject):
            return self.profiles[name].levels

        def count(piece: Typed) -> Counter[str]:
            w = piece.numbers[roles.weight] if roles.weight else np.ones(piece.rows)
            w = np.where(w > 0, w if roles.weights.frequency else 1, 0) * np.isfinite(
                codes(piece, groups)
            )
            positions, labels, _ = piece.labels[name]
            if subject:
                pairs = np.column_stack([positions, identities(piece, subject)])[w > 0]
                positions = np.unique(pairs, axis=0)[:, 0].astype(int)
                w = np.ones(len(positions))
            sums = np.bincount(positions + 1, w, len(labels) + 1)[1:]
            return Counter(dict(zip(labels, np.ceil(sums).astype(int).tolist(), strict=True)))

        return self._pieces.total(count)

    def amend(self, name: str, **changes: object) -> None:
        self.predictors[name] = structs.replace(self.predictors[name], **changes)

    def leave_out(self, name: str, reason: str) -> None:
        del self.predictors[name]
        self.account.left_out[name] = reason

    def note(self, name: str, finding: str, action: str, detail: str = "") -> None:
        self.account.changes.append(Change(name, finding, action, detail))

    def sample(self) -> Sample:
        """The table's cases of known group."""
        roles, account, drop = self.roles, self.account, self.roles.missing == "drop"
        carried, trait = [x.name for x in self.extras.values()], self.extras.get(TRAIT)
        for name in filter(None, [*self.predictors, roles.group, roles.weight, *carried]):
            kinds.check(name, self.profiles[name], name == roles.group)
            if self.profiles[name].padded:
                account.notes.append(f"Trimmed the spaces around some values of {name!r}.")
        if not self.predictors and not self._coded:
            why = "".join(f" {n!r} was left out: {why}." for n, why in account.left_out.items())
            raise DataError(f"There are no predictors.{why} Name some in {option('predictors')}.")
        schema = Schema(tuple(map(self._provisional, self.predictors.values())))
        coder = Coder(schema, self.groups, roles.weight, self.extras, self.subject, drop)
        coded = self._pieces.map(coder, accumulate(self._sizes, initial=0)).persist()
        sample = Sample(
            schema,
            self.groups.levels,
            coded.map(lambda piece: piece[0]),
            roles.missing,
            blanks=any(variable.missing_indicator for variable in schema.variables),
            frequency_weights=roles.weights.weight is None,
            order=cells.natural_order(self.groups.levels, self.source.entry(roles.group).order),
            column=roles.group,
            incumbent=roles.review.against,
            trait=trait if isinstance(trait, Category) else None,
        )
        sample = count_losses(sample, coded.total(lambda piece: piece[1]), roles.group, account)
        if not sample.frequency_weights:
            mean = sample.counts[1].sum() / sample.rows
            efficiency = mean * sample.counts[1].sum() / sample.counts[2].sum()  # Kish's
            sample = sample.mapped(lambda cases: replace(cases, w=cases.w / mean))
            sample = replace(sample, efficiency=efficiency)
        if roles.weight:
            account.notes.append(_on_the_weights(sample, roles.weight))
        return sample

    def _provisional(self, variable: Number | Category) -> Number | Category:
        """With an indicator if it has blanks to keep, and any ordinary value to stand in."""
        profile, scale = self.profiles[variable.name], getattr(variable, "scale", None)
        off_scale = bool(scale and (profile.low < scale[0] or profile.high > scale[1]))
        codes = variable.missing if isinstance(variable, Number) else ()
        off_scale |= any(profile.low <= float(code) <= profile.high for code in codes)
        blanks = profile.filled < profile.rows or off_scale
        indicator = variable.missing_indicator or (blanks and self.roles.missing != "drop")
        if isinstance(variable, Number) and (indicator or variable.special):
            some = variable.quantities(self.excerpt(variable.name))
            some = np.sort(some[np.isfinite(some)])
            typical = float(some[len(some) // 2]) if len(some) else profile.high
            variable = structs.replace(variable, mean=typical)
        return structs.replace(variable, missing_indicator=indicator)


def _on_the_weights(sample: Sample, name: str) -> str:
    rows, total, squares = sample.counts.sum(axis=1)
    if sample.frequency_weights:
        return (
            f"{name!r} counts as frequencies: {counted(rows, 'row')} stand for "
            f"{counted(total, 'case')}."
        )
    return (
        f"{name!r} counts as sampling weights, rescaled to mean 1: {counted(rows, 'row')}, with a "
        f"weight sum of {total:,.0f}, as informative as {total**2 / squares:,.0f} equal ones."
    )
