"""Which goal model to fit. Columns that hold a value for each case are named as `Cases.extras`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from discrim.arrays import Matrix
from discrim.errors import OptionError, listed
from discrim.goal.conditions import Condition

Normalization = Literal["means", "boundary", "margin"]


@dataclass(frozen=True)
class Policy:
    """Cases, coded by the sample's schema, that must land in the given groups."""

    X: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    groups: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Spec:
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

    def _check(
        self, forms: Sequence[str], scales: Sequence[str], only: Mapping[str, Sequence[str]]
    ) -> None:
        """`only` names the forms that each option belongs to."""
        if self.form not in forms:
            raise OptionError(f"There is no form {self.form!r}. The forms are {listed(forms)}.")
        if self.normalization not in (None, *scales):
            raise OptionError(
                f"normalization is one of {listed(scales)}, not {self.normalization!r}."
            )
        for option, owners in {"penalty": ["tiered"], "normalization": forms[1:], **only}.items():
            value = getattr(self, option)
            if value is not None and value is not False and self.form not in owners:
                raise OptionError(
                    f"{option} belongs to form {listed(owners)}, not {self.form!r}. "
                    "Choose the form, or leave the option out."
                )
            if isinstance(value, int | float) and not 0 <= value < np.inf:
                raise OptionError(f"{option} must be 0 or more, not {value}.")


@dataclass(frozen=True, kw_only=True)
class PairSpec(Spec):
    """`h` weighs violations and `k` interior distances. Cases with one `pool` label share one α.

    `parts` splits groups into convex parts: a column, or how many to find in each group.
    """

    h: float | str | None = None
    h_times: float = 1
    k: float | str | None = None
    pool: str | None = None
    parts: int | Mapping[Any, int] | str | None = None

    def __post_init__(self) -> None:
        only = {"h": list("ABCD"), "k": list("ABCD"), "pool": ["A", "C"]}
        self._check(["tiered", *"ABCD"], ["means", "boundary", "margin"], only)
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
    """

    search: bool = False
    c: Sequence[float] | Mapping[Any, float] | None = None
    epsilon: float | None = None
    each_end: bool = False

    def __post_init__(self) -> None:
        forms = ["tiered", "overlap", "inclusion"]
        self._check(forms, ["means", "margin"], {"epsilon": forms[1:], "each_end": ["inclusion"]})
