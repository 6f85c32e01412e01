"""The default scorecard beside optbinning's and beside LightGBM: held-out AUC, steps and time.

uv run --group benchmark python benchmarks/card.py FOLDER [accuracy] [speed]
"""

import sys
import warnings
from time import perf_counter

import numpy as np
import pandas as pd
from data import path_of
from harness import heading, line
from lightgbm import LGBMClassifier
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from discrim import analyze

GOOD = {
    "wholesale_channel": "horeca",
    "german_credit": "good",
    "australian_credit": "approved",
    "hmeq": "good",
    "heloc": "good",
    "credit_data": "good",
    "taiwan_default": "paid",
    "adult": "up_to_50k",
    "bank_marketing": "declined",
}
SPECIAL = {"heloc": [-7, -8, -9]}


def loans(folder, name):
    table = pd.read_csv(path_of(folder, name), keep_default_na=False, na_values=[""])
    X = table.drop(columns="group")
    texts = X.select_dtypes(exclude="number")
    return X.astype(dict.fromkeys(texts, object)), (table["group"] == GOOD[name]).to_numpy() * 1


# Each fits, and returns a way to score and a way to count its bins beyond each variable's first.


def card(X, y, special):
    options = {"scorecard": 1, "special": special, "validation": "none"}
    model = analyze(X.assign(good=y), "good", **options).model
    steps = np.count_nonzero(model.scorecard.counts.sum(axis=1)) - len(model.schema.variables)
    return lambda new: model.classify(new)["points"].fillna(model.rule.constants[0]), lambda: steps


def optbinning(X, y, special):
    codes = {str(code): [code] for code in special} or None
    texts = list(X.select_dtypes(object))
    binning = BinningProcess(list(X), categorical_variables=texts, special_codes=codes)
    model = Scorecard(binning, LogisticRegression(max_iter=1000))
    model.fit(X, y, metric_special="empirical", metric_missing="empirical")
    return (
        lambda new: model.predict_proba(new)[:, 1],
        lambda: (model.table("detailed")["Count"] > 0).sum() - X.shape[1],
    )


def lightgbm(X, y, special):
    kinds = {name: X[name].astype("category").dtype for name in X.select_dtypes(object)}
    model = LGBMClassifier(n_estimators=300, learning_rate=0.05, num_leaves=8, verbose=-1)
    model.fit(X.astype(kinds), y)
    return lambda new: model.predict_proba(new.astype(kinds))[:, 1], lambda: np.nan


def held_out(fit, folder, name):
    """The mean AUC and steps over five folds, which for a small set are dealt three times."""
    (X, y), figures = loans(folder, name), []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3 if len(y) < 2000 else 1, random_state=7)
    for train, test in folds.split(X, y):
        score, steps = fit(X.iloc[train], y[train], SPECIAL.get(name, []))
        figures.append([roc_auc_score(y[test], score(X.iloc[test])), steps()])
    return np.mean(figures, axis=0)


def seconds(fit, folder, name, rows):
    """More rows are drawn from the set's own, with each amount moved so that none is a copy."""
    X, y = loans(folder, name)
    fit(X[:500], y[:500], [])
    if rows:
        rng = np.random.default_rng(0)
        drawn = rng.integers(0, len(y), rows)
        X, y = X.iloc[drawn].reset_index(drop=True), y[drawn]
        for column in X.columns[X.nunique() > 100]:
            X[column] = (X[column] * rng.lognormal(0, 0.1, rows)).round()
    times = []
    for _ in range(1 if rows else 3):
        start = perf_counter()
        fit(X, y, SPECIAL.get(name, []))
        times.append(perf_counter() - start)
    return min(times)


def accuracy(name, figures):
    aucs, steps = figures.T
    line(name, *(f"{x:.4f}" for x in aucs), *(f"{x:.0f}" for x in steps[:2]))


def main(folder, *parts):
    warnings.simplefilter("ignore")
    if "accuracy" in parts or not parts:
        heading("Set", "Card", "optbinning", "LightGBM", "Steps: card", "Steps: optbinning")
        rows = []
        for name in GOOD:
            rows.append([held_out(fit, folder, name) for fit in (card, optbinning, lightgbm)])
            accuracy(name, np.array(rows[-1]))
        accuracy("**Mean**", np.mean(rows, axis=0))
    if "speed" in parts or not parts:
        heading("Set", "Card, s", "optbinning, s", "Times faster")
        for name, count in [*((name, 0) for name in GOOD), ("taiwan_default", 10**6)]:
            a, b = (seconds(fit, folder, name, count) for fit in (card, optbinning))
            line(
                f"{name}, {count:,} rows" if count else name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
