"""Stepwise selection, by sweeping the within-groups and total sums of squares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from discrim.arrays import Index, Mask, Matrix, Vector
from discrim.classical.significance import rao_f
from discrim.data.design import TOLERANCE, Design, dependent
from discrim.distributions import special
from discrim.errors import DataError, NoDiscriminantError, listed, require

Direction = Literal["both", "forward", "backward"]
Criterion = Literal["wilks", "unexplained", "mahalanobis", "smallest-f", "rao"]


@dataclass(frozen=True)
class Stepwise:
    """How to choose variables. The defaults are SPSS's. A category counts as one variable.

    A variable enters if its partial F is at least `f_enter`, and leaves if it falls below
    `f_remove`. Giving `p_enter` or `p_remove` judges by the F's p-value instead. Among those that
    may enter, `criterion` picks one. No variable enters that would bring a `tolerance` below the
    given one. The variables in `keep` are in from the start, and count toward `max_variables`.
    """

    direction: Direction = "both"
    criterion: Criterion = "wilks"
    f_enter: float = 3.84
    f_remove: float = 2.71
    p_enter: float | None = None
    p_remove: float | None = None
    tolerance: float = 0.001
    keep: Sequence[str] = ()
    max_variables: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.keep, str):
            object.__setattr__(self, "keep", [self.keep])
        enter, remove = self.bars
        for name, choices in (
            ("direction", get_args(Direction)),
            ("criterion", get_args(Criterion)),
        ):
            require(getattr(self, name) in choices, f"{name} is one of {listed(choices)}.")
        require(
            self.direction != "both" or enter >= remove,
            "It must be at least as hard to enter as to stay, or selection could cycle.",
        )
        require(
            not self.by_p or -1 <= min(self.bars) <= max(self.bars) <= 0,
            "A p-value is from 0 to 1.",
        )
        require(1e-6 <= self.tolerance <= 1, "tolerance is from 1e-6 to 1.")
        require(
            self.max_variables is None
            or self.max_variables in range(max(1, len(self.keep)), 10**4),
            "max_variables must be a whole number: at least 1, and at least the number of "
            "variables kept in.",
        )

    @property
    def by_p(self) -> bool:
        return self.p_enter is not None or self.p_remove is not None

    @property
    def bars(self) -> tuple[float, float]:
        """To enter and to stay, in F or in −p, so that higher is stronger."""
        if not self.by_p:
            return self.f_enter, self.f_remove
        enter = min(0.05, self.p_remove or 0) if self.p_enter is None else self.p_enter
        return -enter, -(max(0.1, enter) if self.p_remove is None else self.p_remove)


@dataclass(frozen=True)
class Step:
    """`partial` is the variable's (F, df1, df2). `wilks` is the rule's, on `size` features."""

    action: Literal["keep", "enter", "remove"]
    variable: str
    partial: tuple[float, float, float]
    wilks: float
    size: int


@dataclass(frozen=True)
class Selection:
    variables: list[str]
    steps: list[Step]


class _Sweeper:
    """W and T in correlation units, bordered by the group means, with some variables swept in.

    Outside the swept set are residual sums of squares, inside it minus the inverse, and in the
    border's corner minus the group means' products through W⁻¹.
    """

    def __init__(self, design: Design) -> None:
        self.moments = moments = design.moments
        (self.g, p), sd = moments.m.shape, np.sqrt(moments.W.diagonal())
        self.S = np.zeros((2, p + self.g, p + self.g))
        self.S[:, :p, :p] = np.array([moments.W, moments.T]) / np.outer(sd, sd)
        self.S[:, p:, :p] = (moments.m - moments.mean) / sd
        self.S[:, :p, p:] = self.S[0, p:, :p].T
        self.whole = list(design.variables.values())
        self.blocks = list(self.whole)
        self.first = np.array([block[0] for block in self.blocks])
        self.sizes = np.array([len(block) for block in self.blocks])
        self.wide = np.flatnonzero(self.sizes > 1).tolist()
        self.inside = np.zeros(len(self.blocks), dtype=bool)
        self.swept = np.zeros(p + self.g, dtype=bool)
        self.wilks = 1.0

    def toggle(self, v: int) -> None:
        S, sign = self.S, -1 if self.inside[v] else 1
        for k in self.blocks[v]:
            pivot, row = S[:, k, k].copy(), S[:, k].copy()
            scaled = row / pivot[:, None]
            S -= row[:, :, None] * scaled[:, None, :]
            S[:, k] = S[:, :, k] = sign * scaled
            S[:, k, k] = -1 / pivot
            self.wilks *= float(pivot[0] / pivot[1])
        self.inside[v] = self.swept[self.blocks[v]] = sign > 0

    def admissible(self, tolerance: float) -> Mask:
        """Which variables could enter and leave every tolerance high enough."""
        W, spare = self.S[0], self.moments.dof - self.swept.sum()
        rest, inverse, slopes = W.diagonal()[self.first], -W.diagonal()[self.swept], W[self.swept]
        fine: Mask = ~self.inside & (rest >= tolerance) & (spare >= 1)
        room = (1 / tolerance - inverse)[:, None] * rest
        fine &= (np.square(slopes[:, self.first]) <= room).all(axis=0)
        for v in self.wide:
            if self.inside[v]:
                continue
            # Features that add nothing, such as a blank that another variable shares, sit out.
            block = self.whole[v][W.diagonal()[self.whole[v]] >= TOLERANCE]
            block = block[~dependent(W[np.ix_(block, block)], TOLERANCE)]
            self.blocks[v], self.sizes[v] = block, len(block)
            own, b = np.linalg.inv(W[np.ix_(block, block)]), slopes[:, block]
            inflation = np.r_[own.diagonal(), inverse + (b @ own * b).sum(axis=1)]
            fine[v] = 0 < len(block) <= spare and inflation.max() <= 1 / tolerance
        return fine

    def partial(self, which: Mask) -> Matrix:
        """(F, df1, df2) for each of these variables, given the others inside. Shape (3, all)."""
        W, T = self.S.diagonal(axis1=1, axis2=2)[:, self.first]
        single = which.copy()
        single[self.wide] = False
        ratio = np.divide(W, T, out=np.ones(len(W)), where=single)
        error = self.moments.dof - self.swept.sum() + self.inside * self.sizes
        found = np.empty((3, len(W)))
        found[0], found[1], found[2] = rao_f(
            np.where(self.inside, 1 / ratio, ratio), 1, self.g - 1, error
        )
        for v in self.wide:
            if which[v]:
                w, t = np.linalg.slogdet(self.S[:, self.blocks[v][:, None], self.blocks[v]])[1]
                wilks = np.exp(t - w if self.inside[v] else w - t)
                found[:, v] = rao_f(wilks, self.sizes[v], self.g - 1, error[v])
        return found

    def merit(self, v: int, criterion: Criterion) -> float:
        """How good the rule would be with variable v added; higher is better."""
        W, block, n, dof = self.S[0], self.blocks[v], self.moments.n, self.moments.dof
        if criterion == "wilks":
            w, t = np.linalg.slogdet(self.S[:, block[:, None], block])[1]
            return float(t - w)
        border = W[block, -self.g :]
        added = border.T @ np.linalg.solve(W[np.ix_(block, block)], border)
        products = dof * (added - W[-self.g :, -self.g :])
        if criterion == "rao":
            return float(n @ products.diagonal())
        a, b = np.triu_indices(self.g, 1)
        d2 = products[a, a] + products[b, b] - 2 * products[a, b]
        if criterion == "unexplained":
            return -float((4 / (4 + d2)).sum())
        if criterion == "mahalanobis":
            return float(d2.min())
        p = self.swept.sum() + len(block)
        return float((d2 * n[a] * n[b] / (n[a] + n[b])).min() * (dof - p + 1) / (p * dof))


def select(design: Design, how: Stepwise) -> Selection:
    """Removal is tried before each entry. `how.keep` must hold the variables' exact names."""
    state, names = _Sweeper(design), list(design.variables)
    kept = np.array([name in how.keep for name in names])
    (enter, stay), most = how.bars, how.max_variables or len(names)
    order: list[int] = []
    steps: list[Step] = []

    def take(action: Literal["keep", "enter", "remove"], v: int, tests: Matrix) -> None:
        state.toggle(v)
        (order.remove if action == "remove" else order.append)(v)
        steps.append(
            Step(action, names[v], tuple(tests[:, v].tolist()), state.wilks, int(state.swept.sum()))
        )

    starters = [names.index(name) for name in how.keep if name in names]
    starters += np.flatnonzero(~kept).tolist() if how.direction == "backward" else []
    for v in starters:
        if (admissible := state.admissible(how.tolerance))[v]:
            take("keep" if kept[v] else "enter", v, state.partial(admissible))
        elif kept[v]:
            raise DataError(f"{names[v]!r} cannot be kept in: the other kept variables explain it.")

    for _ in range(2 * len(names) + 10):  # with categories, entries and removals could cycle
        may_enter = (
            state.admissible(how.tolerance) & (how.direction != "backward") & (len(order) < most)
        )
        may_leave = state.inside & ~kept & (how.direction != "forward")
        tests = state.partial(may_enter | may_leave)
        strength = -special().fdtrc(*tests[1:], np.maximum(tests[0], 0)) if how.by_p else tests[0]
        weak = may_leave & ((strength < stay) | (len(order) > most))
        if weak.any():
            take("remove", _best(np.flatnonzero(weak), -strength[weak]), tests)
        elif len(able := np.flatnonzero(may_enter & (strength >= enter))):
            by_f = how.criterion == "wilks" and not state.wide  # the same order, at no cost
            merits = (
                tests[0, able]
                if by_f
                else np.array([state.merit(v, how.criterion) for v in able.tolist()])
            )
            take("enter", _best(able, merits), tests)
        else:
            break
    if not order:
        raise NoDiscriminantError(
            "No discriminant found: no variable was strong enough to enter, so none separates "
            "the groups by more than chance might. Find other predictors, or lower the F to enter."
        )
    return Selection([names[v] for v in order], steps)


def _best(candidates: Index, merits: Vector) -> int:
    """The first of those that are best, to within rounding."""
    return int(candidates[np.argmax(merits >= merits.max() - 1e-10 * abs(merits.max()))])
