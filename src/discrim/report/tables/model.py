"""Tables that need nothing but a saved model."""

import numpy as np

from discrim.data.schema import Number
from discrim.model import Model
from discrim.model.links import Chain, Pairwise
from discrim.report.table import Table, labelled


def score_names(model: Model) -> list[str]:
    link, groups, count = model.rule.link, model.groups, len(model.rule.constants)
    if isinstance(link, Pairwise):
        return [f"{groups[link.owners[b]]} vs {groups[link.owners[a]]}" for a, b in link.pairs]
    if isinstance(link, Chain):
        return ["Score"]
    each = count // len(groups)
    return [
        f"{label}, axis {k + 1}" if each > 1 else label for label in groups for k in range(each)
    ]


def weights(model: Model) -> Table:
    rule, names = model.rule, [feature.name for feature in model.schema.features]
    return Table.of(
        "Weights",
        "Each score is its constant plus, for each row, the weight times (the value less the "
        "origin). A level's value is 1 or 0, and a piece's is the number held within its range.",
        ["Variable", "Origin", *score_names(model)],
        [
            *labelled(names, np.column_stack([rule.origin, rule.weights])),
            ["(constant)", None, *rule.constants],
        ],
    )


def points(model: Model) -> Table:
    card, schema = model.scorecard, model.schema
    assert card
    per_unit, start = card.linear(model.rule)
    typical = [v.mean if isinstance(v, Number) else v.usual for v in schema.variables]

    def earned(j: int, value: float) -> float:
        case = np.array([[*typical[:j], value, *typical[j + 1 :]]])
        F = schema.expand(case, blanks=True)[0] - model.rule.origin
        return float(((F - card.average) * per_unit)[schema.owners == j].sum())

    rows: list[list[object]] = [["(start)", "every case", None, start, None]]
    for feature, slope in zip(schema.features, per_unit, strict=True):
        j = feature.variable
        variable = schema.variables[j]
        answer = feature.name[len(variable.name) + 1 : -1] or "any value"
        if feature.dummy:
            rows.append(
                [
                    variable.name,
                    answer,
                    None,
                    earned(j, np.nan if feature.level is None else feature.level),
                    None,
                ]
            )
        else:
            at = next(
                x for x in (feature.low, feature.high, float(f"{typical[j]:.3g}")) if np.isfinite(x)
            )
            rows.append([variable.name, answer, at, earned(j, at), slope])
    return Table.of(
        "Points",
        f"Add each variable's points to the start; a case is {model.groups[card.good]!r} above "
        f"{card.cutoff(model.rule):.1f}. For a number, take the points at the value shown and add "
        f"the points for each unit above it. {card.base:g} points mean odds of {card.odds:g} to 1, "
        f"and every {card.double:g} more double the odds.",
        ["Variable", "Answer", "At", "Points", "For each unit"],
        rows,
    )
