"""The report in a real browser, and the other renderings of tables and charts."""

import numpy as np
import openpyxl
import pytest
from helpers import CASES, DATA, blobs, frame
from matplotlib.figure import Figure

from discrim import analyze, compare, validate
from discrim.report.table import Table

QUICK = {"folds": 2, "repeats": 1}


def test_users_text_stays_text(visit):
    labels = np.array(
        ["</script><script>document.title='x'</script>", "<img src=x onerror=alert(1)>$a^$"]
    )
    X, y = blobs(80, 2)
    table = frame(X).rename({"x0": "<b>$\\frac$", "x1": "_]]>&\x01"}).with_columns(group=labels[y])
    analysis = analyze(table, "group", cases=True, **QUICK)
    page = visit(analysis)
    assert page.title() == "Predicting group"
    assert page.locator("b").count() == 0
    assert page.locator("#what-if td").first.inner_text() == labels[0]
    assert "<b>" not in analysis._repr_html_() + analysis.tables["weights"]._repr_html_()


def test_validate_and_compare_write_reports_that_fit_a_phone(visit):
    model = analyze(CASES / "base.csv", "group", validation="none").model
    for result in (
        validate(model, CASES / "singleton_group.csv"),
        compare(CASES / "base.csv", "group", **QUICK),
    ):
        page = visit(result)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.inner_text(".lead") == result.answer[0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.usefixtures("undrawn")
def test_the_report_holds_no_case_unless_asked():
    for cases in (False, True):
        html = analyze(
            CASES / "id_column.csv", "group", id="respondent", cases=cases, **QUICK
        ).to_html()
        assert ("R6107" in html) == cases
        assert "72.33" not in html


@pytest.mark.parametrize(
    ("path", "options", "charts"),
    [
        (
            DATA / "paper/table5.csv",
            {"method": "goal", "form": "C", "sensitivity": True, **QUICK},
            {"boundaries", "canonical"},
        ),
        (
            DATA / "oracles/fgl/data.csv",
            {"stepwise": True, **QUICK},
            {"canonical", "sizes", "roc", "gains", "calibration"},
        ),
        (
            CASES / "base.csv",
            {"method": "interval", "knots": 2, "validation": "none"},
            {"scores", "curve:spend"},
        ),
        (
            CASES / "separable.csv",
            {"method": "qda", "validation": "holdout"},
            {"cost", "confusion", "importance"},
        ),
    ],
)
def test_every_chart_draws_on_a_given_axes_and_every_table_converts(
    path, options, charts, tmp_path
):
    analysis = analyze(path, "group", **options)
    assert charts <= set(analysis.charts)
    for name in analysis.charts:
        ax = Figure().subplots()
        assert analysis.plot(name, ax) is ax
        assert ax.has_data()
    analysis.save_tables(tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    for name, table in analysis.tables.items():
        assert (
            table.to_pandas().shape
            == table.to_polars().shape
            == (len(table.rows), len(table.columns))
        )
        for written, row in zip(book[name].iter_rows(5, values_only=True), table.rows, strict=True):
            assert list(written) == pytest.approx(["∞" if x == np.inf else x for x in row])


def test_the_terminal_cuts_no_number_short_and_obeys_no_text():
    table = Table.of(
        "t", "", ["[red]x", *map(str, range(30))], [["\x1b[2J[bold]a", *[123456789.0] * 30]]
    )
    assert repr(table).count("123,456,789") == 30
    assert "\\x1b[2J[bold]a" in repr(table)
    assert "[red]x" in repr(table)
