"""The round figures at which a number may be cut."""

import numpy as np

from discrim.arrays import Index, Mask, Vector

MOST = 32


def candidate_edges(x: Vector, w: Vector, total: float) -> tuple[float, ...]:
    """For values `x` with weights `w`, among cases of this `total` weight. A NaN is no quantity.

    A heavily tied value is a bin of its own, and the other cases are cut into equal counts.

    >>> candidate_edges(np.r_[np.zeros(880), np.arange(103, 343, 2)], np.ones(1000), 1000)
    (100.0, 150.0, 200.0, 300.0)
    """
    known = ~np.isnan(x)
    values, which = np.unique(x[known], return_inverse=True)
    if len(values) < 2:
        return ()
    # A bin has 1% of the cases, and 30 of them unless the sample is tiny.
    mass, least = np.bincount(which, w[known]), max(total / 100, np.clip(total / 20, 10, 30))
    size = mass.sum() / (MOST - 1)
    for _ in range(4):  # a tied value counts for one bin, however many cases it has
        size = max(np.minimum(mass, size).sum() / (MOST - 1), least)
    below, heavy = np.r_[0, mass.cumsum()], mass >= size * (1 - 1e-9)
    cuts = _cuts(below, heavy, size, least * (1 - 1e-9))[:MOST]
    # An edge may move a little to be rounder, unless it sets a heavy value apart.
    gaps = np.diff(below[[0, *cuts, -1]])
    leeway = np.minimum(gaps[:-1], gaps[1:]) * 0.4 * ~(heavy[cuts] | heavy[cuts - 1])
    low = np.searchsorted(below, below[cuts] - leeway) - 1
    high = np.searchsorted(below, below[cuts] + leeway, side="right") - 1
    return tuple(sorted(set(_roundest(values[low], values[high]))))


def _cuts(below: Vector, heavy: Mask, size: float, least: float) -> Index:
    """Positions of the values that start a bin. The outer bins are small, as tails often tell."""
    cuts, start, total = [0], 0, below[-1]
    while True:
        step = least if start == 0 else size * (1 - 1e-9)
        end = int(np.searchsorted(below, below[start] + step))
        if end < len(below) and heavy[end - 1] and below[end - 1] - below[start] >= least:
            end -= 1
        if end >= len(below) or total - below[end] < least:
            end = int(np.searchsorted(below, total - least, side="right")) - 1
            return np.array(cuts[1:] + [end] * bool(below[end] - below[start] >= least), dtype=int)
        cuts.append(start := end)


def _roundest(low: Vector, high: Vector) -> list[float]:
    """For each pair, the figure with the fewest digits that is above `low` and at most `high`."""
    if not len(low):
        return []
    largest = np.log10(max(np.abs(low).max(), np.abs(high).max()))
    powers = 10.0 ** np.arange(np.ceil(largest), np.floor(np.log10((high - low).min())) - 2, -1)
    units = np.outer(powers, [1, 0.5, 0.2]).ravel()
    figures = np.floor(high[:, None] / units + 1e-9) * units
    first = (figures - low[:, None] > 1e-6 * (high - low)[:, None]).argmax(axis=1)
    chosen = [float(f"{x:.15g}") + 0 for x in figures[np.arange(len(low)), first]]
    return [x if a < x <= b else b for x, a, b in zip(chosen, low, high.tolist(), strict=True)]
