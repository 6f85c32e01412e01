"""The default form: three goals for each case and a goal of small weights.

    min  mean over the cut-offs of  Σ_i Σ_g max(0, g − m_i) / (6·n(i))  +  λ Σ_j |X_j|

where a cut-off's sum runs over the cases of the groups on either side of it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from discrim.arrays import Index, Vector
from discrim.data.sample import Cases
from discrim.goal.program import Program
from discrim.goal.space import Space
from discrim.solver import Start, TallLP, Terms

GOALS = (3, 1, -1)

# Groups from low to high. A step of several groups leaves their order open, and gives a bound.
Steps = Sequence[tuple[int, ...]]


def tiered(space: Space, steps: Steps, c: Vector, penalty: float | None) -> Program:
    """After the weights, z holds the cut-offs between the steps. `c` weighs each of the g − 1."""
    order = tuple(j for step in steps for j in step)
    n, count = space.design.moments.n, len(steps) - 1
    # A case's first row is against the cut-off below it and its second against the one above.
    kind, price, place = np.zeros((2, len(n)), dtype=int), np.zeros((2, len(n))), 0
    for k, step in enumerate(steps):
        mine, places = list(step), slice(place, place + len(step))
        if k > 0:
            kind[0, mine], price[0, mine] = k - 1, np.r_[np.inf, c][places].min()
        if k < count:
            kind[1, mine], price[1, mine] = count + k, c[places].min()
        place += len(step)
    price /= 6 * n * len(c)
    if count == 1:  # each case has just one row
        kind, price = kind.sum(axis=0, keepdims=True), price.sum(axis=0, keepdims=True)

    def kinds(cases: Cases) -> tuple[Index, Vector]:
        return kind.take(cases.y, axis=1), price.take(cases.y, axis=1) * cases.w

    cuts = np.eye(count)
    rows = space.rows(np.repeat([1.0, -1.0], count), np.vstack([-cuts, cuts]), GOALS, kinds)
    penalty = space.default_penalty(order) if penalty is None else penalty
    small_weights = Terms.absolute(np.concatenate([penalty * space.penalty_unit, np.zeros(count)]))
    rising = Terms.at_least(np.diff(np.eye(space.size + count)[space.size :], axis=0), 0)
    lp = TallLP(np.zeros(space.size + count), rows, small_weights + rising)
    return Program(space, order, lp, cuts, Start(guessed(space, steps), 0.6))


def guessed(space: Space, steps: Steps) -> Vector:
    """Weights and cut-offs from Fisher's rule, on roughly the scale that the goals ask for."""
    means = np.array([space.means[list(step)].sum(axis=0) / len(step) for step in steps])
    gap = (means[-1] - means[0]) / (len(steps) - 1)
    weights = np.linalg.solve(space.within, gap)
    d2 = float(weights @ gap)
    # Close groups need the scores spread out; distant ones only need their tails to reach goal 3.
    weights *= min(max(1.3, 0.5 / np.sqrt(d2 + 1e-9)), 3 / max(d2 / 2 - 2 * np.sqrt(d2), 1e-9))
    return np.concatenate([weights, np.sort([(a + b) / 2 for a, b in pairwise(means @ weights)])])
