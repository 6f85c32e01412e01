"""From options, as text or as Python values, to the roles, stakes and plan that they mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from discrim.analysis.derive import Plan
from discrim.analysis.options import Goals, Options
from discrim.classical.stepwise import Stepwise
from discrim.data.cells import Column
from discrim.data.files import Reading, open_table
from discrim.data.roles import Roles, chosen
from discrim.data.sample import Sample
from discrim.data.source import is_frame
from discrim.data.stakes import Costs, ordering, position, with_stakes
from discrim.errors import DataError, OptionError, find, folded, listed
from discrim.goal import conditions
from discrim.goal.spec import IntervalSpec, PairSpec, Policy, Spec
from discrim.model.classify import Reader


def number_or_text(value: Any) -> Any:
    """ "2" as 2, "0.5" as 0.5, and anything else as it is."""
    for kind in (int, float) if isinstance(value, str) else ():
        try:
            return kind(value)
        except ValueError:
            continue
    return value


def _assignments(text: str, example: str) -> dict[str, Any]:
    """From "a=1, b=2". A name may hold commas and equals signs."""
    item = r"\s*(.+?)\s*=\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(?:,|$)"
    found = {name: number_or_text(value) for name, value in re.findall(item, text)}
    if re.sub(item, "", text) or any(isinstance(value, str) for value in found.values()):
        raise OptionError(f"Cannot read {text!r}. Write it as {example}.")
    return found


def _parts(goals: Goals) -> Any:
    parts = number_or_text(goals.parts)
    return _assignments(parts, "GROUP=COUNT") if isinstance(parts, str) and "=" in parts else parts


def case_columns(goals: Goals) -> tuple[list[str], list[str]]:
    """The columns of numbers and of labels that a goal model reads for each case."""
    given = [number_or_text(goals.h), number_or_text(goals.k)], [goals.pool, _parts(goals)]
    numbers, labels = ([x for x in values if isinstance(x, str)] for values in given)
    return numbers, labels


def roles(group: str, options: Options) -> Roles:
    columns, weighting = options.columns, options.weighting
    return Roles(
        group,
        list(columns.predictors) or None,
        list(columns.exclude),
        weighting.weight,
        weighting.frequency,
        columns.id,
        list(columns.categorical),
        list(columns.numeric),
        *case_columns(options.goals),
    )


def costs(given: Any, groups: Sequence[str]) -> Costs:
    if isinstance(given, Mapping):
        return given
    found, known = {}, {folded(label) for label in groups}
    for text in given:
        for pair, cost in _assignments(text, "ACTUAL:PREDICTED=COST").items():
            splits = [(pair[: m.start()], pair[m.end() :]) for m in re.finditer(":", pair)]
            if not splits:
                raise OptionError(
                    f"Cannot read the cost {text!r}. Write it as ACTUAL:PREDICTED=COST."
                )
            found[max(splits, key=lambda names: len(known & set(map(folded, names))))] = cost
    return found


def staked(sample: Sample, priors: Any, given_costs: Any, order: Any = None) -> Sample:
    """With its priors, costs and order of groups."""
    if isinstance(priors, str) and "=" in priors:
        priors = _assignments(priors, "GROUP=SHARE, GROUP=SHARE")
    if order is not None and not _searched(order):
        names = order.split(",") if isinstance(order, str) else order
        sample = replace(sample, order=ordering(names, sample.groups))
    return with_stakes(sample, priors, costs(given_costs or (), sample.groups))


def _searched(order: Any) -> bool:
    return isinstance(order, str) and order == "search"


def kept(stepwise: Stepwise | None, sample: Sample) -> Stepwise | None:
    if stepwise is None or not stepwise.keep:
        return stepwise
    return replace(stepwise, keep=chosen(stepwise.keep, sample.schema.names))


def plan(sample: Sample, group: str, options: Options) -> Plan:
    how, goals = options.deriving, options.goals
    shrinkage, is_goal = number_or_text(how.shrinkage) or 0, how.method in ("goal", "interval")
    detail = options.detail
    if not is_goal:
        _refuse_unused(
            {
                **vars(goals),
                "sensitivity": detail.sensitivity,
                "bootstrap": detail.bootstrap or None,
            },
            how.method,
            "goal or interval",
        )
    elif shrinkage:
        _refuse_unused({"shrinkage": shrinkage}, how.method, "lda or qda")
    target = None
    if how.hit_rate is not None:
        if how.interest is None or not 0 < how.hit_rate <= 1:
            raise OptionError("A hit rate is a share such as 0.8, and needs a group of interest.")
        target = sample.groups[position(how.interest, sample.groups)], how.hit_rate
    spec = goal_spec(sample, how.method, goals, group) if is_goal else None
    return Plan(
        how.method, shrinkage, kept(options.selecting.settings(), sample), how.knots, spec, target
    )


def _refuse_unused(given: Mapping[str, Any], method: str, owner: str) -> None:
    for name, value in given.items():
        if (
            value is not None
            and value is not False
            and not (isinstance(value, list | tuple) and not value)
        ):
            raise OptionError(f"{name} has no meaning for method {method!r}. Use method {owner}.")


def goal_spec(sample: Sample, method: str, goals: Goals, group: str = "group") -> Spec:
    schema, groups = sample.schema, sample.groups
    limits = [c for text in goals.constraints for c in conditions.parse(text, schema, groups)]
    for texts, sign in ((goals.raises, 1), (goals.lowers, -1)):
        limits += [c for text in texts for c in conditions.signs(text, sign, schema, groups)]
    form = goals.form or "tiered"
    shared: dict[str, Any] = {
        "form": form.upper() if len(form) == 1 else form.lower(),
        "normalization": goals.normalization,
        "penalty": goals.penalty,
        "conditions": limits,
        "policy": Policy() if goals.policy is None else _policy(goals.policy, sample, group),
    }
    other, owner = (PairSpec, "goal") if method == "interval" else (IntervalSpec, "interval")
    _refuse_unused(
        {f.name: getattr(goals, f.name, None) for f in fields(other) if f.name not in shared},
        method,
        owner,
    )
    if method == "goal":
        h, k = number_or_text(goals.h), number_or_text(goals.k)
        return PairSpec(**shared, h=h, k=k, pool=goals.pool, parts=_parts(goals))
    c: Any = goals.c
    if isinstance(c, str):
        c = _assignments(c, "GROUP=COST") if "=" in c else [number_or_text(x) for x in c.split(",")]
        if any(isinstance(x, str) for x in c) and isinstance(c, list):
            raise OptionError(f"Cannot read c = {goals.c!r}. Give numbers with commas between.")
    return IntervalSpec(
        **shared, search=_searched(goals.order), c=c, epsilon=goals.epsilon, each_end=goals.each_end
    )


def _policy(given: Any, sample: Sample, group: str) -> Policy:
    """From a table with the group column, or from (case, group) pairs with each case a mapping."""
    if not isinstance(given, str | Path) and not is_frame(given):
        if not given:
            return Policy()
        cases = pl.DataFrame(
            [dict(case) for case, _ in given], infer_schema_length=None, strict=False
        )
        given = cases.with_columns(pl.Series(group, [str(label) for _, label in given]))
    try:
        source = open_table(given, Reading())
        frame = pl.concat(source.pieces.each(lambda piece: piece))
        X = Reader.of(sample.schema, source)(frame)
        codes, labels, _ = Column(find(group, source.names, "column")).labels(frame)
        wanted = [sample.groups[position([*labels, ""][k], sample.groups)] for k in codes]
    except DataError as error:
        raise OptionError(f"In the policy cases: {error}") from None
    for i, j in np.argwhere(np.isinf(X) | (np.isnan(X) & (not sample.blanks)))[:1]:
        raise OptionError(
            f"Policy case {i + 1} has no usable value for {listed([sample.schema.names[j]])}. "
            "Give a number, or a level that the training cases have."
        )
    return Policy(X, wanted)
