"""The plain table that survey platforms take: a case goes to the column with the largest sum."""

import numpy as np
import polars as pl

from discrim.arrays import Matrix
from discrim.errors import ModelError, listed
from discrim.export.portraits import own_codes
from discrim.features import ARRAYS, Category, Number
from discrim.model import Chain, Direct, Model
from discrim.model.links import Squares
from discrim.report.table import Table
from discrim.report.wording import scale_ends
from discrim.tables.codebook import Entry


def coefficients(model: Model) -> pl.DataFrame:
    if why := _obstacle(model):
        raise ModelError(
            f"This {model.method} model has no table of coefficients, because {why}. Export it as "
            ".js, .py or .sps, or fit it without that."
        )
    terms, titles = model.schema.terms, list(map(_wording, model.schema.variables))
    names: dict[str, list[str | None]] = {
        "Variable": [*(term.name for term in terms), "(constant)"]
    }
    if any(titles):
        names["Wording"] = [*(titles[term.variable] or None for term in terms), None]
    codes = own_codes(model) or model.groups
    headings = [
        x if x == code else f"{code} {x}" for code, x in zip(codes, model.groups, strict=True)
    ]
    rows = zip(*names.values(), *_functions(model).T, strict=True)
    return Table.of("Coefficients", "", [*names, *headings], rows).to_polars()


def _wording(variable: Number | Category) -> str:
    scale = variable.scale if isinstance(variable, Number) else None
    ends = scale_ends(Entry(labels=variable.labels), scale)
    return f"{variable.title} ({ends})".strip() if ends else variable.title


def _obstacle(model: Model) -> str | None:
    link = model.rule.link
    if bent := [v.name for v in model.schema.variables if isinstance(v, Number) and v.knots]:
        return f"knots bend the weights of {listed(bent, 3)}"
    if not isinstance(link, Direct | Chain):
        return "its scores are " + (
            "squared" if isinstance(link, Squares) else "for pairs of groups"
        )
    if model.rule.costs is not None and len(model.groups) > 2:
        return "costs decide among its groups, and not the largest score"
    return None


def _functions(model: Model) -> Matrix:
    """Shape (terms + 1, groups). They are the rule's own weights wherever that can be."""
    rule, link = model.rule, model.rule.link
    scores = np.vstack([rule.weights, rule.constants - rule.origin @ rule.weights])
    if isinstance(link, Chain) and len(link.order) == 2 and link.slopes[0]:
        high = link.order[1]
        cut = (rule.cutoff(high) - link.offsets[0]) / link.slopes[0]
        if (card := model.scorecard) and card.whole:
            cut = card.cutoff(rule) - 0.5
        functions = scores * np.eye(2)[high]
        functions[-1, 1 - high] = cut
        return np.asarray(functions + 0.0)
    if isinstance(link, Chain):
        at_0, at_1 = np.transpose(link.log_posteriors(ARRAYS, [np.array([0.0, 1.0])]))
        scores = scores * (at_1 - at_0)
        scores[-1] += at_0
    if len(model.groups) == 2:
        scores[-1, 0] += rule.cutoff(1)
    elif rule.offsets is not None:
        scores[-1] += rule.offsets
    return np.asarray(scores + 0.0)
