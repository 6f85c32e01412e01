"""One pass over some cases: how they fill each variable's bins, and what the rule makes of them.

A measure is a variable or, last, the score. Its bins are the ranges that its edges cut, then any
special codes, then the values that cannot be used, and last the blanks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.features import ARRAYS, HUGE, Cases, Category, Number, Sample, Schema
from discrim.features.algebra import OneHot
from discrim.features.terms import OTHER
from discrim.model import Model, Prediction
from discrim.model.record import bins

Edges = Sequence[tuple[float, ...]]


@dataclass(frozen=True)
class Census:
    """Sums over the cases, which add up across partitions.

    `weights` has each measure's bins, in which a variable's `unknown` levels may be counted as
    its commonest. `assigned` has each group and then the unscored, and `features` are summed over
    the scored cases. `bits` are the rows and then each variable's bit patterns, summed with
    overflow, and `span` has each measure's least and greatest value.
    """

    weights: list[Vector]
    unknown: Vector
    assigned: Vector
    features: Vector
    squared_weights: float
    bits: Index
    span: Matrix

    def __add__(self, other: "Census") -> "Census":
        return Census(
            list(map(np.add, self.weights, other.weights)),
            self.unknown + other.unknown,
            self.assigned + other.assigned,
            self.features + other.features,
            self.squared_weights + other.squared_weights,
            self.bits + other.bits,
            np.array([np.fmin(self.span[0], other.span[0]), np.fmax(self.span[1], other.span[1])]),
        )

    @property
    def total(self) -> float:
        return float(self.assigned.sum())

    @property
    def means(self) -> Vector | None:
        """Of the features less the rule's origin, if any case was scored."""
        scored = self.assigned[:-1].sum()
        return self.features / scored if scored else None

    @property
    def fingerprint(self) -> int:
        """The same for the same rows in any order, and too short to give any of them away."""
        return crc32(self.bits.astype("<u8").tobytes())

    @classmethod
    def of(cls, model: Model, edges: Edges, X: Matrix, w: Vector) -> "Census":
        """Of cases that are coded by the model's schema."""
        prediction, scored = model.score(X)
        g, equal = len(model.groups), bool(len(w)) and w.min() == w.max()
        weights, bits, span = [], [len(w)], []
        each = measures(model, X, prediction, scored)
        for x, cuts, codes in zip(each, edges, special_codes(model), strict=True):
            bits.append(x.view(np.uint64).sum())
            own, ends = _histogram(cuts, codes, x, w, equal)
            weights.append(own)
            span.append(ends)
        columns = zip(X.T, model.schema.variables, strict=True)
        return cls(
            weights,
            np.array([w @ np.isinf(x) if _hides_new_levels(v) else 0 for x, v in columns]),
            np.bincount(np.where(scored, prediction.choice, g).astype(np.intp), w, g + 1),
            _sums(prediction.F, w * scored),
            float(w @ w),
            np.array(bits[:-1], dtype=np.uint64),  # the score depends on whether blanks are filled
            np.transpose(span),
        )


def _hides_new_levels(variable: Number | Category) -> bool:
    return (
        isinstance(variable, Category)
        and variable.other is not None
        and variable.levels[variable.other] != OTHER
    )


def special_codes(model: Model) -> list[tuple[float, ...]]:
    return [*(v.special if isinstance(v, Number) else () for v in model.schema.variables), ()]


def measures(model: Model, X: Matrix, prediction: Prediction, scored: Mask) -> Iterator[Vector]:
    """Each variable, and then the score: log-odds, or else the group assigned."""
    for x, variable in zip(X.T, model.schema.variables, strict=True):
        if isinstance(variable, Category) and variable.other is not None:
            x = np.where(np.isinf(x), variable.other, x)
        elif isinstance(variable, Number) and variable.has_blank_values:
            x = np.where(variable.blank(ARRAYS, x), np.nan, x)
        yield np.ascontiguousarray(x, dtype=float)
    score = prediction.log_odds(1) if len(model.groups) == 2 else prediction.choice
    yield np.where(scored, score, np.nan)


def _histogram(
    edges: tuple[float, ...], codes: tuple[float, ...], x: Vector, w: Vector, equal: bool
) -> tuple[Vector, tuple[float, float]]:
    """The weight in each bin, and the least and greatest quantity."""
    low, high = x.min(initial=np.inf), x.max(initial=-np.inf)
    odd = np.zeros(len(codes) + 2)
    if codes or not -HUGE < low <= high < HUGE:  # a blank makes both NaN
        kinds = [*(x == code for code in codes), np.abs(x) >= HUGE, np.isnan(x)]
        odd = np.array([np.count_nonzero(i) * w[0] if equal else w @ i for i in kinds])
        if odd[:-1].any():
            x = np.where(np.any(kinds, axis=0), np.nan, x)
        low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    if equal and len(edges) <= 12:  # counting is several times faster than weighing
        ranges = np.diff([0, *(np.count_nonzero(x <= e) for e in (*edges, HUGE))]) * w[0]
    else:
        ranges = np.bincount(bins(edges, x), w, len(edges) + 2)[:-1]
    return np.concatenate([ranges, odd]), (low, high)


def _sums(F: Matrix | OneHot, w: Vector) -> Vector:
    if not isinstance(F, OneHot):
        return np.asarray(w @ F)
    each = zip(F.places, F.spans, strict=True)
    return np.concatenate([np.bincount(place, w, span.stop - span.start) for place, span in each])


def factors(sample: Sample, shares: Vector | None) -> Vector:
    """What brings each group to its share."""
    n = sample.counts[1]
    return np.ones(len(n)) if shares is None else shares * n.sum() / np.maximum(n, 1e-300)


def census(
    model: Model, edges: Edges, sample: Sample, shares: Vector | None
) -> tuple[Census, float]:
    """With the groups brought to any `shares`; and how many independent cases it is as good as."""
    n, f = sample.counts[1], factors(sample, shares)
    effective = sample.efficiency * (n @ f) ** 2 / (n @ f**2)  # Kish's
    return sample.cases.total(partial(_piece, model, edges, sample.schema, f)), float(effective)


def _piece(model: Model, edges: Edges, schema: Schema, f: Vector, cases: Cases) -> Census:
    return Census.of(model, edges, model.schema.adopt(cases.X, schema), cases.w * f[cases.y])
