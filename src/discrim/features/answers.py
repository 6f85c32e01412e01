"""How each group answered: its mean of each number, and its share at each level."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from discrim.arrays import Matrix
from discrim.features.sample import Cases, Sample
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number


def items(schema: Schema) -> list[tuple[Number | Category, str | None]]:
    """What is averaged: each number, and each level of a category."""
    return [
        (variable, level)
        for variable in schema.variables
        for level in (variable.levels if isinstance(variable, Category) else [None])
    ]


@dataclass(frozen=True)
class Answers:
    """Σw, Σw², Σwx and Σwx² over the cases that answered, each of shape (groups, items)."""

    weights: Matrix
    squared_weights: Matrix
    sums: Matrix
    squares: Matrix

    @classmethod
    def of(cls, sample: Sample, schema: Schema) -> "Answers":
        """`schema` has some of the sample's variables, as a model does."""
        return cls(*sample.cases.total(partial(_sums, schema, sample.schema, len(sample.groups))))

    @cached_property
    def means(self) -> Matrix:
        """NaN where no one in a group answered."""
        return np.asarray(self.sums / np.where(self.weights > 0, self.weights, np.nan))


def _sums(schema: Schema, coded_by: Schema, g: int, cases: Cases) -> tuple[Matrix, ...]:
    members, blocks = (cases.y == np.arange(g)[:, None]) * cases.w, []
    for variable, codes in zip(schema.variables, schema.adopt(cases.X, coded_by).T, strict=True):
        if isinstance(variable, Category):
            answered, k = ~np.isnan(codes), len(variable.levels)
            level = np.where(np.isfinite(codes), codes, variable.other or 0).astype(np.intp)
            sums = np.bincount(cases.y * k + level, cases.w * answered, g * k).reshape(g, k)
            squares = sums
        else:
            answered = np.isfinite(x := variable.quantities(codes))
            x = np.where(answered, x, 0)[:, None]
            sums, squares = members @ x, members @ x**2
        weights = (members @ w[:, None] for w in (answered, answered * cases.w))
        blocks.append(np.broadcast_arrays(*weights, sums, squares))
    return tuple(map(np.hstack, zip(*blocks, strict=True)))
