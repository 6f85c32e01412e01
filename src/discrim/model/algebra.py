"""The few operations that a rule is written in.

A model states its rule once, against `Algebra`. Run on `Arrays` it scores cases; run on the
exporters' algebras it writes the same steps as SQL or as spreadsheet formulas. Values support
+, −, * and /.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, Protocol

import numpy as np

from discrim.arrays import Matrix, Vector

Value = Any


class Algebra(Protocol):
    def linear(self, name: str, weights: Matrix, constants: Vector) -> Sequence[Value]:
        """One sum for each column of `weights`, over the features less the rule's origin."""

    def let(self, name: str, x: Value) -> Value:
        """`x`, worked out once under a name that no other step has."""

    def maximum(self, xs: Sequence[Value]) -> Value: ...

    def minimum(self, xs: Sequence[Value]) -> Value: ...

    def exp(self, x: Value) -> Value: ...

    def log(self, x: Value) -> Value: ...

    def when(self, x: Value, at_least: Value, then: Value, otherwise: Value) -> Value: ...

    def first(self, xs: Sequence[Value], at_least: Value) -> Value:
        """The position, from 0, of the first of `xs` that reaches the bar. One of them does."""


def total(xs: Sequence[Value]) -> Value:
    return reduce(lambda a, b: a + b, xs)


class Arrays:
    """Each value is a vector over the cases, whose features less the origin are `F`."""

    def __init__(self, F: Matrix) -> None:
        self.F = F

    def linear(self, name: str, weights: Matrix, constants: Vector) -> Sequence[Value]:
        sums = weights.T @ self.F.T
        sums += constants[:, None]
        return list(sums)

    def let(self, name: str, x: Value) -> Value:
        return x

    def maximum(self, xs: Sequence[Value]) -> Value:
        return reduce(np.maximum, xs)

    def minimum(self, xs: Sequence[Value]) -> Value:
        return reduce(np.minimum, xs)

    def exp(self, x: Value) -> Value:
        return np.exp(x)

    def log(self, x: Value) -> Value:
        return np.log(x)

    def when(self, x: Value, at_least: Value, then: Value, otherwise: Value) -> Value:
        return np.where(x >= at_least, then, otherwise)

    def first(self, xs: Sequence[Value], at_least: Value) -> Value:
        position, short = np.zeros(len(self.F), dtype=int), np.ones(len(self.F), dtype=bool)
        for x in xs[:-1]:
            short &= x < at_least
            position += short
        return position
