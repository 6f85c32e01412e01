"""An LP with named conditions: which of them conflict, and what each one costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, islice
from operator import add
from zlib import crc32

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import OptionError, listed
from discrim.partitions import InMemory
from discrim.solver import Rows, Solution, Start, Status, TallLP, Terms, solve


@dataclass(frozen=True)
class Constraint:
    """A named condition as side terms. A unit rise in its bound raises their r by `rate`."""

    name: str
    terms: Terms
    rate: Vector

    @classmethod
    def of(cls, name: str, A: Matrix, sign: int, bound: Vector | float) -> "Constraint":
        """A·z is at least (`sign` 1), at most (−1) or exactly (0) the bound."""
        A = np.atleast_2d(A)
        size = np.abs(A).max(axis=1)
        rate = (sign or 1) / np.where(size > 0, size, 1)
        make = Terms.at_least if sign else Terms.equal
        return cls(name, make(A * rate[:, None], bound * rate), rate)


def constrained(lp: TallLP, constraints: Sequence[Constraint]) -> TallLP:
    return replace(lp, side=reduce(add, (x.terms for x in constraints), lp.side))


def tie_break(names: Sequence[str]) -> Vector:
    """Breaks ties between optima by the features' names, so that column order does not."""
    return 1 + np.sin([crc32(name.encode()) for name in names]) / 8


def clash(lp: TallLP, constraints: Sequence[Constraint]) -> bool:
    """Whether they cannot all hold. The cases can always be satisfied, so they play no part."""
    no_rows = InMemory([Rows(np.empty((0, len(lp.c))), np.zeros((1, 1)), np.empty(0))])
    bare = replace(lp, c=0 * lp.c, rows=no_rows)
    return solve(constrained(bare, constraints)).status is Status.INFEASIBLE


def smallest_conflict(lp: TallLP, constraints: Sequence[Constraint]) -> Sequence[Constraint]:
    """A smallest set of them that cannot all hold."""
    needed = list(constraints)
    for constraint in constraints:
        if clash(lp, rest := [other for other in needed if other is not constraint]):
            needed = rest
    # None of these can be spared, but a different set may be smaller still.
    smaller = (s for size in range(1, len(needed)) for s in combinations(constraints, size))
    return next((some for some in islice(smaller, 2000) if clash(lp, some)), needed)


def conflict(smallest: Sequence[Constraint]) -> OptionError:
    names = list(dict.fromkeys(constraint.name for constraint in smallest))
    if len(smallest) == 1:
        return OptionError(
            f"The condition {names[0]!r} cannot hold: the weights it names are fixed at 0, as "
            "they belong to a reference level or to a column that was left out. Drop it."
        )
    return OptionError(f"These conditions conflict: {listed(names, 20)}. Drop or loosen one.")


def prices(
    lp: TallLP, constraints: Sequence[Constraint], solution: Solution, near: Start
) -> dict[str, float]:
    """Each condition's shadow price: the objective's change for a unit rise in its bound.

    A weight held at 0 also sits on the penalty's kink, where the dual is not unique. So each
    price is read with its condition loosened by a hair, and says what loosening gains.
    """
    end, prices = len(lp.side), dict[str, float]()
    for constraint in constraints:
        end += len(constraint.terms)
        hair = 1e-6 * np.abs(constraint.rate) / np.abs(constraint.rate).max()
        eased = replace(constraint.terms, r=constraint.terms.r - hair)
        others = [replace(x, terms=eased) if x is constraint else x for x in constraints]
        again = solve(constrained(lp, others), near)
        duals = (again if again.status is Status.OPTIMAL else solution).duals
        price = float(duals[end - len(eased) : end] @ constraint.rate)
        prices[constraint.name] = prices.get(constraint.name, 0) + price
    return prices
