"""The terms into which a variable expands. A term's value for a case is one feature."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf, nan
from typing import ClassVar, NamedTuple

from discrim.features.algebra import Algebra, Value

BLANK, OTHER = "(blank)", "(other)"


class Cell(NamedTuple):
    """`code` is a cell as it was read, and `blank` the condition that it counts as a blank.

    `value` is the code held within any limits, or else the stand-in if it is no quantity or level.
    """

    code: Value
    blank: Value
    value: Value


@dataclass(frozen=True)
class Term(ABC):
    """Of the variable called `column`, at position `variable`. `label` tells its terms apart.

    A `dummy` is 0 or 1, and a condition names it by its label.
    """

    variable: int
    column: str
    label: str
    dummy: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return f"{self.column}[{self.label}]" if self.label else self.column

    @abstractmethod
    def value(self, ops: Algebra, cell: Cell) -> Value: ...


@dataclass(frozen=True)
class Piece(Term):
    """A number held between two knots. With none, it is the number itself."""

    low: float = -inf
    high: float = inf

    def value(self, ops: Algebra, cell: Cell) -> Value:
        return ops.clip(cell.value, self.low, self.high) if self.label else cell.value


@dataclass(frozen=True)
class Level(Term):
    """Whether a category has the level whose position is `code`."""

    code: int
    dummy = True

    def value(self, ops: Algebra, cell: Cell) -> Value:
        return ops.indicator(ops.equal(cell.value, self.code))


@dataclass(frozen=True)
class Bin(Level):
    """A row of a card. Its `phrase` follows the variable's name, as in "income under 90"."""

    phrase: str


@dataclass(frozen=True)
class MissingIndicator(Term):
    """Whether a number is blank."""

    code: float = nan
    dummy = True

    def value(self, ops: Algebra, cell: Cell) -> Value:
        return ops.indicator(cell.blank)


@dataclass(frozen=True)
class Special(Term):
    """Whether a number's cell holds this `code`, which is no quantity."""

    code: float
    dummy = True

    def value(self, ops: Algebra, cell: Cell) -> Value:
        return ops.indicator(ops.equal(cell.code, self.code))
