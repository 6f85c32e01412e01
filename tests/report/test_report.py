"""The report in a real browser, and the other renderings of tables and charts."""

import numpy as np
import openpyxl
import pytest
from helpers import CASES, CREDIT, DATA, blobs, frame, loans
from matplotlib.figure import Figure

from discrim import ConfusionMatrix, analyze, compare, validate
from discrim.report.table import Table


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's report. At the end, nothing may have been fetched and nothing logged."""
    page, events = browser.new_page(), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.on(
        "request",
        lambda r: r.url.startswith("data:") or r.is_navigation_request() or events.append(r.url),
    )

    def visit(result):
        result.save_report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield visit
    assert events == []


def shown(page):
    counts = [float(x.replace(",", "")) for x in page.locator("#what-if .count").all_inner_texts()]
    return counts, page.inner_text("#accuracy"), float(page.inner_text("#cost"))


def wanted(matrix, costs):
    return (
        matrix.counts.ravel().tolist(),
        f"{matrix.accuracy:.1%}",
        pytest.approx(matrix.cost(np.array(costs)), abs=5e-5),
    )


@pytest.mark.parametrize(
    ("path", "group", "costs", "edited"),
    [
        (CREDIT, "bad", "bad:good=5", [[0, 8], [2, 0]]),
        (
            CASES / "rare_category.csv",
            "Loyal",
            "Premium:Bargain=3,Loyal:Premium=4",
            [[0, 2, 1], [8, 0, 4], [3, 1, 0]],
        ),
    ],
)
def test_the_slider_gives_the_librarys_numbers(visit, path, group, costs, edited):
    analysis = analyze(path, "group", method="goal", interest=group, costs=costs)
    page, outcome = visit(analysis), analysis.validated
    assert shown(page) == wanted(outcome.confusion, outcome.sample.costs)
    matrices = [
        ConfusionMatrix(m, unscored=outcome.confusion.unscored) for m in outcome.at_cutoffs(group)
    ]
    for percent in (3, 40, 85):
        page.fill("#cutoff", str(percent))
        assert shown(page) == wanted(matrices[percent - 1], outcome.sample.costs)
    for box in page.locator("[data-actual]").all():  # retyping what they show changes nothing
        box.fill(box.input_value())
    assert shown(page) == wanted(matrices[84], outcome.sample.costs)
    page.fill("#cost-0-1", str(edited[0][1]))
    page.fill("#cost-1-0", str(edited[1][0]))
    assert shown(page) == wanted(matrices[84], edited)
    page.click("#cheapest")
    assert shown(page)[2] == pytest.approx(
        min(m.cost(np.array(edited)) for m in matrices), abs=5e-5
    )
    page.click("#own")
    assert shown(page) == wanted(outcome.confusion, edited)


def test_a_cards_slider_works_in_points_and_follows_its_boxes(visit):
    options = {"predictors": "x*", "costs": "bad:good=4", "validation": "none", "cutoff": 530}
    model = analyze(loans(400), "group", scorecard="good", **options).model
    scored = model.classify(new := loans(400, seed=1))
    page, bad = visit(validate(model, new)), scored["group"] == "bad"

    def check(cutoff, missed):
        yes = scored["points"] >= cutoff
        cost = missed * (yes & bad).mean() + (~yes & ~bad).mean()
        figures = [page.inner_text(f"#{name}") for name in ("approval", "bad-rate", "cost")]
        assert figures == [f"{yes.mean():.1%}", f"{bad.filter(yes).mean():.1%}", f"{cost:.4f}"]
        assert page.inner_text("#cutoff-value").endswith(f"{cutoff} points")
        return page.get_attribute("#curve polyline", "points")

    check(530, missed=4)
    page.fill("#cutoff", "497")
    curve = check(497, missed=4)
    for wrong in ("", "-1"):
        page.fill("#cost-0-1", wrong)
        assert page.is_visible("#fault")
        assert page.inner_text("#cost") == "–"
    page.fill("#cost-0-1", "9")
    assert check(497, missed=9) != curve
    page.goto("about:blank")
    page.go_back()
    check(int(page.input_value("#cutoff")), missed=int(page.input_value("#cost-0-1")))


def test_users_text_stays_text(visit):
    labels = np.array(
        ["</script><script>document.title='x'</script>", "<img src=x onerror=alert(1)>$a^$"]
    )
    X, y = blobs(80, 2)
    table = frame(X).rename({"x0": "<b>$\\frac$", "x1": "_]]>&\x01"}).with_columns(group=labels[y])
    analysis = analyze(table, "group", cases=True)
    page = visit(analysis)
    assert page.title() == "Predicting group"
    assert page.locator("b").count() == 0
    assert page.locator("#what-if td").first.inner_text() == labels[0]
    assert "<b>" not in analysis._repr_html_() + analysis.tables["weights"]._repr_html_()


def test_validate_and_compare_write_reports_that_fit_a_phone(visit):
    model = analyze(CASES / "base.csv", "group").model
    for result in (
        validate(model, CASES / "singleton_group.csv"),
        compare(CASES / "base.csv", "group"),
    ):
        page = visit(result)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.inner_text(".lead") == result.answer[0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_report_holds_no_case_unless_asked():
    for cases in (False, True):
        html = analyze(CASES / "id_column.csv", "group", id="respondent", cases=cases).to_html()
        assert ("R6107" in html) == cases
        assert "72.33" not in html


@pytest.mark.parametrize(
    ("path", "options", "charts"),
    [
        (
            DATA / "paper/table5.csv",
            {"method": "goal", "form": "C", "sensitivity": True},
            {"boundaries", "canonical"},
        ),
        (
            DATA / "oracles/fgl/data.csv",
            {"stepwise": True},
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
