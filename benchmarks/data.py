"""Inputs for the benchmarks: made up from a seed, or read from a folder of public data sets."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl


def made_up(n, p, g=2, kind="normal", seed=0):
    """Groups that are `normal`, `separable`, `skewed`, `correlated`, `ordered`, or of `dummies`."""
    rng = np.random.default_rng([seed, n, p, g])
    y = rng.integers(0, g, n)
    centres = rng.normal(size=(g, p)) / np.sqrt(p)
    if kind == "dummies":
        shares = np.geomspace(0.4, 3e-4, p) * rng.uniform(0.6, 1.4, (g, p))
        return (rng.random((n, p)) < shares[y]).astype(float), y
    if kind == "ordered":
        centres = np.outer(np.arange(g), centres[0]) * 1.5
    X = rng.normal(size=(n, p))
    X += centres[y] * (12 if kind == "separable" else 1)
    if kind == "correlated":  # each column is like its neighbours, and all share a few factors
        like = np.linalg.cholesky(0.7 ** np.abs(np.subtract.outer(range(p), range(p))))
        X = X @ (like.T + rng.normal(size=(p, 3)) @ rng.normal(size=(3, p)) / np.sqrt(3 * p))
    if kind == "skewed":
        X = np.exp(X @ (np.eye(p) + rng.normal(size=(p, p)) / np.sqrt(4 * p)))
    return X, y


def as_frame(X, y):
    table = pl.DataFrame(X, schema=[f"x{j}" for j in range(X.shape[1])])
    return table.with_columns(group=pl.Series([f"g{k}" for k in range(y.max() + 1)]).gather(y))


def path_of(folder, name):
    return next(Path(folder).glob(f"{name}.csv*"))


def real(folder, name):
    """The complete cases, as a pandas frame and a series."""
    table = pd.read_csv(path_of(folder, name), keep_default_na=False, na_values=[""]).dropna()
    return table.drop(columns="group"), table["group"]
