"""Questions that allow several answers, saved in one cell as "Amazon,Target"."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from discrim.arrays import Vector
from discrim.errors import DataError
from discrim.tables.cells import Column, label, of
from discrim.tables.codebook import Entry
from discrim.tables.source import Source, distinct

MOST_OPTIONS, FEWEST_TICKS = 40, 5


def options_in(cell: str) -> list[str]:
    """In lower case and without spaces, as they are compared.

    >>> options_in("Amazon, Target;Aldi")
    ['amazon', 'target', 'aldi']
    """
    return [x for x in re.split("[,;|]", cell.lower().replace(" ", "")) if x]


@dataclass(frozen=True)
class Tick(Column):
    """1 if the cell lists the `option`, and otherwise 0."""

    option: str = ""

    def numbers(self, frame: pl.DataFrame) -> Vector:
        positions, cells, _ = self.labels(frame)
        key = "".join(options_in(self.option))
        ticked = [key in options_in(cell) for cell in cells]
        return np.array([*ticked, False], dtype=float)[positions]


def check_options(ticks: Sequence[tuple[Tick, float]], frame: pl.DataFrame) -> None:
    """Refuse a file that words an option in another way. Each tick has its share in training."""
    ticked = {(tick.name, tick.option): tick.numbers(frame).any() for tick, _ in ticks}
    for tick, share in ticks:
        if share * len(frame) < 10 or ticked[tick.name, tick.option]:
            continue
        cells = tick.labels(frame)[1]
        alike = [cell for cell in cells if tick.option.lower() in cell.lower()]
        others = [seen for (name, _), seen in ticked.items() if name == tick.name]
        if odd := alike or (cells if len(others) > 1 and not any(others) else []):
            raise DataError(
                f"Column {tick.name!r} never lists {tick.option!r}, but has {odd[0]!r}. Word the "
                "options as in training, with commas between them."
            )


def with_ticks(source: Source, names: Sequence[str]) -> tuple[Source, dict[str, list[str]]]:
    """With a column for each option of those columns that list several, and their names."""
    found = source.pieces.first(
        lambda frame: [Tick(x, option=o) for x in names for o in _options(frame, x)]
    )
    if not found:
        return source, {}
    ticks, parts = {f"{x.name}[{x.option}]": x for x in found}, dict[str, list[str]]()
    codebook = dict(source.codebook)
    for name, tick in ticks.items():
        parts.setdefault(tick.name, []).append(name)
        codebook[name] = Entry(source.entry(tick.name).title, tick=(tick.name, tick.option))
    pieces = source.pieces.map(partial(_added, ticks))
    return replace(
        source, names=distinct([*source.names, *ticks]), pieces=pieces, codebook=codebook
    ), parts


def _added(ticks: dict[str, Tick], frame: pl.DataFrame) -> pl.DataFrame:
    return frame.hstack([pl.Series(name, tick.numbers(frame)) for name, tick in ticks.items()])


def _options(frame: pl.DataFrame, name: str) -> list[str]:
    """The parts of "Paris, France" or "Yes, often" do not combine freely, as options do."""
    if frame[name].dtype not in (pl.String, pl.Categorical, pl.Enum):
        return []
    cells = of(frame, name).head(5000).cast(pl.String).drop_nulls()
    # Codes such as 1,3 could be numbers, unless some cell lists three.
    if not cells.str.contains(r"[^\d\s][,;|]|[,;|]\s*[^\d\s]|^\d\d?,\d\d?,\d\d?(,|$)").any():
        return []
    cases, lists, alone, spelled = Counter[str](), Counter[str](), set[str](), dict[str, str]()
    for cell, count in sorted(cells.value_counts().rows(), key=lambda pair: pair[::-1]):
        parts = options_in(label(cell))
        cases.update(dict.fromkeys(parts, count))
        lists.update(set(parts))
        alone.update(parts if len(parts) == 1 else ())
        spelled |= {"".join(options_in(x)): label(x) for x in re.split("[,;|]", cell)}
    common = sorted(x for x in cases if cases[x] >= FEWEST_TICKS)
    combined = [x for x in cases if lists[x] > 1]
    free = sum(cases[x] for x in combined) > 0.7 * cases.total() and len(alone & {*combined}) > 1
    return [spelled[x] for x in common] if free and len(common) <= MOST_OPTIONS else []
