"""Long loops say how far they are, to whoever is listening. By default nobody is."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Listener = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tracked(items: Iterable[T], doing: str, total: int | None) -> Iterable[T]:
    """`total` is None if it is not known."""
    listen = listener.get()
    return listen(items, doing, total) if listen and (total is None or total > 1) else items
