"""Where each command's page goes, so that it never takes the place of another command's."""

import re
from pathlib import Path

from discrim.errors import require

# By its title, which also tells the pages of earlier releases and those saved from Python.
_TITLES = {
    "fit": "Predicting |Scorecard for ",
    "validate": "Testing the rule ",
    "monitor": "Monitoring the rule ",
    "compare": r"[^<]*\bcompared\b",
}
_NAMES = {"validate": "validation.html", "compare": "comparison.html", "monitor": "monitoring.html"}


def _other_author(command: str, page: Path) -> str | None:
    """The command that made this page, if it is not the given one."""
    if not page.is_file():
        return None
    with page.open(encoding="utf-8", errors="replace") as file:
        head = file.read(4096)
    authors = (name for name, title in _TITLES.items() if re.search(f"<title>(?:{title})", head))
    return None if (author := next(authors, None)) == command else author


def _free(command: str, page: Path) -> Path:
    author = _other_author(command, page)
    require(
        not author,
        f"{str(page)!r} is a page that `discrim {author}` made. Choose another name, or remove it.",
    )
    return page


def page_for(command: str, output: Path | None) -> list[Path]:
    """In a folder, the first of `validate` and `compare` has the name that they share."""
    if output is None or output.suffix == ".html":
        return [_free(command, output)] if output else []
    own = output / _NAMES[command]
    shared = output / ("new-cases.html" if (output / "model.json").exists() else "report.html")
    if command == "monitor" or own.exists() or _other_author(command, shared):
        return [_free(command, own)]
    return [shared]


def refuge(report: Path) -> Path | None:
    """Where to keep another command's page that stands where `fit` will write its own."""
    if not (author := _other_author("fit", report)):
        return None
    kept = report.with_name(_NAMES[author])
    return _free("fit", report) if kept.exists() else kept
