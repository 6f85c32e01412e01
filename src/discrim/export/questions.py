"""What to ask for each of a model's variables, and which answers to offer."""

from dataclasses import dataclass
from math import floor, log10
from typing import NamedTuple

import numpy as np
from msgspec import structs

from discrim.export.program import BLANK
from discrim.features import Category, Number
from discrim.features.vocabulary import Vocabulary
from discrim.model import Model
from discrim.model.record import Spread
from discrim.tables.cells import numeric

MOST_POINTS = 11  # on a scale whose every point is offered


class Choice(NamedTuple):
    """People see the `label`, and a program takes the `code`, which is BLANK for "Don't know".

    A cell that holds `entry` is read as that code. It is the label, unless that is ambiguous.
    """

    label: str
    code: float
    entry: str | float


@dataclass(frozen=True)
class Question:
    """The answer is one of the `choices`, or if the question is `open` any number.

    `bounds` are the ends of a number's scale or of its training range, and `typical` is the code
    of an ordinary answer. A tick box's `variable` has the labels No and Yes.
    """

    variable: Number | Category
    wording: str
    choices: list[Choice]
    typical: float
    open: bool = False
    hint: str = ""
    bounds: tuple[float, float] | None = None

    @property
    def aside(self) -> str:
        """The variable's name, unless the wording says no more than it."""
        return "" if self.wording.lower() == self.variable.name.lower() else self.variable.name

    def entry(self, code: float) -> str | float:
        return next((choice.entry for choice in self.choices if choice.code == code), code)


def questions(model: Model) -> list[Question]:
    spreads = model.spreads or [None] * len(model.schema.variables)
    return [
        _category(v, spread, model.fill)
        if isinstance(v, Category)
        else _number(v, spread, model.fill)
        for v, spread in zip(model.schema.variables, spreads, strict=True)
    ]


def in_words(name: str) -> str:
    """A column's name as a heading. One that is a mere code stays as it is.

    >>> in_words("bill_length_mm"), in_words("Q5_12"), in_words("pH")
    ('Bill length mm', 'Q5_12', 'pH')
    """
    words = name.replace("_", " ").split()
    if not any(word.isalpha() and len(word) > 2 for word in words):
        return name
    return " ".join([words[0].capitalize() if words[0].islower() else words[0], *words[1:]])


def _category(variable: Category, spread: Spread | None, fill: bool) -> Question:
    choices = [Choice(level, k, level) for k, level in enumerate(variable.levels)]
    choices += _no_answers(variable, _known(variable), fill)
    usual = int(np.argmax(spread.shares[:-1])) if spread else variable.usual
    return Question(variable, variable.title or in_words(variable.name), choices, usual)


def _number(variable: Number, spread: Spread | None, fill: bool) -> Question:
    if variable.tick:
        column, option = variable.tick
        box = structs.replace(variable, labels={"0": "No", "1": "Yes"})
        choices = [Choice(text, float(code), text) for code, text in box.labels.items()]
        wording = f"{variable.title or in_words(column)}: {option}"
        return Question(box, wording, choices, round(variable.mean))

    known, wording = _known(variable), variable.title or in_words(variable.name)
    labels = {float(code): text for code, text in variable.labels.items() if numeric([code])}
    labels = {code: text for code, text in labels.items() if text not in known.blanks}
    bounds = variable.scale or ((spread.low, spread.high) if spread else None)
    points = _points(variable.scale)

    def choice(code: float) -> Choice:
        text = labels.get(code, f"{code:.12g}")
        clear = known.codes.get(text) == code and not numeric([text])
        return Choice(text, code, text if clear else code)

    codes = sorted({*points, *labels, *variable.special}, key=lambda x: (x in variable.special, x))
    choices = [*map(choice, codes), *_no_answers(variable, known, fill)]
    middle = _median(spread) if spread and spread.edges else variable.mean
    typical = min(points, key=lambda x: abs(x - middle)) if points else _rounded(middle, bounds)
    if points and all(x in labels for x in points):
        hint = ""
    elif bounds and all(x in labels for x in bounds):
        hint = ", ".join(f"{x:.12g} = {labels[x]}" for x in bounds)
    else:
        hint = "{:,.10g} to {:,.10g}".format(*bounds) if bounds else "A number"
    return Question(variable, wording, choices, typical, not points, hint, bounds)


def _known(variable: Number | Category) -> Vocabulary:
    """How its labels are read. Finding that out takes a moment, and most variables have none."""
    return Vocabulary.of(variable) if variable.labels else Vocabulary([], {}, True, True, [])


def _median(spread: Spread) -> float:
    """The edge that comes nearest to halving the answers."""
    below = np.cumsum(spread.shares[:-1])
    return spread.edges[int(np.argmin(abs(below[:-1] - below[-1] / 2)))]


def _rounded(x: float, bounds: tuple[float, float] | None) -> float:
    """To a few thousandths of its range."""
    span = bounds[1] - bounds[0] if bounds else 0
    return round(x, 2 - floor(log10(span))) if span else float(f"{x:.12g}")


def _points(scale: tuple[float, float] | None) -> list[float]:
    if not scale or scale[0] % 1 or scale[1] % 1 or scale[1] - scale[0] >= MOST_POINTS:
        return []
    return [float(x) for x in range(int(scale[0]), int(scale[1]) + 1)]


def _no_answers(variable: Number | Category, known: Vocabulary, fill: bool) -> list[Choice]:
    """The file's own ways of not answering, if the rule can do without an answer."""
    texts = dict.fromkeys(variable.labels.values()) if fill or variable.missing_indicator else {}
    return [Choice(text, BLANK, text) for text in texts if text and text in known.blanks]
