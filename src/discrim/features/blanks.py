"""What stands in for a blank, and whether it also gets a term of its own.

A sample's schema gives every variable that has blanks an indicator and a provisional stand-in.
Moving the stand-in, or dropping the indicator, is a linear map of the features. So each fold
settles both from its moments alone, with no pass over the rows.
"""

import numpy as np
from msgspec import structs

from discrim.arrays import Vector
from discrim.distributions import chi_square_test
from discrim.features.moments import Moments
from discrim.features.sample import Sample
from discrim.features.schema import Schema
from discrim.features.variables import Category, Number

COMMON = 10  # cases that are blank, and as many that are not
LEVEL = 0.01  # of the test that blanks are commoner in some groups


def settled(sample: Sample, moments: Moments) -> tuple[Schema, Moments]:
    """The schema with each variable's typical value and needed indicator, and its moments."""
    schema, mean = sample.schema, moments.mean
    moved, dropped, variables = [], [], list[Number | Category]()
    ends = np.searchsorted(schema.owners, np.arange(len(schema.variables) + 1)).tolist()
    for v, first, end in zip(schema.variables, ends, ends[1:], strict=False):
        tick = isinstance(v, Category) and len(v.levels) == 1
        indicator = v.missing_indicator and _informative(sample, moments, end - 1, tick)
        dropped += [end - 1] * (v.missing_indicator and not indicator)
        if isinstance(v, Number):
            absent = range(first + 1, end)  # the special codes, and the blanks
            filled = 1 - mean[first + 1 : end].sum() if absent else 1
            shift = (mean[first] - v.mean) / filled if filled > 1e-9 else 0
            moved += [(k, first, shift) for k in absent]
            variables.append(
                structs.replace(v, mean=float(v.mean + shift), missing_indicator=indicator)
            )
        else:
            shares = mean[first : first + len(v.levels)]
            usual = int(np.argmax(shares >= shares.max() * (1 - 1e-12)))  # the first, on a tie
            moved += [(end - 1, first + usual, 1)] * (v.missing_indicator and not indicator)
            variables.append(structs.replace(v, usual=usual, missing_indicator=indicator))
    if moved:
        A = np.eye(len(mean))
        for source, target, factor in moved:
            A[source, target] = factor
        before, A = np.delete(moments.T.diagonal(), dropped), np.delete(A, dropped, axis=1)
        moments = _without_noise(moments.mapped(A), before)
    return Schema(tuple(variables)), moments


def _informative(sample: Sample, moments: Moments, k: int, tick: bool) -> bool:
    """Whether the blanks that feature k marks should have a weight of their own."""
    share, n = moments.mean[k], moments.total
    if tick or sample.missing != "auto":
        return bool(share > 0 and (tick or sample.missing == "level"))
    if min(share, 1 - share) * n < COMMON - 1e-6:
        return False
    # For a dummy, n·B/T is Pearson's χ² against the groups.
    chi_square = n * sample.efficiency * moments.B[k, k] / moments.T[k, k]
    return chi_square_test(chi_square, len(moments.n) - 1).pvalue < LEVEL


def _without_noise(moments: Moments, before: Vector) -> Moments:
    """A feature whose variance all came from its provisional stand-in is exactly constant."""
    varies = moments.T.diagonal() > 1e-13 * before
    m = np.where(varies, moments.m, moments.mean)
    return Moments(moments.n, m, moments.S * np.outer(varies, varies))
