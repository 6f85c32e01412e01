"""Cases of known group, as numbers, wherever their rows live."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Literal

import numpy as np

from discrim.arrays import Index, Matrix, Vector, rows_at
from discrim.data.moments import Moments
from discrim.data.schema import Schema
from discrim.partitions import Partitions

Missing = Literal["drop", "fill", "level"]


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Runs of rows small enough to stay in the processor's cache through one step of a pass."""
    size = max(2048, min(2**16, 2**20 // max(columns, 1)))
    count = max(1, -(-rows // size))
    return (slice(rows * k // count, rows * (k + 1) // count) for k in range(count))


@dataclass(frozen=True)
class Cases:
    """One partition: variables `X`, groups `y`, weights `w` and row numbers from 1.

    A case of weight 0 is absent. `extras` holds other columns that a method asked for.
    """

    X: Matrix
    y: Index
    w: Vector
    row: Index
    extras: dict[str, Vector] = field(default_factory=dict)

    def __getitem__(self, i: Index | slice) -> "Cases":
        extras = {name: values[i] for name, values in self.extras.items()}
        X = self.X[i] if isinstance(i, slice) or i.dtype == bool else rows_at(self.X, i)
        return Cases(X, self.y[i], self.w[i], self.row[i], extras)


@dataclass(frozen=True)
class Sample:
    """Cases, and what the analyst knows about their groups.

    `priors` (g,) is None for proportional. `costs[i, j]` is that of putting group i in group j.
    `order` lists the labels from low to high, if they have an order. With `repeats`, a weight
    counts cases; otherwise it is a sampling weight of mean 1.
    """

    schema: Schema
    groups: tuple[str, ...]
    cases: Partitions[Cases]
    missing: Missing = "drop"
    repeats: bool = True
    order: tuple[str, ...] | None = None
    priors: Vector | None = None
    costs: Matrix | None = None
    # Gives the moments without a pass. Whatever changes the cases must reset it.
    known_moments: Callable[[bool], Moments] | None = None

    @property
    def blanks(self) -> bool:
        return self.missing != "drop"

    @cached_property
    def moments(self) -> Callable[[bool], Moments]:
        """Of the schema's features, given whether to keep each group's scatter apart."""
        measure = partial(moments_of, self.schema, self.blanks, len(self.groups))
        cases = self.cases
        return cache(self.known_moments or (lambda apart: cases.total(partial(measure, apart))))

    @cached_property
    def counts(self) -> Matrix:
        """Each group's rows, weight and squared weight: shape (3, g)."""
        return self.cases.total(partial(_counts, len(self.groups)))

    @property
    def rows(self) -> int:
        return int(self.counts[0].sum())

    def mapped(self, f: Callable[[Cases], Cases]) -> "Sample":
        return replace(self, cases=self.cases.held().map(f), known_moments=None)

    def weighted(self, weights: Callable[[Cases], Vector]) -> "Sample":
        # Lazily, because a method that needs only the known moments never looks at the cases.
        cases = self.cases.lazily(lambda cases: replace(cases, w=weights(cases)))
        return replace(self, cases=cases, known_moments=None)

    def among(self, kept: Index) -> "Sample":
        """With only the groups at positions `kept`."""
        position = np.full(len(self.groups), -1)
        position[kept] = np.arange(len(kept))

        def relabel(cases: Cases) -> Cases:
            y = position[cases.y]
            return replace(cases, y=np.maximum(y, 0), w=cases.w * (y >= 0))

        groups = tuple(self.groups[k] for k in kept)
        return replace(
            self.mapped(relabel),
            groups=groups,
            order=self.order and tuple(label for label in self.order if label in groups),
            priors=None if self.priors is None else self.priors[kept] / self.priors[kept].sum(),
            costs=None if self.costs is None else self.costs[np.ix_(kept, kept)],
        )


def moments_of(schema: Schema, blanks: bool, g: int, apart: bool, cases: Cases) -> Moments:
    return Moments.of(schema.expand(cases.X, blanks), cases.y, cases.w, g, apart)


def _counts(g: int, cases: Cases) -> Matrix:
    return np.array([np.bincount(cases.y, v, g) for v in (cases.w > 0, cases.w, cases.w**2)])
