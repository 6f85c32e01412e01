"""Dealing cases into folds, and resampling them, in ways that no partitioning can change."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce
from operator import add

import numpy as np

from discrim.arrays import Index, Vector, rows_at
from discrim.data.moments import Moments
from discrim.data.sample import Cases, Sample
from discrim.data.schema import Schema
from discrim.distributions import special

FOLD = " fold"  # in `Cases.extras`; the space keeps it apart from any column's name
DECK = 10_000  # a group's cases are shuffled in runs of this many


@dataclass(frozen=True)
class Folds:
    """A sample whose cases each know their fold, from 0 to `count` − 1."""

    dealt: Sample
    count: int

    @classmethod
    def deal(cls, sample: Sample, shares: Iterable[float], seed: int) -> "Folds":
        """Each fold gets its share of every group. A case's fold depends on the seed, its group
        and its position within that group.
        """
        edges, g = np.cumsum(list(shares))[:-1], len(sample.groups)
        counts = np.array(list(sample.cases.each(lambda c: np.bincount(c.y, minlength=g))))
        before = counts.cumsum(axis=0) - counts
        cases = sample.cases.map(partial(_deal, edges, seed, counts.sum(axis=0)), before)
        return cls(replace(sample, cases=cases), len(edges) + 1)

    @cached_property
    def _moments(self) -> Callable[[bool], tuple[Moments, ...]]:
        dealt = self.dealt
        measure = partial(_fold_moments, dealt.schema, len(dealt.groups), self.count)
        return cache(lambda apart: dealt.cases.total(partial(measure, apart)))

    def among(self, folds: Iterable[int]) -> Sample:
        """The cases of some folds. Their moments add up from the folds', with no further pass."""
        chosen = list(folds)
        inside, moments = np.bincount(chosen, minlength=self.count).astype(float), self._moments
        sample = self.dealt
        if len(chosen) < self.count:
            sample = sample.weighted(lambda cases: cases.w * inside[cases.extras[FOLD]])
        if sample.blanks:  # their stand-ins are learned from the cases, so differ by fold
            return sample
        return replace(
            sample, known_moments=lambda apart: reduce(add, (moments(apart)[k] for k in chosen))
        )


def _deal(edges: Vector, seed: int, sizes: Index, cases: Cases, before: Index) -> Cases:
    fold = np.empty(len(cases.y), dtype=np.int16)
    for j, (first, size) in enumerate(zip(before.tolist(), sizes.tolist(), strict=True)):
        mine = np.flatnonzero(cases.y == j)
        decks = range(first // DECK, (first + len(mine) - 1) // DECK + 1)
        if len(mine):
            dealt = [_deck(edges, [seed, j, k], min(DECK, size - k * DECK)) for k in decks]
            fold[mine] = np.concatenate(dealt)[first % DECK :][: len(mine)]
    return replace(cases, extras=cases.extras | {FOLD: fold})


def _deck(edges: Vector, key: list[int], size: int) -> Index:
    rng = np.random.default_rng(key)
    return rng.permutation(np.searchsorted(edges, (np.arange(size) + rng.random()) / size))


def members(fold: Index, count: int) -> list[Index]:
    """The positions of each fold's cases."""
    return np.split(
        np.argsort(fold, kind="stable"), np.bincount(fold, minlength=count).cumsum()[:-1]
    )


def _fold_moments(
    schema: Schema, g: int, count: int, apart: bool, cases: Cases
) -> tuple[Moments, ...]:
    F = schema.expand(cases.X)
    return tuple(
        Moments.of(rows_at(F, i), cases.y[i], cases.w[i], g, apart)
        for i in members(cases.extras[FOLD], count)
    )


def uniform(key: int, rows: Index) -> Vector:
    """A number in (0, 1) that looks random but follows from the key and the row (SplitMix64)."""
    x = (rows.astype(np.uint64) + np.uint64(key * 2**40 % 2**64)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((((x ^ (x >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2**52)


def resampled(key: int, repeats: bool, cases: Cases) -> Vector:
    """Weights for one Bayesian bootstrap draw, in which no case, level or group vanishes."""
    u = uniform(key, cases.row)
    if repeats and (cases.w != 1).any():  # a row of w cases has the sum of w draws
        return np.asarray(np.nan_to_num(special().gammaincinv(cases.w, u)))
    return cases.w * -np.log(u)
