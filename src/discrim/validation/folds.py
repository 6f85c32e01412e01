"""A sample dealt into folds, and the training samples that some of the folds make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from discrim import limits
from discrim.arrays import Index, rows_at
from discrim.features import Cases, Moments, Sample
from discrim.lazy import Memo

SMALL = 2**20  # numbers


@dataclass(frozen=True)
class Folds:
    """`dealt` has each row's fold, from 0 to `count` − 1, among its extras under `column`."""

    dealt: Sample
    column: str
    count: int

    @cached_property
    def moments(self) -> Callable[[bool], tuple[Moments, ...]]:
        """Of each fold, given whether to keep each group's own scatter."""
        dealt, column, count = self.dealt, self.column, self.count
        expand, g = partial(dealt.schema.expand, blanks=dealt.blanks), len(dealt.groups)

        def measure(per_group: bool, cases: Cases) -> tuple[Moments, ...]:
            order, spans = arranged(cases.extras[column], count, cases.y)
            F, y, w = expand(rows_at(cases.X, order)), cases.y[order], cases.w[order]
            return tuple(Moments.of(F[i], y[i], w[i], g, per_group) for i in spans)

        passes = Memo[bool, tuple[Moments, ...]](
            lambda own: dealt.cases.total(partial(measure, own))
        )
        # If the groups' own scatters are small they cost nothing more, and a report will want them.
        cells = count * g
        small = cells * len(dealt.schema.terms) ** 2 <= SMALL and dealt.rows > 20_000 * cells
        pooled = Memo[bool, tuple[Moments, ...]](lambda _: tuple(x.pooled for x in passes(True)))
        return lambda per_group: pooled(False) if small and not per_group else passes(per_group)

    def summed(self, folds: Iterable[int]) -> Callable[[bool], Moments]:
        """The moments of some folds together, which take no further pass."""
        chosen, moments = list(folds), self.moments
        return lambda per_group: reduce(add, (moments(per_group)[k] for k in chosen))

    def without(self, fold: int) -> Sample:
        column = self.column
        rest = self.dealt.weighted(lambda cases: cases.w * (cases.extras[column] != fold))
        return replace(rest, known_moments=self.summed(set(range(self.count)) - {fold}))


def arranged(fold: Index, count: int, within: Index | None = None) -> tuple[Index, list[slice]]:
    """The cases' positions fold by fold, and perhaps in order `within` each, and each one's span.

    Taking all the rows in that order at once is far quicker than taking each fold's by itself.
    """
    ends = np.bincount(fold, minlength=count).cumsum().tolist()
    keys = (
        fold if within is None else fold.astype(np.int16) * limits.GROUPS + within.astype(np.int16)
    )
    return np.argsort(keys, kind="stable"), list(map(slice, [0, *ends], ends))
