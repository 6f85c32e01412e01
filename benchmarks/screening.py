"""Whether screening does harm: the defaults against `as_is`, on the same test rows of real data.

uv run python benchmarks/screening.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat
from harness import heading, line
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from discrim import analyze


def read(path):
    if path.suffix == ".sav":
        return pyreadstat.read_sav(path, output_format="polars")[0].cast({"group": int})
    return pl.read_csv(path, infer_schema_length=None)


def scores(table, method):
    """Accuracy and AUC of each way, on the held-out rows to which `as_is` gives a group."""
    splits = RepeatedStratifiedKFold(
        n_splits=5, n_repeats=1 + 3 * (len(table) < 3000), random_state=0
    )
    y, results = table["group"].cast(str).to_numpy(), []
    for train, test in splits.split(y, y):
        models = [
            analyze(table[train], "group", method=method, validation="none", as_is=as_is).model
            for as_is in (False, True)
        ]
        answers = [model.classify(table[test]) for model in models]
        kept, groups = answers[1]["predicted"].is_not_null(), models[0].groups
        actual = y[test][kept.to_numpy()]
        for scored in (x.filter(kept) for x in answers):
            areas = [roc_auc_score(actual == g, scored[f"p_{g}"]) for g in groups if g in actual]
            results.append([(scored["predicted"].to_numpy() == actual).mean(), np.mean(areas)])
    return np.reshape(results, (-1, 2, 2)).mean(axis=0)


if __name__ == "__main__":
    changes = [f"{method}: {what}" for method in ("LDA", "Goal") for what in ("points", "AUC")]
    heading("Set", *changes, "Left out")
    for path in sorted(Path(sys.argv[1]).glob("*.[cs][sa]v*")):
        table, cells = read(path), []
        for method in ("lda", "goal"):
            accuracy, auc = np.subtract(*scores(table, method))
            cells += [f"{100 * accuracy:+.2f}", f"{auc:+.4f}"]
        left_out = analyze(table, "group", validation="none").study.account.left_out
        line(path.name.split(".")[0], *cells, ", ".join(left_out))
