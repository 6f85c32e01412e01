"""Our time, the peer's time and their ratio, from one run. Stops if the answers disagree.

uv run python benchmarks/speed.py [--data FOLDER] [--seed N] [PART ...]
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import peers
import polars as pl
from data import as_frame, made_up, real
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

import discrim
from discrim import GoalDiscriminant as Goal
from discrim import IntervalDiscriminant as Interval
from discrim import LinearDiscriminant as LDA
from discrim import QuadraticDiscriminant as QDA
from discrim.partitions import Streamed

TheirLDA = partial(LinearDiscriminantAnalysis, solver="lsqr")
DISCRIM = str(Path(sys.executable).with_name("discrim"))


def timed(job, budget=1.0):
    """The best time of several runs, and the result."""
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 200):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        if times[0] > 5 * budget:
            break
    return min(times), result


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells):
    print()
    line(*cells)
    line(*["---"] * len(cells))


def seconds(t):
    return f"{t * 1000:.3g} ms" if t < 0.9995 else f"{t:.3g} s"


def report(work, ours, peer, theirs, target=None):
    ratio = theirs / ours
    goal = "" if target is None else f"{target:.3g}" + (" **missed**" if ratio < target else "")
    line(work, seconds(ours), peer, seconds(theirs), f"{ratio:.3g}", goal)


def race(work, ours, peer, theirs, target=None, agree=None):
    (t, a), (u, b) = timed(ours), timed(theirs)
    assert agree is None or agree(a, b), f"{work}: the answers differ"
    report(work, t, peer, u, target)


def alike(X, share):
    """That two classifiers assign at least this share of the cases to the same group."""
    return lambda a, b: (a.predict(X[:20_000]) == b.predict(X[:20_000])).mean() >= share


def against_highs(work, model, X, y, formulate, target=None, signs=0):
    ours, model = timed(partial(model.fit, X, y))
    # A weight of 0 can belong to a reference level or a dropped column; they are not in the LP.
    with warnings.catch_warnings(record=True) as dropped:
        warnings.simplefilter("always")
        model.fit(X, y)
    said = " ".join(str(warning.message) for warning in dropped)
    usual = {
        f"{v.name}[{v.levels[v.usual]}]"
        for v in model.model_.schema.variables
        if hasattr(v, "levels")
    }
    names = [name for name in model.coef_names_ if name not in usual and repr(name) not in said]
    theirs, objective = peers.highs_best(
        *formulate(peers.coded(X, names), np.unique(y, return_inverse=True)[1], signs)
    )
    assert np.isclose(model.objective_, objective, rtol=1e-7, atol=1e-9), (
        work,
        model.objective_,
        objective,
    )
    report(work, ours, "HiGHS", theirs, target)


def size(X, y):
    return f"{len(X):,} × {X.shape[1]}" + (f", {y.max() + 1} groups" if y.max() > 1 else "")


def extra_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def validated(table, **options):
    return discrim.analyze(table, "group", **options).validated.accuracy


RACE = "Work", "discrim", "Peer", "Peer's time", "Times faster", "Target"


def lp(data, make):
    heading(*RACE)
    against_highs("Goal fit, 100,000 × 20", Goal(), *make(100_000, 20), peers.tiered, 100)
    for name in ("taiwan_default", "bank_marketing", "adult") if data else ():
        against_highs(f"Goal fit, `{name}`", Goal(), *real(data, name), peers.tiered, 10)
    # Not the made-up dummies: on those HiGHS runs for many minutes, past its own time limit.
    for n, p, kind in [
        (1000, 10, "normal"),
        (50_000, 20, "separable"),
        (50_000, 20, "skewed"),
    ]:
        against_highs(
            f"Goal fit, {n:,} × {p}, {kind}", Goal(), *make(n, p, kind=kind), peers.tiered
        )


def forms(data, make):
    heading(*RACE)
    for signs in (0, 8):
        conditions, said = [f"x{j} >= 0" for j in range(signs)], ", 8 signs" if signs else ""
        X, y = make(100_000, 20)
        for form in ["tiered"] * bool(signs) + list("ABCD"):
            formulate = peers.tiered if form == "tiered" else partial(peers.paper, form)
            model = Goal(form=form, constraints=conditions)
            against_highs(f"Form {form}{said}", model, X, y, formulate, 10, signs)
        X, y = make(100_000, 20, 3, "ordered")
        for form in ("tiered", "overlap", "inclusion"):
            formulate = peers.tiered if form == "tiered" else partial(peers.intervals, form)
            model = Interval(form=form, constraints=conditions)
            against_highs(f"Intervals, {form}{said}", model, X, y, formulate, 10, signs)


def targets(data, make):
    heading(*RACE)
    X, y = make(1_000_000, 50)
    Z = StandardScaler().fit_transform(X)
    race(
        "Goal fit, 1,000,000 × 50",
        lambda: Goal().fit(Z, y),
        "logistic",
        lambda: LogisticRegression().fit(Z, y),
        1,
        alike(Z, 0.98),
    )
    race(
        "LDA fit, 1,000,000 × 50",
        lambda: LDA().fit(X, y),
        "LDA",
        lambda: TheirLDA().fit(X, y),
        3,
        alike(X, 0.999),
    )
    race("The same", lambda: LDA().fit(X, y), "`X.T @ X`", lambda: X.T @ X, 0.5)
    for name, kind in (("Goal", Goal), ("LDA", LDA)):
        race(
            f"{name} fit, a tenth of the rows",
            partial(kind().fit, X[:100_000], y[:100_000]),
            "all the rows",
            partial(kind().fit, X, y),
        )
    X, y = make(100_000, 20)
    table = as_frame(X, y)
    race(
        "LDA, 10-fold, 100,000 × 20",
        partial(validated, table),
        "`cross_val_predict`",
        lambda: (cross_val_predict(TheirLDA(), X, y, cv=10) == y).mean(),
        10,
        lambda a, b: abs(a - b) < 0.003,
    )
    goal_cv = partial(validated, table, method="goal")
    once = partial(discrim.analyze, table, "group", method="goal", validation="none")
    race("Goal, 10-fold, 100,000 × 20", goal_cv, "the same call, unvalidated", once, 1 / 6)
    race("The same", goal_cv, "one fit on an array", partial(Goal().fit, X, y), 1 / 6)
    X, y = make(20_000, 60, 4)
    plain, table = partial(LDA().fit, X, y), as_frame(X, y)
    race(
        "Stepwise, 20,000 × 60, 4 groups",
        partial(LDA(stepwise=discrim.Stepwise()).fit, X, y),
        "one plain fit",
        plain,
        1 / 3,
    )
    once = partial(discrim.analyze, table, "group", validation="none")
    race(
        "Leave-one-out, the same",
        partial(validated, table, validation="loo"),
        "the same call, unvalidated",
        once,
        1 / 5,
    )
    X, y = make(150, 4, 3)
    for name, ours, peer, theirs in [
        ("LDA", LDA, "LDA", LinearDiscriminantAnalysis),
        ("QDA", QDA, "LDA", LinearDiscriminantAnalysis),
        ("Goal", Goal, "logistic", LogisticRegression),
        ("Interval", Interval, "logistic", LogisticRegression),
    ]:
        race(
            f"{name} fit, {size(X, y)}",
            partial(ours().fit, X, y),
            peer,
            partial(theirs().fit, X, y),
            0.5,
        )


def shapes(data, make):
    heading("Input", "LDA", "QDA", "Goal", "Most extra memory, of the array")
    for n, p, g, kind in [
        (150, 4, 2, "normal"),
        (3000, 12, 3, "skewed"),
        (20_000, 500, 2, "normal"),
        (60_000, 35, 20, "normal"),
        (200_000, 80, 2, "dummies"),
        (300_000, 8, 2, "separable"),
        (400_000, 30, 5, "skewed"),
        (1_000_000, 50, 2, "normal"),
    ]:
        X, y = make(n, p, g, kind)
        Z, cells, memory = StandardScaler().fit_transform(X), [], 0
        rivals = (
            (LDA(), TheirLDA()),
            (QDA(shrinkage=0.01), QuadraticDiscriminantAnalysis(reg_param=0.01)),
            (Goal(), LogisticRegression(max_iter=1000)),
        )
        for ours, theirs in rivals:
            t, u = (timed(partial(model.fit, Z, y), 0.4)[0] for model in (ours, theirs))
            cells.append(f"{seconds(t)} ({u / t:.2g})")
            memory = max(memory, extra_memory(partial(ours.fit, Z, y)))
        line(f"{size(X, y)}, {kind}", *cells, f"{memory / 2**20:.3g} MB, {memory / X.nbytes:.0%}")


def command(*words):
    """Seconds, peak resident memory, and standard output."""
    # A child's peak starts from its parent's, so a small process in between does the measuring.
    watch = (
        "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
        "s.run(sys.argv[1:], check=True); print(time.perf_counter() - t, "
        "r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", watch, *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *out, last = done.stdout.splitlines()
    return float(last.split()[0]), f"{int(last.split()[1]) / 1024:,.0f} MB", "\n".join(out)


THEIR_CLASSIFY = """
import joblib, pandas as pd
model, table = joblib.load("model.joblib"), pd.read_csv("big.csv")
p = model.predict_proba(table.drop(columns="group").to_numpy())
table["predicted"] = model.classes_[p.argmax(axis=1)]
table[[f"p_{label}" for label in model.classes_]] = p
table.to_csv("theirs.csv", index=False)
"""


def cli(data, make):
    import joblib

    X, y = make(1_000_000, 20)
    table = as_frame(X.round(4), y)
    table.write_csv("big.csv")
    table.write_parquet("big.parquet")
    table[:300].write_csv("small.csv")
    heading("Command", "Time", "Peak memory")
    for words in [
        "fit small.csv --group group",
        "fit small.csv --group group -o small",
        "fit big.csv --group group",
        "fit big.parquet --group group",
        "fit big.parquet --group group --stepwise --validation holdout",
        "fit big.parquet --group group --method qda --validation loo",
        "fit big.parquet --group group --method goal -o goal",
        "fit big.csv --group group -o lda",
        "validate lda big.parquet",
        "classify lda big.csv -o ours.csv",
        "classify goal big.parquet -o ours.parquet",
        "export goal -o rule.sql",
        "export goal -o rule.xlsx",
    ]:
        t, memory, _ = command(DISCRIM, *words.split())
        line(f"`{words.replace(' --group group', '')}`", seconds(t), memory)
    print(
        "\nThe report on 1,000,000 rows takes "
        f"{Path('goal/report.html').stat().st_size / 1e6:.2f} MB."
    )
    heading(*RACE)
    joblib.dump(TheirLDA().fit(X.round(4), table["group"].to_numpy()), "model.joblib")
    race(
        "`classify`, 1,000,000 × 20 CSV",
        lambda: command(DISCRIM, "classify", "lda", "big.csv", "-o", "ours.csv"),
        "pandas and scikit-learn",
        lambda: command(sys.executable, "-c", THEIR_CLASSIFY),
        4,
        lambda *_: (
            (pl.read_csv("ours.csv")["predicted"] == pl.read_csv("theirs.csv")["predicted"]).mean()
            > 0.9999
        ),
    )
    ours, theirs = (
        min(command(*words)[0] for _ in range(8))
        for words in ([DISCRIM, "--help"], [sys.executable, "-c", "import numpy"])
    )
    report("`discrim --help`", ours, "`import numpy`", theirs, 1 / 3)


def stream(data, make):
    table = as_frame(*make(20_000_000, 30))
    table.write_parquet("huge.parquet")
    heading("20,000,000 × 30, Parquet", "Time", "Peak memory")
    for method in ("lda", "goal"):
        t, memory, out = command(
            DISCRIM,
            "fit",
            "huge.parquet",
            "--group",
            "group",
            "--method",
            method,
            "--json",
            "-o",
            method,
        )
        line(f"`fit --method {method}`, with 10-fold validation and the report", seconds(t), memory)
        whole = discrim.analyze(table, "group", method=method)
        assert np.allclose(
            discrim.load(method).rule.weights, whole.fit.model.rule.weights, rtol=1e-7, atol=1e-10
        )
        assert (
            json.loads(out)["validated"]["confusion"] == whole.validated.confusion.counts.tolist()
        )
        del whole
    line(
        "`classify` to Parquet",
        *(lambda t, memory, _: (seconds(t), memory))(
            *command(DISCRIM, "classify", "goal", "huge.parquet", "-o", "out.parquet")
        ),
    )


def passes(data, make):
    """Counts each pass over the rows, and the bytes that a cluster would send back from it."""
    each, counts = Streamed.each, [0, 0]

    def counting(self, *args):
        counts[0] += 1
        for result in each(self, *args):
            counts[1] += len(pickle.dumps(result))
            yield result

    heading(
        "Method, 30 variables",
        "Fit, 1,000,000 rows",
        "Fit, 4,000,000 rows",
        "With 10-fold validation",
    )
    for n in (1, 4):
        as_frame(*make(n * 10**6, 30)).write_parquet(f"{n}.parquet")
    methods = [{"method": m} for m in ("lda", "qda", "goal", "interval")] + [{"stepwise": True}]
    methods += [{"method": "goal", "form": form} for form in "ABCD"]
    for options in [
        *methods,
        {"method": "interval", "form": "overlap"},
        {"method": "goal", "knots": 3},
    ]:
        cells = []
        for n, validation in ((1, "none"), (4, "none"), (1, "kfold")):
            counts[:] = 0, 0
            with mock.patch.object(Streamed, "each", counting):
                found = discrim.analyze(
                    f"{n}.parquet", "group", stream=True, validation=validation, **options
                )
                assert validation == "none" or found.validated.better_than_chance
            cells.append(f"{counts[0] + 1} passes, {counts[1] / 1e6:.3g} MB")  # and the coding pass
        line(" ".join(f"`--{k} {v}`".replace(" True", "") for k, v in options.items()), *cells)


PARTS = {part.__name__: part for part in (lp, forms, targets, shapes, cli, passes, stream)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all but the last two"
    )
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), help="the real data sets")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in given.parts or list(PARTS)[:-2]:
            PARTS[name](given.data, partial(made_up, seed=given.seed))
