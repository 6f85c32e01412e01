"""What the two goal methods share: their options, and the way from optima to an estimate."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from math import inf
from typing import Any, ClassVar, Literal, Self

import numpy as np

from discrim.arrays import Matrix
from discrim.errors import DiscrimError, listed, option, require
from discrim.features import Design, Sample
from discrim.features.random import resampled
from discrim.methods.base import Estimate
from discrim.methods.goal import sensitivity, soundness
from discrim.methods.goal.calibrate import Scores
from discrim.methods.goal.conditioned import Conditioned
from discrim.methods.goal.planes import Plane
from discrim.methods.goal.program import Optimum, Program
from discrim.model import Prediction
from discrim.options import Label, items
from discrim.progress import tracked
from discrim.solver import Start
from discrim.tables import group_named


class GoalMethod(Conditioned):
    """Goal models.

    Parameters
    ----------
    form
        For goal: tiered, A, B, C or D. For interval: tiered, overlap or inclusion.
    order
        The groups from low to high, with commas between; for interval it may be "search".
    normalization
        What rules out all-zero weights in the paper's forms. Default: means.
    sensitivity
        Give each variable's worth, the cases that fix the rule, and a sweep of h.
    bootstrap
        Give intervals for the weights, from this many resamples.
    """

    form: str = "tiered"
    order: str | Sequence[Label] | None = None
    normalization: Literal["means", "boundary", "margin"] | None = None
    sensitivity: bool = False
    bootstrap: int = 0

    # Each form, with the options that it has and some other form lacks.
    forms: ClassVar[Mapping[str, Sequence[str]]]

    def check(self) -> None:
        super().check()
        object.__setattr__(self, "form", self._form(self.form))
        for name, value in self.given.items():
            owners = [form for form, options in self.forms.items() if name in options]
            require(
                not owners or self.form in owners,
                f"{option(name)} belongs to form {listed(owners)}, not {self.form!r}. Choose the "
                "form, or leave the option out.",
            )
            if isinstance(value, int | float):
                require(0 <= value < inf, f"{option(name)} must be 0 or more, not {value}.")
        require(self.bootstrap <= 100_000, "Give 0 to 100,000 resamples.")

    @classmethod
    def _form(cls, name: object) -> str:
        form = next((form for form in cls.forms if form.lower() == str(name).lower()), "")
        require(bool(form), f"There is no form {name!r}. The forms are {listed(cls.forms)}.")
        return form

    @classmethod
    def uses(cls, name: str, keywords: Mapping[str, Any]) -> bool:
        owners = [form for form, options in cls.forms.items() if name in options]
        form = cls._form(keywords.get("form", cls.form))
        return super().uses(name, keywords) and (not owners or form in owners)

    @property
    def tiered(self) -> bool:
        return self.form == "tiered"

    @property
    def description(self) -> str:
        return f"{self.title}, form {self.form}"

    @property
    def takes_priors(self) -> bool:
        return self.tiered

    @property
    def takes_rare_dummies(self) -> bool:
        return self.tiered  # the paper's forms collapse onto them

    def bound(self, sample: Sample) -> Self:
        return replace(super().bound(sample), order=self._order(sample))

    def _order(self, sample: Sample) -> tuple[str, ...] | None:
        groups = sample.groups
        if self.order is None:
            return sample.order or (groups if len(groups) == 2 else None)
        names = items([self.order]) if isinstance(self.order, str) else self.order
        order = tuple(group_named(name, groups) for name in names)
        require(
            sorted(order) == sorted(groups),
            f"The order must name each group once: {listed(groups, 100)}.",
        )
        return order

    def screen(self, design: Design, prefer: Collection[str] = ()) -> Design:
        # A copy that stood in for a variable under a condition would be free of it.
        return super().screen(design, {name for c in self.conditions for name, _ in c.terms})

    @abstractmethod
    def solve(self, design: Design, near: "GoalEstimate | None") -> "GoalEstimate": ...

    def fit(self, design: Design, near: "GoalEstimate | None" = None) -> "GoalEstimate":
        estimate = self.sound(self.solve(design, near))
        if self.policy:
            cases = Prediction(estimate.rule, self.policy.features(design))
            return replace(estimate, rule=self.policy.placed(cases, design.sample.groups))
        return estimate

    def sound(self, estimate: "GoalEstimate") -> "GoalEstimate":
        soundness.refuse_null(estimate.planes, self.penalty)
        for plane in () if self.tiered else estimate.planes:
            soundness.refuse_collapse(plane)
        return estimate

    def _with_policy(self, program: Program) -> Program:
        return program.with_policy(self.policy, clear=1 if self.tiered else 1e-3)


def with_priors(optimum: Optimum, scores: Scores) -> list[tuple[float, float]]:
    """Each cut-off's calibrated slope and offset, with the priors' log-odds added to the offset."""
    priors = np.log(optimum.program.space.design.priors[list(optimum.program.order)]).tolist()
    curves = map(scores.curve, range(len(priors) - 1))
    return [(s, o + b - a) for (s, o), (a, b) in zip(curves, pairwise(priors), strict=True)]


def warm_start(program: Program, near: "GoalEstimate | None") -> Start | None:
    for plane in near.planes if near else ():
        old = plane.optimum
        if plane.labels == program.labels and len(old.others) == program.cuts.shape[1]:
            known = dict(zip(old.program.space.design.columns, old.standardized, strict=True))
            weights = [known.get(key, 0) for key in program.space.design.columns]
            return replace(old.nearby(), z=np.concatenate([weights, old.others]))
    return None


@dataclass(frozen=True)
class GoalEstimate(Estimate):
    """`planes` has the optimum behind each of the rule's scores."""

    method: GoalMethod
    planes: list[Plane]

    @property
    def tables(self) -> Sequence[str]:
        wanted = {
            "optimum": True,
            "shadow_prices": self.method.unconstrained,
            "worth": self.method.sensitivity,
            "boundary_cases": self.method.sensitivity,
            "bootstrap": self.method.bootstrap,
        }
        return [name for name, asked in wanted.items() if asked]

    @property
    def objective(self) -> float:
        return sum(plane.optimum.objective for plane in self.planes)

    @cached_property
    def shadow_prices(self) -> dict[str, float]:
        return sensitivity.shadow_prices(self.planes)

    @cached_property
    def worth(self) -> dict[str, float]:
        return sensitivity.rise_without(self.planes)

    @cached_property
    def boundary_rows(self) -> list[list[int]]:
        return list(map(sensitivity.boundary_rows, self.planes))

    @cached_property
    def bootstrap(self) -> Matrix:
        """The weights in each resample that has a fit: (resamples, features, planes).

        The coding stays fixed, or the weights would not be of the same things.
        """
        design, count, weights = self.design, self.method.bootstrap, []
        sample, labels = design.sample, [plane.labels for plane in self.planes]
        for k in tracked(range(1, count + 1), "Resampling", count):
            draw = partial(resampled, sample.seed * count + k, sample.frequency_weights)
            again = replace(sample.weighted(draw), schema=design.schema)
            with suppress(DiscrimError):
                fit = self.method.fit(
                    replace(design, sample=again, whole=again.moments(False)), self
                )
                if [plane.labels for plane in fit.planes] == labels:
                    weights.append(fit.rule.weights)
        return np.array(weights)

    def warnings(self) -> Iterator[str]:
        for condition in self.method.conditions:
            if idle := condition.idle(self.design):
                yield (
                    f"In the condition {condition.text!r}, {listed(idle)} weighs 0: it was left "
                    "out, was not selected, or is the level that others are measured against."
                )
        for plane in self.planes:
            if plane.optimum.null:
                yield f"No weights separate {listed(plane.labels)}, so they cannot be told apart."
