"""The variables of a model, and the features into which they expand.

Cases travel as a matrix with one column for each variable. It holds a number's value or a
level's position, NaN for a blank, and infinity for a cell that cannot be used.
"""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from discrim.arrays import Index, Matrix


class Variable(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True, kw_only=True):
    """With `gap`, a blank is information and has a feature of its own.

    The rest is the training file's codebook: the variable's `title`, the codes that meant
    `missing`, and the `labels` of its codes. New cases are read the same way.
    """

    name: str
    gap: bool = False
    title: str = ""
    missing: tuple[str, ...] = ()
    labels: dict[str, str] = {}


class Number(Variable, frozen=True, tag="number", kw_only=True):
    """`mean` stands in for a blank. `knots` cut the range into pieces, each with its own slope."""

    mean: float = 0.0
    knots: tuple[float, ...] = ()


class Category(Variable, frozen=True, tag="category", kw_only=True):
    """`usual` is the position of the commonest level, which stands in for a blank."""

    levels: Annotated[tuple[str, ...], Meta(min_length=1)]
    usual: Annotated[int, Meta(ge=0)] = 0

    @property
    def spellings(self) -> dict[str, int]:
        """The position of the level that each text stands for: its name, or else its code."""
        position = {level: k for k, level in enumerate(self.levels)}
        codes = {code: position[text] for code, text in self.labels.items() if text in position}
        truths = {
            "01"[x.lower() == "true"]: k
            for x, k in position.items()
            if x.lower() in ("true", "false")
        }
        return truths | codes | position


class Feature(NamedTuple):
    """A number held between `low` and `high`, or 1 for a `level` or for a blank (`gap`)."""

    name: str
    variable: int
    low: float = -np.inf
    high: float = np.inf
    level: int | None = None
    gap: bool = False

    @property
    def dummy(self) -> bool:
        return self.gap or self.level is not None


class Schema(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    variables: tuple[Number | Category, ...]

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def features(self) -> list[Feature]:
        return [f for j, variable in enumerate(self.variables) for f in _features(variable, j)]

    @cached_property
    def owners(self) -> Index:
        """The variable that each feature belongs to."""
        return np.array([feature.variable for feature in self.features], dtype=int)

    @cached_property
    def plain(self) -> bool:
        """Whether the features are the variables themselves."""
        return all(isinstance(v, Number) and not (v.knots or v.gap) for v in self.variables)

    def expand(self, X: Matrix, blanks: bool = False) -> Matrix:
        """The features of cases with no unusable cell. Say if there may be `blanks`."""
        blank = np.isnan(X) if blanks else None
        if blank is not None:
            X = np.where(blank, [stand_in(variable) for variable in self.variables], X)
        if self.plain:
            return X
        F, columns = np.empty((len(self.features), len(X))), np.ascontiguousarray(X.T)
        for out, feature in zip(F, self.features, strict=True):
            if feature.gap:
                out[:] = 0 if blank is None else blank[:, feature.variable]
            elif feature.level is not None:
                out[:] = columns[feature.variable] == feature.level
            else:
                np.clip(columns[feature.variable], feature.low, feature.high, out=out)
        return F.T

    def adopt(self, X: Matrix, coded_by: "Schema") -> Matrix:
        """Cases coded by a schema that has these variables and perhaps more, recoded for this."""
        if self.names != coded_by.names:
            X = X[:, [coded_by.names.index(name) for name in self.names]]
        if self.plain:
            return X
        for j, mine in enumerate(self.variables):
            theirs = coded_by.variables[coded_by.names.index(mine.name)]
            if not isinstance(mine, Category) or not isinstance(theirs, Category):
                continue
            if mine.levels != theirs.levels:
                position = {level: k for k, level in enumerate(mine.levels)}
                codes = np.array([position.get(level, np.inf) for level in theirs.levels])
                X, known = X.copy(), np.isfinite(X[:, j])
                X[known, j] = codes[X[known, j].astype(int)]
        return X


def stand_in(variable: Number | Category) -> float:
    """What a blank is coded as. A category with a gap then has none of its levels."""
    if isinstance(variable, Number):
        return variable.mean
    return -1 if variable.gap else variable.usual


def _features(variable: Number | Category, j: int) -> list[Feature]:
    name = variable.name
    if isinstance(variable, Category):
        found = [Feature(f"{name}[{level}]", j, level=k) for k, level in enumerate(variable.levels)]
    elif variable.knots:
        pieces = pairwise([-np.inf, *variable.knots, np.inf])
        found = [Feature(f"{name}[{_span(*piece)}]", j, *piece) for piece in pieces]
    else:
        found = [Feature(name, j)]
    return found + ([Feature(f"{name}[(blank)]", j, gap=True)] if variable.gap else [])


def _span(low: float, high: float) -> str:
    if low == -np.inf:
        return f"up to {high:.12g}"
    return f"above {low:.12g}" if high == np.inf else f"{low:.12g} to {high:.12g}"
