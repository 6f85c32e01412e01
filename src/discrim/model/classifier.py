"""What scoring needs: from the codes of some cases to their answers and notes, in any algebra."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from discrim import limits
from discrim.arrays import Mask, Matrix
from discrim.features import ARRAYS, HUGE, Algebra, Category, Number, Schema, Value
from discrim.model.links import Pairwise
from discrim.model.record import Spread
from discrim.model.rule import TIE, Prediction, Rule
from discrim.model.scorecard import Answer, Losses, Points, Scorecard

FORMAT = 2
OUTSIDE = float(np.log(0.5)) - TIE  # a pairwise rule's top log posterior if no margin is positive


class Note(NamedTuple):
    """The words for the rows on which `applies` holds.

    A note with an `ending` is about variable j's cell. Where the cell can be quoted, it is put
    between the `words` and the ending, inside `quotes`.
    """

    applies: Value
    words: str
    ending: str = ""
    j: int = 0
    quotes: str = ""

    def about(self, cell: Value) -> Value:
        """With the cell quoted, whether that is text or an expression of polars."""
        return (
            self.words + self.quotes + cell + f"{self.quotes}, {self.ending}"
            if self.ending
            else self.words
        )


class Classifier(
    Struct, frozen=True, eq=False, kw_only=True, dict=True, forbid_unknown_fields=True
):
    """With `fill`, a blank takes its variable's typical value, provided that the case has answered
    `min_answers` of them. A case whose likeliest group has a probability under `doubt` is flagged.
    `spreads` describe each variable in the training cases, and `group_codes` gives the group
    that each code of the training file stood for.
    """

    discrim_format: int = FORMAT
    groups: Annotated[tuple[str, ...], Meta(min_length=2, max_length=limits.GROUPS)]
    group_codes: dict[str, str] = {}
    schema: Schema
    rule: Rule
    fill: bool = False
    min_answers: int = 0
    doubt: float = 0.0
    scorecard: Scorecard | None = None
    spreads: tuple[Spread, ...] = ()

    def faults(self, ops: Algebra, codes: Sequence[Value]) -> Iterator[Value]:
        """The conditions that a cell leaves the case without a group."""
        for variable, code in zip(self.schema.variables, codes, strict=True):
            if not (self.fill or variable.missing_indicator):
                yield variable.blank(ops, code)
            if not isinstance(variable, Category) or variable.other is None:
                yield ops.unusable(code)

    def too_few_answers(self, ops: Algebra, codes: Sequence[Value]) -> list[Value]:
        """That condition, if it can arise. A blank with a term of its own is an answer."""
        each = zip(self.schema.variables, codes, strict=True)
        blanks = [ops.indicator(v.blank(ops, code)) for v, code in each if not v.missing_indicator]
        most = len(codes) - self.min_answers
        return [ops.sum("blanks", blanks) > most] if self.fill and len(blanks) > most else []

    def score(self, X: Matrix, coded_by: Schema | None = None) -> tuple[Prediction, Mask]:
        """The rule's steps for some cases, and which of them could be scored.

        The cases are coded by the model's schema, unless `coded_by` gives a wider one.
        """
        X = X if coded_by is None else self.schema.adopt(X, coded_by)
        with np.errstate(invalid="ignore", over="ignore"):
            tidy = np.einsum("ij,ij->", X, X) < HUGE**2  # one quick look for any odd cell
        scored = np.ones(len(X), dtype=bool)
        if not tidy or any(
            isinstance(v, Number) and v.has_blank_values for v in self.schema.variables
        ):
            for fault in (
                *self.faults(ARRAYS, list(X.T)),
                *self.too_few_answers(ARRAYS, list(X.T)),
            ):
                scored &= ~fault
        F: Any = self.schema.compact(X, blanks=not tidy)
        return Prediction(self.rule, F - self.rule.origin if self.rule.origin.any() else F), scored

    @cached_property
    def losses(self) -> Losses | None:
        whole = self.scorecard and self.scorecard.whole
        return Losses.of(self.schema, self.rule.weights[:, 0]) if whole else None

    @cached_property
    def added_columns(self) -> list[str]:
        names = ["predicted", *(f"p_{label}" for label in self.groups)]
        if card := self.scorecard:
            reasons = min(card.reasons, len(self.schema.variables))
            names += ["points", *(f"reason_{r + 1}" for r in range(reasons))]
        return [*names, "note"]

    def answers(
        self, prediction: Prediction, codes: Sequence[Value], scored: Value, too_few: list[Value]
    ) -> tuple[dict[str, Answer], list[Note]]:
        """The added columns before the last, and the notes that make up the last."""
        ops = prediction.ops
        answers = [Answer(prediction.choice, self.groups), *map(Answer, prediction.probabilities)]
        flags = {}
        if isinstance(self.rule.link, Pairwise):
            flags["in no group's region"] = prediction.top < OUTSIDE * self.rule.link.power
        if self.doubt:
            flags["doubtful"] = ops.maximum(prediction.probabilities) < self.doubt - TIE
        if card := self.scorecard:
            points = Points(card, prediction, self.schema, self.losses)
            answers += [Answer(points.total), *points.reasons]
            if card.refer:
                flags["refer: too close to call"] = points.referred
        notes = [Note(holds, "most of the answers are blank") for holds in too_few]
        notes += [note for j, code in enumerate(codes) for note in self.on_cell(ops, j, code)]
        notes += [Note(scored & raised, words) for words, raised in flags.items()]
        return dict(zip(self.added_columns, answers, strict=False)), notes

    def on_cell(self, ops: Algebra, j: int, code: Value) -> Iterator[Note]:
        """The notes that variable j's cell may get."""
        variable = self.schema.variables[j]
        name = variable.name
        if not variable.missing_indicator and ops.may(blank := variable.blank(ops, code)):
            filled = "is blank, and gets neutral points" if variable.binned else "filled in"
            yield Note(blank, f"{name} {filled if self.fill else 'is blank'}")
        if ops.may(unusable := ops.unusable(code)):
            yield Note(unusable, f"{name} is ", _why_unusable(variable), j, "'")
        if isinstance(variable, Category):
            return
        ends = bounds = variable.scale or variable.limits
        far = "off its scale of" if variable.scale else "held within its limits of"
        if not bounds and self.spreads:
            far, spread = "far outside the training range", self.spreads[j]
            ends, bounds = (spread.low, spread.high), spread.plausible
        if ends and bounds and ops.may(outside := variable.outside(ops, code, bounds)):
            digits = ".12g" if ends is bounds else "g"
            yield Note(outside, f"{name} is ", f"{far} {ends[0]:{digits}} to {ends[1]:{digits}}", j)


def _why_unusable(variable: Number | Category) -> str:
    if isinstance(variable, Number):
        return "not a usable number"
    if variable.other is None:
        return "a level not seen in training"
    return f"a rare or new level, counted as '{variable.levels[variable.other]}'"
