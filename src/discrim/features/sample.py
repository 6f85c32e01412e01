"""Cases of known group, as numbers, wherever their rows live."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from discrim.arrays import Index, Matrix, Vector, rows_at
from discrim.features.moments import Moments
from discrim.features.schema import Schema
from discrim.features.variables import Category
from discrim.lazy import Memo
from discrim.partitions import Partitions
from discrim.tables import group_named
from discrim.tables.cells import in_order
from discrim.tables.roles import Missing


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

    @classmethod
    def joined(cls, pieces: Sequence["Cases"]) -> "Cases":
        X, y, w, row = map(
            np.concatenate, zip(*((x.X, x.y, x.w, x.row) for x in pieces), strict=True)
        )
        extras = {key: np.concatenate([x.extras[key] for x in pieces]) for key in pieces[0].extras}
        return cls(X, y, w, row, extras)

    def part(self, k: int, count: int) -> "Cases":
        return self[len(self.y) * k // count : len(self.y) * (k + 1) // count]

    def __getitem__(self, i: Index | slice) -> "Cases":
        extras = {name: values[i] for name, values in self.extras.items()}
        X = self.X[i] if isinstance(i, slice) or i.dtype == bool else rows_at(self.X, i)
        return Cases(X, self.y[i], self.w[i], self.row[i], extras)


@dataclass(frozen=True)
class Sample:
    """Cases, and what the analyst knows about their groups.

    `missing` is the policy on blanks, and `blanks` says whether there are any. The rule from a
    `screened` sample guards itself against odd new cases. `priors` (g,) is
    None for proportional; if they were stated as shares, they are the `population`'s too.
    `costs[i, j]` is that of putting group i in group j. Unequal weights and repeated subjects
    leave the cases as informative as `efficiency` times as many independent ones.
    `order` lists the labels from low to high, if they have an order. With `frequency_weights`, a
    weight counts cases; otherwise it is a sampling weight of mean 1. `column` names the groups'
    column, and `seed` decides whatever is drawn from the cases at random. The cases are
    `in_fold` if they are one fold's training cases. `incumbent` names the column of an existing
    score, and `trait` is a protected one's; both are among the extras, with NaN for a blank.
    """

    schema: Schema
    groups: tuple[str, ...]
    cases: Partitions[Cases]
    missing: Missing = "drop"
    blanks: bool = False
    screened: bool = False
    frequency_weights: bool = True
    order: tuple[str, ...] | None = None
    priors: Vector | None = None
    population: Vector | None = None
    costs: Matrix | None = None
    efficiency: float = 1
    column: str = "group"
    seed: int = 0
    in_fold: bool = False
    incumbent: str | None = None
    trait: Category | None = None
    # Gives the moments without a pass. Whatever changes the cases must reset it.
    known_moments: Callable[[bool], Moments] | None = None

    @cached_property
    def moments(self) -> Callable[[bool], Moments]:
        """Of the schema's features, given whether to keep each group's own scatter."""
        measure = partial(moments_of, self.schema, self.blanks, len(self.groups))
        cases = self.cases
        return Memo(self.known_moments or (lambda own: cases.total(partial(measure, own))))

    @cached_property
    def counts(self) -> Matrix:
        """Each group's rows, weight and squared weight: shape (3, g)."""
        return self.cases.total(partial(_counts, len(self.groups)))

    @property
    def rows(self) -> int:
        return int(self.counts[0].sum())

    @property
    def ranks(self) -> Index:
        """Each group's place in sorted order, which does not depend on a file's own."""
        place = {label: k for k, label in enumerate(in_order(self.groups))}
        return np.array([place[label] for label in self.groups])

    def position(self, name: object) -> int:
        """Of the group that the user means by this name."""
        return self.groups.index(group_named(name, self.groups))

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
        priors = None if self.priors is None else self.priors[kept] / self.priors[kept].sum()
        return replace(
            self.mapped(relabel),
            groups=groups,
            order=self.order and tuple(label for label in self.order if label in groups),
            priors=priors,
            population=None if self.population is None else priors,
            costs=None if self.costs is None else self.costs[np.ix_(kept, kept)],
        )


def moments_of(schema: Schema, blanks: bool, g: int, per_group: bool, cases: Cases) -> Moments:
    return Moments.of(schema.expand(cases.X, blanks), cases.y, cases.w, g, per_group)


def _counts(g: int, cases: Cases) -> Matrix:
    if (cases.w == 1).all():
        return np.tile(np.bincount(cases.y, minlength=g) + 0.0, (3, 1))
    return np.array([np.bincount(cases.y, v, g) for v in (cases.w > 0, cases.w, cases.w**2)])
