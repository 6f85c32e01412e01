"""Names for array types, so that a signature shows the shape it means, and two helpers."""

from typing import Any

from numpy.typing import NDArray

Vector = NDArray[Any]
Matrix = NDArray[Any]
Index = NDArray[Any]
Mask = NDArray[Any]


def rows_at(X: Matrix, i: Index) -> Matrix:
    """X[i], taken along whichever way X lies in memory, which is several times faster."""
    return X.T.take(i, axis=1).T if X.flags.f_contiguous else X[i]


def first(mask: Mask) -> int | None:
    """The position of the first true value, if there is one."""
    return int(mask.argmax()) if mask.any() else None
