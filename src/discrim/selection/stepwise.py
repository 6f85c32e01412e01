"""Stepwise selection, by sweeping the within-groups and total sums of squares."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.distributions import special
from discrim.errors import DataError, NoDiscriminantError, option, require
from discrim.features import Sample
from discrim.features.design import CONSTANT, SEPARATES, TOLERANCE, Design
from discrim.features.shortlist import Shortlist
from discrim.selection.sweep import Criterion, Sweeper


class Stepwise(Shortlist):
    """Stepwise selection. The defaults are SPSS's, and a category counts as one variable.

    Parameters
    ----------
    direction
        Whether variables may enter, leave, or both.
    criterion
        Which of the variables that may enter does.
    f_enter
        The least partial F with which a variable enters.
    f_remove
        The least partial F with which it stays.
    p_enter
        Judge by p-value instead: the greatest with which a variable enters. Default: 0.05.
    p_remove
        The greatest p-value with which it stays. Default: 0.1.
    tolerance
        No variable enters that would bring a tolerance below this.
    """

    direction: Literal["both", "forward", "backward"] = "both"
    criterion: Criterion = "wilks"
    f_enter: float = 3.84
    f_remove: float = 2.71
    p_enter: float | None = None
    p_remove: float | None = None
    tolerance: float = 0.001

    def check(self) -> None:
        super().check()
        if self.by_p:
            self.refuse(["f_enter", "f_remove"], "has no use beside a p-value. Give one kind.")
            require(-1 <= min(self.bars) <= max(self.bars) <= 0, "A p-value is from 0 to 1.")
        idle = {
            "forward": ["f_remove", "p_remove"],
            "backward": ["f_enter", "p_enter", "criterion"],
        }
        self.refuse(idle.get(self.direction, []), f"has no use in {self.direction} selection.")
        require(
            self.direction != "both" or self.bars[0] >= self.bars[1],
            "It must be at least as hard to enter as to stay, or selection could cycle.",
        )
        require(1e-6 <= self.tolerance <= 1, f"{option('tolerance')} is from 1e-6 to 1.")

    def bound(self, sample: Sample) -> "Stepwise":
        """With the variables to keep named as the sample names them."""
        return replace(self, keep=self.kept(sample)) if self.keep else self

    @property
    def by_p(self) -> bool:
        return self.p_enter is not None or self.p_remove is not None

    @property
    def description(self) -> str:
        enter, stay = (f"p ≤ {-x:g}" if self.by_p else f"F ≥ {x:g}" for x in self.bars)
        rules = {"forward": [f"enters at {enter}"], "backward": [f"stays at {stay}"]}
        said = " and ".join(rules.get(self.direction, [*rules["forward"], *rules["backward"]]))
        return f"A variable {said}, with a tolerance of {self.tolerance:g}"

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
    """`design` has the chosen `variables` alone. They are listed in order of entry.

    The `barred` variables were strong enough to enter, but for the tolerance. `candidates` is
    the design that they were all chosen from.
    """

    design: Design
    variables: list[str]
    steps: list[Step]
    barred: list[str]
    candidates: Design


def select(design: Design, how: Stepwise) -> Selection:
    """Removal is tried before each entry. `how.keep` must hold the variables' exact names."""
    design = design.without(design.separating, SEPARATES).not_empty()
    for name in how.keep:
        if name not in design.variables:
            raise DataError(f"{name!r} cannot be kept in: {design.reasons.get(name, CONSTANT)}.")
    state, names = Sweeper(design), list(design.variables)
    kept = np.array([name in how.keep for name in names])
    (enter, stay), most = how.bars, how.max_variables or len(names)
    order: list[int] = []
    steps: list[Step] = []

    def strength(tests: Matrix) -> Vector:
        return -_p_values(tests) if how.by_p else np.asarray(tests[0])

    def take(action: Literal["keep", "enter", "remove"], v: int, tests: Matrix) -> None:
        state.toggle(v)
        (order.remove if action == "remove" else order.append)(v)
        steps.append(
            Step(action, names[v], tuple(tests[:, v].tolist()), state.wilks, int(state.swept.sum()))
        )

    starters = [names.index(name) for name in how.keep]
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
        strong = strength(tests)
        weak = may_leave & ((strong < stay) | (len(order) > most))
        if weak.any():
            take("remove", _best(np.flatnonzero(weak), -strong[weak]), tests)
        elif len(able := np.flatnonzero(may_enter & (strong >= enter))):
            by_f = how.criterion == "wilks" and not state.wide  # the same order, at no cost
            merits = (
                tests[0, able] if by_f else [state.merit(v, how.criterion) for v in able.tolist()]
            )
            take("enter", _best(able, np.array(merits)), tests)
        else:
            break
    # What the tolerance alone keeps out, and how near the rest came to entering.
    outside = state.admissible(TOLERANCE) & (how.direction != "backward") & (len(order) < most)
    tests = state.partial(outside)
    barred = [names[v] for v in np.flatnonzero(outside & (strength(tests) >= enter))]
    if not order:
        raise _none_entered(tests[:, outside])
    chosen = design.using(names[v] for v in sorted(order))
    chosen = chosen.independent(chosen.moments.W)  # two variables may share their blanks
    return Selection(chosen, [names[v] for v in order], steps, barred, design)


def _p_values(tests: Matrix) -> Vector:
    return np.asarray(special().fdtrc(*tests[1:], np.maximum(tests[0], 0)))


def _none_entered(tests: Matrix) -> NoDiscriminantError:
    """With many groups an F of 3.84 is far stricter than 5%, so say what p the best one has."""
    message = "No discriminant found: no variable is strong enough by itself to enter. "
    if tests.size and (best := float(_p_values(tests).min())) < 0.5:
        loose = float(f"{max(0.05, best * 1.1):.2g}")
        message += f"The strongest has p = {best:.2g}, so {option('p_enter', loose)} lets it in. "
    return NoDiscriminantError(message + "Without selection, they may still separate the groups.")


def _best(candidates: Index, merits: Vector) -> int:
    """The first of those that are best, to within rounding."""
    return int(candidates[np.argmax(merits >= merits.max() - 1e-10 * abs(merits.max()))])
