"""Whether the verdict and the headline accuracy can be believed, on data of known truth.

uv run python benchmarks/honesty.py [SAMPLES] [WORD IN THE NAMES OF THE DESIGNS TO RUN]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from multiprocessing import get_context

import numpy as np
import polars as pl
from data import as_frame
from harness import heading, line
from threadpoolctl import threadpool_limits

from discrim import NoDiscriminantError, analyze


@dataclass(frozen=True)
class Design:
    """Two normal groups that differ, by a Mahalanobis `distance`, on the first five variables.

    Each of `n` subjects has `rows` rows, which share a part `alike` of their variance. The second
    group has a `share` of the sample and, if that differs, of the `population`.
    """

    name: str
    n: int = 200
    p: int = 10
    distance: float = 1.0
    share: float = 0.5
    population: float | None = None
    rows: int = 1
    alike: float = 0.0
    person: bool = False
    weights: bool = False
    blanks: float = 0.0
    methods: tuple = ("lda",)
    options: dict = field(default_factory=dict, hash=False)

    def draw(self, rng):
        y = (rng.random(self.n) < self.share).astype(int).repeat(self.rows)
        own = rng.normal(size=(self.n, self.p)).repeat(self.rows, axis=0)
        X = self.alike**0.5 * own + (1 - self.alike) ** 0.5 * rng.normal(size=own.shape)
        X += np.outer(y, np.arange(self.p) < 5) * self.distance / 5**0.5
        incomplete = np.flatnonzero(rng.random(len(y)) < self.blanks)
        X[incomplete, rng.integers(0, self.p, len(incomplete))] = np.nan
        table = as_frame(X, y)
        if self.person:
            table = table.with_columns(who=pl.format("P{}", pl.int_range(len(y)) // self.rows))
        if self.weights:  # lognormal, with an effective n of 60%
            table = table.with_columns(w=np.exp(rng.normal(size=len(y)) * np.log(1 / 0.6) ** 0.5))
        return table[rng.permutation(len(y))]


BOTH = "lda", "goal"
FIVE_ROWS = {"rows": 5, "alike": 0.7, "person": True}
STATED = {"priors": {"g0": 0.95, "g1": 0.05}}
COSTS = np.array([[0, 1], [5, 0]])
DESIGNS = [
    Design("Independent cases", methods=BOTH),
    Design("30 variables, stepwise", p=30, distance=1.5, options={"stepwise": True}),
    Design("Groups of 1:9", n=500, share=0.1),
    Design("Groups of 1:9, equal priors", n=500, share=0.1, options={"priors": "equal"}),
    Design("Every row twice", rows=2, alike=1),
    Design("5 rows a subject, with `--id`", **FIVE_ROWS, options={"id": "who"}),
    Design("5 rows a subject, without", **FIVE_ROWS, methods=BOTH),
    Design("Weights, effective n 60%", n=350, weights=True, options={"weight": "w"}),
    Design("50:50 sample of 95:5", n=300, population=0.05, methods=BOTH, options=STATED),
    Design("20% of rows with blanks", blanks=0.2),
    Design(
        "Weak signal, with costs",
        n=400,
        share=0.15,
        distance=0.4,
        methods=BOTH,
        options={"costs": "g1:g0=5"},
    ),
]


@cache
def world(design):
    """New cases, one to a subject, from the population that the rule is meant for."""
    share = design.population or design.share
    return replace(design, n=20_000, rows=1, share=share).draw(np.random.default_rng(0))


def trial(design, method, seed):
    """Whether it claims to beat chance, and to save cost falsely; its error; whether it covers."""
    table = design.draw(np.random.default_rng([seed, design.n, design.p]))
    try:
        with threadpool_limits(1):
            analysis = analyze(table, "group", method=method, seed=seed, **design.options)
    except NoDiscriminantError:
        return False, False, np.nan, np.nan
    outcome, new = analysis.validated, world(design)
    actual, predicted = (new["group"] == "g1").to_numpy(), analysis.model.predict(new) == "g1"
    saving = (
        min(actual.mean() * COSTS[1, 0], 1 - actual.mean())
        - COSTS[actual * 1, predicted * 1].mean()
    )
    truth, (low, high) = (actual == predicted).mean(), outcome.expected.accuracy_interval
    false_saving = "and costs less" in outcome.verdict and saving <= 0
    return outcome.better_than_chance, false_saving, outcome.accuracy - truth, low <= truth <= high


def main(samples, word):
    heading("Design", "Method", "False claims", "Power", "Bias, points", "Interval covers")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for design in (design for design in DESIGNS if word in design.name):
            for method in design.methods:
                noise, signal = (
                    np.array(
                        list(pool.map(partial(trial, d, method), range(samples), chunksize=10)),
                        float,
                    )
                    for d in (replace(design, distance=0), design)
                )
                false = max(noise[:, :2].max(axis=1).mean(), signal[:, 1].mean())
                power, _, bias, covers = np.nanmean(signal, axis=0)
                line(
                    design.name,
                    method,
                    f"{false:.1%}",
                    f"{power:.1%}",
                    f"{100 * bias:+.2f}",
                    f"{covers:.1%}",
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400, "".join(sys.argv[2:]))
