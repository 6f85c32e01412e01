"""Values that are worked out when first asked for, and that can be pickled, unlike `cache`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")


class Memo(Generic[K, T]):
    """A function of one argument that remembers its results, or only the `latest`."""

    def __init__(self, f: Callable[[K], T], latest: bool = False) -> None:
        self._f, self._latest, self._results = f, latest, dict[K, T]()

    def __call__(self, key: K) -> T:
        if key not in (results := self._results):
            self._results = results = {} if self._latest else results
            results[key] = self._f(key)
        return results[key]


class LazyMapping(Mapping[str, T]):
    def __init__(self, makers: Mapping[str, Callable[[], T]]) -> None:
        self._names, self._make = list(makers), Memo[str, T](lambda name: makers[name]())

    def __getitem__(self, name: str) -> T:
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(self._names)
