"""Random numbers that follow from a seed and a case's key, however the rows are arranged."""

from dataclasses import replace

import numpy as np

from discrim.arrays import Index, Vector
from discrim.distributions import special
from discrim.features.keys import key_of, mixed, unit_of
from discrim.features.sample import Cases, Sample
from discrim.partitions import Partitions

SUBSAMPLE = 20_000
PLENTY = 400_000


def uniform(seed: int, keys: Index) -> Vector:
    """A number in (0, 1) for each key."""
    bits = mixed(keys.astype(np.uint64) + np.uint64(seed * 2**40 % 2**64))
    return np.asarray(((bits >> np.uint64(12)) + 0.5) / 2**52)


def _drawn(sample: Sample, size: int, seed: int, for_all: bool) -> Partitions[Cases]:
    """At most about `size` rows, shared among the groups, and reweighted to keep their shares.

    Their weights add up to the whole sample's if they are to stand `for_all`.
    """
    chance = np.minimum(1, size / len(sample.groups) / np.maximum(sample.counts[0], 1))
    scale = 1 if for_all else chance @ sample.counts[0] / sample.rows

    def some(cases: Cases) -> Cases:
        drawn = (uniform(seed, key_of(cases)) < chance[cases.y]) & (cases.w > 0)
        cases = cases[np.flatnonzero(drawn)]
        return replace(cases, w=cases.w * scale / chance[cases.y])

    return sample.cases.lazily(some).held()


def subsample(sample: Sample, size: int = SUBSAMPLE) -> Cases:
    return Cases.joined(list(_drawn(sample, size, 2**23, True).at_once(lambda cases: cases)))


def thinned(sample: Sample) -> Sample:
    """With no more rows than a rule can gain from: PLENTY, or 10,000 for each term if more."""
    size = max(PLENTY, 10_000 * len(sample.schema.terms))
    if sample.rows <= 1.5 * size:
        return sample
    return replace(
        sample, cases=_drawn(sample, size, 2**23 + 1, False).persist(), known_moments=None
    )


def resampled(seed: int, frequency_weights: bool, cases: Cases) -> Vector:
    """Weights for one Bayesian bootstrap draw, in which no case, level or group vanishes."""
    u = uniform(seed, unit_of(cases))
    if frequency_weights and (cases.w != 1).any():  # a row of w cases has the sum of w draws
        return np.asarray(np.nan_to_num(special().gammaincinv(cases.w, u)))
    return cases.w * -np.log(u)
