import gc
import os

import pytest
from helpers import Run, program

from discrim.cli import main

pytest.register_assert_rewrite("jobs")


def pytest_configure():
    """The workers fill the cores, so more threads would only contend for them."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage goes through every imported library


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        return Run(main([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("DISCRIM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"May not be skipped: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )
