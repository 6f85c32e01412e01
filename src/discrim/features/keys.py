"""Keys that follow from what a case holds, so that the order of the rows decides nothing.

`KEY` tells each row from every other. If any rows are of one person or thing, as a column's `NAME`
for it may say, they share a `SUBJECT` key, and `SIZE` is that subject's total weight. The spaces
keep these names apart from those of columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.features.sample import Cases, Sample

KEY, NAME, SUBJECT, SIZE, TIME = " key", " name", " subject", " size", " time"
INCUMBENT, TRAIT = " incumbent", " trait"  # an existing score, and a protected trait's level
MOST_ROWS = 2**22  # past this, keys are not brought to one machine unless there are subjects


def mixed(x: Index) -> Index:
    """64 bits that look random but follow from x (SplitMix64)."""
    x = x.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(x ^ (x >> np.uint64(31)))


def cell_hash(x: Vector, name: str) -> Index:
    """A row's hash is the sum of these, so the order of the columns does not matter either."""
    bits = x.view(np.uint64)
    spread = bits >> np.uint64(29)
    spread ^= bits
    spread *= np.uint64(crc32(name.encode()) * 0x9E3779B97F4A7C15 % 2**64 | 1)
    return spread


def row_hashes(X: Matrix, names: list[str]) -> Index:
    hashes = np.zeros(len(X), dtype=np.uint64)
    for x, name in zip(X.T, names, strict=True):
        hashes += cell_hash(x, name)
    return hashes


def key_of(cases: Cases) -> Index:
    return cases.extras.get(KEY, cases.row)


def unit_of(cases: Cases) -> Index:
    """The key of what is held out together."""
    return cases.extras.get(SUBJECT, key_of(cases))


def size_of(cases: Cases) -> Vector:
    """The weight of what is held out together with each row."""
    return cases.extras.get(SIZE, cases.w)


def has_subjects(sample: Sample) -> bool:
    return sample.cases.first(lambda cases: SUBJECT in cases.extras)


def with_extras(
    sample: Sample,
    columns: Callable[[Cases], Sequence[Vector]],
    make: Callable[..., dict[str, Vector]],
) -> Sample:
    """With extras that `make` works out from some `columns` of all the cases at once."""
    parts = list(sample.cases.at_once(columns))
    extras = make(*map(np.concatenate, zip(*parts, strict=True)))
    ends = np.cumsum([len(part[0]) for part in parts])[:-1]
    pieces = zip(*(np.split(values, ends) for values in extras.values()), strict=True)

    def attach(cases: Cases, own: dict[str, Vector]) -> Cases:
        return replace(cases, extras=cases.extras | own)

    own = [dict(zip(extras, piece, strict=True)) for piece in pieces]
    return replace(sample, cases=sample.cases.map(attach, own))


def keyed(sample: Sample, copies: Callable[[Index, Index], Vector | None]) -> Sample:
    """With each row's key, and with subjects if rows share one.

    Where no column names the subjects, `copies` may find some from the rows' hashes and groups.
    """
    if sample.rows > MOST_ROWS and not sample.cases.first(lambda cases: NAME in cases.extras):
        return sample
    names, ranks = sample.schema.names, sample.ranks

    def columns(cases: Cases) -> list[Vector]:
        named = [cases.extras[NAME]] if NAME in cases.extras else []
        carried = [cases.extras[key] for key in (INCUMBENT, TRAIT) if key in cases.extras]
        return [row_hashes(cases.X, names), cases.y, np.column_stack([*carried, cases.w]), *named]

    def make(
        hashes: Index, y: Index, rest: Matrix, subjects: Vector | None = None
    ) -> dict[str, Vector]:
        """`rest` tells apart rows of one hash and group. Its last column is the weight."""
        keys, ordered = mixed(hashes) + ranks[y].astype(np.uint64), np.sort(hashes)
        if (ordered[1:] == ordered[:-1]).any():
            if subjects is None or len(np.unique(subjects, equal_nan=False)) == len(y):
                subjects = copies(hashes, y)
            keys = _numbered(keys, [*rest.T] if subjects is None else [*rest.T, subjects])
        return {KEY: keys} | ({} if subjects is None else _subjects(subjects, keys, rest[:, -1]))

    return with_extras(sample, columns, make)


def _numbered(keys: Index, tie_breaks: list[Vector]) -> Index:
    """Equal rows are interchangeable, so their count among themselves can tell them apart."""
    order = np.lexsort([*tie_breaks, keys])
    count = np.empty(len(keys), dtype=np.uint64)
    count[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return np.asarray(keys + mixed(count))


def _subjects(names: Vector, keys: Index, w: Vector) -> dict[str, Vector]:
    """A subject's key is the least of its rows'. A row with no name is a subject by itself."""
    distinct, which = np.unique(names, return_inverse=True, equal_nan=False)
    if len(distinct) == len(names):
        return {}
    least = np.full(len(distinct), np.iinfo(np.uint64).max, dtype=np.uint64)
    np.minimum.at(least, which, keys)
    return {SUBJECT: least[which], SIZE: np.bincount(which, w)[which]}
