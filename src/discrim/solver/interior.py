"""A dense LP with many variables, by an interior-point method that ends on the exact vertex.

The problem is min c·z + terms, whose dual is max r·y with Aᵀy = c and low ≤ y ≤ high. Mehrotra's
predictor and corrector follow the central path, at the cost of one AᵀDA for each step. Once it is
clear which y lie strictly within their bounds, the optimum is where those terms are on their
kinks. It is accepted only if it then meets every condition of optimality.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from discrim.arrays import Mask, Matrix, Vector, gram
from discrim.solver.problem import Terms

MOST_STEPS = 60
FAR = 10  # times all the terms' y together: where an infinite bound is put along the way
CLEAR = 30  # the factor by which every term must be nearer to its kink, or else to a bound
TOLERANCE = 1e-9
SIDES = np.array([[1.0], [-1.0]])  # how the room above `low`, and that below `high`, move with y


def interior_optimum(c: Vector, terms: Terms, near: Vector) -> tuple[Vector, Vector] | None:
    """The optimal z and y, if z is the only optimum and can be proved so. A typical y is 1."""
    if len(terms) < len(c):
        return None
    with np.errstate(all="ignore"):
        path, span = _Path.start(c, terms, near), np.minimum(terms.high - terms.low, 1)
        spread, tries = path.spread, 0
        for _ in range(MOST_STEPS):
            if not path.step():
                break
            nearness = (path.room.min(axis=0) / span) / (path.price.max(axis=0) / spread)
            if ((nearness > 1 / CLEAR) & (nearness < CLEAR)).any():
                continue
            if (optimum := _vertex(c, terms, path, nearness > 1)) or (tries := tries + 1) > 2:
                return optimum
    return None


@dataclass
class _Path:
    """`room` is (2, terms): y less `low`, and `high` less y. `price` has those bounds' multipliers.

    On the path their products are all equal, and r − a·z is the second price less the first.
    """

    c: Vector
    terms: Terms
    low: Vector
    z: Vector
    room: Matrix
    price: Matrix
    dense: Mask

    @classmethod
    def start(cls, c: Vector, terms: Terms, z: Vector) -> "_Path":
        """Where the path would be if each infinite bound were 1, but for Aᵀy = c."""
        bounds = np.array([-terms.low, terms.high])
        infinite, far = np.isinf(bounds), FAR * (1 + np.abs(c).sum() + len(terms))
        short, span = terms.r - terms.A @ z, np.where(infinite, 1, bounds).sum(axis=0)
        product = float(np.median(np.abs(short))) / 2 or 1e-3
        t = short * span / (2 * product)
        root = np.hypot(1, t)
        least = span * (1 + 1 / (root + np.abs(t))) / (2 + 2 * root)
        room = np.where(SIDES * t < 0, least, span - least) + infinite * far
        low = -np.where(infinite[0], 1 + far, bounds[0])
        return cls(c, terms, low, z, room, product / room, np.count_nonzero(terms.A, axis=1) > 1)

    @property
    def y(self) -> Vector:
        return np.asarray(self.low + self.room[0])

    @property
    def spread(self) -> float:
        return float(np.median(self.price.max(axis=0)))

    def step(self) -> bool:
        """Whether it could be taken."""
        A, room, price = self.terms.A, self.room, self.price
        ratio, short, unmet = price / room, self.terms.r - A @ self.z, self.c - self.y @ A
        D = 1 / ratio.sum(axis=0)
        H = self._normal_matrix(D)

        def direction(products: Matrix | float) -> tuple[Vector, Matrix, Matrix, float, float]:
            """Toward these products of room and price, and how far each part of it can go."""
            aim = products / room
            pull = short + aim[0] - aim[-1]
            dz = np.linalg.solve(H, (D * pull) @ A - unmet)
            d_room = SIDES * (D * (pull - A @ dz))
            d_price = aim - price - ratio * d_room
            return dz, d_room, d_price, _longest(room, d_room), _longest(price, d_price)

        try:
            _, d_room, d_price, a, b = direction(0)
        except np.linalg.LinAlgError:
            return False
        gap, reached = np.vdot(room, price), np.vdot(room + a * d_room, price + b * d_price)
        centre = (reached / gap) ** 3 * gap / room.size
        dz, d_room, d_price, a, b = direction(centre - d_room * d_price)
        self.z, self.room, self.price = self.z + b * dz, room + a * d_room, price + b * d_price
        return bool(np.isfinite(gap + a + b))

    def _normal_matrix(self, D: Vector) -> Matrix:
        """AᵀDA. A term in one variable, such as a bound, adds only to the diagonal.

        Terms that are far from their kinks add so little that single precision will do for them.
        """
        A, dense = self.terms.A, self.dense
        small = np.partition(D, -len(self.z))[-len(self.z)] * 30 > D
        H = gram(A[dense & small], D[dense & small], rough=True)
        H += gram(A[dense & ~small], D[dense & ~small])
        H.flat[:: len(H) + 1] += D[~dense] @ np.square(A[~dense])
        return H


def _longest(x: Matrix, change: Matrix) -> float:
    """Nearly the step that takes the first of `x` to 0, and at most 1."""
    return 0.9995 / max(-float((change / x).min()), 0.9995)


def _vertex(c: Vector, terms: Terms, path: _Path, on_kink: Mask) -> tuple[Vector, Vector] | None:
    """The nearest z that puts these terms on their kinks, and y to match, if they are optimal.

    With ties there are more such terms than variables, so both are found by least squares.
    """
    z, y = path.z, np.where(on_kink, path.y, np.where(path.price.argmax(0), terms.high, terms.low))
    if on_kink.sum() < len(z) or not np.isfinite(y).all():
        return None
    A, r, room = terms.A[on_kink], terms.r[on_kink], np.minimum(path.room.min(0)[on_kink], 1)
    R: Any = np.linalg.qr(A * np.sqrt(room)[:, None], mode="r")
    if not np.abs(R.diagonal()).min() > 1e-7 * np.abs(R).max():  # there may be many optima
        return None
    root = np.linalg.inv(R)
    for _ in range(3):
        z = z + root @ ((room * (r - A @ z)) @ A @ root)
        y[on_kink] += room * (A @ (root @ ((c - y @ terms.A) @ root)))
    short, clear = terms.r - terms.A @ z, 1e-6 * np.minimum(terms.high - terms.low, 1)
    optimal = (
        np.abs(c - y @ terms.A).max() < TOLERANCE
        and (np.abs(short) < TOLERANCE)[on_kink].all()
        and ((terms.low + clear < y) & (y < terms.high - clear))[on_kink].all()
        and ((short < TOLERANCE) | (y == terms.high)).all()
        and ((short > -TOLERANCE) | (y == terms.low)).all()
    )
    return (z, y) if optimal else None
