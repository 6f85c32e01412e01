"""Edges that the analyst fixes by hand."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import isfinite

import numpy as np

from discrim.arrays import Vector
from discrim.errors import DataError, OptionError, find, option, require
from discrim.features import ARRAYS, Cases, Number, Sample
from discrim.methods.card.edges import MOST
from discrim.options import Texts, items, number_or_text

Edges = Mapping[str, Sequence[float]] | Texts


def fixed_edges(given: Edges, sample: Sample) -> dict[str, tuple[float, ...]]:
    """By variable, from a dict or from texts such as "age: 25, 35, 50"."""
    if isinstance(given, Mapping):
        given = [f"{name}: {', '.join(map(str, np.ravel(own)))}" for name, own in given.items()]
    fixed = {}
    for text in map(str, given):
        name, _, figures = text.rpartition(":")
        edges = [number_or_text(x) for x in items([figures])]
        require(
            bool(name) and all(not isinstance(x, str) and isfinite(x) for x in edges),
            f"Cannot read the edges {text!r}. Write them as {option('edges', 'age: 25, 35, 50')}.",
        )
        require(
            not re.search(r"\d,\d{3}\b.*, |, .*\d,\d{3}\b|\d,0\d\d", figures),
            f"The edges {text!r} seem to have thousands separators. Write them without.",
        )
        try:
            name = find(name.strip(), sample.schema.names, "predictor")
        except DataError as error:
            raise OptionError(f"In the edges {text!r}: {error}") from None
        require(name not in fixed, f"The edges of {name!r} are given twice. Give them once.")
        fixed[name] = tuple(map(float, edges))
        _check(name, fixed[name], sample)
    return fixed


def _check(name: str, edges: tuple[float, ...], sample: Sample) -> None:
    j = sample.schema.names.index(name)
    if not isinstance(variable := sample.schema.variables[j], Number):
        raise OptionError(f"{name!r} is a category, so it has no edges. Its levels are grouped.")
    require(len(edges) <= MOST, f"{name!r} has {len(edges)} edges; the limit is {MOST}.")
    for a, b in pairwise(edges):
        require(a < b, f"The edges of {name!r} must rise, but {b:.15g} follows {a:.15g}.")
    counts = sample.cases.total(partial(_counts, variable, j, edges))
    for k in np.flatnonzero(counts == 0).tolist():
        ends = [f"{edge:.15g}" for edge in edges[max(k - 1, 0) : k + 1]]
        where = (
            "under {}" if k == 0 else "of {} or more" if len(ends) == 1 else "from {} to under {}"
        )
        raise OptionError(
            f"No case has {name!r} {where.format(*ends)}, so that bin would be empty. Leave out "
            f"the edge {ends[-1]}."
        )


def _counts(variable: Number, j: int, edges: tuple[float, ...], cases: Cases) -> Vector:
    x = variable.quantities(cases.X[:, j])
    return np.bincount(ARRAYS.rank(x, edges), cases.w * ~np.isnan(x), len(edges) + 1)
