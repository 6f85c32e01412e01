"""The features that a method may use: coded, measured, and cleared of the redundant."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from discrim import limits
from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.errors import DataError, NoDiscriminantError, option
from discrim.features.blanks import settled
from discrim.features.knots import with_knots
from discrim.features.moments import Moments
from discrim.features.sample import Cases, Sample
from discrim.features.schema import Schema
from discrim.features.terms import Level, Term
from discrim.features.variables import Category

TOLERANCE = 1e-6

CONSTANT = "it is constant"
COLLINEAR = "it is collinear with earlier columns"
SEPARATES = "it separates the groups perfectly, so it is likely a copy of the group column"
SEPARATES_JOINTLY = "with earlier columns it separates the groups perfectly, which may be a leak"


@dataclass(frozen=True)
class Design:
    """`columns` are the positions of the features in use, and `whole` measures all features.

    `dropped` gives the reason for each feature that was left out. The features were `selected`
    if their merit decided which are in use.
    """

    sample: Sample
    schema: Schema
    whole: Moments
    columns: Index
    dropped: dict[int, str] = field(default_factory=dict)
    selected: bool = False

    @cached_property
    def moments(self) -> Moments:
        everything = np.array_equal(self.columns, np.arange(self.whole.m.shape[1]))
        return self.whole if everything else self.whole.only(self.columns)

    @cached_property
    def effective(self) -> Moments:
        """The moments of as many independent cases as would be equally informative, for tests."""
        return self.moments.scaled(self.sample.efficiency)

    @cached_property
    def terms(self) -> list[Term]:
        return [self.schema.terms[j] for j in self.columns]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def variables(self) -> dict[str, Index]:
        """Each variable in use, in order, with its positions among the features in use."""
        positions_of: dict[str, list[int]] = {}
        for k, term in enumerate(self.terms):
            positions_of.setdefault(term.column, []).append(k)
        return {name: np.array(positions) for name, positions in positions_of.items()}

    @property
    def reasons(self) -> dict[str, str]:
        """Why each thing was dropped: a variable if all of it went, and else a single feature."""
        used, reasons = set(self.schema.owners[self.columns].tolist()), {}
        for j, reason in sorted(self.dropped.items()):
            term = self.schema.terms[j]
            if term.variable not in used:
                # Its unseen codes are constant, whatever became of the rest.
                if reason != CONSTANT or term.column not in reasons:
                    reasons[term.column] = reason
            elif term.label and self.whole.mean[j]:  # not the number itself, nor an unseen code
                reasons[term.name] = reason
        return reasons

    @property
    def priors(self) -> Vector:
        given = self.sample.priors
        return self.whole.n / self.whole.total if given is None else given

    @cached_property
    def origin(self) -> Vector:
        """What to subtract from the numbers in use, lest a large mean drown their spread.

        It is a round figure, so that every export holds it exactly.
        """
        mean, sd, origin = self.moments.mean, self.moments.sd, np.zeros(len(self.columns))
        for k in np.flatnonzero((np.abs(mean) > 100 * sd) & (sd > 0)):
            if not self.terms[k].dummy:
                origin[k] = round(float(mean[k]), -int(np.floor(np.log10(sd[k]))))
        return origin

    @cached_property
    def matrix(self) -> "partial[Matrix]":
        """A function from cases to their features in use, less the origin."""
        return partial(_matrix, self.schema, self.sample.blanks, self.columns, self.origin)

    @cached_property
    def retained(self) -> Mask:
        """The terms that a model keeps: all of each variable in use, but no level without cases."""
        schema = self.schema
        unseen = [isinstance(term, Level) for term in schema.terms] & (self.whole.mean == 0)
        return np.asarray(np.isin(schema.owners, schema.owners[self.columns]) & ~unseen)

    def using(self, variables: Iterable[str]) -> "Design":
        positions = [k for name in variables for k in self.variables[name]]
        return replace(self, columns=self.columns[positions], selected=True)

    def without(self, bad: Mask, reason: str) -> "Design":
        if not bad.any():
            return self
        dropped = self.dropped | dict.fromkeys(self.columns[bad].tolist(), reason)
        return replace(self, columns=self.columns[~bad], dropped=dropped)

    def not_empty(self) -> "Design":
        if not len(self.columns):
            why = "; ".join(f"{name!r}: {reason}" for name, reason in [*self.reasons.items()][:8])
            raise NoDiscriminantError(
                f"No discriminant found: no predictor is left ({why}). Add others."
            )
        return self

    def constant(self, squares: Matrix) -> Mask:
        """Which features vary by no more than rounding, by these sums of squares."""
        size = np.abs(self.moments.m).max(axis=0, initial=0)
        return np.asarray(squares.diagonal() <= self.moments.total * (1e-13 * size) ** 2)

    @cached_property
    def separating(self) -> Mask:
        """Which features vary between the groups and not at all within them."""
        W, T = self.moments.W, self.moments.T
        return self.constant(W) | (W.diagonal() <= 1e-14 * T.diagonal())

    @property
    def wide(self) -> bool:
        """Whether there are too many features for their pooled covariance to have an inverse."""
        return len(self.columns) > self.moments.dof

    def independent(self, squares: Matrix, prefer: Collection[str] = ()) -> "Design":
        """Without each feature that earlier ones explain. The variables in `prefer` go first."""
        later = [term.column not in prefer for term in self.terms]
        order = np.argsort(later, kind="stable")
        bad = dependent(squares[np.ix_(order, order)], TOLERANCE)
        return self.without(bad[np.argsort(order)], COLLINEAR)

    @cached_property
    def per_group_moments(self) -> Moments:
        """The moments of the features in use, with each group's own scatter."""
        if len(self.whole.S) > 1:
            return self.moments
        coded = self.sample
        if coded.blanks or len(self.schema.terms) != len(coded.schema.terms):
            coded = replace(coded, schema=self.schema, known_moments=None)
        return coded.moments(True).only(self.columns)


def _matrix(schema: Schema, blanks: bool, columns: Index, origin: Vector, cases: Cases) -> Matrix:
    F = schema.expand(cases.X, blanks)
    if not np.array_equal(columns, np.arange(F.shape[1])):
        F = F[:, columns]
    return F - origin if origin.any() else F


def dependent(squares: Matrix, tolerance: float) -> Mask:
    """Which columns the earlier ones explain, all but a share `tolerance`."""
    sd = np.sqrt(squares.diagonal())
    R = squares / np.outer(sd, sd)
    try:
        if (np.linalg.cholesky(R).diagonal() ** 2 >= tolerance).all():
            return np.zeros(len(R), dtype=bool)
    except np.linalg.LinAlgError:
        pass
    L = np.zeros_like(R)  # Cholesky again, passing over each pivot that is too small
    for j in range(len(R)):
        rest = R[j:, j] - L[j:, :j] @ L[j, :j]
        if rest[0] >= tolerance:
            L[j:, j] = rest / np.sqrt(rest[0])
    return np.asarray(L.diagonal() == 0)


def design(
    sample: Sample,
    reference: Literal["first", "usual"] = "first",
    knots: int = 0,
    per_group: bool = False,
) -> Design:
    """Code the sample from its own cases alone, and leave out constant features.

    Each category is measured against its `reference` level. `per_group` is as for `Moments`.
    """
    _check_size(sample.schema)
    whole = sample.moments(per_group and not knots)
    if not whole.finite:
        raise unusable_cell(sample)
    if not whole.n.all():
        return design(sample.among(np.flatnonzero(whole.n)), reference, knots, per_group)
    schema, whole = settled(sample, whole)
    if knots:
        _check_size(schema := with_knots(schema, sample, knots))
        # The report wants each group's own scatter, and here another pass would be dear.
        own = per_group or (not sample.in_fold and len(sample.groups) <= 10)
        whole = replace(sample, schema=schema, known_moments=None).moments(own)
    used = np.ones(len(schema.terms), dtype=bool)
    for j, variable in enumerate(schema.variables):
        if isinstance(variable, Category):
            terms = np.flatnonzero(schema.owners == j)
            used[terms] = whole.mean[terms] > 0
            seen = used[terms[: len(variable.levels)]]
            if seen.sum() > 1:
                used[terms[variable.usual if reference == "usual" else seen.argmax()]] = False
            elif variable.missing_indicator:  # a tick is measured against its absence
                used[terms[-1]] = False
    full = Design(sample, schema, whole, np.flatnonzero(used))
    return full.without(full.constant(full.moments.T), CONSTANT)


def _check_size(schema: Schema) -> None:
    size = len(schema.terms) - sum(variable.missing_indicator for variable in schema.variables)
    if size > limits.FEATURES:
        raise DataError(
            f"The predictors expand to {size:,} numbers, pieces and levels; the limit is "
            f"{limits.FEATURES:,}. Use fewer predictors, or merge the levels of large categories."
        )


def unusable_cell(sample: Sample) -> DataError:
    """Names the first blank, if the sample allows none, or else the largest value."""
    blank_size = 0 if sample.blanks else np.inf

    def worst(cases: Cases) -> list[tuple[float, int, int, float]]:
        if not cases.X.size:
            return []
        size = np.nan_to_num(np.abs(cases.X), nan=blank_size, posinf=np.inf)
        i, j = np.unravel_index(size.argmax(), size.shape)
        return [(-size[i, j], int(cases.row[i]), int(j), float(cases.X[i, j]))]

    _, row, j, value = min(sample.cases.total(worst))
    where = f"Column {sample.schema.names[j]!r}, row {row}"
    if np.isnan(value):
        return DataError(
            f"{where} is blank (NaN). Fill it in, or give {option('missing', 'fill')}."
        )
    return DataError(f"{where}: {value} is too large to work with. Correct it, or change units.")
