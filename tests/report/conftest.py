import pytest

from discrim.report import html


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
    page.close()
    assert events == []


@pytest.fixture
def undrawn(monkeypatch):
    """Blank charts, for tests of the rest of the page. Drawing takes most of a page's time."""
    blank = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='540' height='360'/>"
    monkeypatch.setitem(html._templates().filters, "image", lambda chart: blank)
