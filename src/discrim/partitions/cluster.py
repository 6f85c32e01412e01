"""Partitions on Dask. Rows stay with the workers, which rebuild any that a lost worker held."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from discrim.errors import DiscrimError
from discrim.partitions.local import Partitions

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 5  # seconds to wait for a scheduler, and then for its first worker


def _dask() -> Any:
    try:
        import dask
    except ImportError:
        raise DiscrimError("A cluster needs Dask. Install discrim with its 'dask' extra.") from None
    return dask


class _Call:
    """Hides a function and its arguments from Dask, which would search them for tasks."""

    def __init__(self, f: Callable[..., Any], args: Sequence[Any] = ()) -> None:
        self.f, self.args = f, args

    def __call__(self, *piece: Any) -> Any:
        return self.f(*piece, *self.args)


class OnCluster(Partitions[T]):
    def __init__(self, pieces: Sequence[Any]) -> None:
        """`pieces` are `dask.delayed` values."""
        self.pieces = pieces

    @classmethod
    def loading(cls, loaders: Sequence[Callable[[], T]]) -> "OnCluster[T]":
        return cls([_task(load)() for load in loaders])

    def __len__(self) -> int:
        return len(self.pieces)

    def map(self, f: Callable[..., R], *others: Iterable[Any]) -> "OnCluster[R]":
        jobs = zip(self.pieces, *others, strict=False)
        return OnCluster([_task(f, args)(piece) for piece, *args in jobs])

    def each(self, f: Callable[..., R], *others: Iterable[Any]) -> Iterator[R]:
        results: tuple[R, ...] = _dask().compute(*self.map(f, *others).pieces)
        return iter(results)

    def first(self, f: Callable[[T], R]) -> R:
        return next(OnCluster[T](self.pieces[:1]).each(f))

    def persist(self) -> Partitions[T]:
        return OnCluster(_dask().persist(*self.pieces))


def _task(f: Callable[..., Any], args: Sequence[Any] = ()) -> Any:
    return _dask().delayed(partial(_Call(f, args)), pure=False)


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send Dask's work to the scheduler at `address`."""
    _dask()
    from distributed import Client

    connect: Any = Client
    try:
        client = connect(address, timeout=PATIENCE)
    except (OSError, ValueError):
        raise DiscrimError(
            f"No Dask scheduler answered at {address!r} within {PATIENCE} seconds. "
            "Check the address, or leave it out to work on this machine."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise DiscrimError(f"The scheduler at {address!r} has no workers. Start one.") from None
        yield
