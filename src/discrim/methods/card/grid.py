"""Each variable cut as finely as a card ever could, and the cases placed in those cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix, Vector, blocks
from discrim.features import ARRAYS, Binned, Cases, Category, Grouped, Sample, Schema
from discrim.features.random import subsample
from discrim.features.terms import OTHER
from discrim.methods.card.edges import candidate_edges
from discrim.partitions import InMemory, Partitions

FEWEST = 20  # cases of a level, a special code or a blank, for it to have points of its own
SOME = 40_000  # rows, half of each group, that are enough to choose the bins


@dataclass(frozen=True)
class Scale:
    """One variable's cells, which are its `variable`'s bins. `counts` is (groups, cells).

    The `regular` cells are a number's ranges, or a category's common levels. Of the others, those
    `apart` may have points of their own, and the rest are neutral. `fixed` edges were set by hand.
    """

    variable: Binned | Grouped
    counts: Matrix
    regular: Index
    apart: Index
    fixed: bool

    @classmethod
    def of(cls, variable: Binned | Grouped, counts: Matrix, blanks: bool, fixed: bool) -> "Scale":
        """With `blanks`, a blank may have points of its own."""
        n = counts.sum(axis=0)
        cells, enough = np.arange(len(n)), n >= min(FEWEST, n.sum() / 10) - 1e-6
        if isinstance(variable, Binned):
            regular = cells <= len(variable.edges)
        else:
            regular = enough & np.append(np.not_equal(variable.levels, OTHER), False)
        enough[-1] &= (blanks or _is_tick(variable)) and variable.missing_indicator
        return cls(variable, counts, cells[regular], cells[enough & ~regular], fixed)

    @property
    def ordered(self) -> bool:
        return isinstance(self.variable, Binned)

    @property
    def tick(self) -> bool:
        return _is_tick(self.variable)

    @property
    def neutral(self) -> Index:
        """The blank and the special codes that are not apart. Only a condition prices them."""
        first = len(self.regular) if self.ordered else len(self.sizes) - 1
        return np.setdiff1d(np.arange(first, len(self.sizes)), self.apart)

    @property
    def nothing(self) -> Matrix:
        """The features of a variable that is not used."""
        return np.empty((len(self.sizes), 0))

    @cached_property
    def sizes(self) -> Vector:
        return np.asarray(self.counts.sum(axis=0))

    @cached_property
    def shares(self) -> Vector:
        """Of each cell among the regular ones, whose mean points are the neutral ones."""
        shares = np.zeros(len(self.sizes))
        shares[self.regular] = self.sizes[self.regular]
        return shares / (shares.sum() or 1)

    def sd(self, features: Matrix) -> Vector:
        shares = self.sizes / self.sizes.sum()
        return np.asarray(np.sqrt(shares @ np.square(features - shares @ features)))

    def features(self, sets: Sequence[Index]) -> Matrix:
        """A 0/1 column over the cells for each set of regular ones, and for each cell apart.

        In the former, a cell that is not regular has the mean of those that are.
        """
        inside = np.zeros((len(self.sizes), len(sets)))
        for k, cells in enumerate(sets):
            inside[cells, k] = 1
        F = np.tile(self.shares @ inside, (len(inside), 1))
        F[self.regular] = inside[self.regular]
        return np.hstack([F, np.eye(len(F))[:, self.apart]])

    def steps(self, bins: Sequence[Index]) -> Matrix:
        """A feature for the step into each bin but the first, and then those of the cells apart.

        Each step marks its smaller side, which keeps the LP sparse. It is −1 there if that is the
        lower side, so that its weight is always the rise.
        """
        above = np.cumsum([self.shares[cells].sum() for cells in bins[::-1]])[::-1]
        low = above[1:] > 0.5
        sets = [np.concatenate(bins[:k] if x else bins[k:]) for k, x in enumerate(low, 1)]
        return np.asarray(self.features(sets) * np.r_[1 - 2 * low, np.ones(len(self.apart))])

    @cached_property
    def candidates(self) -> Matrix:
        """Every step of a number, or each level but the commonest; then the cells apart."""
        if self.ordered:
            return self.steps(list(self.regular[:, None]))
        return self.features([np.array([k]) for k in self.regular if k != self.shares.argmax()])


def _is_tick(variable: Binned | Grouped) -> bool:
    """Whether its blank is the answer "not ticked"."""
    return (
        isinstance(variable, Grouped) and len(variable.levels) == 1 and variable.missing_indicator
    )


@dataclass(frozen=True)
class Grid:
    """In `cases`, `X` holds each variable's cell. `n` is each group's weight in them.

    Those of a `thinned` grid are `some` that stand for the sample's, and only so many `rows`.
    """

    sample: Sample
    scales: Sequence[Scale]
    cases: Partitions[Cases]
    some: Cases
    rows: Vector

    @classmethod
    def of(
        cls, sample: Sample, names: Sequence[str], fixed: Mapping[str, Sequence[float]]
    ) -> "Grid":
        some, variables = subsample(sample, SOME), list[Binned | Grouped]()
        columns = list(map(sample.schema.names.index, names))
        for j in columns:
            v = sample.schema.variables[j]
            if isinstance(v, Category):
                variables.append(Grouped(**structs.asdict(v), bins=tuple(range(len(v.levels)))))
                continue
            x, plain = v.quantities(some.X[:, j]), structs.asdict(structs.replace(v, limits=None))
            edges = fixed.get(v.name) or candidate_edges(x, some.w, some.w.sum())
            whole = not np.nansum(x % 1)
            variables.append(Binned(**plain, edges=tuple(edges), whole=whole))
        schema = Schema(tuple(variables))
        place = partial(_placed, schema, columns, sample.blanks)
        cases = sample.cases.lazily(place).held().persist()
        widths = np.bincount(schema.owners).tolist()
        counts = cases.total(partial(_counts, widths))
        blanks = sample.missing in ("auto", "level")
        scales = [
            Scale.of(v, own, blanks, v.name in fixed)
            for v, own in zip(variables, counts, strict=True)
        ]
        return cls(sample, scales, cases, place(some), sample.counts[0])

    @property
    def schema(self) -> Schema:
        return Schema(tuple(scale.variable for scale in self.scales))

    @cached_property
    def thinned(self) -> "Grid":
        some, rows = self.some, np.bincount(self.some.y, minlength=2)
        factors = self.n / np.bincount(some.y, some.w, 2)
        some = replace(some, w=some.w * factors[some.y])
        pieces = [some[i] for i in blocks(len(some.y), 32)]
        return replace(self, cases=InMemory(pieces), some=some, rows=rows)

    @cached_property
    def n(self) -> Vector:
        return np.asarray(self.scales[0].counts.sum(axis=1))

    @property
    def n_e(self) -> float:
        """The size of an evenly split sample that would be as informative."""
        n = self.n * self.rows / self.sample.counts[0]
        return float(4 * n.prod() / n.sum())

    def cells_of(self, X: Matrix) -> Matrix:
        """For cases that are coded as the sample's."""
        columns = list(map(self.sample.schema.names.index, self.schema.names))
        return _cells(self.schema, columns, True, X)


def _cells(schema: Schema, columns: list[int], blanks: bool, X: Matrix) -> Matrix:
    cells = np.empty((len(columns), len(X)), np.min_scalar_type(np.bincount(schema.owners).max()))
    codes = (np.ascontiguousarray(X[:, j]) for j in columns)
    for out, cell in zip(cells, schema.cells(ARRAYS, codes, blanks), strict=True):
        out[:] = cell.value
    return cells.T


def _placed(schema: Schema, columns: list[int], blanks: bool, cases: Cases) -> Cases:
    cases = cases if cases.w.all() else cases[np.flatnonzero(cases.w)]
    return replace(cases, X=_cells(schema, columns, blanks, cases.X))


def _counts(widths: list[int], cases: Cases) -> tuple[Matrix, ...]:
    return tuple(
        np.bincount(cases.y * width + cell, cases.w, 2 * width).reshape(2, width)
        for cell, width in zip(cases.X.T, widths, strict=True)
    )
