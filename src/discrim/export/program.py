"""A model's own scoring, recorded as named steps that each target then spells out.

A target supplies each variable's code: a number's value or a level's position, or else BLANK or
UNUSABLE. From there on nothing is null, so no missing score can slip into an ELSE.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import inf
from typing import Any

from discrim.arrays import Matrix, Vector
from discrim.export import nodes
from discrim.export.nodes import Binary, Call, Code, First, Joined, Node, Pick, Step, Weight, Where
from discrim.features import Value, total
from discrim.model import Model, Prediction

BLANK, UNUSABLE = 1e101, 1e102
MOST_TERMS = 40  # in one sum or call, which keeps formulas short and expression trees shallow


class Program:
    """The algebra that writes steps down. `outputs` are the columns that `classify` adds.

    Of the `notes`, those of `too_few` answers come before those on cells, and the `flags` after.
    A step's depth is 1 more than that of the deepest step that it uses.
    """

    def __init__(self, model: Model) -> None:
        self.model, self.steps, self.depths = model, dict[str, Node](), list[int]()
        codes = [Code(j) for j in range(len(model.schema.variables))]
        features = model.schema.features(self, codes, blanks=True)
        F = [x - origin for x, origin in zip(features, model.rule.origin.tolist(), strict=True)]
        too_few = model.too_few_answers(self, codes)
        faults = [self.indicator(x) for x in (*model.faults(self, codes), *too_few)]
        self.scored = self.sum("unusable cells", faults) < 1
        self.prediction = Prediction(model.rule, F, self)
        self.answers, self.notes = model.answers(self.prediction, codes, self.scored, too_few)
        on_cells = sum(len([*model.on_cell(self, j, code)]) for j, code in enumerate(codes))
        self.too_few, self.flags = self.notes[: len(too_few)], self.notes[len(too_few) + on_cells :]
        self.outputs: dict[str, Node] = {
            name: self.if_scored(Pick(x, tuple(labels)) if labels else x)
            for name, (x, labels) in self.answers.items()
        }
        said = [Where(note.applies, note.words + note.ending, None) for note in self.notes]
        self.outputs["note"] = self._gathered(lambda texts: Joined(tuple(texts)), said, most=20)

    def if_scored(self, x: Value) -> Node:
        return Where(self.scored, x, None)

    def _gathered(
        self, gather: Callable[[Sequence[Node]], Node], xs: Sequence[Node], most: int = MOST_TERMS
    ) -> Node:
        """Many values gathered into one, a few at a time."""
        while len(xs) > most:
            runs = (xs[k : k + most] for k in range(0, len(xs), most))
            xs = [self.let(f"part {len(self.steps) + 1}", gather(run)) for run in runs]
        return gather(xs)

    def sum(self, name: str, xs: Sequence[Value]) -> Node:
        return self.let(name, self._gathered(total, xs))

    def linear(self, name: str, F: list[Node], weights: Matrix, constants: Vector) -> list[Node]:
        sums = []
        for k, column in enumerate(weights.T.tolist()):
            cells: list[Any] = [*column, float(constants[k])]
            if weights is self.model.rule.weights:
                cells = [Weight(x, i, k) for i, x in enumerate(cells)]
            terms: list[Node] = []
            for category, run in groupby(range(len(F)), lambda i: _category(F[i])):
                own = list(run)
                if category is None:
                    terms += [F[i] * cells[i] for i in own if column[i]]
                elif any(column[i] for i in own):  # one level's dummy is 1, so pick its weight
                    terms.append(Pick(category, tuple(cells[i] for i in own)))
            constant = cells[-1] if terms else Binary("+", cells[-1], 0)
            sums.append(self.sum(f"{name} {k + 1}", [*terms, constant]))
        return sums

    def let(self, name: str, x: Value) -> Node:
        self.steps[name] = x
        self.depths.append(1 + self._depth(x))
        return Step(len(self.steps) - 1)

    def _depth(self, x: object) -> int:
        if isinstance(x, Step):
            return self.depths[x.k]
        return max(map(self._depth, nodes.parts(x)), default=0)

    def blank(self, code: Value) -> Node:
        return self.equal(code, BLANK)

    def unusable(self, code: Value) -> Node:
        return self.equal(code, UNUSABLE)

    def equal(self, x: Value, y: Value) -> Node:
        return Binary("=", x, y)

    def unequal(self, x: Value, y: Value) -> Node:
        return Binary("<>", x, y)

    def where(self, condition: Value, then: Value, otherwise: Value) -> Node:
        return Where(condition, then, otherwise)

    def indicator(self, condition: Value) -> Node:
        return Where(condition, 1, 0)

    def may(self, condition: Value) -> bool:
        return True

    def maximum(self, xs: Sequence[Value]) -> Node:
        return self._gathered(lambda xs: Call("max", tuple(xs)) if xs[1:] else xs[0], xs)

    def minimum(self, xs: Sequence[Value]) -> Node:
        return self._gathered(lambda xs: Call("min", tuple(xs)) if xs[1:] else xs[0], xs)

    def clip(self, x: Value, low: Value, high: Value) -> Value:
        x = x if low == -inf else self.maximum([x, low])
        return x if high == inf else self.minimum([x, high])

    def exp(self, x: Value) -> Node:
        return Call("exp", (x,))

    def log(self, x: Value) -> Node:
        return Call("log", (x,))

    def first(self, xs: Sequence[Value], at_least: Value) -> Node:
        return First(tuple(xs), at_least)

    def rank(self, x: Value, edges: Sequence[float]) -> Value:
        return total([self.indicator(x >= edge) for edge in edges] or [0])

    def pick(self, position: Value, options: Sequence[float]) -> Node:
        return Pick(position, tuple(options))


def _category(feature: Node) -> Node | None:
    """The value that a level's dummy tests, or None for any other feature."""
    match feature:
        case Where(Binary("=", Step() as value, int()), 1, 0):
            return value
    return None
