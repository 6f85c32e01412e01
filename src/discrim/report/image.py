"""A chart as an image for a page, in the reader's light or dark theme."""

import base64
import io
import warnings
from typing import Any

import numpy as np

from discrim.report.style import DARK, WIDTH, styled

MARGIN = 5  # points
_DARK_THEME = "@media screen and (prefers-color-scheme: dark) {{{}}}".format(
    "".join(
        f'[style*="{paint}: {light}"] {{{paint}: {dark} !important}}'
        for light, dark in DARK.items()
        for paint in ("fill", "stroke")
    )
)


def image(chart: Any) -> str:
    """As an image's address, so that nothing in the drawing can act on the page."""
    from matplotlib.figure import Figure

    svg = io.StringIO()
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        figure = Figure(figsize=(WIDTH, chart.height), dpi=72)
        ax = figure.subplots()
        chart.draw(ax)
        _fill_figure(ax)
        figure.savefig(svg, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    themed = svg.getvalue().replace("</style>", f"{_DARK_THEME}</style>", 1)
    return "data:image/svg+xml;base64," + base64.b64encode(themed.encode()).decode()


def _fill_figure(ax: Any) -> None:
    """Give the plot all the room that its labels leave.

    A layout engine would do the same, but it measures twice and then draws twice.
    """
    from matplotlib.backends.backend_svg import RendererSVG

    def ticks() -> list[list[float]]:
        return [list(ax.get_xticks()), list(ax.get_yticks())]

    size = ax.figure.bbox.size
    renderer = RendererSVG(size[0], size[1], io.StringIO())  # type: ignore[no-untyped-call]
    for _ in range(3):
        measured = ticks()
        labelled = ax.get_tightbbox(renderer, for_layout_only=True)
        low = MARGIN + ax.bbox.min - labelled.min
        high = size - MARGIN - (labelled.max - ax.bbox.max)
        ax.set_position([*low / size, *np.maximum((high - low) / size, 0.1)])
        if ticks() == measured:  # a plot of another size may have other numbers along it
            break
