"""Partitions on this machine: held in memory, or loaded one at a time."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from discrim.partitions.spill import Spill
from discrim.partitions.threads import side_by_side
from discrim.progress import tracked

T = TypeVar("T")
R = TypeVar("R")
STREAMS = 3  # pieces from disk that are worked on at once, whatever the cores


class Partitions(ABC, Generic[T]):
    """Pieces of one table, in order.

    A function given to `map`, `each` or `total` receives a piece and then, as with the built-in
    `map`, one item from each further iterable. It may run in another process, so it should
    close over small things only.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def map(self, f: Callable[..., R], *others: Iterable[Any]) -> "Partitions[R]":
        """The pieces transformed, wherever they live."""

    @abstractmethod
    def each(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        """One pass: the result for each piece, brought here."""

    @abstractmethod
    def first(self, f: Callable[[T], R]) -> R:
        """The result for the first piece alone."""

    def lazily(self, f: Callable[[T], R]) -> "Partitions[R]":
        """As `map`, but taking no memory until the result is `held`."""
        return self.map(f)

    def held(self) -> "Partitions[T]":
        """The same pieces, worked out now if their source is in memory."""
        return self

    def persist(self) -> "Partitions[T]":
        """The same pieces, made cheap to pass over again."""
        return self

    def cut(self, part: Callable[[T, int, int], R], count: int) -> "Partitions[R]":
        """Pieces on disk are large, so each gives `count` parts for work that swells them.

        `part` takes a piece, which of its parts is wanted, and how many it has.
        """
        return self.map(lambda piece: part(piece, 0, 1))

    def at_once(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        """As `each`, for a caller that takes all the results at once. It may use every core."""
        return self.each(f, *others)

    def total(self, f: Callable[..., R], *others: Iterable[Any]) -> R:
        """One pass whose results add up; tuples add item by item."""
        return reduce(_add, self.at_once(f, *others))


def _add(a: Any, b: Any) -> Any:
    return tuple(map(_add, a, b)) if type(a) is tuple else operator.add(a, b)


class InMemory(Partitions[T]):
    def __init__(self, pieces: Iterable[T]) -> None:
        self.pieces = list(pieces)

    def __len__(self) -> int:
        return len(self.pieces)

    def map(self, f: Callable[..., R], *others: Iterable[Any]) -> Partitions[R]:
        return InMemory(self.at_once(f, *others))

    def each(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return map(f, self.pieces, *others)

    def at_once(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return side_by_side(f, self.pieces, *others)

    def first(self, f: Callable[[T], R]) -> R:
        return f(self.pieces[0])

    def lazily(self, f: Callable[[T], R]) -> Partitions[R]:
        return _Derived([partial(f, piece) for piece in self.pieces])


class Streamed(Partitions[T]):
    """Pieces that are loaded afresh in every pass, so that only a few are in memory."""

    def __init__(self, loaders: Sequence[Callable[[], T]]) -> None:
        self.loaders = loaders

    def __len__(self) -> int:
        return len(self.loaders)

    def map(self, f: Callable[..., R], *others: Iterable[Any]) -> Partitions[R]:
        jobs = zip(self.loaders, *others, strict=False)
        alike: type[Streamed[Any]] = type(self)
        return alike([partial(_apply, f, *job) for job in jobs])

    def each(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return map(
            partial(_apply, f), tracked(self.loaders, "Passing over rows", len(self)), *others
        )

    def at_once(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return self._side_by_side("Passing over rows", f, *others)

    def _side_by_side(self, doing: str, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        results = side_by_side(partial(_apply, f), self.loaders, *others, most=STREAMS)
        return iter(tracked(results, doing, len(self)))

    def first(self, f: Callable[[T], R]) -> R:
        return f(self.loaders[0]())

    def cut(self, part: Callable[[T, int, int], R], count: int) -> Partitions[R]:
        return Streamed(
            [partial(_apply, part, load, k, count) for load in self.loaders for k in range(count)]
        )

    def persist(self) -> Partitions[T]:
        spill = Spill()
        list(self._side_by_side("Coding rows", spill.write, range(len(self))))
        return Streamed([partial(spill.read, i) for i in range(len(self))])


class _Derived(Streamed[T]):
    """Pieces worked out from ones in memory."""

    def each(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return map(partial(_apply, f), self.loaders, *others)

    def at_once(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        return side_by_side(partial(_apply, f), self.loaders, *others)

    def held(self) -> Partitions[T]:
        return InMemory(self.at_once(lambda piece: piece))


def _apply(f: Callable[..., R], load: Callable[[], Any], *args: Any) -> R:
    return f(load(), *args)
