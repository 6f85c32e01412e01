"""From a design to a goal model's rule: solve, refuse what is unsound, and calibrate."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from discrim.data.design import Design
from discrim.errors import OptionError
from discrim.goal import directions, soundness
from discrim.goal.calibrate import Scores
from discrim.goal.forms import emphasis, paper_form
from discrim.goal.intervals import Intervals, interval_program
from discrim.goal.ordering import search
from discrim.goal.parts import in_parts
from discrim.goal.planes import GoalFit, Plane
from discrim.goal.program import Optimum, Program
from discrim.goal.space import Space
from discrim.goal.spec import IntervalSpec, PairSpec, Spec
from discrim.goal.tiered import Steps, tiered
from discrim.model.links import Chain, Link, Pairwise
from discrim.model.rule import Rule
from discrim.solver import Start


def fit_goal(design: Design, spec: Spec, near: GoalFit | None = None) -> GoalFit:
    """`near` is a fit to much the same cases. It saves time and cannot change the answer."""
    if isinstance(spec, IntervalSpec):
        fit = _fit_intervals(design, spec, near)
    else:
        assert isinstance(spec, PairSpec)
        fit = _fit_pairs(design, spec, near)
    soundness.refuse_null(fit)
    if not spec.tiered:
        for plane in fit.planes:
            soundness.refuse_collapse(plane)
    return fit


def _fit_pairs(design: Design, spec: PairSpec, near: GoalFit | None) -> GoalFit:
    sample, owners = design.sample, np.arange(len(design.sample.groups))
    if spec.parts is not None:
        design, owners = in_parts(design, spec.parts)
    space, planes = Space.of(design), []
    pairs = [(a, b) for a, b in combinations(range(len(owners)), 2) if owners[a] != owners[b]]
    for a, b in pairs:
        conditions = list(
            directions.between(spec, sample.groups[owners[a]], sample.groups[owners[b]])
        )
        pair = space.between(a, b)
        if spec.tiered:
            program = tiered(pair, [(a,), (b,)], np.ones(1), spec.penalty)
        else:
            program = paper_form(pair, a, b, spec)
        program = program.with_conditions(conditions).with_policy(spec)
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
    conditions = list(directions.along(spec))

    def program(steps: Steps) -> Program:
        found = interval_program(space, steps, spec).with_conditions(conditions)
        return found.with_policy(spec) if len(steps) == g else found

    ranking = None
    if spec.order is None:
        even = spec.c is None or spec.form == "inclusion"
        ranking = search(g, program, even and not spec.conditions, wanted=1 if near else 3)
        found = ranking.ranked[0]
    else:
        given = program([(sample.groups.index(x),) for x in spec.order if x in sample.groups])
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


def _start(program: Program, near: GoalFit | None) -> Start | None:
    for plane in near.planes if near else ():
        old = plane.optimum
        if plane.labels == program.labels and len(old.others) == program.cuts.shape[1]:
            known = dict(zip(old.program.space.design.columns, old.standardized, strict=True))
            weights = [known.get(key, 0) for key in program.space.design.columns]
            return replace(old.nearby(), z=np.concatenate([weights, old.others]))
    return None
