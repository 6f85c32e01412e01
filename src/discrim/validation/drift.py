"""What the training cases were like, and how far new cases have moved from them."""

from functools import partial

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.quantiles import quantiles
from discrim.data.sample import Cases, Sample
from discrim.data.schema import Category, Schema
from discrim.model import Model
from discrim.model.record import Spread, bins
from discrim.partitions import InMemory
from discrim.validation.folds import uniform

GLIMPSE = 20_000


def glimpse(sample: Sample) -> Cases:
    """A few thousand cases of each group, reweighted to stand for all of them."""
    chance = np.minimum(1, GLIMPSE / len(sample.groups) / np.maximum(sample.counts[0], 1))
    pieces = list(sample.cases.each(lambda c: c[(uniform(0, c.row) < chance[c.y]) & (c.w > 0)]))
    X, y, w, row = (
        np.concatenate([getattr(c, name) for c in pieces]) for name in ("X", "y", "w", "row")
    )
    return Cases(X, y, w / chance[y], row)


def _measures(model: Model, schema: Schema, cases: Cases) -> Matrix:
    """One row for each variable, and a last for the score: log-odds, or else the group assigned."""
    X = model.schema.adopt(cases.X, schema)
    judged, scored = model.judge(X)
    score = judged.evidence[1] - judged.evidence[0] if len(model.groups) == 2 else judged.choice
    return np.vstack([X.T, np.where(scored, score, np.nan)])


def _census(
    model: Model, schema: Schema, edges: list[tuple[float, ...]], cases: Cases
) -> tuple[Vector, ...]:
    measures = _measures(model, schema, cases)
    return tuple(
        np.bincount(bins(e, x), cases.w, len(e) + 2) for e, x in zip(edges, measures, strict=True)
    )


def spreads(model: Model, sample: Sample, some: Cases) -> list[Spread]:
    """Of each variable and then of the score. Numbers are cut at the deciles of `some` cases."""
    schema = sample.schema
    deciles = quantiles(
        InMemory([some]), lambda c: (_measures(model, schema, c).T, c.w), np.arange(1, 10) / 10
    )
    counts = [len(v.levels) if isinstance(v, Category) else 0 for v in model.schema.variables]
    counts.append(len(model.groups) * (len(model.groups) > 2))
    edges = [
        tuple(
            (np.arange(count - 1) + 0.5 if count else np.unique(cuts[np.isfinite(cuts)])).tolist()
        )
        for count, cuts in zip(counts, deciles, strict=True)
    ]

    def describe(cases: Cases) -> tuple[tuple[Vector, ...], list[Matrix]]:
        X = cases.X if (cases.w > 0).all() else cases.X[cases.w > 0]
        ends = [
            np.fmin.reduce(X, axis=0, initial=np.inf),
            np.fmax.reduce(X, axis=0, initial=-np.inf),
        ]
        return _census(model, schema, edges, cases), [np.array(ends)]

    weights, ends = sample.cases.total(describe)
    used = [schema.names.index(name) for name in model.schema.names]
    low, high = (
        [*np.nan_to_num(x[used], posinf=0, neginf=0).tolist(), 0.0]
        for x in (np.min(ends, axis=0)[0], np.max(ends, axis=0)[1])
    )
    return [
        Spread(a, b, e, tuple((w / w.sum()).tolist()))
        for a, b, e, w in zip(low, high, edges, weights, strict=True)
    ]


def stability(model: Model, sample: Sample) -> dict[str, float]:
    """The population stability index Σ (new − old)·ln(new/old) of the score and each variable."""
    if model.score_spread is None:
        return {}
    known = [*model.spreads, model.score_spread]
    weights = sample.cases.total(partial(_census, model, sample.schema, [s.edges for s in known]))
    found = []
    for spread, w in zip(known, weights, strict=True):
        # Rows left out of training for their blanks are no sign of drift.
        old, w = (
            (np.array(spread.shares), w) if model.fill else (np.array(spread.shares[:-1]), w[:-1])
        )
        floor = 0.5 / max(w.sum(), 1)  # half a case, so that an empty bin has a logarithm
        new, old = np.maximum(w / (w.sum() or 1), floor), np.maximum(old, floor)
        found.append(float((new - old) @ np.log(new / old)))
    return dict(zip(["(score)", *model.schema.names], [found[-1], *found[:-1]], strict=True))
