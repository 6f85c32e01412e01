"""Names for array types, so that a signature shows the shape it means, and some helpers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from numpy.typing import NDArray

Vector = NDArray[Any]
Matrix = NDArray[Any]
Index = NDArray[Any]
Mask = NDArray[Any]


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Runs of rows small enough to stay in the processor's cache through one step of a pass."""
    size = max(2048, min(2**16, 2**20 // max(columns, 1)))
    count = max(1, -(-rows // size))
    return (slice(rows * k // count, rows * (k + 1) // count) for k in range(count))


def rows_at(X: Matrix, i: Index) -> Matrix:
    """X[i], taken along whichever way X lies in memory, which is several times faster."""
    return X.T.take(i, axis=1).T if X.flags.f_contiguous else X[i]


def first(mask: Mask) -> int | None:
    """The position of the first true value, if there is one."""
    return int(mask.argmax()) if mask.any() else None


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For many small products, which BLAS's threads make ten times slower on a busy machine."""
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited
