"""The kinds of predictor: how each reads its code, and the terms into which it expands."""

from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct, field

from discrim.arrays import Vector
from discrim.features.algebra import ARRAYS, HUGE, Algebra, Value
from discrim.features.terms import BLANK, OTHER, Bin, Level, MissingIndicator, Piece, Special, Term


class Variable(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True, kw_only=True):
    """With `missing_indicator`, a blank is information and has a term of its own.

    The rest is the training file's codebook: the variable's `title`, the codes that meant
    `missing`, and the `labels` of its codes. New cases are read the same way.
    """

    name: str
    missing_indicator: bool = field(default=False, name="gap")
    title: str = ""
    missing: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    binned: ClassVar[bool] = False

    @property
    def column(self) -> str:
        """Where a table has its cells."""
        return self.name


class Number(Variable, frozen=True, tag="number", kw_only=True):
    """`mean` stands in for a blank. `knots` cut the range into pieces, each with its own slope.

    A value off the `scale` or in the `missing_range` is a blank, each `special` code has a term of
    its own, and any other value is held within the `limits`. A `tick` names a column and an
    option, and the number is 1 if the column's cell lists that option. A scale is `in_words` if the
    training file held its labels and not its codes.
    """

    mean: float = 0.0
    knots: tuple[float, ...] = ()
    scale: tuple[float, float] | None = None
    missing_range: tuple[float, float] | None = None
    special: tuple[float, ...] = ()
    limits: tuple[float, float] | None = None
    tick: tuple[str, str] | None = None
    in_words: bool = False

    @property
    def column(self) -> str:
        return self.tick[0] if self.tick else self.name

    def terms(self, j: int) -> Iterator[Term]:
        for low, high in pairwise([-inf, *self.knots, inf]):
            yield Piece(j, self.name, _span(low, high), low, high)
        yield from (Special(j, self.name, f"{code:.12g}", code) for code in self.special)
        if self.missing_indicator:
            yield MissingIndicator(j, self.name, BLANK)

    def outside(self, ops: Algebra, code: Value, bounds: tuple[float, float]) -> Value:
        """The condition that a cell holds a quantity beyond these bounds."""
        beyond = ((code < bounds[0]) & (code > -HUGE)) | ((code > bounds[1]) & (code < HUGE))
        if self.missing_range:
            beyond = beyond & ((code < self.missing_range[0]) | (code > self.missing_range[1]))
        for x in self.special:
            beyond = beyond & ops.unequal(code, x)
        return beyond

    @property
    def has_blank_values(self) -> bool:
        return bool(self.scale or self.missing_range)

    def blank(self, ops: Algebra, code: Value) -> Value:
        blank = ops.blank(code)
        if self.missing_range:
            low, high = self.missing_range
            blank = (
                blank
                | ((code > low) & (code < high))
                | ops.equal(code, low)
                | ops.equal(code, high)
            )
        return blank | self.outside(ops, code, self.scale) if self.scale else blank

    def value(self, ops: Algebra, code: Value, blank: Value, absent: Value) -> Value:
        """`absent` stands in for a cell that is no quantity. `blank` is None if none is blank."""
        odd = None if blank is None else blank | ops.unusable(code)
        for x in self.special:
            odd = ops.equal(code, x) if odd is None else odd | ops.equal(code, x)
        held = ops.clip(code, *self.limits) if self.limits else code
        return held if odd is None else ops.where(odd, absent, held)

    def quantities(self, codes: Vector) -> Vector:
        """The values of these cells, with NaN for each that is no quantity."""
        blank = self.blank(ARRAYS, codes) if self.has_blank_values else None
        return np.asarray(Number.value(self, ARRAYS, codes, blank, np.nan))

    @property
    def stand_in(self) -> float:
        return self.mean


class Category(Variable, frozen=True, tag="category", kw_only=True):
    """`usual` is the position of the commonest level.

    If rare levels were pooled, `other` is the position that they, and any unseen level, take.
    """

    levels: Annotated[tuple[str, ...], Meta(min_length=1)]
    usual: Annotated[int, Meta(ge=0)] = 0
    other: Annotated[int, Meta(ge=0)] | None = None

    @property
    def stand_in(self) -> float:
        """A blank is the usual level, or with an indicator one more level after the last."""
        return len(self.levels) if self.missing_indicator else self.usual

    def terms(self, j: int) -> Iterator[Term]:
        for k, level in enumerate([*self.levels, *[BLANK] * self.missing_indicator]):
            yield Level(j, self.name, level, k)

    def blank(self, ops: Algebra, code: Value) -> Value:
        return ops.blank(code)

    def value(self, ops: Algebra, code: Value, blank: Value, absent: Value) -> Value:
        if blank is None:
            return code
        known = ops.where(ops.unusable(code), self.other or 0, code)
        return ops.where(blank, absent, known)

    def position(self, text: str) -> float:
        """The code of a label of the training table."""
        level = self.labels.get(text, text)
        if level in self.levels:
            return self.levels.index(level)
        return np.nan if text in self.missing else inf if self.other is None else self.other

    @property
    def spellings(self) -> dict[str, int]:
        """The position of the level that each text stands for: its name, or else its code."""
        position = {level: k for k, level in enumerate(self.levels)}
        codes = {code: position[text] for code, text in self.labels.items() if text in position}
        words = {"false": "0", "true": "1"}
        truths = {words[x.lower()]: k for x, k in position.items() if x.lower() in words}
        return truths | codes | position

    @property
    def any_case(self) -> bool:
        """A value in another letter case is the same level, unless some levels differ only so."""
        pairs = {(text.lower(), k) for text, k in self.spellings.items()}
        return len(dict(pairs)) == len(pairs)


class Binned(Number, frozen=True, tag="binned", kw_only=True):
    """A number on a card. Its value is its bin: a range that starts at one of the `edges`, or
    then a special code, or last a blank. A blank has a bin even if it is not an answer. If the
    training values were all `whole`, a range that holds one of them is called by it.
    """

    edges: tuple[float, ...] = ()
    whole: bool = False
    binned: ClassVar[bool] = True

    def terms(self, j: int) -> Iterator[Term]:
        bins = [self._range(*ends) for ends in pairwise([-inf, *self.edges, inf])]
        if self.tick and len(self.edges) == 1:
            bins = [("not ticked", "is not ticked"), ("ticked", "is ticked")]
        return _bins(j, self.name, [*bins, *map(self._single, self.special)])

    def _range(self, low: float, high: float) -> tuple[str, str]:
        """A bin's label, and its phrase."""
        if not self.edges:
            return "any value", "is given"
        if self.whole and high == low + 1 and low % 1 == 0:
            return self._single(low)
        label = f"{low:.15g} to under {high:.15g}" if low > -inf else f"under {high:.15g}"
        return (label if high < inf else f"{low:.15g} or more",) * 2

    def _single(self, x: float) -> tuple[str, str]:
        code = f"{x:.12g}"
        label = f"{code} ({self.labels[code]})" if code in self.labels else code
        return label, f"is {label}"

    def value(self, ops: Algebra, code: Value, blank: Value, absent: Value) -> Value:
        position = ops.rank(code, self.edges)
        for k, x in enumerate(self.special, len(self.edges) + 1):
            position = ops.where(ops.equal(code, x), k, position)
        return position if blank is None else ops.where(blank, absent, position)

    @property
    def stand_in(self) -> int:
        return len(self.edges) + 1 + len(self.special)


class Grouped(Category, frozen=True, tag="grouped", kw_only=True):
    """A category on a card. Its value is its bin: `bins` has each level's. A blank's is last."""

    bins: tuple[Annotated[int, Meta(ge=0)], ...]
    binned: ClassVar[bool] = True

    def terms(self, j: int) -> Iterator[Term]:
        members: list[list[str]] = [[] for _ in range(self.stand_in)]
        for level, k in zip(self.levels, self.bins, strict=True):
            members[k].append(level)
        phrases = ("is rare or new" if x == [OTHER] else f"is {' or '.join(x)}" for x in members)
        return _bins(j, self.name, list(zip(map("; ".join, members), phrases, strict=True)))

    def value(self, ops: Algebra, code: Value, blank: Value, absent: Value) -> Value:
        level = super().value(ops, code, blank, len(self.levels))
        return ops.pick(level, [*self.bins, absent])

    @property
    def stand_in(self) -> int:
        return max(self.bins) + 1


def _bins(j: int, name: str, bins: list[tuple[str, str]]) -> Iterator[Term]:
    for k, (label, phrase) in enumerate([*bins, (BLANK, "is blank")]):
        yield Bin(j, name, label, k, phrase)


def _span(low: float, high: float) -> str:
    if low == -inf:
        return "" if high == inf else f"up to {high:.12g}"
    return f"above {low:.12g}" if high == inf else f"{low:.12g} to {high:.12g}"
