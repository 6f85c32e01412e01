"""The expressions that a program is made of. A target spells each kind in its own language."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, structs

Operator = Literal["+", "-", "*", "/", ">=", ">", "<", "=", "<>", "and", "or"]


def _operator(name: Operator) -> Callable[["Node", "Expression"], "Node"]:
    return lambda x, y: x if name in "+-" and y == 0 else Binary(name, x, y)


class Node(Struct, frozen=True):
    """Python's operators on nodes build larger ones, as `Algebra` requires."""

    __add__, __sub__ = _operator("+"), _operator("-")
    __mul__, __truediv__ = _operator("*"), _operator("/")
    __ge__, __gt__, __lt__ = _operator(">="), _operator(">"), _operator("<")
    __and__, __or__ = _operator("and"), _operator("or")


Expression = Node | float | str | None


class Code(Node, frozen=True):
    """The code of variable j's cell, which the target reads in its own way."""

    j: int


class Step(Node, frozen=True):
    """The value of the program's step k."""

    k: int


class Parameter(Node, frozen=True):
    """Stands for one of a variable's own figures, in a function that several variables share."""

    name: str

    def __format__(self, _: str) -> str:
        """Marks its place in a note."""
        return f"\0{self.name}\0"


class Weight(Node, frozen=True):
    """One of the rule's own, which a workbook reads from its cell. Constants come last."""

    value: float
    row: int
    column: int


class Binary(Node, frozen=True):
    operator: Operator
    left: Expression
    right: Expression


class Call(Node, frozen=True):
    function: Literal["max", "min", "exp", "log"]
    arguments: tuple[Expression, ...]


class Where(Node, frozen=True):
    condition: Node
    then: Expression
    otherwise: Expression


class First(Node, frozen=True):
    """The position, from 0, of the first of the values that reaches the bar."""

    values: tuple[Expression, ...]
    bar: Expression


class Pick(Node, frozen=True):
    """The option at a position, from 0."""

    position: Expression
    options: tuple[Expression, ...]


class Joined(Node, frozen=True):
    """Those of the texts that are not None, with semicolons between."""

    texts: tuple[Expression, ...]


def parts(x: object) -> list[Node]:
    """The nodes that this one is made of."""
    fields = structs.astuple(x) if isinstance(x, Node) else ()
    each = (part for field in fields for part in (field if isinstance(field, tuple) else [field]))
    return [part for part in each if isinstance(part, Node)]
