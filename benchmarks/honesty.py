"""Whether the verdict and the headline accuracy can be believed, on data of known truth.

uv run python benchmarks/honesty.py [SAMPLES]
"""

import sys
from itertools import product

import numpy as np
from data import as_frame
from speed import heading, line

from discrim import NoDiscriminantError, analyze


def draw(rng, n, p, share, distance):
    """Two normal groups that differ, by this Mahalanobis distance, on the first five variables."""
    y = (rng.random(n) < share).astype(int)
    return as_frame(rng.normal(size=(n, p)) + np.outer(y, np.arange(p) < 5) * distance / 5**0.5, y)


def analyses(samples, shape, **options):
    """None for a sample in which no discriminant is found."""
    for seed in range(samples):
        try:
            yield analyze(
                draw(np.random.default_rng([seed, *shape[:2]]), *shape),
                "group",
                seed=seed,
                **options,
            )
        except NoDiscriminantError:
            yield None


def verdicts(samples):
    heading("Truth", "Variables", "Groups", "Method", "Says better than chance")
    noise = product([0], [(10, False), (30, True)], [0.5, 0.1], ["lda", "goal"])
    signal = product([1], [(5, False)], [0.5], ["lda", "goal"])
    for distance, (p, stepwise), share, method in [*noise, *signal]:
        # With proportional priors a rule seldom names a rare group, which would flatter the test.
        for priors in ["proportional", "equal"][: 1 + (share < 0.5)]:
            found = analyses(
                samples, (200, p, share, distance), method=method, stepwise=stepwise, priors=priors
            )
            rate = np.mean([bool(a and a.validated.better_than_chance) for a in found])
            groups = "equal" if share == 0.5 else f"1:9, {priors} priors"
            line(
                "distance 1" if distance else "noise",
                f"{p}" + ", stepwise" * stepwise,
                groups,
                method,
                f"{rate:.1%}",
            )


def estimates(samples):
    heading(
        "Cases × variables",
        "Groups",
        "Distance",
        "Method",
        "Bias, points",
        "Mean error, points",
        "Interval covers",
    )
    designs = [
        ((200, 5, 0.5, 1), False),
        ((200, 30, 0.5, 1.5), True),
        ((500, 10, 0.1, 2), False),
        ((2000, 10, 0.5, 1), False),
    ]
    for ((n, p, share, distance), stepwise), method in product(designs, ["lda", "goal"]):
        world, errors, covered = (
            draw(np.random.default_rng(samples), 100_000, p, share, distance),
            [],
            [],
        )
        for found in filter(
            None, analyses(samples, (n, p, share, distance), method=method, stepwise=stepwise)
        ):
            truth = (found.fit.model.predict(world) == world["group"].to_numpy().astype(str)).mean()
            low, high = found.validated.confusion.accuracy_interval
            errors.append(100 * (found.validated.accuracy - truth))
            covered.append(low <= truth <= high)
        line(
            f"{n:,} × {p}" + ", stepwise" * stepwise,
            "equal" if share == 0.5 else "1:9",
            f"{distance}",
            method,
            f"{np.mean(errors):+.2f}",
            f"{np.abs(errors).mean():.2f}",
            f"{np.mean(covered):.1%}",
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    verdicts(count)
    estimates(count)
