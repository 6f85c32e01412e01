"""Where each variable stood at each step. The steps are replayed, so selecting pays nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import numpy as np

from discrim.distributions import Test, f_test
from discrim.features.design import TOLERANCE
from discrim.selection.stepwise import Selection
from discrim.selection.sweep import Sweeper


@dataclass(frozen=True)
class Standing:
    """A variable after a `step`. The tolerances are with it inside the rule.

    `test` is its partial F, and `wilks` the rule's if it changed sides. Both are NaN if the
    variables inside leave nothing of it.
    """

    step: int
    variable: str
    tolerance: float
    least_tolerance: float
    test: Test
    wilks: float


def standings(selection: Selection, inside: bool, most: int) -> Iterator[Standing]:
    """From step 0: those `inside` in order of entry, or those outside from the strongest down.

    Each step but the last has only the `most` that were nearest to changing sides.
    """
    state, names = Sweeper(selection.candidates), list(selection.candidates.variables)
    moves, entered = [names.index(step.variable) for step in selection.steps], list[int]()
    for step, move in enumerate([*moves, None]):
        testable = state.admissible(TOLERANCE) | state.inside
        tests = state.partial(testable)
        side = np.flatnonzero(state.inside == inside)
        distance = np.where(testable, tests[0] if inside else -tests[0], np.inf)
        shown = side[np.argsort(distance[side], kind="stable")].tolist()
        if move is not None:
            if move in shown[most:]:  # by another criterion, or because it was kept
                shown[most - 1] = move
            shown = shown[:most]
        for v in filter(set(shown).__contains__, entered) if inside else shown:
            test = f_test(*tests[:, v]) if testable[v] else Test(nan, nan)
            wilks = state.toggled(v) if testable[v] else nan
            yield Standing(step, names[v], *state.tolerances(v), test, wilks)
        if move is not None:
            (entered.remove if state.inside[move] else entered.append)(move)
            state.toggle(move)
