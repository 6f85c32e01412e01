"""One hyperplane between two groups. Case i has margin m_i = ±(A_i·X − b).

Every form asks that m_i + α − d ≥ goal, and minimises the weighted α less the weighted d.
"""

from functools import partial

import numpy as np

from discrim.arrays import Index, Vector
from discrim.data.sample import Cases
from discrim.errors import DataError, OptionError
from discrim.goal.program import Program
from discrim.goal.space import Space
from discrim.goal.spec import PairSpec
from discrim.goal.tiered import guessed, tiered
from discrim.solver import Rows, Start, TallLP, Terms

MOST_POOLS = 200


def hyperplane(space: Space, a: int, b: int, spec: PairSpec) -> Program:
    """The programme whose score rises from group a to group b, before the analyst's conditions."""
    space = space.between(a, b)
    if spec.tiered:
        return tiered(space, [(a,), (b,)], np.ones(1), spec.penalty)
    program = _paper_form(space, a, b, spec)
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


def _goal_weights(space: Space, a: int, b: int, spec: PairSpec) -> tuple[float | str, float | str]:
    """h and k. The default h is twice what keeps the objective bounded."""
    n, k = space.design.moments.n[[a, b]], 1 if spec.k is None else spec.k
    if spec.h is not None:
        return spec.h, k
    most = max(space.cases.each(lambda cases: np.max(_value(k, cases), initial=0)))
    return float({"A": 2 * n.max() / n.min(), "B": 4 * n.max()}.get(spec.form, 2) * (most or 1)), k


def _value(weight: float | str, cases: Cases) -> Vector:
    if not isinstance(weight, str):
        return np.full(len(cases.y), float(weight))
    values = cases.extras[weight]
    for i in np.flatnonzero(~((values >= 0) & (values < np.inf)))[:1]:
        raise DataError(
            f"{weight!r}, row {cases.row[i]}: give a number of 0 or more, not {values[i]}."
        )
    return values


def _paper_form(space: Space, a: int, b: int, spec: PairSpec) -> Program:
    """After the weights, z holds b, each shared α, and the shared d if there is one.

    A case's own α is a hinge. Its own d is its row's slack, so it adds a linear reward and
    leaves the hinge the weight h − k. A case that shares its α is a hard row.
    """
    one_alpha, one_d = spec.form in "BD", spec.form in "CD"
    (h, k), stress, goal = (
        _goal_weights(space, a, b, spec),
        emphasis(space, a, b),
        float(spec.scale == "margin"),
    )
    column, times = spec.pool, spec.h_times

    def pool(cases: Cases) -> Index:
        """0 for a case with its own α."""
        if column is None:
            return np.full(len(cases.y), int(one_alpha))
        return np.asarray(np.nan_to_num(cases.extras[column] + 1).astype(int))

    pools = int(max(space.cases.each(lambda cases: pool(cases).max(initial=0))))
    if pools > MOST_POOLS:
        raise DataError(f"{column!r} names {pools} pools; the limit is {MOST_POOLS}. Merge some.")
    sign = np.tile([-1.0, 1.0], pools + 1)  # a row's kind is 2·pool + side
    alphas = np.eye(pools + 1)[:, 1:].repeat(2, axis=0) / (
        np.tile(stress, pools + 1)[:, None] if one_alpha else 1
    )
    extra = np.column_stack([-sign, alphas, -np.ones((len(sign), int(one_d)))])

    def prices(cases: Cases) -> tuple[Index, Vector, Vector]:
        """Each case's kind, and the weights on its α and on its own d."""
        side = (cases.y == b).astype(int)
        return (
            2 * pool(cases) + side,
            cases.w * _value(h, cases) * (times * stress[side]),
            cases.w * _value(0 if one_d else k, cases),
        )

    def kinds(cases: Cases) -> tuple[Index, Vector]:
        kind, on_alpha, on_d = prices(cases)
        for i in np.flatnonzero((on_alpha < on_d) & (kind < 2))[:1]:
            raise OptionError(
                f"The model is unbounded: in row {cases.row[i]}, h is below k, so its α and d can "
                "grow together for ever. Make every h at least its k."
            )
        return kind[None], np.where(
            (kind > 1) & (cases.w > 0), np.inf, (on_alpha - on_d) * (kind < 2)
        )

    def rewarded(cases: Cases) -> tuple[Index, Vector]:
        kind, _, on_d = prices(cases)
        return kind[None], on_d

    def pooled(cases: Cases) -> Vector:
        return np.bincount(pool(cases), prices(cases)[1], pools + 1)[1:]

    rows = partial(space.rows, sign, extra, [goal])
    reward, rewards = rows(rewarded).total(_weighted_sum)
    shared = [
        *([float(h) * times] if one_alpha else space.cases.total(pooled)),
        *([-float(k)] if one_d else []),
    ]
    c = np.concatenate([np.zeros(space.size + 1), shared]) - reward
    lp = TallLP(c, rows(kinds), Terms.at_least(np.eye(len(c))[space.size + 1 :], 0))
    return Program(
        space, (a, b), lp, np.eye(1, extra.shape[1]), _start(space, a, b, spec, len(shared)),
        offset=goal * rewards, runaway=_runaway(space, a, b, spec, h, k),
    )  # fmt: skip


def _weighted_sum(rows: Rows) -> tuple[Vector, float]:
    return rows.combine(rows.u), float(rows.u.sum())


def _start(space: Space, a: int, b: int, spec: PairSpec, shared: int) -> Start:
    z = guessed(space, [(a,), (b,)])
    gap = (space.means[b] - space.means[a]) @ z[:-1]
    if spec.scale != "margin" and gap > 0:
        z = z / gap
    spread = float(np.sqrt(z[:-1] @ space.within @ z[:-1])) or 1
    return Start(np.concatenate([z, np.zeros(shared)]), spread / 2)


def _runaway(space: Space, a: int, b: int, spec: PairSpec, h: float | str, k: float | str) -> str:
    n = space.design.moments.n[[a, b]]
    least = {"A": n.max() / n.min(), "B": 2 * n.max()}.get(spec.form, 1)
    given = ", ".join(
        f"{name} = {x:g}" if not isinstance(x, str) else f"{name} from {x!r}"
        for name, x in (("h", h), ("k", k))
    )
    if spec.scale == "means":
        fix = f"Make h at least {least:g} times k."
    else:
        fix = f"Raise h, or use the 'means' normalization with h at least {least:g} times k."
    return f"with {given}, the reward for distance outgrows the penalty for violations. {fix}"
