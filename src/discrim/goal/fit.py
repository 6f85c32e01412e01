"""From a design to a goal model's rule: solve, refuse what is unsound, and calibrate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.data.design import Design
from discrim.data.sample import Cases, Sample
from discrim.errors import NoDiscriminantError, OptionError, listed
from discrim.goal.calibrate import Scores
from discrim.goal.conditions import Condition
from discrim.goal.intervals import Intervals, interval_program
from discrim.goal.ordering import Search, search
from discrim.goal.parts import in_parts
from discrim.goal.program import Optimum, Program
from discrim.goal.space import Space
from discrim.goal.spec import IntervalSpec, PairSpec, Spec
from discrim.goal.tiered import Steps
from discrim.goal.two_groups import emphasis, hyperplane
from discrim.model.links import Chain, Link, Pairwise
from discrim.model.rule import Rule
from discrim.solver import Start


@dataclass(frozen=True)
class Plane:
    """One score: its optimum, its cut-offs, and a calibrated (slope, offset) for each of them."""

    optimum: Optimum
    cuts: Vector
    curves: list[tuple[float, float]]
    intervals: Intervals | None = None

    @property
    def labels(self) -> list[str]:
        return self.optimum.program.labels

    @property
    def origin_score(self) -> float:
        """What turns a score or cut-off here into one in the user's own units."""
        return float(self.optimum.program.space.design.origin @ self.optimum.weights)

    def on_boundary(self) -> Vector:
        """Each group's weight of cases that lie on a cut-off."""
        program, found = self.optimum.program, self.optimum
        close = 1e-7 * np.abs(found.standardized).max()
        count = partial(_on_cuts, found.weights, self.cuts, close, len(program.space.means))
        return program.space.cases.total(count)[list(program.order)]


def _on_cuts(weights: Vector, cuts: Vector, close: float, g: int, cases: Cases) -> Vector:
    on = (np.abs(cases.X @ weights - cuts[:, None]) <= close).any(axis=0)
    return np.bincount(cases.y, cases.w * on, g)


@dataclass(frozen=True)
class GoalFit:
    spec: Spec
    rule: Rule
    planes: list[Plane]
    search: Search | None = None

    @property
    def objective(self) -> float:
        return sum(plane.optimum.objective for plane in self.planes)

    @property
    def weights(self) -> Matrix:
        """Shape (planes, features in use)."""
        return self.rule.weights.T


def fit_goal(design: Design, spec: Spec, near: GoalFit | None = None) -> GoalFit:
    """`near` is a fit to much the same cases. It saves time and cannot change the answer."""
    if isinstance(spec, IntervalSpec):
        fit = _fit_intervals(design, spec, near)
    else:
        assert isinstance(spec, PairSpec)
        fit = _fit_pairs(design, spec, near)
    _refuse_null(fit)
    for plane in () if spec.tiered else fit.planes:
        _refuse_collapse(plane)
    return fit


def _fit_pairs(design: Design, spec: PairSpec, near: GoalFit | None) -> GoalFit:
    sample, owners = design.sample, np.arange(len(design.sample.groups))
    if spec.parts is not None:
        design, owners = in_parts(design, spec.parts)
    space, planes = Space.of(design), []
    pairs = [(a, b) for a, b in combinations(range(len(owners)), 2) if owners[a] != owners[b]]
    for a, b in pairs:
        conditions = list(_facing(spec.conditions, sample, owners[[a, b]], len(sample.groups) == 2))
        program = hyperplane(space, a, b, spec).with_conditions(conditions).with_policy(spec)
        found = program.solve(_start(program, near))
        cuts, scores = found.others[:1] + found.shift, Scores.of(found)
        if spec.tiered:
            curves = _with_priors(found, scores)
        else:
            curves = [scores.curve_through(0, cuts[0], emphasis(space, a, b))]
        planes.append(Plane(found, cuts, curves))
    # The rule's score is the LP's, A·X − b.
    boundaries = np.array([plane.cuts[0] for plane in planes])
    slopes, offsets = np.array([plane.curves[0] for plane in planes]).T
    logistic = tuple(slopes.tolist()), tuple((offsets + slopes * boundaries).tolist())
    link: Link = Pairwise(tuple(owners.tolist()), tuple(pairs), *logistic)
    if len(pairs) == 1:
        link = Chain((0, 1), *logistic)
    weights = np.column_stack([plane.optimum.weights for plane in planes])
    return GoalFit(
        spec,
        Rule(design.origin, weights, -boundaries, link, sample.costs if spec.tiered else None),
        planes,
    )


def _fit_intervals(design: Design, spec: IntervalSpec, near: GoalFit | None) -> GoalFit:
    sample, space = design.sample, Space.of(design)
    g = len(sample.groups)
    if sample.priors is not None and not spec.tiered:
        raise OptionError(
            f"Form {spec.form!r} cuts where its intervals meet, so it takes no priors."
        )
    labels = None if spec.search else sample.order or (sample.groups if g == 2 else None)
    if labels is None and (named := [c.text for c in spec.conditions if c.toward]):
        raise OptionError(
            f"The condition {named[0]!r} names a group, so it needs the order. Give it."
        )

    def program(steps: Steps) -> Program:
        found = interval_program(space, steps, spec)
        found = found.with_conditions([(c, _along(c, found.labels)) for c in spec.conditions])
        return found.with_policy(spec) if len(steps) == g else found

    ranking = None
    if labels is None:
        even = spec.c is None or spec.form == "inclusion"
        ranking = search(g, program, even and not spec.conditions, wanted=1 if near else 3)
        found = ranking.ranked[0]
    else:
        given = program([(sample.groups.index(label),) for label in labels])
        found = given.solve(_start(given, near))
    scores = Scores.of(found)
    intervals = Intervals.of(found, spec, scores.least, scores.most)
    if spec.tiered:
        curves = _with_priors(found, scores)
    else:
        curves = [
            scores.curve_through(k, cut, np.ones(2))
            for k, cut in enumerate(intervals.cuts.tolist())
        ]
    link = Chain(found.program.order, *zip(*curves, strict=True))
    rule = Rule(
        design.origin,
        found.weights[:, None],
        np.zeros(1),
        link,
        sample.costs if spec.tiered else None,
    )
    return GoalFit(spec, rule, [Plane(found, intervals.cuts, curves, intervals)], ranking)


def _with_priors(found: Optimum, scores: Scores) -> list[tuple[float, float]]:
    priors = np.log(found.program.space.design.priors[list(found.program.order)]).tolist()
    curves = map(scores.curve, range(len(priors) - 1))
    return [(s, o + b - a) for (s, o), (a, b) in zip(curves, pairwise(priors), strict=True)]


def _facing(
    conditions: Sequence[Condition], sample: Sample, pair: Index, alone: bool
) -> Iterator[tuple[Condition, int]]:
    """The conditions on the score that rises along `pair`, each with its direction."""
    a, b = (sample.groups[j] for j in pair)
    for c in conditions:
        if c.toward is None and not alone and not sample.order:
            raise OptionError(
                f"With more than two groups, the condition {c.text!r} must say which way the score "
                f"runs. Name a group, as in '{b}: {c.text}', or give the groups' order."
            )
        if c.toward is None:
            order = sample.groups if alone else sample.order or ()
            yield c, 1 if order.index(a) < order.index(b) else -1
        elif c.toward in (a, b) and c.against in (None, a, b):
            yield c, 1 if c.toward == b else -1


def _along(c: Condition, labels: list[str]) -> int:
    """A condition's direction on one score that rises along `labels`."""
    if c.toward not in labels:
        return 1
    k = labels.index(c.toward)
    if c.against in labels:
        return 1 if k > labels.index(c.against) else -1
    if 0 < k < len(labels) - 1:
        raise OptionError(
            f"In the condition {c.text!r}, {c.toward!r} lies between other groups, so the score "
            f"runs both toward it and away. Name {labels[0]!r} or {labels[-1]!r}."
        )
    return 1 if k else -1


def _start(program: Program, near: GoalFit | None) -> Start | None:
    for plane in near.planes if near else ():
        old = plane.optimum
        if plane.labels == program.labels and len(old.others) == program.cuts.shape[1]:
            known = dict(zip(_keys(old.program), old.standardized, strict=True))
            weights = [known.get(key, 0) for key in _keys(program)]
            return replace(old.nearby(), z=np.concatenate([weights, old.others]))
    return None


def _keys(program: Program) -> list[int]:
    return list(program.space.design.columns.tolist())


def _refuse_null(fit: GoalFit) -> None:
    if not all(plane.optimum.null for plane in fit.planes):
        return
    cause = "the groups have the same means, so no weights separate them. Try other predictors"
    found = fit.planes[0].optimum
    if held := [name for name, price in found.prices().items() if abs(price) > 1e-12]:
        cause = f"the conditions {listed(held)} force every weight to 0. Drop or reverse one"
    elif fit.spec.tiered and fit.spec.penalty:
        cause = f"a penalty of {fit.spec.penalty:g} forces every weight to 0. Lower it"
    elif np.ptp(found.program.space.means, axis=0).max() > 1e-9:
        cause = (
            "all weights are 0 at this model's optimum. Try another form, order or normalization"
        )
    raise NoDiscriminantError(f"No discriminant found: {cause}.")


def _refuse_collapse(plane: Plane) -> None:
    found = plane.optimum
    design = found.program.space.design
    shares = plane.on_boundary() / design.moments.n[list(found.program.order)]
    if not found.null and (shares > 0.5).all():
        heavy = np.argsort(-np.abs(found.standardized))[
            : min(3, np.count_nonzero(found.standardized))
        ]
        raise NoDiscriminantError(
            f"No discriminant found for {listed(plane.labels)}: the rule collapsed onto "
            f"{listed(design.names[k] for k in heavy)} and leaves at least {shares.min():.0%} of "
            "each "
            "group on the boundary. Leave that column out, merge its rare levels, or use form "
            "'tiered'."
        )
