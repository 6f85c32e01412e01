"""One Newton step that honours the side terms exactly."""

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.solver.problem import Terms


class Stepper:
    """Minimises gradient·p + ½ pᵀHp + side(z + p), through its dual in the side terms' y.

    It remembers which y were at a bound, as that seldom changes from one step to the next.
    """

    def __init__(self, side: Terms, z: Vector) -> None:
        self.side, short = side, side.r - side.A @ z
        # −1 at low, +1 at high, 0 between
        above, below = (short > 0) & np.isfinite(side.high), (short < 0) & np.isfinite(side.low)
        self.at: Index = np.where(above, 1, np.where(below | (side.low == 0), -1, 0))

    def __call__(self, z: Vector, gradient: Vector, H: Matrix) -> Vector:
        A = self.side.A
        solved = np.linalg.solve(H, np.column_stack([gradient, A.T]))
        free_step, bend = -solved[:, 0], solved[:, 1:]
        Q = A @ bend
        Q.flat[:: len(Q) + 1] = Q.diagonal() * (1 + 1e-10) + 1e-30  # terms may repeat each other
        self.y = self._multipliers(Q, self.side.r - A @ (z + free_step))
        return np.asarray(free_step + bend @ self.y)

    def _multipliers(self, Q: Matrix, q: Vector) -> Vector:
        """min ½ yᵀQy − q·y within y's bounds, by block principal pivoting."""
        low, high, at = self.side.low, self.side.high, self.at
        fewest, patience = len(q) + 1, 3
        for _ in range(20 + 2 * len(q)):
            y, (free,) = np.where(at < 0, low, high), (at == 0).nonzero()
            y[free] = 0
            own = y[free] = np.linalg.solve(Q[free[:, None], free], q[free] - Q[free] @ y)
            wanted = at * (at * (q - Q @ y) > -1e-12)
            wanted[free] = (own > high[free]) * 1 - (own < low[free])
            (wrong,) = (wanted != at).nonzero()
            if not len(wrong):
                break
            fewest, patience = (len(wrong), 3) if len(wrong) < fewest else (fewest, patience - 1)
            if patience < 0:  # swapping all at once can cycle; swapping the last cannot
                wrong = wrong[-1:]
            at[wrong] = wanted[wrong]
        return np.clip(y, low, high)
