"""A histogram is the same however the rows are split, and exact at round cut-offs."""

from functools import reduce
from operator import add

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from discrim.partitions import histogram
from discrim.partitions.histogram import Histogram


@pytest.mark.parametrize("centre", [0, 600, -600, 1e9])
def test_a_full_histogram_does_not_depend_on_the_split(centre, monkeypatch):
    monkeypatch.setattr(histogram, "MOST_BINS", 1000)
    rng = np.random.default_rng(0)
    x = centre + np.r_[rng.normal(0, 9, 5000), rng.integers(-9, 9, 500), np.nan, 1e300]
    w, cutoffs = rng.random((2, len(x))), centre + np.arange(-20.0, 20)
    whole = Histogram.of(x, w)
    pieces = np.split(np.arange(len(x)), [0, 3, 900, 4000])
    split = reduce(add, (Histogram.of(x[i], w[:, i]) for i in pieces))
    assert 500 < len(whole.values) <= 1000
    assert_array_equal(split.values, whole.values)
    assert_allclose(split.weights, whole.weights)
    assert_allclose(split.at_least(cutoffs), w @ (x[:, None] >= cutoffs))
    assert_allclose(split.totals, w.sum(axis=1))
