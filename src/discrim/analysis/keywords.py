"""From a caller's keyword arguments to checked sets of options."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, get_args

from discrim.errors import DataError, OptionError, find, listed, require

T = TypeVar("T")


def _take(kind: type[T], given: dict[str, Any]) -> T:
    """A set of options, made of those in `given` that belong to it."""
    types: dict[str, Any] = kind.__annotations__
    wanted = [name for name in types if given.get(name) is not None]
    return kind(**{name: _checked(name, given[name], types[name]) for name in wanted})


def _checked(name: str, value: Any, kind: Any) -> Any:
    origin = getattr(kind, "__origin__", None)
    if origin is Literal:
        require(
            value in get_args(kind), f"{name} is one of {listed(get_args(kind))}, not {value!r}."
        )
    elif kind in (int, int | None):
        require(isinstance(value, Integral), f"{name} must be a whole number, not {value!r}.")
    elif kind in (float, float | None):
        require(isinstance(value, Real), f"{name} must be a number, not {value!r}.")
    elif name in ("weight", "frequency", "id", "pool"):
        require(isinstance(value, str), f"{name} must be the name of a column.")
    elif name in ("h", "k"):
        require(isinstance(value, str | Real), f"{name} must be a number or the name of a column.")
    elif name in ("raises", "lowers") and isinstance(value, Mapping):
        return [f"{group}: {x}" for group, xs in value.items() for x in _checked(name, xs, kind)]
    return [value] if origin is Sequence and isinstance(value, str) else value


def sort_out(given: dict[str, Any], *kinds: Any) -> list[Any]:
    """Keyword arguments as one set of options of each kind."""
    known = [field.name for kind in kinds for field in fields(kind)]
    try:
        given = {find(name, known, "option"): value for name, value in given.items()}
    except DataError as error:
        raise OptionError(str(error)) from None
    return [_take(kind, given) for kind in kinds]
