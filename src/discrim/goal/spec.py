"""Which goal model to fit. Columns that hold a value for each case are named as `Cases.extras`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from discrim.arrays import Matrix
from discrim.errors import OptionError, listed, require
from discrim.goal.conditions import Condition

Normalization = Literal["means", "boundary", "margin"]
# The options that only some forms have.
FORMS_OF = {
    "penalty": ["tiered"],
    "normalization": ["A", "B", "C", "D", "overlap", "inclusion"],
    "h": ["A", "B", "C", "D"],
    "k": ["A", "B", "C", "D"],
    "pool": ["A", "C"],
    "epsilon": ["overlap", "inclusion"],
    "each_end": ["inclusion"],
}


@dataclass(frozen=True)
class Policy:
    """Cases, coded by the sample's schema, that must land in the given groups."""

    X: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    groups: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Spec:
    """`order` lists all the groups from low to high, if they have an order."""

    order: tuple[str, ...] | None = None
    form: str = "tiered"
    normalization: Normalization | None = None
    penalty: float | None = None
    conditions: Sequence[Condition] = ()
    policy: Policy = field(default_factory=Policy)

    @property
    def tiered(self) -> bool:
        return self.form == "tiered"

    @property
    def scale(self) -> Normalization:
        return "margin" if self.tiered else self.normalization or "means"

    def _check(self, forms: Sequence[str], scales: Sequence[str]) -> None:
        require(
            self.form in forms, f"There is no form {self.form!r}. The forms are {listed(forms)}."
        )
        require(self.normalization in (None, *scales), f"normalization is one of {listed(scales)}.")
        for option, owners in FORMS_OF.items():
            value = getattr(self, option, None)
            if value is not None and value is not False and self.form not in owners:
                raise OptionError(
                    f"{option} belongs to form {listed(x for x in owners if x in forms)}, not "
                    f"{self.form!r}. Choose the form, or leave the option out."
                )
            if isinstance(value, int | float):
                require(0 <= value < np.inf, f"{option} must be 0 or more, not {value}.")


@dataclass(frozen=True, kw_only=True)
class PairSpec(Spec):
    """`h` weighs violations and `k` interior distances. Cases with one `pool` label share one α.

    `parts` splits groups into convex parts: a column, or how many to find in each group.
    """

    h: float | str | None = None
    h_times: float = 1
    k: float | str | None = None
    pool: str | None = None
    parts: int | Mapping[str, int] | str | None = None

    def __post_init__(self) -> None:
        self._check(["tiered", "A", "B", "C", "D"], ["means", "boundary", "margin"])
        for option, shared in (("h", self.one_alpha), ("k", self.one_d)):
            if shared and isinstance(getattr(self, option), str):
                raise OptionError(
                    f"Form {self.form} has one {option} for all cases. Give a number."
                )
        if self.parts is not None and self.policy.groups:
            raise OptionError("Policy cases cannot be combined with parts. Leave one out.")

    @property
    def one_alpha(self) -> bool:
        return self.form in ("B", "D")

    @property
    def one_d(self) -> bool:
        return self.form in ("C", "D")


@dataclass(frozen=True, kw_only=True)
class IntervalSpec(Spec):
    """`c` prices each overlap from the lowest up or, for `inclusion`, each group's strays.

    `epsilon` is the gap between intervals. With `each_end`, a group has an α for each end.
    With no `order`, the best is searched for.
    """

    c: Sequence[float] | Mapping[str, float] | None = None
    epsilon: float | None = None
    each_end: bool = False

    def __post_init__(self) -> None:
        self._check(["tiered", "overlap", "inclusion"], ["means", "margin"])
