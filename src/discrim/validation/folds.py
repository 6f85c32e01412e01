"""Dealing cases into folds, in a way that no partitioning can change."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce
from operator import add

import numpy as np

from discrim.arrays import Index, Vector, rows_at
from discrim.data.moments import Moments
from discrim.data.sample import Cases, Sample
from discrim.data.schema import Schema

FOLD = " fold"  # in `Cases.extras`; the space keeps it apart from any column's name
MOST_CELLS = 50_000  # in a larger table of counts, one row is too small a part to matter
DECK = 10_000  # a group's cases are shuffled in runs of this many


@dataclass(frozen=True)
class Folds:
    """`dealt` is the `sample` with each row's fold, from 0 to `count` − 1.

    Rows are dealt whole, unless `singly`: then `dealt` has a row for each row and fold.
    """

    sample: Sample
    dealt: Sample
    singly: bool
    count: int

    @classmethod
    def deal(cls, sample: Sample, shares: Iterable[float], seed: int) -> "Folds":
        """Each fold gets its share of every group. A case's fold depends on the seed, its group
        and its position within that group.
        """
        edges, g = np.cumsum(list(shares))[:-1], len(sample.groups)
        if _is_table_of_counts(sample):
            dealt = sample.mapped(partial(_deal_singly, edges, seed))
            return cls(sample, dealt, True, len(edges) + 1)
        counts = np.array(list(sample.cases.each(lambda c: np.bincount(c.y, minlength=g))))
        before = counts.cumsum(axis=0) - counts
        cases = sample.cases.map(partial(_deal, edges, seed, counts.sum(axis=0)), before)
        return cls(sample, replace(sample, cases=cases), False, len(edges) + 1)

    @cached_property
    def _moments(self) -> Callable[[bool], tuple[Moments, ...]]:
        dealt = self.dealt
        measure = partial(_fold_moments, dealt.schema, len(dealt.groups), self.count)
        return cache(lambda apart: dealt.cases.total(partial(measure, apart)))

    def among(self, folds: Iterable[int]) -> Sample:
        """The cases of some folds. Their moments add up from the folds', with no further pass."""
        chosen = list(folds)
        inside, moments = np.bincount(chosen, minlength=self.count).astype(float), self._moments
        sample = self.sample
        if len(chosen) < self.count:
            sample = self.dealt.weighted(lambda cases: cases.w * inside[cases.extras[FOLD]])
        if sample.blanks:  # their stand-ins are learned from the cases, so differ by fold
            return sample
        return replace(
            sample, known_moments=lambda apart: reduce(add, (moments(apart)[k] for k in chosen))
        )


def _is_table_of_counts(sample: Sample) -> bool:
    """Whether the rows are cells of a cross-table: whole counts, with the same answers recurring.

    Holding out such a row would take from training every case like it, and only from its group.
    """
    rows, total = sample.counts[:2].sum(axis=1)
    if not sample.repeats or total <= rows or rows > MOST_CELLS:
        return False
    X, w = map(
        np.concatenate, zip(*sample.cases.each(lambda cases: (cases.X, cases.w)), strict=True)
    )
    return bool((w % 1 == 0).all() and len(np.unique(np.nan_to_num(X), axis=0)) <= 0.75 * rows)


def _deal_singly(edges: Vector, seed: int, cases: Cases) -> Cases:
    shares = np.diff([0, *edges, 1])
    counts = np.zeros((len(cases.w), len(shares)))
    for i, (row, w) in enumerate(zip(cases.row, cases.w, strict=True)):
        counts[i] = np.random.default_rng([seed, row]).multinomial(int(w), shares)
    rows, fold = np.nonzero(counts)
    dealt = cases[rows]
    return replace(dealt, w=counts[rows, fold], extras=dealt.extras | {FOLD: fold})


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
    ends = np.floor(np.append(edges, 1) * size - rng.random()).astype(int) + 1
    return rng.permutation(np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0)))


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
