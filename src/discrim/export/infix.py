"""Arithmetic as most languages write it, with only the brackets that it needs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from discrim.export import nodes
from discrim.export.nodes import Binary, Expression, Weight
from discrim.features import HUGE

# How tightly each kind of expression binds.
CHOICE, OR, AND, COMPARISON, SUM, PRODUCT, ATOM = range(7)
_BINDING = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


class Spelled(NamedTuple):
    text: str
    binding: int = ATOM


class Infix(ABC):
    """An expression among the `names` is spelled by its name."""

    operators: ClassVar[Mapping[str, str]]  # those that are not spelled as in a program

    def __init__(self) -> None:
        self.names: dict[Expression, str] = {}

    @abstractmethod
    def other(self, x: Expression) -> Spelled:
        """All but numbers and operators."""

    def __call__(self, x: Expression, within: int = CHOICE) -> str:
        text, binding = self._spelled(x)
        return f"({text})" if binding < within else text

    def terms(self, x: Expression) -> Iterator[str]:
        """The terms of a sum, each after the first with its sign."""
        match x:
            case Binary("+" | "-" as sign, left, right) if x not in self.names:
                yield from self.terms(left)
                term = self(right, PRODUCT)
                if term.startswith("-"):
                    sign, term = "-" if sign == "+" else "+", term[1:]
                yield f"{sign} {term}"
            case _:
                yield self(x, SUM)

    def _spelled(self, x: Expression) -> Spelled:
        if x in self.names:
            return Spelled(self.names[x])
        match x:
            case Weight(value):
                return number(value)
            case int() | float():
                return number(x)
            case Binary("and", left, Binary(">", nodes.Code(), bar)) if bar == -HUGE:
                return self._spelled(left)  # no code is so low
            case Binary("+" | "-"):
                return Spelled(" ".join(self.terms(x)), SUM)
            case Binary("*", left, -1):
                return Spelled(f"-{self(left, ATOM)}", PRODUCT)
            case Binary("*", left, Weight() as weight):
                return Spelled(f"{self(weight)} * {self(left, ATOM)}", PRODUCT)
            case Binary("or", left, right):
                sides = (self(a, COMPARISON if _is(a, "and") else OR) for a in (left, right))
                return Spelled(f" {self.operators.get('or', 'or')} ".join(sides), OR)
            case Binary(name, left, right):
                binding, sign = _BINDING.get(name, COMPARISON), self.operators.get(name, name)
                return Spelled(f"{self(left, binding)} {sign} {self(right, binding + 1)}", binding)
        return self.other(x)


def _is(x: Expression, operator: str) -> bool:
    return isinstance(x, Binary) and x.operator == operator and not _is_trivial(x.right)


def _is_trivial(x: Expression) -> bool:
    return isinstance(x, Binary) and x.right == -HUGE


def number(x: float) -> Spelled:
    """With every digit, so that a case on a boundary falls as it does in `classify`.

    >>> [number(x).text for x in (2.0, -0.0, 1e101, -1e-9, 0.1 + 0.2)]
    ['2', '0', '1e101', '-1e-9', '0.30000000000000004']
    """
    text = str(int(x)) if abs(x) < 1e15 and x == int(x) else repr(float(x))
    return Spelled(text.replace("e+", "e").replace("e-0", "e-"), PRODUCT if x < 0 else ATOM)
