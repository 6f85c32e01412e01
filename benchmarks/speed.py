"""Our time, the peer's time and their ratio, from one run. Stops if the answers disagree.

uv run --group benchmark python benchmarks/speed.py [--data FOLDER] [--seed N] [PART ...]
"""

import argparse
import os
import tempfile
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import peers
from commands import cli, features, files, passes
from data import as_frame, made_up, real
from harness import RACE, heading, line, race, report, seconds, timed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import discrim
from discrim import GoalDiscriminant as Goal
from discrim import IntervalDiscriminant as Interval
from discrim import LinearDiscriminant as LDA
from discrim import QuadraticDiscriminant as QDA

TheirLDA = partial(LinearDiscriminantAnalysis, solver="lsqr")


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


def classical(data, make):
    heading(*RACE)
    X, y = make(1_000_000, 50)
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


def fastest(peers, X, y):
    """The name and time of the quickest. Newton's method is spared where it is far the slower."""
    times = {}
    for name, peer in peers.items():
        if name == "newton-cholesky" and len(X) * (X.shape[1] * y.max()) ** 2 > 2e10:
            continue
        times[name] = timed(partial(peer.fit, X, y), 0.3)[0]
    return min(times.items(), key=lambda item: item[1])


def shapes(data, make):
    """On one thread, against the quickest of scikit-learn's solvers for each job."""
    heading("Input", "LDA", "QDA", "Goal", "Logistic's solver", "Most extra memory, of the array")
    logistic = {
        x: LogisticRegression(solver=x, max_iter=1000) for x in ("lbfgs", "newton-cholesky")
    }
    for n, p, g, kind in [
        (150, 4, 2, "normal"),
        (3000, 12, 3, "skewed"),
        (8000, 300, 2, "correlated"),
        (20_000, 500, 2, "correlated"),
        (60_000, 35, 20, "correlated"),
        (100_000, 20, 2, "correlated"),
        (200_000, 80, 2, "dummies"),
        (400_000, 30, 5, "skewed"),
        (1_000_000, 50, 2, "normal"),
    ]:
        X, y = make(n, p, g, kind)
        Z, cells, memory = StandardScaler().fit_transform(X), [], 0
        for ours, theirs in (
            (LDA(), {"lsqr": TheirLDA()}),
            (QDA(shrinkage=0.01), {"svd": QuadraticDiscriminantAnalysis(reg_param=0.01)}),
            (Goal(), logistic),
        ):
            with threadpool_limits(1), on_one_core():
                t, (solver, u) = timed(partial(ours.fit, Z, y), 0.3)[0], fastest(theirs, Z, y)
            cells.append(f"{seconds(t)} ({u / t:.2g})")
            memory = max(memory, extra_memory(partial(ours.fit, Z, y)))
        line(f"{size(X, y)}, {kind}", *cells, solver, f"{memory / X.nbytes:.0%}")


def on_one_core():
    return mock.patch("discrim.partitions.threads._in_threads", return_value=())


def single(data, make):
    """One case from a dict, which needs the benchmark's own dependencies; and an order search."""
    import card
    import pandas as pd

    heading(*RACE)
    X, y = card.loans(Path(__file__).parent.parent / "examples", "credit_data")
    theirs, case = card.optbinning(X, y, [])[0], X.iloc[2].to_dict()
    for name, options in (("LDA", {}), ("the card", {"scorecard": 1})):
        model = discrim.analyze(X.assign(good=y), "good", validation="none", **options).model
        ours = partial(model.classify, case)
        race(f"One case, by {name}", ours, "optbinning", lambda: theirs(pd.DataFrame([case])), 50)
    X, y = make(300, 5, 10)
    t, found = timed(partial(Interval(order="search").fit, X, y))
    print(f"\nOrder search, {size(X, y)}: {seconds(t)}, for {found.n_programmes_} programmes.")


PARTS = {
    part.__name__: part
    for part in (shapes, classical, single, lp, cli, features, files, forms, passes)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all but the last three"
    )
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), help="the real data sets")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in given.parts or list(PARTS)[:-3]:
            PARTS[name](given.data, partial(made_up, seed=given.seed))
