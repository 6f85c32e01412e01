"""The paper's forms A to D. Each asks that m_i + α − d ≥ goal, and minimises Σ h·α − Σ k·d.

Only what cases share needs a variable, so after the weights z holds b, each shared α, and the
shared d if there is one. A case's own α is a hinge. Its own d is its row's slack, which adds a
linear reward and leaves the hinge the weight h − k. A case that shares its α is a hard row.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Index, Vector, first
from discrim.data.sample import Cases
from discrim.errors import DataError, OptionError
from discrim.goal.program import Program
from discrim.goal.space import Space
from discrim.goal.spec import PairSpec
from discrim.goal.tiered import guessed
from discrim.solver import Rows, Start, TallLP, Terms

MOST_POOLS = 200


def paper_form(space: Space, a: int, b: int, spec: PairSpec) -> Program:
    prices = _Prices.of(space, a, b, spec)
    pools = int(max(space.cases.each(lambda cases: prices.pools(cases).max(initial=0))))
    if pools > MOST_POOLS:
        raise DataError(
            f"{spec.pool!r} names {pools} pools; the limit is {MOST_POOLS}. Merge some."
        )

    # A row's kind is 2·pool + side. Pool 0 is of the cases with their own α.
    sign = np.tile([-1.0, 1.0], pools + 1)
    alphas = np.eye(pools + 1)[:, 1:].repeat(2, axis=0)
    if spec.one_alpha:
        alphas /= np.tile(prices.stress, pools + 1)[:, None]
        shared = [float(prices.h) * spec.h_times]
    else:
        shared = space.cases.total(partial(prices.of_pools, pools)).tolist()
    extra = np.column_stack([-sign, alphas])
    if spec.one_d:
        extra, shared = np.column_stack([extra, -np.ones(len(sign))]), [*shared, -float(prices.k)]

    goal = 1.0 if spec.scale == "margin" else 0.0
    rows = partial(space.rows, sign, extra, [goal])
    reward, total_k = rows(prices.rewards).total(_weighted_sum)
    c = np.concatenate([np.zeros(space.size + 1), shared]) - reward
    not_negative = Terms.at_least(np.eye(len(c))[space.size + 1 :], 0)
    program = Program(
        space,
        order=(a, b),
        lp=TallLP(c, rows(prices.hinges), not_negative),
        cuts=np.eye(1, extra.shape[1]),
        start=_start(space, a, b, spec, len(shared)),
        offset=goal * total_k,
        runaway=_runaway(space.design.moments.n[[a, b]], spec, prices),
    )
    if spec.scale == "means":
        gap = program.row(space.means[b] - space.means[a])
        return program.normalized("the groups' mean scores differ by 1", gap)
    if spec.scale == "boundary":
        boundary = program.row((space.centre + space.design.origin) / space.scale, program.cuts)
        return program.normalized("the boundary b is 1", boundary)
    return program


def emphasis(space: Space, a: int, b: int) -> Vector:
    """What priors and costs make a violation weigh in each of two groups; the lesser is 1."""
    design = space.design
    weight = (design.priors / design.moments.n)[[a, b]]
    if (costs := design.sample.costs) is not None:
        weight = weight * costs[[a, b], [b, a]]
    return np.asarray(weight / weight.min())


@dataclass(frozen=True)
class _Prices:
    """What each case's α costs and its d earns. `h` and `k` are numbers or columns."""

    spec: PairSpec
    second: int
    h: float | str
    k: float | str
    stress: Vector

    @classmethod
    def of(cls, space: Space, a: int, b: int, spec: PairSpec) -> "_Prices":
        h, k = spec.h, 1.0 if spec.k is None else spec.k
        if h is None:  # twice what keeps the objective bounded
            largest_k = (
                max(space.cases.each(lambda cases: _each(k, cases)[cases.w > 0].max(initial=0)))
                or 1
            )
            h = 2 * _least_ratio(space.design.moments.n[[a, b]], spec) * float(largest_k)
        return cls(spec, b, h, k, emphasis(space, a, b))

    def pools(self, cases: Cases) -> Index:
        if self.spec.pool is None:
            return np.full(len(cases.y), int(self.spec.one_alpha))
        return np.asarray(np.nan_to_num(cases.extras[self.spec.pool] + 1), dtype=int)

    def _kinds(self, cases: Cases) -> Index:
        return np.array([2 * self.pools(cases) + (cases.y == self.second)])

    def _on_alpha(self, cases: Cases) -> Vector:
        stress = self.spec.h_times * self.stress[(cases.y == self.second).astype(int)]
        return np.asarray(cases.w * _each(self.h, cases) * stress)

    def _on_own_d(self, cases: Cases) -> Vector:
        return np.asarray(cases.w * _each(0 if self.spec.one_d else self.k, cases))

    def of_pools(self, count: int, cases: Cases) -> Vector:
        """A shared α costs what its members' would have."""
        return np.bincount(self.pools(cases), self._on_alpha(cases), count + 1)[1:]

    def rewards(self, cases: Cases) -> tuple[Index, Vector]:
        return self._kinds(cases), self._on_own_d(cases)

    def hinges(self, cases: Cases) -> tuple[Index, Vector]:
        pooled = (self.pools(cases) > 0) & (cases.w > 0)
        u = np.where(pooled, np.inf, self._on_alpha(cases) - self._on_own_d(cases))
        if (i := first(u < 0)) is not None:
            raise OptionError(
                f"The model is unbounded: in row {cases.row[i]}, h is below k, so its α and d can "
                "grow together for ever. Make every h at least its k."
            )
        return self._kinds(cases), u


def _each(weight: float | str, cases: Cases) -> Vector:
    if not isinstance(weight, str):
        return np.full(len(cases.y), float(weight))
    values = cases.extras[weight]
    if (i := first(~((values >= 0) & (values < np.inf)))) is not None:
        raise DataError(f"{weight!r}, row {cases.row[i]}: give 0 or more, not {values[i]}.")
    return values


def _weighted_sum(rows: Rows) -> tuple[Vector, float]:
    return rows.combine(rows.u), float(rows.u.sum())


def _least_ratio(n: Vector, spec: PairSpec) -> float:
    """The least h/k at which the objective is bounded under `means`, for groups of sizes n."""
    return float({"A": n.max() / n.min(), "B": 2 * n.max()}.get(spec.form, 1))


def _start(space: Space, a: int, b: int, spec: PairSpec, shared: int) -> Start:
    z = guessed(space, [(a,), (b,)])
    gap = (space.means[b] - space.means[a]) @ z[:-1]
    if spec.scale != "margin" and gap > 0:
        z = z / gap
    spread = float(np.sqrt(z[:-1] @ space.within @ z[:-1])) or 1
    return Start(np.concatenate([z, np.zeros(shared)]), spread / 2)


def _runaway(n: Vector, spec: PairSpec, prices: _Prices) -> str:
    given = ", ".join(
        f"{name} from {x!r}" if isinstance(x, str) else f"{name} = {x:g}"
        for name, x in (("h", prices.h), ("k", prices.k))
    )
    fix = "Make" if spec.scale == "means" else "Raise h, or use the 'means' normalization and make"
    return (
        f"with {given}, the reward for distance outgrows the penalty for violations. "
        f"{fix} h at least {_least_ratio(n, spec):g} times k."
    )
