"""Random numbers that follow from a seed and a case's key, however the rows are arranged."""

import numpy as np

from discrim.arrays import Index, Vector
from discrim.distributions import special
from discrim.features.keys import key_of, mixed, unit_of
from discrim.features.sample import Cases, Sample

SUBSAMPLE = 20_000


def uniform(seed: int, keys: Index) -> Vector:
    """A number in (0, 1) for each key."""
    bits = mixed(keys.astype(np.uint64) + np.uint64(seed * 2**40 % 2**64))
    return np.asarray(((bits >> np.uint64(12)) + 0.5) / 2**52)


def subsample(sample: Sample, size: int = SUBSAMPLE) -> Cases:
    """A few thousand cases of each group, reweighted to stand for all of them."""
    chance = np.minimum(1, size / len(sample.groups) / np.maximum(sample.counts[0], 1))

    def some(cases: Cases) -> list[Vector]:
        cases = cases[
            np.flatnonzero((uniform(2**23, key_of(cases)) < chance[cases.y]) & (cases.w > 0))
        ]
        return [cases.X, cases.y, cases.w / chance[cases.y], cases.row]

    X, y, w, row = map(np.concatenate, zip(*sample.cases.each(some), strict=True))
    return Cases(X, y, w, row)


def resampled(seed: int, frequency_weights: bool, cases: Cases) -> Vector:
    """Weights for one Bayesian bootstrap draw, in which no case, level or group vanishes."""
    u = uniform(seed, unit_of(cases))
    if frequency_weights and (cases.w != 1).any():  # a row of w cases has the sum of w draws
        return np.asarray(np.nan_to_num(special().gammaincinv(cases.w, u)))
    return cases.w * -np.log(u)
