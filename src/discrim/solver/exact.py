"""The exact optimum: guess, solve for the rows near a kink, check all rows, and repeat.

The reduced problem never overstates the objective. So if at its optimum it states every row's
term correctly, that point is the optimum of the whole problem.
"""

from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import count
from operator import add

import numpy as np

from discrim.arrays import Vector
from discrim.solver import working_set as passes
from discrim.solver.problem import Rows, Solution, Start, Status, TallLP, Terms
from discrim.solver.rounded import Guess, Scope
from discrim.solver.smooth import guess
from discrim.solver.vertex import Vertex, least_vertex
from discrim.solver.working_set import WorkingSet

SMALL = 500  # hinges, below which guessing costs more than it saves


@dataclass(frozen=True)
class _Census:
    soft: int
    hard: int
    hinges: int
    weight: float
    goal: float
    wanted: int = 0  # hinges to hold at first

    @classmethod
    def of(cls, rows: Rows) -> "_Census":
        hard = np.isinf(rows.u)
        n_hard, n = int(hard.sum()), int(np.count_nonzero(rows.u))
        goal = float(np.abs(rows.goals).max(initial=0))
        return cls(n - n_hard, n_hard, n * len(rows.goals), float(rows.u[~hard].sum()), goal)

    def __add__(self, other: "_Census") -> "_Census":
        sums = map(add, astuple(self), astuple(other))
        return replace(_Census(*sums), goal=max(self.goal, other.goal))


def solve(lp: TallLP, start: Start | None = None, small: int = SMALL, wanted: int = 0) -> Solution:
    """The optimum, or the verdict that there is none. `start` affects only the time taken.

    A problem of up to `small` hinges goes to HiGHS whole. Otherwise at least `wanted` are held.
    """
    start = start or Start(np.zeros(len(lp.c)))
    lp = replace(lp, rows=lp.rows.held())
    # At the optimum about len(z) hinges lie on their kink.
    wanted = max(wanted, 2 * len(lp.c) + min(len(lp.c), 100) + 50)
    census = replace(lp.rows.total(_Census.of), wanted=wanted)
    norms = np.abs(lp.side.A).max(axis=1)
    sizes = np.abs(lp.side.r[norms > 0]) / norms[norms > 0]
    scale = max(1, census.goal, sizes.max(initial=0))
    # A box keeps every reduced problem bounded. It must not be what holds the answer in.
    for radius in scale * np.array([1e4, 1e7, 1e10]):
        at, copied = _guess(lp, start, census, radius, small)
        if at is not None and np.abs(at.z).max() >= radius and (verdict := _unbounded(lp, small)):
            return verdict
        solution, boxed = _optimum(lp, at, copied, census, radius)
        if solution.status is Status.OPTIMAL and not boxed:
            break
        if boxed and (verdict := _unbounded(lp, small)):
            return verdict
    return solution


def _guess(
    lp: TallLP, start: Start, census: _Census, radius: float, small: int
) -> tuple[Guess | None, Scope | None]:
    if census.hinges <= small:
        return None, None
    if not census.soft:  # with hard rows alone, adding the most violated converges quickly
        return Guess(start.z, start.width, census.hard), None
    if not census.hard:
        return guess(lp, start, census.soft, census.weight, census.wanted, radius)
    steep = census.weight / census.wanted
    softened = replace(
        lp, rows=lp.rows.map(lambda rows: replace(rows, u=np.minimum(rows.u, steep)))
    )
    at, _ = guess(softened, start, census.soft + census.hard, census.weight, census.wanted, radius)
    return at, None  # any copied rows are of the softened problem


def _optimum(
    lp: TallLP, at: Guess | None, copied: Scope | None, census: _Census, radius: float
) -> tuple[Solution, bool]:
    """The optimum within the box, and whether the box binds. With no guess, all rows are held."""
    if at is None:
        optimum = _whole(lp, radius)
    else:
        optimum = _within(copied, lp, radius, at, census) or _refined(lp, radius, at, census)
    if optimum is None:
        return Solution(Status.INFEASIBLE), False
    best, hinges = optimum
    objective = float(lp.c @ best.z) + lp.side.cost(best.z) + hinges
    return Solution(Status.OPTIMAL, best.z, objective, best.y[: len(lp.side)]), best.boxed


def _whole(lp: TallLP, radius: float) -> tuple[Vertex, float] | None:
    """The optimum and the value of its hinges, or None if it is infeasible."""
    terms = WorkingSet.join(lp.rows.total(passes.everything, count())).terms()
    best = least_vertex(lp.c, lp.side + terms, np.zeros(len(lp.c)), lp.tie_break, radius)
    return (best, terms.cost(best.z)) if best else None


def _within(
    copied: Scope | None, lp: TallLP, radius: float, at: Guess, census: _Census
) -> tuple[Vertex, float] | None:
    """The same from the copied rows alone, which saves a pass; None unless all others agree."""
    if copied is None or copied.anchor is None:
        return None
    optimum = _refined(replace(lp, c=copied.c, rows=copied.rows), radius, at, census)
    if optimum is None:
        return None
    crossed, hinges = lp.rows.total(partial(passes.crossings, copied.anchor, optimum[0].z))
    return None if crossed else (optimum[0], hinges)


def _refined(lp: TallLP, radius: float, at: Guess, census: _Census) -> tuple[Vertex, float] | None:
    """The same, holding the rows near the guess and then any that prove to be needed."""
    most = census.wanted
    rate = (3 if census.soft else 1) * most / max(at.near, 1)
    pieces, gradient = lp.rows.total(partial(passes.around, at, rate), count())
    working = WorkingSet.join(pieces)
    c = lp.c + gradient - working.gradient()
    while best := least_vertex(c, lp.side + working.terms(), at.z, lp.tie_break, radius):
        slots = (working.slot[working.part == part] for part in count())
        check = partial(passes.offenders, at, best.z, most)
        pieces, soft, hinges = lp.rows.total(check, count(), slots)
        wrong = WorkingSet.join(pieces).most_urgent(most)
        if not len(wrong):
            return best, hinges
        working, c = WorkingSet.join([working, wrong]), c - wrong.gradient()
        if soft > most:  # the guess was poor; doubling bounds the rounds by log n
            most *= 2
    return None


def _unbounded(lp: TallLP, small: int) -> Solution | None:
    """The verdict if the objective falls for ever along some ray, and None if it does not.

    Far enough out the right-hand sides no longer count, so a ray solves the problem without them.
    """
    rays = replace(
        lp,
        rows=lp.rows.map(lambda rows: replace(rows, goals=np.zeros((len(rows.goals), 1)))),
        side=replace(lp.side, r=0 * lp.side.r) + Terms.box(len(lp.c), 1),
    )
    ray = solve(rays, small=small)
    if not ray.objective < -1e-9 * np.abs(lp.c).max():
        return None
    constraints = TallLP(
        np.zeros(len(lp.c)),
        lp.rows.map(lambda rows: replace(rows, u=_only_infinite(rows.u))),
        replace(lp.side, low=_only_infinite(lp.side.low), high=_only_infinite(lp.side.high)),
    )
    feasible = solve(constraints, small=small).status is Status.OPTIMAL
    return Solution(Status.UNBOUNDED, ray.z, -np.inf) if feasible else Solution(Status.INFEASIBLE)


def _only_infinite(bounds: Vector) -> Vector:
    return np.where(np.isinf(bounds), bounds, 0)
