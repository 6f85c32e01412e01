"""From options, as text or as Python values, to the roles, stakes and plan that they mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from discrim.analysis.derive import Plan
from discrim.analysis.options import Goals, Options, is_given
from discrim.classical.stepwise import Stepwise
from discrim.data.cells import Column
from discrim.data.files import Reading, open_table
from discrim.data.roles import Roles, chosen
from discrim.data.sample import Sample
from discrim.data.source import is_frame
from discrim.data.stakes import Costs, ordering, position, with_stakes
from discrim.errors import DataError, OptionError, find, folded, listed, require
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
    given = [] if given is None else [given] if isinstance(given, str) else given
    require(
        isinstance(given, list | tuple) and all(isinstance(text, str) for text in given),
        "Give costs by label, as {(actual, predicted): cost}.",
    )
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
    return with_stakes(sample, priors, costs(given_costs, sample.groups))


def _searched(order: Any) -> bool:
    return isinstance(order, str) and order == "search"


def kept(stepwise: Stepwise | bool | None, sample: Sample) -> Stepwise | None:
    """With the variables to keep named as the sample names them."""
    if not isinstance(stepwise, Stepwise):
        return Stepwise() if stepwise else None
    return replace(stepwise, keep=chosen(stepwise.keep, sample.schema.names))


def plan(sample: Sample, group: str, options: Options) -> Plan:
    how, goals, detail = options.deriving, options.goals, options.detail
    shrinkage, spec, target = number_or_text(how.shrinkage) or 0, None, None
    if how.method in ("goal", "interval"):
        _refuse_unused({"shrinkage": shrinkage or None}, how.method, "lda or qda")
        spec = goal_spec(sample, how.method, goals, group)
    else:
        more = {"sensitivity": detail.sensitivity, "bootstrap": detail.bootstrap or None}
        _refuse_unused(vars(goals) | more, how.method, "goal or interval")
    if how.hit_rate is not None:
        if how.interest is None or not 0 < how.hit_rate <= 1:
            raise OptionError("A hit rate is a share such as 0.8, and needs a group of interest.")
        require(goals.policy is None, "A hit rate and policy cases both set the cut-off. Give one.")
        target = _label(how.interest, sample), how.hit_rate
    stepwise = kept(options.selecting.settings(), sample)
    return Plan(how.method, shrinkage, stepwise, how.knots, spec, target)


def _label(name: object, sample: Sample) -> str:
    return sample.groups[position(name, sample.groups)]


def _refuse_unused(given: Mapping[str, Any], method: str, owner: str) -> None:
    for name, value in given.items():
        require(
            not is_given(value), f"{name} has no meaning for method {method!r}. Use method {owner}."
        )


def goal_spec(sample: Sample, method: str, goals: Goals, group: str) -> Spec:
    """All that names a group is settled here, against all the groups: a fold may lack one."""
    schema, groups = sample.schema, sample.groups
    limits = [c for text in goals.constraints for c in conditions.parse(text, schema, groups)]
    for texts, sign in ((goals.raises, 1), (goals.lowers, -1)):
        limits += [c for text in texts for c in conditions.signs(text, sign, schema, groups)]
    shared: dict[str, Any] = {
        "form": form_name(goals.form),
        "normalization": goals.normalization,
        "penalty": goals.penalty,
        "conditions": limits,
        "policy": Policy() if goals.policy is None else _policy(goals.policy, sample, group),
        "order": _order(sample, method, goals),
    }
    other, owner = (PairSpec, "goal") if method == "interval" else (IntervalSpec, "interval")
    foreign = {f.name: getattr(goals, f.name, None) for f in fields(other) if f.name not in shared}
    _refuse_unused(foreign, method, owner)
    if method == "interval":
        c = _interval_costs(goals.c, sample, shared["order"], shared["form"] == "inclusion")
        return IntervalSpec(**shared, c=c, epsilon=goals.epsilon, each_end=goals.each_end)
    parts = _parts(goals)
    if isinstance(parts, Mapping):
        parts = {_label(name, sample): count for name, count in parts.items()}
    h, k = number_or_text(goals.h), number_or_text(goals.k)
    return PairSpec(**shared, h=h, k=k, pool=goals.pool, parts=parts)


def form_name(form: str | None) -> str:
    form = str(form or "tiered")
    return form.upper() if len(form) == 1 else form.lower()


def _order(sample: Sample, method: str, goals: Goals) -> tuple[str, ...] | None:
    if _searched(goals.order):
        require(method == "interval", "Only method interval searches for an order.")
        return None
    if len(sample.groups) == 2 and goals.order is None and method == "goal":
        return sample.groups  # the one score rises toward the second, whatever their nature
    return sample.order or (sample.groups if len(sample.groups) == 2 else None)


def _interval_costs(
    c: Any, sample: Sample, order: Sequence[str] | None, by_group: bool
) -> dict[str, float] | list[float] | None:
    """By label, or for each cut-off from the lowest up."""
    if c is None:
        return None
    if isinstance(c, str):
        c = _assignments(c, "GROUP=COST") if "=" in c else list(map(number_or_text, c.split(",")))
    count = len(sample.groups) if by_group else len(sample.groups) - 1
    if not (by_group and isinstance(c, Mapping)):
        what = "group" if by_group else "pair of neighbouring groups, from the lowest up"
        require(np.shape(c) == (count,), f"c needs a list of {count} costs: one for each {what}.")
        c = dict(zip(order or sample.groups, c, strict=False))
    positive = all(isinstance(x, Real) and 0 < float(x) < np.inf for x in c.values())
    require(positive, "Every cost in c must be a number above 0.")
    return {_label(name, sample): x for name, x in c.items()} if by_group else list(c.values())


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
