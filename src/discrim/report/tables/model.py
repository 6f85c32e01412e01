"""Tables that need nothing but a saved model."""

import numpy as np

from discrim.features import Number
from discrim.features.terms import Level, Piece, Special
from discrim.model import Model
from discrim.model.evidence import evidence
from discrim.model.scorecard import Scorecard
from discrim.report.cells import Count, Percent
from discrim.report.table import Table


def weights(model: Model) -> Table:
    rule, names = model.rule, [term.name for term in model.schema.terms]
    origin = {"Origin": [*rule.origin, None]} if rule.origin.any() else {}
    less = " less the origin" * bool(origin)
    scores = np.vstack([rule.weights, rule.constants]).T
    return Table.of(
        "Weights",
        f"Each score is its constant plus, for each row, the weight times the value{less}. A "
        "level's value is 1 or 0, and a piece's is the number held within its range.",
        ["Variable", *origin, *model.score_names],
        zip([*names, "(constant)"], *origin.values(), *scores, strict=True),
    )


def points(model: Model) -> Table:
    assert model.scorecard
    return (_whole_points if model.scorecard.whole else _linear_points)(model, model.scorecard)


def _on_the_scale(model: Model, card: Scorecard) -> str:
    least = card.cutoff(model.rule)
    return (
        f"A case is {model.groups[card.good]!r} with {least:.{0 if card.whole else 1}f} points or "
        f"more. {card.base:g} points mean odds of {card.odds:g} to 1, and every {card.double:g} "
        "more double the odds."
    )


def _whole_points(model: Model, card: Scorecard) -> Table:
    rows: list[list[object]] = [
        ["(start)", "every case", *[None] * 4, int(model.rule.constants[0]), None]
    ]
    for bins in evidence(model):
        for k, label in enumerate(bins.labels):
            shown = Count(bins.sizes[k]), Percent(bins.shares[k]), Percent(bins.bad_rates[k])
            first = bins.information_value if k == 0 else None
            rows.append([bins.name, label, *shown, bins.weights[k], int(bins.points[k]), first])
    return Table.of(
        "Points",
        f"Add the points of each variable's one bin to the start. {_on_the_scale(model, card)} "
        "A variable's average is about 0, which is also what a blank or a level gets if it had too "
        "few cases. The counts are of the training cases. WoE is the weight of evidence, and IV "
        "the variable's information value.",
        ["Variable", "Bin", "Count", "Share", "Bad rate", "WoE", "Points", "IV"],
        rows,
    )


def _linear_points(model: Model, card: Scorecard) -> Table:
    schema = model.schema
    per_unit, start = card.linear(model.rule)
    typical = [v.mean if isinstance(v, Number) else v.usual for v in schema.variables]

    def earned(j: int, value: float) -> float:
        case = np.array([[*typical[:j], value, *typical[j + 1 :]]])
        F = schema.expand(case, blanks=True)[0] - model.rule.origin
        return float(((F - card.average) * per_unit)[schema.owners == j].sum())

    rows: list[list[object]] = [["(start)", "every case", None, start, None]]
    for term, slope in zip(schema.terms, per_unit, strict=True):
        j, answer = term.variable, term.label or "any value"
        if isinstance(term, Piece):
            at = next(
                x for x in (term.low, term.high, float(f"{typical[j]:.3g}")) if np.isfinite(x)
            )
            rows.append([term.column, answer, at, earned(j, at), slope])
        else:
            code = term.code if isinstance(term, Level | Special) else np.nan
            rows.append([term.column, answer, None, earned(j, code), None])
    return Table.of(
        "Points",
        f"Add each variable's points to the start. {_on_the_scale(model, card)} For a number, take "
        "the row of its range, and add (its value − At) × For each unit to the row's points. Under "
        "At, that difference is negative.",
        ["Variable", "Answer", "At", "Points", "For each unit"],
        rows,
    )
