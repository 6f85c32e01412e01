"""The few operations that a model is written in.

Terms, the rule and the notes are each stated once, against `Algebra`. Run on `ARRAYS` they score
many cases, and on `SCALARS` one; run on an export's `Program` they become steps to spell in another
language. Values support +, −, * and /, and compare with >=, > and < to give conditions, which
support & and |.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

import numpy as np

from discrim.arrays import Index, Matrix, Vector

Value = Any
HUGE = 1e100  # a score of anything larger could overflow


class Algebra(Protocol):
    def blank(self, code: Value) -> Value:
        """The condition that a cell is blank."""

    def unusable(self, code: Value) -> Value:
        """The condition that a cell holds neither a blank, a number nor a known level."""

    def equal(self, x: Value, y: Value) -> Value: ...

    def unequal(self, x: Value, y: Value) -> Value: ...

    def where(self, condition: Value, then: Value, otherwise: Value) -> Value: ...

    def indicator(self, condition: Value) -> Value:
        """1 where it holds, and 0 elsewhere."""

    def may(self, condition: Value) -> bool:
        """Whether it can hold for any case."""

    def linear(self, name: str, F: Any, weights: Matrix, constants: Vector) -> Sequence[Value]:
        """One sum over the features `F` for each column of `weights`."""

    def sum(self, name: str, xs: Sequence[Value]) -> Value: ...

    def let(self, name: str, x: Value) -> Value:
        """`x`, worked out once under a name that no other step has."""

    def maximum(self, xs: Sequence[Value]) -> Value: ...

    def minimum(self, xs: Sequence[Value]) -> Value: ...

    def clip(self, x: Value, low: Value, high: Value) -> Value: ...

    def exp(self, x: Value) -> Value: ...

    def log(self, x: Value) -> Value: ...

    def first(self, xs: Sequence[Value], at_least: Value) -> Value:
        """The position, from 0, of the first of `xs` that reaches the bar. One of them does."""

    def rank(self, x: Value, edges: Sequence[float]) -> Value:
        """How many of the edges are at or below `x`."""

    def pick(self, position: Value, options: Sequence[float]) -> Value:
        """The option at a position, from 0."""


def total(xs: Sequence[Value]) -> Value:
    return reduce(lambda a, b: a + b, xs)


@dataclass(frozen=True)
class OneHot:
    """Features that are 0 but for one in each of the `spans`, whose `places` there are given."""

    places: Sequence[Index]
    spans: Sequence[slice]

    def times(self, weights: Vector) -> Vector:
        sums = np.zeros(len(self.places[0]))
        for place, span in zip(self.places, self.spans, strict=True):
            if weights[span].any():
                sums += weights[span].take(place)
        return sums


class Arrays:
    """Each value is a vector over the cases, and the features are a matrix with a row for each.

    A blank is coded as NaN, and an unusable cell as infinity.
    """

    blank, equal, unequal, exp, log = np.isnan, np.equal, np.not_equal, np.exp, np.log
    where = staticmethod(np.where)

    def unusable(self, code: Value) -> Value:
        return np.abs(code) >= HUGE

    def indicator(self, condition: Value) -> Value:
        return condition

    def clip(self, x: Value, low: float, high: float) -> Value:
        return x.clip(low, high)

    def may(self, condition: Value) -> bool:
        return bool(condition.any())

    def linear(
        self, name: str, F: Matrix | OneHot, weights: Matrix, constants: Vector
    ) -> Sequence[Value]:
        sums = np.array([*map(F.times, weights.T)]) if isinstance(F, OneHot) else weights.T @ F.T
        sums += constants[:, None]
        return list(sums)

    def sum(self, name: str, xs: Sequence[Value]) -> Value:
        return sum(xs)

    def let(self, name: str, x: Value) -> Value:
        return x

    def maximum(self, xs: Sequence[Value]) -> Value:
        return reduce(np.maximum, xs)

    def minimum(self, xs: Sequence[Value]) -> Value:
        return reduce(np.minimum, xs)

    def first(self, xs: Sequence[Value], at_least: Value) -> Value:
        position, short = np.zeros(len(at_least), dtype=int), np.ones(len(at_least), dtype=bool)
        for x in xs[:-1]:
            short &= x < at_least
            position += short
        return position

    def rank(self, x: Value, edges: Sequence[float]) -> Value:
        rank = np.zeros(len(x), np.min_scalar_type(len(edges)))
        for edge in edges:  # for a few dozen, much faster than searching
            rank += (x >= edge).view(np.uint8)
        return rank

    def pick(self, position: Value, options: Sequence[float]) -> Value:
        return np.take(options, np.asarray(position, dtype=np.intp))


class Scalars:
    """Each value is one case's, coded as in `Arrays`, and the features are a vector."""

    blank, equal, unequal, exp, log = math.isnan, operator.eq, operator.ne, math.exp, math.log
    maximum, minimum, indicator, may = max, min, int, bool

    def clip(self, x: float, low: float, high: float) -> float:
        return low if x < low else high if x > high else x

    def unusable(self, code: float) -> bool:
        return abs(code) >= HUGE

    def where(self, condition: bool, then: Value, otherwise: Value) -> Value:
        return then if condition else otherwise

    def linear(self, name: str, F: Vector, weights: Matrix, constants: Vector) -> list[float]:
        return list((F @ weights + constants).tolist())

    def sum(self, name: str, xs: Sequence[Value]) -> Value:
        return sum(xs)

    def let(self, name: str, x: Value) -> Value:
        return x

    def first(self, xs: Sequence[float], at_least: float) -> int:
        return next((k for k, x in enumerate(xs) if not x < at_least), len(xs) - 1)

    def rank(self, x: float, edges: Sequence[float]) -> int:
        return bisect_right(edges, x)

    def pick(self, position: float, options: Sequence[float]) -> float:
        return options[int(position)]


ARRAYS: Any = Arrays()
SCALARS: Any = Scalars()
