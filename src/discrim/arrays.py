"""Names for array types, so that a signature shows the shape it means."""

from typing import Any

from numpy.typing import NDArray

Vector = NDArray[Any]
Matrix = NDArray[Any]
Index = NDArray[Any]
Mask = NDArray[Any]
