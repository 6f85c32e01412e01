"""How each group answered: its mean of each number, and its share at each level."""

from dataclasses import astuple, dataclass
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from discrim.arrays import Mask, Matrix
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
    """Σw, Σw², Σwx and Σw(x − mean)² over the cases that answered, each (groups, items)."""

    weights: Matrix
    squared_weights: Matrix
    sums: Matrix
    scatter: Matrix

    @classmethod
    def of(cls, sample: Sample) -> "Answers":
        return sample.cases.total(partial(_answers, sample.schema, len(sample.groups)))

    def __add__(self, other: "Answers") -> "Answers":
        weights = self.weights + other.weights
        # Stay centred: raw sums of squares cancel when the mean dwarfs the spread.
        between = (self.means - other.means) ** 2 * self.weights * _over(other.weights, weights)
        return Answers(
            weights,
            self.squared_weights + other.squared_weights,
            self.sums + other.sums,
            self.scatter + other.scatter + np.nan_to_num(between),
        )

    def where(self, kept: Mask) -> "Answers":
        """As if no one had answered elsewhere."""
        return Answers(*(x * kept for x in astuple(self)))

    def pooled(self, members: Matrix) -> "Answers":
        """Of unions of the groups: `members` has a row for each, with 1 for a group in it."""
        groups = zip(*astuple(self), strict=True)
        return reduce(add, (Answers(*x).where(members[:, [j]] > 0) for j, x in enumerate(groups)))

    @cached_property
    def means(self) -> Matrix:
        """NaN where no one in a group answered."""
        return _over(self.sums, self.weights)

    @cached_property
    def variances(self) -> Matrix:
        """With divisor Σw."""
        return _over(self.scatter, self.weights)


def _over(sums: Matrix, weights: Matrix) -> Matrix:
    return np.asarray(sums / np.where(weights > 0, weights, np.nan))


def _answers(schema: Schema, g: int, cases: Cases) -> Answers:
    members, blocks = (cases.y == np.arange(g)[:, None]) * cases.w, []
    both = np.vstack([members, members * cases.w])
    of_everyone = both.sum(axis=1)
    for variable, codes in zip(schema.variables, cases.X.T, strict=True):
        is_category = isinstance(variable, Category)
        x = codes if isinstance(variable, Category) else variable.quantities(codes)
        answered = ~np.isnan(x) if is_category else np.isfinite(x)
        everyone = answered.all() or _is_box(variable)
        weights, squared_weights = (of_everyone if everyone else both @ answered).reshape(2, g, 1)
        if isinstance(variable, Category):
            level, k = np.where(np.isfinite(x), x, variable.other or 0), len(variable.levels)
            slots = cases.y * k + level.astype(np.intp)
            sums = np.bincount(slots, cases.w * answered, g * k).reshape(g, k)
            scatter = np.nan_to_num(sums * (1 - _over(sums, weights)))
        else:
            x = x if everyone else np.where(answered, x, 0)
            sums = (members @ x)[:, None]
            deviations = np.nan_to_num(_over(sums, weights))[:, 0].take(cases.y)
            deviations -= x
            deviations *= deviations if everyone else deviations * answered
            scatter = (members @ deviations)[:, None]
        blocks.append(np.broadcast_arrays(weights, squared_weights, sums, scatter))
    return Answers(*map(np.hstack, zip(*blocks, strict=True)))


def _is_box(variable: Number | Category) -> bool:
    """Whether a blank is the answer of leaving it unticked."""
    return isinstance(variable, Category) and variable.missing_indicator and not variable.levels[1:]
