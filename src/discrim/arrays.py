"""Names for array types, so that a signature shows the shape it means, and some helpers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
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


def gram(A: Matrix, w: Vector, rough: bool = False) -> Matrix:
    """Σ w_i a_i a_iᵀ. If it may be `rough`, a large one is twice as quick in single precision."""
    if not (rough and A.size * A.shape[1] > 2**24):
        return np.asarray((scaled := A * np.sqrt(w)[:, None]).T @ scaled)
    top = w.max()
    scaled = np.multiply(A, np.sqrt(w / top)[:, None], dtype=np.float32)
    G: Matrix = (scaled.T @ scaled) * top
    G.flat[:: len(G) + 1] *= 1 + 1e-6  # more than the rounding, so that it stays positive
    return G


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
