"""Memory, disk and a real cluster give one answer."""

import os
import pickle
import signal
import socket

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster
from helpers import CREDIT, as_text, numbers
from numpy.testing import assert_allclose, assert_array_equal

from discrim import GoalDiscriminant, LinearDiscriminant, analyze
from discrim.partitions import InMemory
from discrim.partitions.cluster import OnCluster
from discrim.partitions.quantiles import quantiles

TABLE = pl.read_csv(CREDIT).with_columns(memo=pl.lit('two\nlines, "quoted"'))


@pytest.mark.parametrize("seed", range(6))
def test_quantiles_are_exact_however_the_rows_are_split(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [np.sort(rng.normal(size=5000)), rng.poisson(2, 5000), rng.standard_cauchy(5000)]
    )
    w, shares = rng.integers(0, 4, 5000) * 1.0, np.array([0.001, 0.25, 0.5, 0.75, 1])
    pieces = InMemory(np.split(np.arange(5000), np.sort(rng.integers(0, 5000, seed * 3))))
    wanted = np.quantile(X, shares, axis=0, weights=w, method="inverted_cdf").T
    assert_array_equal(quantiles(pieces, lambda i: (X[i], w[i]), shares), wanted)


@pytest.fixture
def folder(tmp_path):
    """Uneven files of both kinds: one is empty, and one has a single group."""
    (tmp_path / "in").mkdir()
    for k, (start, end) in enumerate([(0, 2), (2, 2), (2, 1500), (1500, 4454)]):
        piece = TABLE[start:end]
        piece.write_csv(tmp_path / f"in/{k}.csv") if k % 2 else piece[
            :, :: -1 if k else 1
        ].write_parquet(tmp_path / f"in/{k}.parquet")
    return tmp_path / "in"


@pytest.mark.parametrize(
    "options",
    [
        {"stepwise": True, "interest": "bad", "hit_rate": 0.8, "folds": 3},
        {"method": "qda", "shrinkage": 0.1, "validation": "holdout"},
        {"validation": "loo"},
        {"scorecard": "good", "folds": 2},
        {"method": "goal", "knots": 3, "missing": "level", "folds": 3, "bootstrap": 3},
        {"method": "goal", "form": "A", "parts": 2, "folds": 2, "predictors": "income..price"},
        {"method": "interval", "form": "inclusion", "folds": 2, "predictors": "income..price"},
    ],
    ids=str,
)
def test_streaming_gives_the_in_memory_answer(folder, options, monkeypatch):
    monkeypatch.setattr("discrim.tables.files.delimited.PIECE", 100_000)
    monkeypatch.setattr("discrim.tables.files.parquet.PIECE", 10_000)
    streamed, whole = (
        analyze(folder, "group", stream=True, **options),
        analyze(TABLE, "group", **options),
    )
    assert len(streamed.study.sample.cases) > 6
    assert_array_equal(streamed.validated.confusion.counts, whole.validated.confusion.counts)
    assert_allclose(streamed.model.rule.weights, whole.model.rule.weights, rtol=1e-7, atol=1e-12)
    assert streamed.model.spreads == whole.model.spreads
    assert streamed.notes == whole.notes
    if "bootstrap" in options:
        assert_allclose(
            *(numbers(a.tables["bootstrap"], "Variable") for a in (streamed, whole)), atol=1e-9
        )


def test_a_fault_late_in_a_stream_names_its_row(cli, folder):
    TABLE[:9].with_columns(age=pl.Series(["30"] * 8 + ["3O"])).write_csv(folder / "9.csv")
    assert cli("fit", folder, "--group", "group", "--stream").refused("'age', row 4463")


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        yield cluster


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("kill", [False, True])
@pytest.mark.parametrize("kind", [LinearDiscriminant, GoalDiscriminant])
def test_estimators_on_a_cluster_survive_a_lost_worker(cluster, kind, kill, monkeypatch):
    table = TABLE.drop("memo").drop_nulls().to_pandas()
    spread, X = dd.from_pandas(table, npartitions=4), table.drop(columns="group")
    with Client(cluster) as client:
        client.wait_for_workers(2)
        pids, each, killed = client.run(os.getpid), OnCluster.each, []

        def dying(self, *args):
            """Kills a worker that holds coded rows, between one pass and the next."""
            holders = [worker for worker, keys in client.has_what().items() if keys]
            if kill and holders and not killed:
                os.kill(pids[holders[0]], signal.SIGKILL)
                killed.append(holders[0])
            return each(self, *args)

        monkeypatch.setattr(OnCluster, "each", dying)
        found = kind().fit(spread.drop(columns="group"), spread["group"])
        wanted = kind().fit(X, table["group"])
        assert len(killed) == kill
        assert_allclose(found.coef_, wanted.coef_, rtol=1e-7, atol=1e-12)
        assert_array_equal(found.predict(spread), wanted.predict(X))
        assert_array_equal(found.model_.classify(spread)["predicted"].compute(), wanted.predict(X))


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("rule", [("--method", "goal"), ("--scorecard", "good")], ids=str)
def test_the_command_line_on_a_cluster(cli, cluster, folder, rule):
    fit = ["fit", folder, "--group", "group", *rule, "--folds", "2", "--json"]
    there = ["--scheduler", cluster.scheduler_address]
    before = cluster.scheduler.n_tasks
    found, wanted = cli(*fit, *there, "-o", "m").json, cli(*fit).json
    assert found["validated"]["confusion"] == wanted["validated"]["confusion"]
    assert found["objective"] == pytest.approx(wanted["objective"], abs=1e-12)
    assert cluster.scheduler.n_tasks > before
    cli("classify", "m", folder, "-o", "there.csv", *there)
    cli("classify", "m", folder, "-o", "here.csv")
    assert as_text("there.csv").equals(as_text("here.csv"))


@pytest.mark.xdist_group("cluster")
def test_a_card_is_cut_off_and_reviewed_on_a_cluster(cli, cluster, folder):
    fit = ["fit", folder, "--group", "group", "--scorecard", "good", "--method", "lda"]
    fit += ["--holdout", 0.3, "--bad-rate", 0.1, "--against", "income", "--audit", "marital"]
    there = cli(*fit, "--scheduler", cluster.scheduler_address)
    assert "Swap set" in there.out
    assert there.out == cli(*fit).out


def test_an_unreachable_scheduler_is_a_clear_error(cli):
    with socket.socket() as ours:  # bound, so nothing else is there, and not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert cli("fit", CREDIT, "--group", "group", "--scheduler", address).refused(
            "No Dask scheduler", address
        )


@pytest.mark.xdist_group("cluster")
def test_the_library_works_on_the_scheduler_that_it_is_given(cluster, folder):
    before = cluster.scheduler.n_tasks
    analysis = analyze(folder, "group", folds=2, scheduler=cluster.scheduler_address)
    assert cluster.scheduler.n_tasks > before
    copy = pickle.loads(pickle.dumps(analysis))
    assert copy.training.accuracy == analyze(TABLE, "group", folds=2).training.accuracy
