"""What the training cases were like, and how far new cases have moved from them."""

from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.features import HUGE, Cases, Category, Number, Sample, Schema
from discrim.model import Model
from discrim.model.record import Spread, bins, rounded_outward
from discrim.partitions import InMemory
from discrim.partitions.quantiles import blurred_quantiles


def _measures(model: Model, schema: Schema, cases: Cases) -> Matrix:
    """One row for each variable, and a last for the score: log-odds, or else the group assigned."""
    X = model.schema.adopt(cases.X, schema)
    prediction, scored = model.score(X)
    score = prediction.log_odds(1) if len(model.groups) == 2 else prediction.choice
    measures = np.vstack([X.T, np.where(scored, score, np.nan)])
    for x, variable in zip(measures, model.schema.variables, strict=False):
        if isinstance(variable, Category) and variable.other is not None:
            x[np.isinf(x)] = variable.other
        elif isinstance(variable, Number) and (variable.special or variable.has_blank_values):
            x[:] = variable.quantities(x)
    return measures


def _census(
    model: Model, schema: Schema, edges: list[tuple[float, ...]], factors: Vector, cases: Cases
) -> tuple[tuple[Vector, ...], list[Matrix]]:
    """Each measure's weight in each of its bins, and its least and greatest value."""
    measures, w = _measures(model, schema, cases), cases.w * factors[cases.y]
    # Rows with blanks were left out of training, so they are no sign of drift.
    w = w if model.fill else w * ~np.isnan(measures[-1])
    low = np.fmin.reduce(measures, axis=1, initial=np.inf)
    high = np.fmax.reduce(measures, axis=1, initial=-np.inf)
    binned, equal = zip(edges, measures, strict=True), bool(len(w)) and w.min() == w.max()
    return tuple(_histogram(e, x, w, equal) for e, x in binned), [np.array([low, high])]


def _histogram(edges: tuple[float, ...], x: Vector, w: Vector, equal: bool) -> Vector:
    if not equal or len(edges) > 12:
        return np.bincount(bins(edges, x), w, len(edges) + 2)
    # Counting is several times faster than weighing.
    return np.asarray(
        np.diff([0, *(np.count_nonzero(x <= e) for e in (*edges, HUGE)), len(x)]) * w[0]
    )


def _factors(sample: Sample, shares: Vector | None) -> Vector:
    """What brings each group to its share."""
    n = sample.counts[1]
    return np.ones(len(n)) if shares is None else shares * n.sum() / np.maximum(n, 1e-300)


def spreads(model: Model, sample: Sample, some: Cases) -> list[Spread]:
    """Of each variable and then of the score. Numbers are cut near the deciles of `some` cases."""
    measures, factors = _measures(model, sample.schema, some), _factors(sample, sample.population)
    values = measures.T, some.w * factors[some.y]
    n = min(len(some.y), sample.rows * sample.efficiency)
    deciles = blurred_quantiles(InMemory([values]), lambda x: x, np.arange(1, 10) / 10, n)
    levels = [len(v.levels) if isinstance(v, Category) else 0 for v in model.schema.variables]
    levels.append(len(model.groups) if len(model.groups) > 2 else 0)
    edges = list(map(_edges, levels, deciles, measures))
    weights, ranges = sample.cases.total(partial(_census, model, sample.schema, edges, factors))
    # A variable that is always blank has no range.
    low = np.nan_to_num(np.min(ranges, axis=0)[0], posinf=0).tolist()
    high = np.nan_to_num(np.max(ranges, axis=0)[1], neginf=0).tolist()
    ends = list(map(rounded_outward, low, high))
    for j, variable in enumerate(model.schema.variables):
        ends[j] = (isinstance(variable, Number) and variable.limits) or ends[j]
    shares = (tuple((w / w.sum()).tolist()) for w in weights)
    return [Spread(*span, cuts, own) for span, cuts, own in zip(ends, edges, shares, strict=True)]


def _edges(levels: int, deciles: Vector, x: Vector) -> tuple[float, ...]:
    if levels:
        return tuple((np.arange(levels - 1) + 0.5).tolist())
    cuts, x = np.unique(deciles[np.isfinite(deciles)]), x[np.isfinite(x)]
    if len(cuts) and x.min() < cuts[-1] == x.max():  # a flag that is mostly 1 still has two bins
        cuts[-1] = (cuts[-1] + x[x < cuts[-1]].max()) / 2
    return tuple(np.unique(cuts).tolist())


def stability(model: Model, sample: Sample, shares: Vector | None = None) -> dict[str, float]:
    """The population stability index of the score and of each variable.

    The cases count as they are, or with their groups brought to these `shares`.
    """
    if model.score_spread is None:
        return {}
    known = [*model.spreads, model.score_spread]
    edges, factors = [spread.edges for spread in known], _factors(sample, shares)
    weights, _ = sample.cases.total(partial(_census, model, sample.schema, edges, factors))
    if not weights[0].any():
        return {}
    *variables, score = (
        _index(np.array(spread.shares), w) for spread, w in zip(known, weights, strict=True)
    )
    return {"(score)": score} | dict(zip(model.schema.names, variables, strict=True))


def _index(old: Vector, weights: Vector) -> float:
    floor = 0.5 / max(weights.sum(), 1)  # half a case, so that an empty bin has a logarithm
    new, old = np.maximum(weights / weights.sum(), floor), np.maximum(old, floor)
    return float((new - old) @ np.log(new / old))
