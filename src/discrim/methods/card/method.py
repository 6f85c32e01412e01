"""The method `card`: its options, and the way from the optimum to a card."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from discrim.arrays import Matrix, Vector, one_thread
from discrim.errors import NoDiscriminantError, listed, option, require
from discrim.features import Design, Sample, Schema
from discrim.features.shortlist import Shortlist
from discrim.methods.base import Coefficients, Estimate
from discrim.methods.card import points, requirements
from discrim.methods.card.edges import MOST
from discrim.methods.card.fixed import Edges, fixed_edges
from discrim.methods.card.grid import Grid, Scale
from discrim.methods.card.merging import Limits, Shape, readable, strongest
from discrim.methods.card.points import Characteristic
from discrim.methods.card.program import Program
from discrim.methods.card.requirements import Requirement
from discrim.methods.card.search import Optimum, best_steps
from discrim.methods.classical.importance import shares
from discrim.methods.goal import directions
from discrim.methods.goal.conditioned import Conditioned
from discrim.methods.goal.conditions import Condition
from discrim.model import Chain, Prediction, Rule
from discrim.model.scorecard import Scaling

NO_POINTS = "it earns no points beside the others"
TOO_MANY = "stronger variables fill the card"


class Card(Conditioned, Scaling, Shortlist):
    """The binned card (method card).

    Parameters
    ----------
    bins
        The most bins into which a number is cut, besides those for blanks and special codes.
    min_bin
        The least share of the cases in a range of a number, or in a group of levels.
    edges
        A number's edges, fixed by hand, as "age: 25, 35, 50". Each edge starts a bin.
    """

    bins: int = 6
    min_bin: float = 0.01
    edges: Edges = ()

    name, title = "card", "Binned scorecard"
    takes_knots = False

    def check(self) -> None:
        super().check()
        require(2 <= self.bins <= MOST, f"{option('bins')} must be 2 to {MOST}, not {self.bins}.")
        require(
            0 <= self.min_bin <= 0.5, f"{option('min_bin')} is a share up to 0.5, such as 0.05."
        )

    def bound(self, sample: Sample) -> Self:
        groups = sample.groups
        require(len(groups) == 2, f"A scorecard needs two groups, not {listed(groups)}.")
        good = groups[1 if self.scorecard is None else sample.position(self.scorecard)]
        edges, keep = fixed_edges(self.edges, sample), self.kept(sample)
        return replace(super().bound(sample), scorecard=good, edges=edges, keep=keep)

    def screen(self, design: Design, prefer: Collection[str] = ()) -> Design:
        return design  # the penalty copes with copies, and a sum of others may have its own bins

    def fit(self, design: Design, near: Any = None) -> "CardEstimate":
        assert isinstance(self.edges, Mapping)
        grid = Grid.of(design.sample, list(design.variables), self.edges)
        with one_thread():
            return _Derivation(self, grid, design.sample.position(self.scorecard)).estimate(design)


@dataclass(frozen=True)
class _Derivation:
    method: Card
    grid: Grid
    good: int

    @cached_property
    def conditions(self) -> list[tuple[Condition, int]]:
        """Each with 1 if its score rises with the points, and −1 if it falls."""
        groups = self.grid.sample.groups
        order = groups[1 - self.good], groups[self.good]
        return list(directions.between(self.method.conditions, order, *order))

    def requirements(self, slope: float) -> list[Requirement]:
        """For a score of which one unit is `slope` in log-odds."""
        method, grid, unit = self.method, self.grid, self.method.factor * slope
        own = [requirements.of_condition(*directed, grid, unit) for directed in self.conditions]
        if method.policy:
            own += requirements.of_policy(method.policy, method.scorecard, grid)
        return own

    def program(
        self, grid: Grid, features: list[Matrix], slope: float = 1, signs: Vector | None = None
    ) -> Program:
        penalty = 0.28 / np.sqrt(grid.n_e) if self.method.penalty is None else self.method.penalty
        # What the analyst asks for by name hardly has to earn its place.
        named = {*self.method.keep, *self.method.edges}
        penalties = [penalty / (10 if name in named else 1) for name in grid.schema.names]
        return Program.of(grid, self.good, penalties, features, self.requirements(slope), signs)

    def optimum(self, allowed: Collection[int]) -> Optimum:
        """Over every candidate of the variables at these positions."""
        each = enumerate(self.grid.scales)
        features = [x.candidates if j in allowed else x.nothing for j, x in each]
        return best_steps(self.program(self.grid.thinned, features))

    def shapes(self, optimum: Optimum) -> list[Shape]:
        names, ways = self.grid.schema.names, dict[int, int]()
        for condition, way in self.conditions:
            for (name, _), factor in condition.terms.items():
                own = way * condition.sign * int(np.sign(factor)) * requirements.is_sign(condition)
                if name in names:
                    ways[names.index(name)] = ways.get(names.index(name)) or own
        return readable(optimum, Limits(self.method.bins, self.method.min_bin, ways))

    def leanings(self, scale: Scale) -> Vector:
        """A cell apart may gain points only if its bad rate is lower, or a condition names it."""
        named = any(
            name == scale.variable.name and level
            for c, _ in self.conditions
            for name, level in c.terms
        )
        good, rest = scale.counts[self.good], scale.regular
        usual = good[rest].sum() / max(scale.sizes[rest].sum(), 1e-300)
        return np.asarray(
            np.sign((good[scale.apart] / scale.sizes[scale.apart] - usual).round(12)) * (not named)
        )

    def final(self, optimum: Optimum) -> tuple[Optimum, float, float]:
        """The optimum on the readable bins, with its calibration."""
        features, signs, guess = [], list[float](), []
        for scale, shape, table in zip(
            self.grid.scales, self.shapes(optimum), optimum.tables, strict=True
        ):
            apart = table[scale.apart] - scale.shares @ table
            used = len(shape.bins) > 1 or (np.abs(apart) > 1e-9).any()
            features.append(scale.steps(shape.bins) if used else scale.nothing)
            signs += [*shape.signs, *self.leanings(scale)] if used else []
            guess.append(table)
        slope = 1.0
        # A bound in points depends on the calibration, which hardly depends on it.
        for _ in range(1 + any(condition.bound for condition, _ in self.conditions)):
            program = self.program(self.grid, features, slope or 1, np.array(signs))
            z, share = program.nearest(guess, optimum.z[-1]), 0.4
            if self.grid.rows.sum() > 3 * self.grid.thinned.rows.sum():  # to spare some passes
                z, share = Optimum.of(replace(program, grid=self.grid.thinned), z, share).z, 0.06
            final = Optimum.of(program, z, share)
            slope, offset = points.calibrated(final)
        return final, slope, offset

    def estimate(self, design: Design) -> "CardEstimate":
        method, grid, good, scales = self.method, self.grid, self.good, self.grid.scales
        allowed: Collection[int] = range(len(scales))
        final, slope, offset = self.final(optimum := self.optimum(allowed))
        if (most := method.max_variables) and sum(x.any() for x in final.tables) > most:
            allowed = strongest(final.trimmed(), most, method.keep)
            final, slope, offset = self.final(optimum := self.optimum(allowed))
        tables, unit = final.tables, method.factor * slope
        exact = [unit * (x - scale.shares @ x) for scale, x in zip(scales, tables, strict=True)]
        in_points = [requirements.of_condition(*x, grid, None) for x in self.conditions]
        whole = points.obeying(scales, list(map(points.rounded, scales, exact)), in_points)
        used = [j for j, table in enumerate(whole) if table.any()]
        if not used:
            raise self.no_card(final)
        # The start gives the average case its exact points, however the bins were rounded.
        shares = [scale.sizes / grid.n.sum() for scale in scales]
        mean_score = sum(map(np.dot, shares, tables)) - final.z[-1]
        prior = np.log(design.priors[good] / design.priors[1 - good])
        start = method.points(slope * mean_score + offset + prior) - sum(map(np.dot, shares, whole))
        card = [Characteristic.of(scales[j], whole[j]) for j in used]
        weights = np.concatenate([x.points for x in card])[:, None]
        link = Chain((1 - good, good), (1 / method.factor,), (float(method.log_odds(0)),))
        rule = Rule(np.zeros(len(weights)), weights, np.round([start]), link, design.sample.costs)
        names = grid.schema.names
        for kept, reason in ((allowed, TOO_MANY), (used, NO_POINTS)):
            on = {names[j] for j in kept}
            design = design.without(np.array([x.column not in on for x in design.terms]), reason)
        estimate = CardEstimate(design, rule, method, card, optimum, final)
        return estimate.with_policy() if method.policy else estimate

    def no_card(self, final: Optimum) -> NoDiscriminantError:
        cause = "no bin tells the groups apart by more than chance would. Try other predictors"
        if final.z[:-1].any():
            cause = f"every bin rounds to 0 points. Give more in {option('double_odds')}"
        elif self.method.conditions or self.method.penalty:
            cause = "the conditions and the penalty leave no bin any points. Loosen them"
        return NoDiscriminantError(f"No discriminant found: {cause}.")


@dataclass(frozen=True)
class CardEstimate(Estimate):
    """The rule is over the bins of the `card`, and the design has its variables as they were given.

    `optimum` is over every candidate step, and `final` over the steps that were kept.
    """

    method: Card
    card: Sequence[Characteristic]
    optimum: Optimum
    final: Optimum

    importance_guide = "The spread of each variable's points, as a share of all the spreads."

    @property
    def portable(self) -> tuple[Schema, Rule]:
        return Schema(tuple(x.variable for x in self.card)), self.rule

    @property
    def counts(self) -> Vector:
        return np.vstack([x.counts for x in self.card])

    def with_policy(self) -> Self:
        schema, policy, sample = self.portable[0], self.method.policy, self.design.sample
        F = schema.expand(schema.adopt(policy.X, sample.schema), blanks=True)
        return replace(self, rule=policy.placed(Prediction(self.rule, F), sample.groups))

    @property
    def tables(self) -> Sequence[str]:
        return ["programmes", *["shadow_prices"] * bool(self.method.unconstrained)]

    @property
    def objective(self) -> float:
        return self.optimum.solution.objective

    @property
    def coefficients(self) -> None:
        return None

    @property
    def over_terms(self) -> tuple[list[str], Coefficients]:
        names = [term.name for term in self.portable[0].terms]
        return names, Coefficients(["Points"], self.rule.weights, self.rule.constants, "")

    @cached_property
    def shadow_prices(self) -> dict[str, float]:
        return self.final.prices()

    def _importance(self) -> Vector:
        return shares(np.array([x.sd for x in self.card]))

    def warnings(self) -> Iterator[str]:
        used = self.design.variables
        asked = [*self.method.keep, *self.method.edges]
        asked += [
            x for c in self.method.conditions if not requirements.is_sign(c) for x, _ in c.terms
        ]
        if idle := [name for name in dict.fromkeys(asked) if name not in used]:
            yield f"An option names {listed(idle)}, which earned no points and is not on the card."
