"""Where each number's curve bends."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from discrim.arrays import Matrix, Vector
from discrim.features.random import subsample
from discrim.features.sample import Cases, Sample
from discrim.features.schema import Schema
from discrim.features.variables import Number
from discrim.partitions import InMemory
from discrim.partitions.quantiles import blurred_quantiles

FEWEST = 10  # cases that inform the slope of one piece
SOME = 100_000  # rows that are enough to place the knots


def with_knots(schema: Schema, sample: Sample, count: int) -> Schema:
    """With up to `count` knots for each number, at its quantiles."""
    numbers = {j: v for j, v in enumerate(schema.variables) if isinstance(v, Number)}
    if not numbers:
        return schema
    if sample.rows > SOME:
        some = subsample(sample, SOME)
        some = replace(some, w=some.w * len(some.w) / sample.rows)
        sample = replace(sample, cases=InMemory([some]), known_moments=None)
    values, shares = partial(_quantities, numbers), np.arange(count + 2) / (count + 1)
    n = sample.counts[1].sum() * sample.efficiency
    cuts = blurred_quantiles(sample.cases, values, shares, n)
    knots = dict(zip(numbers, cuts[:, 1:-1], strict=True))
    # Most of a count may be 0. Its knots then go among the other cases, from the least of them.
    if floors := {j: x[0] for j, x in zip(numbers, cuts, strict=True) if x[0] == x[1] < x[-1]}:
        above = partial(_quantities, {j: numbers[j] for j in floors}, floors=[*floors.values()])
        rest = blurred_quantiles(sample.cases, above, np.arange(count) / count, n)
        knots |= dict(zip(floors, rest, strict=True))
    candidates = [np.unique(x[np.isfinite(x)]) for x in knots.values()]
    variables = list(schema.variables)
    tallies = sample.cases.total(lambda cases: _tallies(*values(cases), candidates))
    for (j, variable), x, (below, up_to) in zip(numbers.items(), candidates, tallies, strict=True):
        variables[j] = structs.replace(variable, knots=_supported(x, below, up_to))
    return Schema(tuple(variables))


def _quantities(
    numbers: dict[int, Number], cases: Cases, floors: list[float] | None = None
) -> tuple[Matrix, Vector]:
    X = np.transpose([variable.quantities(cases.X[:, j]) for j, variable in numbers.items()])
    return X if floors is None else np.where(np.greater(X, floors), X, np.nan), cases.w


def _tallies(X: Matrix, w: Vector, knots: list[Vector]) -> tuple[Matrix, ...]:
    """For each column, the weight below each knot and then infinity, and that up to each."""
    ends = (np.append(own, np.inf)[:, None] for own in knots)
    return tuple(np.array([(x < at) @ w, (x <= at) @ w]) for x, at in zip(X.T, ends, strict=True))


def _supported(knots: Vector, below: Vector, up_to: Vector) -> tuple[float, ...]:
    """Without each knot that would leave a piece on either side resting on a handful of cases."""
    kept, used = list[float](), None
    for knot, under, reached in zip(knots.tolist(), below, up_to, strict=False):
        before = under if used is None else reached - used
        if min(before, up_to[-1] - reached) >= FEWEST - 1e-6:
            kept.append(knot)
            used = reached
    return tuple(kept)
