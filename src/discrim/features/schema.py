"""The variables of a model, and the terms into which they expand.

Cases travel as a matrix of codes, with one column for each variable. A code is a number's value
or a level's position, NaN for a blank, and infinity for a cell that cannot be used.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
from msgspec import Struct

from discrim.arrays import Index, Matrix
from discrim.features.algebra import ARRAYS, Algebra, OneHot, Value
from discrim.features.terms import Cell, Term
from discrim.features.variables import Binned, Category, Grouped, Number


class Schema(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    variables: tuple[Number | Category | Binned | Grouped, ...]

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(variable.column for variable in self.variables))

    @cached_property
    def terms(self) -> list[Term]:
        return [term for j, variable in enumerate(self.variables) for term in variable.terms(j)]

    @cached_property
    def owners(self) -> Index:
        """The variable that each term belongs to."""
        return np.array([term.variable for term in self.terms], dtype=int)

    @cached_property
    def plain(self) -> bool:
        """Whether the features are the variables themselves."""
        held = any(
            isinstance(v, Number) and (v.limits or v.has_blank_values) for v in self.variables
        )
        return not held and not any(term.label for term in self.terms)

    def cells(self, ops: Algebra, codes: Iterable[Value], blanks: bool) -> Iterator[Cell]:
        """Each variable's cell. Say if there may be `blanks` or unusable cells."""
        for variable, code, step in zip(self.variables, codes, self._steps, strict=True):
            name, off_scale, stand_in = step
            blank = variable.blank(ops, code) if blanks or off_scale else None
            value = ops.let(name, variable.value(ops, code, blank, stand_in))
            yield Cell(code, False if blank is None else blank, value)

    def features(self, ops: Algebra, codes: Sequence[Value], blanks: bool) -> Iterator[Value]:
        """Each term's value."""
        cells = self.cells(ops, codes, blanks)
        return (
            term.value(ops, cell)
            for cell, own in zip(cells, self._own, strict=True)
            for term in own
        )

    @cached_property
    def _own(self) -> list[list[Term]]:
        return [list(terms) for _, terms in groupby(self.terms, attrgetter("variable"))]

    @cached_property
    def _steps(self) -> list[tuple[str, bool, float]]:
        """For each variable: its value's name, whether a number can be a blank, its stand-in."""
        return [
            (f"value {j}", isinstance(v, Number) and v.has_blank_values, v.stand_in)
            for j, v in enumerate(self.variables, 1)
        ]

    def expand(self, X: Matrix, blanks: bool = False) -> Matrix:
        """The features of these cases, with a column for each term."""
        if self.plain and not blanks:
            return X
        F, codes = np.empty((len(self.terms), len(X))), list(np.ascontiguousarray(X.T))
        for out, values in zip(F, self.features(ARRAYS, codes, blanks), strict=True):
            out[:] = values
        return F.T

    def compact(self, X: Matrix, blanks: bool) -> Matrix | OneHot:
        """The same in a form that is only good for scoring, and that spares a card its dummies."""
        if not (self.variables and all(variable.binned for variable in self.variables)):
            return self.expand(X, blanks)
        cells, ends = (
            self.cells(ARRAYS, np.ascontiguousarray(X.T), blanks),
            np.bincount(self.owners).cumsum(),
        )
        return OneHot(
            [cell.value.astype(np.intp) for cell in cells], list(map(slice, [0, *ends], ends))
        )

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
