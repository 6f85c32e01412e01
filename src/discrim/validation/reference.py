"""What the training cases were like: as a model remembers them, and as new cases meet them."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from discrim.arrays import Vector
from discrim.features import Cases, Category, Number, Sample
from discrim.model import Model
from discrim.model.record import Assigned, Spread, Training, rounded_outward
from discrim.partitions import InMemory
from discrim.partitions.quantiles import blurred_quantiles
from discrim.validation.census import Census, Edges, factors, measures, special_codes

ASSUMED = 200  # training cases, for a model that gives no hint of them


def decile_edges(model: Model, sample: Sample, some: Cases) -> Edges:
    """Of each variable and then of the score. Numbers are cut near the deciles of `some` cases."""
    X = model.schema.adopt(some.X, sample.schema)
    each = zip(measures(model, X, *model.score(X)), special_codes(model), strict=True)
    quantities = np.array([np.where(np.isin(x, codes), np.nan, x) for x, codes in each])
    values = quantities.T, some.w * factors(sample, sample.population)[some.y]
    n = min(len(some.y), sample.rows * sample.efficiency)
    deciles = blurred_quantiles(InMemory([values]), lambda x: x, np.arange(1, 10) / 10, n)
    levels = [len(v.levels) if isinstance(v, Category) else 0 for v in model.schema.variables]
    levels.append(len(model.groups) if len(model.groups) > 2 else 0)
    return list(map(_edges, levels, deciles, quantities))


def _edges(levels: int, deciles: Vector, x: Vector) -> tuple[float, ...]:
    if levels:
        return tuple((np.arange(levels - 1) + 0.5).tolist())
    cuts, x = np.unique(deciles[np.isfinite(deciles)]), x[np.isfinite(x)]
    if len(cuts) and x.min() < cuts[-1] == x.max():  # a flag that is mostly 1 still has two bins
        cuts[-1] = (cuts[-1] + x[x < cuts[-1]].max()) / 2
    elif len(cuts) == 1 and x.min() < cuts[0]:  # nearly all are one value, with others each side
        cuts = np.append(cuts, (cuts[0] + x[x < cuts[0]].max()) / 2)
    return tuple(np.unique(cuts).tolist())


def ranges(model: Model, counted: Census) -> list[tuple[float, float]]:
    """Each measure's, rounded outward. One that is always blank has none."""
    low, high = np.nan_to_num(counted.span, posinf=0, neginf=0).tolist()
    ends = list(map(rounded_outward, low, high))
    for j, variable in enumerate(model.schema.variables):
        ends[j] = (isinstance(variable, Number) and variable.limits) or ends[j]
    return ends


def spread(ends: tuple[float, float], edges: tuple[float, ...], weights: Vector) -> Spread:
    inside, odd = np.split(weights / weights.sum(), [len(edges) + 1])
    shares = (*inside.tolist(), float(odd.sum()))
    return Spread(*ends, edges, shares, tuple(odd[:-1].tolist()))


def training(counted: Census, cases: float, filled: Census | None) -> Training:
    def assigned(x: Census) -> Assigned:
        # The unscored are counted once, with the groups.
        score, groups = (tuple((w / x.total).tolist()) for w in (x.weights[-1][:-2], x.assigned))
        return Assigned(score, groups, () if x.means is None else tuple(x.means.tolist()))

    return Training(
        cases, counted.fingerprint, assigned(counted), assigned(filled) if filled else None
    )


@dataclass(frozen=True)
class Reference:
    """The training cases in the bins of a census, with the `means` of their features.

    They were as informative as `cases` independent ones. An older model says less. Its `pooled`
    measures count their special codes among the blanks, and unless it is `exact`, the groups'
    shares in `assigned` are read off the score's bins.
    """

    edges: Edges
    shares: list[Vector]
    pooled: list[bool]
    assigned: Vector
    exact: bool
    means: Vector | None
    cases: float

    @classmethod
    def of(cls, model: Model) -> "Reference | None":
        if model.score_spread is None or not model.spreads:
            return None
        spreads = [*map(_with_two_bins, model.spreads, model.schema.variables), model.score_spread]
        edges, codes = [s.edges for s in spreads], special_codes(model)
        shares = list(map(_shares, spreads, codes))
        pooled = [bool(own) and not s.odd for s, own in zip(spreads, codes, strict=True)]
        if not (known := model.training):
            assigned, exact = _assigned(model, model.score_spread), len(model.groups) > 2
            return cls(edges, shares, pooled, assigned, exact, _means(model), _cases(model))
        own = (model.fill and known.filled) or known.assigned
        shares[-1] = np.array([*own.score, 0, own.groups[-1]])
        means = np.array(own.means) if own.means else None
        return cls(edges, shares, pooled, np.array(own.groups), True, means, known.cases)


def _shares(spread: Spread, codes: tuple[float, ...]) -> Vector:
    odd = spread.odd or (0,) * (len(codes) + 1)
    blank = spread.shares[-1] - sum(odd)
    return np.array([*spread.shares[:-1], *odd, blank * (blank > 1e-12)])


# What can be worked out for a model that was saved without its `training`


def _with_two_bins(spread: Spread, variable: Number | Category) -> Spread:
    """Format 1 kept a flag that is mostly 1 in a single bin, but its mean gives both."""
    if isinstance(variable, Number) and (spread.low, spread.high, spread.edges) == (0, 1, (1,)):
        given, ones = 1 - spread.shares[-1], min(max(variable.mean, 0), 1)
        shares = given * (1 - ones), given * ones, spread.shares[-1]
        return structs.replace(spread, edges=(0.5,), shares=shares)
    return spread


def _assigned(model: Model, score: Spread) -> Vector:
    if len(model.groups) > 2:
        return np.array(score.shares)
    below = np.cumsum([0, *score.shares[:-1]])
    first = np.interp(model.rule.cutoff(1), [score.low, *score.edges, score.high], below)
    if model.scorecard and model.validated and (card := model.validated.card):
        first = below[-1] * (1 - card.approval_rate if model.scorecard.good else card.approval_rate)
    return np.array([first, below[-1] - first, score.shares[-1]])


def _means(model: Model) -> Vector | None:
    """A binned card's counts give them."""
    if not (model.scorecard and (counts := model.scorecard.counts) is not None):
        return None
    sizes = counts[model.schema.owners == 0].sum(axis=0)
    shares = sizes / sizes.sum() if model.population is None else model.population
    return np.asarray(counts @ (shares / sizes))


def _cases(model: Model) -> float:
    return (model.validated and model.validated.cases) or ASSUMED
