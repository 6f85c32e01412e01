"""A model's own scoring rule, recorded as named steps that each export then spells out.

An export supplies each variable's code: a number's value or a level's position, or else BLANK or
UNUSABLE. From there on nothing is null, so no missing score can slip into an ELSE.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.schema import Feature, Number, stand_in
from discrim.model import Model
from discrim.model.algebra import Value, total
from discrim.model.classify import added_columns, flags
from discrim.model.model import HUGE
from discrim.model.rule import Judgement

BLANK, UNUSABLE = 1e101, 1e102
MOST_TERMS = 40  # in one sum, which keeps formulas short and expression trees shallow


class Expr:
    """An operation on other expressions, numbers, text, or None for no value.

    The operations are + − * /, those of `Algebra`, and:
    code(j); step(k); weight(value, feature, score); pick(position, *options); notes(*texts).
    """

    def __init__(self, op: str, *args: Any) -> None:
        self.op, self.args = op, args

    def __add__(self, other: Value) -> "Expr":
        return self if _zero(other) else Expr("+", self, other)

    def __sub__(self, other: Value) -> "Expr":
        return self if _zero(other) else Expr("-", self, other)

    def __mul__(self, other: Value) -> "Expr":
        return Expr("*", self, other)

    def __truediv__(self, other: Value) -> "Expr":
        return Expr("/", self, other)


def _zero(x: Value) -> bool:
    return not isinstance(x, Expr) and x == 0


@dataclass(frozen=True)
class Step:
    """`depth` is 1 more than that of the deepest step that it uses."""

    name: str
    expr: Expr
    depth: int


class Recording:
    """The algebra that writes steps down. `outputs` are the columns that `classify` adds."""

    def __init__(self, model: Model) -> None:
        self.model, self.steps = model, list[Step]()
        variables = model.schema.variables
        self.codes = [Expr("code", j) for j in range(len(variables))]
        self.values = [
            self.let(f"value {j + 1}", self.when(code, HUGE, stand_in(variable), code))
            for j, (code, variable) in enumerate(zip(self.codes, variables, strict=True))
        ]
        bars = [UNUSABLE if model.fill or variable.gap else BLANK for variable in variables]
        faults = [self.when(code, bar, 1, 0) for code, bar in zip(self.codes, bars, strict=True)]
        self.faults = self._sum("unusable cells", faults)
        self.judged = judged = Judgement(model.rule, self)
        answers = [Expr("pick", judged.choice, *model.groups), *judged.probabilities]
        self.marking = marking = model.mark(judged)
        if marking:
            answers += [
                marking.points,
                *(Expr("pick", r + 1, None, *model.schema.names) for r in marking.reasons),
            ]
        self.outputs = dict(
            zip(added_columns(model), [*map(self.if_scored, answers), self._notes()], strict=True)
        )

    def if_scored(self, x: Value) -> Expr:
        return self.when(self.faults, 1, None, x)

    def _notes(self) -> Expr:
        model, notes = self.model, []
        for j, (code, variable) in enumerate(zip(self.codes, model.schema.variables, strict=True)):
            name, far = variable.name, None
            if isinstance(variable, Number) and model.spreads:
                low, high = model.spreads[j].plausible
                words = f"{name} is far outside the training range"
                far = self.when(code, low, self.when(high, code, None, words), words)
            blank = (
                None if variable.gap else f"{name} filled in" if model.fill else f"{name} is blank"
            )
            unusable = (
                "not a usable number"
                if isinstance(variable, Number)
                else "a level not seen in training"
            )
            notes.append(
                self.when(
                    code, UNUSABLE, f"{name} is {unusable}", self.when(code, BLANK, blank, far)
                )
            )
        notes += [
            self.if_scored(self.when(raised, 1, words, None))
            for words, raised in flags(model, self.judged, self.marking).items()
        ]
        while len(notes) > 20:
            notes = [
                self.let(f"notes {len(self.steps)}", Expr("notes", *notes[k : k + 20]))
                for k in range(0, len(notes), 20)
            ]
        return Expr("notes", *notes)

    def linear(self, name: str, weights: Matrix, constants: Vector) -> Sequence[Value]:
        found, features = [], list(enumerate(self.model.schema.features))
        for k, column in enumerate(weights.T.tolist()):
            # The rule's own weights keep their address, so that a workbook can point at its cells.
            own = weights is self.model.rule.weights
            cells = [
                Expr("weight", x, i, k) if own else x
                for i, x in enumerate([*column, float(constants[k])])
            ]
            terms = []
            for (j, is_level), run in groupby(
                features, lambda item: (item[1].variable, item[1].level is not None)
            ):
                mine = list(run)
                if is_level and any(column[i] for i, _ in mine):
                    terms.append(self._levels(j, [cells[i] for i, _ in mine]))
                elif not is_level:
                    terms += [
                        self._feature(i, feature) * cells[i] for i, feature in mine if column[i]
                    ]
            constant = cells[-1] if terms else Expr("+", cells[-1], 0)
            found.append(self._sum(f"{name} {k + 1}", [*terms, constant]))
        return found

    def _levels(self, j: int, weights: list[Value]) -> Expr:
        picked = Expr(
            "pick",
            self.maximum([self.values[j], 0])
            if self.model.schema.variables[j].gap
            else self.values[j],
            *weights,
        )
        return (
            self.when(self.values[j], 0, picked, 0)
            if self.model.schema.variables[j].gap
            else picked
        )

    def _feature(self, i: int, feature: Feature) -> Expr:
        x = (
            self.when(self.codes[feature.variable], BLANK, 1, 0)
            if feature.gap
            else self.values[feature.variable]
        )
        x = self.maximum([x, feature.low]) if np.isfinite(feature.low) else x
        x = self.minimum([x, feature.high]) if np.isfinite(feature.high) else x
        return x - float(self.model.rule.origin[i])

    def _sum(self, name: str, terms: Sequence[Value]) -> Expr:
        if len(terms) > MOST_TERMS:
            runs = range(0, len(terms), MOST_TERMS)
            terms = [
                self.let(f"{name} part {k // MOST_TERMS + 1}", total(terms[k : k + MOST_TERMS]))
                for k in runs
            ]
        return self.let(name, total(terms))

    def let(self, name: str, x: Value) -> Expr:
        self.steps.append(Step(name, x, 1 + self._depth(x)))
        return Expr("step", len(self.steps) - 1)

    def _depth(self, x: Value) -> int:
        if not isinstance(x, Expr):
            return 0
        return self.steps[x.args[0]].depth if x.op == "step" else max(map(self._depth, x.args))

    def maximum(self, xs: Sequence[Value]) -> Expr:
        return self._extreme("maximum", xs)

    def minimum(self, xs: Sequence[Value]) -> Expr:
        return self._extreme("minimum", xs)

    def _extreme(self, op: str, xs: Sequence[Value]) -> Expr:
        if len(xs) > MOST_TERMS:  # SQLite and Excel both limit a function's arguments
            xs = [self._extreme(op, xs[k : k + MOST_TERMS]) for k in range(0, len(xs), MOST_TERMS)]
        return Expr(op, *xs) if len(xs) > 1 else xs[0]

    def exp(self, x: Value) -> Expr:
        return Expr("exp", x)

    def log(self, x: Value) -> Expr:
        return Expr("log", x)

    def when(self, x: Value, at_least: Value, then: Value, otherwise: Value) -> Expr:
        return Expr("when", x, at_least, then, otherwise)

    def first(self, xs: Sequence[Value], at_least: Value) -> Expr:
        return Expr("first", at_least, *xs)
