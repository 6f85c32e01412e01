"""The parts of the benchmark that work on files."""

import io
import json
import pickle
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from unittest import mock

import polars as pl
from data import as_frame
from harness import DISCRIM, RACE, command, heading, line, race, report, seconds, timed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import discrim
from discrim.cli import main
from discrim.partitions import Streamed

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
        "monitor lda big.parquet",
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
    joblib.dump(
        LinearDiscriminantAnalysis(solver="lsqr").fit(X.round(4), table["group"].to_numpy()),
        "model.joblib",
    )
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


def files(data, make):
    """A file that is streamed, against the least that any analysis of it must do."""
    table = as_frame(*make(4_000_000, 30))
    table.write_parquet("huge.parquet")
    table[:400_000].write_parquet("tenth.parquet")

    def once():
        X = pl.read_parquet("huge.parquet").drop("group").to_numpy()
        return X.T @ X

    limit, _ = timed(once, 5)
    print(f"\nReading the file once and forming XᵀX takes {seconds(limit)}.")
    heading("4,000,000 × 30, Parquet", "Time", "Times that", "Target", "Peak memory")
    fit = "fit huge.parquet --group group --json"
    for words, target in [
        (f"{fit} -o lda", 7),
        (f"{fit} --method goal -o goal", 15),
        (f"{fit} --method goal --knots 3 -o knots", 40),
        (f"{fit} --scorecard g1 -o card", 40),
        ("fit tenth.parquet --group group --stream -o tenth", None),
        ("classify card huge.parquet -o out.parquet", None),
        ("monitor card huge.parquet", None),
    ]:
        t, memory, out = command(DISCRIM, *words.split())
        goal = f"{target}{' **missed**' * (t > target * limit)}" if target else ""
        shown = re.sub(r" (huge.parquet|--group group|--json)", "", words)
        line(f"`{shown}`", seconds(t), f"{t / limit:.3g}", goal, memory)
        if words.endswith("-o lda"):
            in_memory = discrim.analyze(table, "group").validated.confusion.counts
            assert json.loads(out)["validated"]["confusion"] == in_memory.tolist()


def features(data, make):
    """Each step beside the fit, on a small table and on one with a hundred times the rows."""
    jobs = {}
    for n in (1000, 100_000):
        rows = pl.int_range(n)
        table = as_frame(*make(n, 20)).with_columns(pl.col(pl.Float64).round(3))
        fit = partial(discrim.analyze, table, "group")
        people = table.with_columns(person=rows // 4)
        dated = table.with_columns(day=rows * 7919 % 365)
        model, card = (fit(validation="none", **x).model for x in ({}, {"scorecard": "g1"}))
        own = {
            "LDA, as is and unvalidated": partial(fit, as_is=True, validation="none"),
            "With screening": partial(fit, validation="none"),
            "With ten folds, dealt once": partial(fit, repeats=1),
            "Dealt five times": partial(fit, repeats=5),
            "Folds by subject": partial(discrim.analyze, people, "group", id="person"),
            "Held out by time": partial(discrim.analyze, dated, "group", time="day"),
            "The binned card, unvalidated": partial(fit, scorecard="g1", validation="none"),
        }
        own = {name: lambda job=job: job().answer for name, job in own.items()}
        own["`classify` a frame by the card"] = partial(card.classify, table)
        own["`validate`"] = lambda model=model, table=table: discrim.validate(model, table).answer
        own["`monitor`"] = lambda model=model, table=table: discrim.monitor(model, table).answer
        model.save("model.json")
        table.write_parquet("cases.parquet")
        for ending in ("csv", "parquet", "sav", "xlsx"):
            words = ["classify", "model.json", "cases.parquet", "-o", f"typed.{ending}"]
            own[f"`classify` to `.{ending}`"] = partial(quietly, words)
            own[f"`classify` from `.{ending}`"] = partial(model.classify, f"typed.{ending}")
        for name, job in own.items():
            jobs.setdefault(name, []).append(seconds(timed(job, 0.3)[0]))
    heading("20 variables", "1,000 rows", "100,000 rows")
    for name, times in jobs.items():
        line(name, *times)
    heading("Export of the card", "Time")
    for ending in ("js", "py", "sps", "tsv", "html", "sql", "xlsx"):
        line(
            f"`.{ending}`",
            seconds(timed(partial(discrim.export_model, card, f"rule.{ending}"), 0.3)[0]),
        )


def quietly(words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        assert main(words) == 0


def passes(data, make):
    """Counts each pass over the rows, and the bytes that a cluster would send back from it."""
    at_once, counts = Streamed.at_once, [0, 0]

    def counting(self, *args):
        counts[0] += 1
        for result in at_once(self, *args):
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
            with mock.patch.object(Streamed, "at_once", counting):
                found = discrim.analyze(
                    f"{n}.parquet", "group", stream=True, validation=validation, **options
                )
                assert validation == "none" or found.validated.better_than_chance
            cells.append(f"{counts[0] + 1} passes, {counts[1] / 1e6:.3g} MB")  # and the coding pass
        line(" ".join(f"`--{k} {v}`".replace(" True", "") for k, v in options.items()), *cells)
