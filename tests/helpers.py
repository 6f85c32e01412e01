"""Paths, made-up data and a runner for the command line."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
CASES = DATA / "cases"
FAULTS = DATA / "faults"
CREDIT = ROOT / "examples" / "credit_data.csv"
PENGUINS = ROOT / "examples" / "penguins.csv"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """One message, on standard error, that has all these words."""
        assert self.status != 0
        assert self.out == ""
        assert self.err.startswith("Error: ")
        assert self.err.count("\n") == 1
        for word in words:
            assert word in self.err
        return True


def blobs(n, p, g=2, gap=1.0, seed=0):
    """Normal groups about random centres."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % g)
    return rng.normal(size=(n, p)) + gap * rng.normal(size=(g, p))[y], y


def frame(X, y=None):
    table = pl.DataFrame(X, schema=[f"x{j}" for j in range(X.shape[1])])
    return table if y is None else table.with_columns(group=pl.Series([f"g{k}" for k in y]))


def xy(path):
    table = pl.read_csv(path).drop_nulls()
    return table.drop("group"), table["group"]


def as_text(path):
    return pl.read_csv(path, infer_schema=False)


def numbers(table, *skip):
    """A table's cells after its first column, and without the columns in `skip`."""
    return np.array([table[name] for name in table.columns[1:] if name not in skip], float).T


def program(name, folders=()):
    """A system program's path. Without it the test is skipped, which CI does not allow."""
    search = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=search) or pytest.skip(f"{name} is not installed")


def loans(n, seed=0):
    """Made-up loans, with a coarse `old` score that has blanks, and a `sex` that shifts x0."""
    rng = np.random.default_rng(seed)
    X, sex = rng.normal(size=(n, 3)), rng.choice(["f", "m"], n)
    X[:, 0] += 0.6 * (sex == "m")
    merit = X @ [1.2, 0.8, 0.4] + 1
    old = np.where(rng.random(n) < 0.05, np.nan, (merit + rng.normal(0, 1.5, n)).round())
    group = np.where(rng.logistic(size=n) < merit, "good", "bad")
    return frame(X).with_columns(old=pl.Series(old).fill_nan(None), sex=sex, group=group)
