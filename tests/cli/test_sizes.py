"""`classify` prints the groups' sizes."""

from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat
import pytest
from helpers import blobs, frame

from discrim import analyze

LABELS = {7: "[red]Keen", 3: "Cool", 5: "Wary"}


@pytest.fixture
def cases(cli):
    """Rows enough for several pieces. The first has no answers and no weight."""
    X, y = blobs(90, 2, 3, gap=2)
    table = frame(X).with_columns(group=np.array(list(LABELS))[y])
    pyreadstat.write_sav(table, "t.sav", variable_value_labels={"group": LABELS})
    analyze("t.sav", "group", validation="none").model.save("m.json")
    new = frame(np.tile(X, (800, 1))).with_columns(w=np.arange(72_000) % 7 / 2)
    return new.select(pl.when(pl.int_range(pl.len()) > 0).then(pl.all()).name.keep())


@pytest.mark.parametrize("ending", ["parquet", "sav"])
def test_sizes_are_those_of_the_rows_written(cli, cases, ending):
    cases = cases.rename({"w": "note"})[: 72_000 if ending == "parquet" else 500]
    cases.write_parquet("new.parquet")
    plain = cli("classify", "m.json", "new.parquet", "-o", "plain.parquet").out
    weighted = cli("classify", "m.json", "new.parquet", "--weight", "NOTE", "-o", f"a.{ending}").out
    written = pl.read_parquet("plain.parquet")
    for code, label in LABELS.items():
        w = written.filter(predicted=label)["input_note"]
        start = [str(code), label, f"{len(w):,}"]
        assert [*start, f"{len(w) / (len(cases) - 1):.1%}"] in map(str.split, plain.splitlines())
        figures = [f"{w.sum():,.1f}".removesuffix(".0"), f"{w.sum() / cases['note'].sum():.1%}"]
        assert [*start, *figures] in map(str.split, weighted.splitlines())


@pytest.mark.parametrize(
    ("cell", "shown"), [("-1", "-1.0"), (None, "blank"), ("heavy", "'heavy'"), ("inf", "'inf'")]
)
def test_a_bad_weight_is_named_and_nothing_is_written(cli, cases, cell, shown):
    w = cases["w"].cast(pl.String).scatter(70_000, cell)
    cases.with_columns(w=w).write_parquet("new.parquet")
    before = set(Path().iterdir())
    done = cli("classify", "m.json", "new.parquet", "--weight", "w", "-o", "a.parquet")
    assert done.refused(f"Column 'w', row 70001: the weight is {shown}. Give 0 or more")
    assert set(Path().iterdir()) == before


def test_weights_that_are_absent_or_all_zero_are_refused(cli, cases):
    cases[:9].with_columns(w=0).write_csv("new.csv")
    words = "classify", "m.json", "new.csv", "-o", "a.csv", "--weight"
    assert cli(*words, "wt").refused("no column 'wt'")
    assert cli(*words, "w").refused("'w'", "weight 0")
    assert not Path("a.csv").exists()
