"""Every method's validated accuracy and AUC on public data, beside logistic regression.

uv run python benchmarks/accuracy.py FOLDER
"""

import sys
import warnings

import numpy as np
import pandas as pd
from data import real
from harness import heading, line
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from discrim import NoDiscriminantError, analyze
from discrim.validation.splitters import fold_column

TWO = [
    "german_credit",
    "australian_credit",
    "credit_data",
    "taiwan_default",
    "bank_marketing",
    "adult",
    "wholesale_channel",
    "bfi",
]
MORE = {
    "thyroid": "hypo,normal,hyper",
    "wine_quality_red": ",".join(f"quality_{k}" for k in range(3, 9)),
    "cleveland_heart": ",".join(f"grade_{k}" for k in range(5)),
    "contraceptive": "search",
    "vehicle": "search",
    "page_blocks": "search",
}
# Of the default form, from HiGHS on the whole problem. The last three are interval models.
OBJECTIVES = {
    "german_credit": 0.920846480,
    "australian_credit": 0.509405709,
    "credit_data": 0.886700379,
    "taiwan_default": 1.108834293,
    "bank_marketing": 0.666168799,
    "wholesale_channel": 0.418562437,
    "thyroid": 0.209815751,
    "wine_quality_red": 1.110195827,
    "cleveland_heart": 1.157427559,
}
METHODS = {
    "LDA": {},
    "Default": {"method": "goal"},
    "3 knots": {"method": "goal", "knots": 3},
    **{form: {"method": "goal", "form": form} for form in "ABCD"},
    **{
        form.title(): {"method": "interval", "form": form}
        for form in ("tiered", "overlap", "inclusion")
    },
}


def logistic(X, y, analysis):
    """Accuracy and AUC on the analysis's own folds."""
    dealt = analysis.validated.sample.cases
    folds = np.concatenate(list(dealt.each(lambda cases: cases.extras[fold_column(0)])))
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
    p = cross_val_predict(
        model,
        pd.get_dummies(X, drop_first=True),
        y,
        cv=PredefinedSplit(folds),
        method="predict_proba",
    )
    truth = np.unique(y, return_inverse=True)[1]
    return (p.argmax(axis=1) == truth).mean(), roc_auc_score(np.eye(p.shape[1])[truth], p)


def scores(folder, name):
    (X, y), found = real(folder, name), {}
    for method, options in METHODS.items():
        if options.get("method") == "interval" and name in MORE:
            options = options | {"order": MORE[name]}
        try:
            analysis = analyze(
                X.assign(group=y), "group", predictors=list(X), as_is=True, repeats=1, **options
            )
        except NoDiscriminantError:
            found[method] = None
            continue
        if method == "LDA":
            found["Logistic"] = logistic(X, y, analysis)
        if name in OBJECTIVES and method == ("Tiered" if name in MORE else "Default"):
            assert abs(analysis.fit.estimate.objective - OBJECTIVES[name]) < 1e-9, name
        found[method] = analysis.validated.accuracy, analysis.validated.auc
    return y.value_counts(normalize=True).max(), found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = {name: scores(sys.argv[1], name) for name in [*TWO, *MORE]}
    heading("Accuracy, %", "Largest group", "Logistic", *METHODS)
    for name, (largest, found) in results.items():
        line(
            name,
            f"{100 * largest:.1f}",
            *(f"{100 * x[0]:.1f}" if x else "none" for x in found.values()),
        )
    heading("AUC", "Logistic", *METHODS)
    for name in TWO:
        line(name, *(f"{x[1]:.3f}" if x else "none" for x in results[name][1].values()))
    aucs = [[x[1] if x else 0.5 for x in results[name][1].values()] for name in TWO]
    line("**Mean**", *(f"**{x:.4f}**" for x in np.mean(aucs, axis=0)))
