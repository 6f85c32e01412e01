"""How often `monitor` names a shifted variable, and how often it raises a false alarm.

    python benchmarks/monitoring.py

Every rule has its own training sample, so that the rates include that sample's noise.
"""

from collections import defaultdict
from statistics import NormalDist

import numpy as np
import polars as pl

import discrim

REGIONS = {"north": 0.4, "south": 0.3, "east": 0.2, "west": 0.09, "isles": 0.01}
# Each has a population PSI just past 0.5, as `index` shows. A new level's is infinite at any
# share, and this share gives about 0.5 against 1,000 training cases.
SHIFTS = {
    "mean": ("x0", 0.73),
    "spread": ("x1", 2.03),
    "flag": ("flag", 0.706),
    "new level": ("region", 0.1),
    "blanks": ("income", 0.214),
}
USUAL = {"mean": 0, "spread": 1, "flag": 0.95, "new level": 0, "blanks": 0.02}


def cases(rng, n, shift=None):
    """Ten variables and a group that depends on five of them, with at most one shifted."""
    at = USUAL | ({shift: SHIFTS[shift][1]} if shift else {})
    x = rng.normal(size=(6, n))
    x[0], x[1] = x[0] + at["mean"], x[1] * at["spread"]
    flag, income = rng.random(n) < at["flag"], rng.lognormal(0, 0.5, n)
    region = rng.choice(len(REGIONS), n, p=list(REGIONS.values()))
    region[rng.random(n) < at["new level"]] = len(REGIONS)
    log_odds = x[0] + 0.5 * x[1] + flag + 0.5 * (region == 0) + 0.5 * income - 1
    return pl.DataFrame(
        {f"x{j}": values for j, values in enumerate(x)}
        | {
            "flag": flag.astype(int),
            "rating": rng.binomial(4, 0.6, n) + 1,
            "region": pl.Series([*REGIONS, "abroad"]).gather(region),
            "income": np.where(rng.random(n) < at["blanks"], np.nan, income),
            "group": (rng.logistic(size=n) < log_odds).astype(int),
        }
    )


def index(shift):
    """The population's PSI under a shift, from the distributions themselves."""
    size, normal = SHIFTS[shift][1], NormalDist()
    p, q = (np.array([x, 1 - x]) for x in (USUAL[shift], size))
    if shift in ("mean", "spread"):
        moved = NormalDist(size) if shift == "mean" else NormalDist(0, size)
        p, q = 0.1, np.diff([0, *(moved.cdf(normal.inv_cdf(k / 10)) for k in range(1, 10)), 1])
    return float(((q - p) * np.log(q / p)).sum())


def rates(training, rules, each, sizes=(100, 100_000), seed=0):
    """The share of samples in which each shift was named, and of each size that raised an alarm.

    A rule meets `each` samples of every kind, but only one of any size over 1,000.
    """
    rng, found = np.random.default_rng([seed, training]), defaultdict(list)
    for _ in range(rules):
        model = discrim.analyze(cases(rng, training), "group", validation="none").model
        for shift, (name, _) in SHIFTS.items():
            for _ in range(each):
                found[shift].append(name in discrim.monitor(model, cases(rng, 300, shift)).alarms)
        for n in sizes:
            for _ in range(each if n <= 1000 else 1):
                found[n].append(bool(discrim.monitor(model, cases(rng, n)).alarms))
    return {kind: (sum(hits), len(hits)) for kind, hits in found.items()}


if __name__ == "__main__":
    print({shift: round(index(shift), 3) for shift in SHIFTS if shift != "new level"})
    for training in (300, 1000, 5000):
        for kind, (hits, count) in rates(training, rules=100, each=2).items():
            what = f"named {kind}" if kind in SHIFTS else f"false alarm in {kind:,} cases"
            print(f"{training:>6,} training cases  {what:<30} {hits:>3} of {count}", flush=True)
