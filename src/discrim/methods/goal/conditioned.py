"""The conditions that an analyst may put on any method that is a linear programme."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any, Self, cast

import numpy as np

from discrim.errors import option, require
from discrim.features import Sample
from discrim.methods.base import Method
from discrim.methods.goal import conditions
from discrim.methods.goal.conditions import Condition
from discrim.methods.goal.policy import Policy
from discrim.options import Label, Texts

Signs = Mapping[Label, Texts] | Texts


class Conditioned(Method):
    """Goal models.

    Parameters
    ----------
    raises
        Numbers that may only raise a group's chance, as "good: income, assets".
    lowers
        Numbers that may only lower it.
    constraints
        Linear conditions on the weights, each such as "debt <= 2 * amount".
    policy
        A table of cases, with the group column, that must land in their groups.
    penalty
        Form tiered, and the card: the price λ on the size of the weights.
    """

    raises: Signs = ()
    lowers: Signs = ()
    constraints: Texts = ()
    policy: Any = None
    penalty: float | None = None

    reference = "usual"

    def check(self) -> None:
        super().check()
        require(
            0 <= (self.penalty or 0) < inf,
            f"{option('penalty')} must be 0 or more, not {self.penalty}.",
        )

    @property
    def conditions(self) -> Sequence[Condition]:
        """Once the method is bound, its signs and constraints have all become these."""
        return cast(Sequence[Condition], self.constraints)

    @property
    def unconstrained(self) -> Self | None:
        return (
            replace(self, constraints=(), policy=None) if self.conditions or self.policy else None
        )

    def bound(self, sample: Sample) -> Self:
        read = sample.schema, sample.groups
        parsed: list[Any] = [c for x in self.constraints for c in conditions.parse(str(x), *read)]
        for signs, sign in ((self.raises, 1), (self.lowers, -1)):
            if isinstance(signs, Mapping):
                signs = [f"{group}: {x}" for group, xs in signs.items() for x in np.ravel(xs)]
            parsed += [c for text in signs for c in conditions.signs(str(text), sign, *read)]
        policy = Policy.of(self.policy, sample)
        return replace(self, raises=(), lowers=(), constraints=parsed, policy=policy)
