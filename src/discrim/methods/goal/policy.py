"""Policy cases: cases that must land in given groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import structs

from discrim.arrays import Matrix
from discrim.errors import DataError, OptionError, find, listed, option
from discrim.features import Category, Design, Reader, Sample
from discrim.model.rule import CLEAR, Prediction, Rule
from discrim.tables import Column, Reading, group_named, open_table
from discrim.tables.source import is_frame


@dataclass(frozen=True)
class Policy:
    """`X` is coded by the sample's schema."""

    X: Matrix
    groups: Sequence[str]

    @classmethod
    def of(cls, given: Any, sample: Sample) -> "Policy | None":
        """From a table with the group column, or from (case, group) pairs with each case a dict."""
        if not isinstance(given, str | Path) and not is_frame(given):
            if not given:
                return None
            try:
                rows = [{**case, sample.column: str(label)} for case, label in given]
            except (TypeError, ValueError):
                raise OptionError(
                    f"{option('policy')} is a table, or (case, group) pairs."
                ) from None
            given = pl.DataFrame(rows, infer_schema_length=None, strict=False)
        try:
            source = open_table(given, Reading())
            frame = pl.concat(source.pieces.each(lambda piece: piece))
            X = Reader.of(sample.schema, source)(frame)
            codes, labels, _ = Column(find(sample.column, source.names, "column")).labels(frame)
            groups = [group_named([*labels, ""][k], sample.groups) for k in codes]
        except DataError as error:
            raise OptionError(f"In the policy cases: {error}") from None
        closed = [not isinstance(v, Category) or v.other is None for v in sample.schema.variables]
        for i, j in np.argwhere(np.isinf(X) & closed | (np.isnan(X) & (sample.missing == "drop")))[
            :1
        ]:
            raise OptionError(
                f"Policy case {i + 1} has no usable value for {sample.schema.names[j]!r}. "
                "Give a number, or a level that the training cases have."
            )
        return cls(X, groups)

    def features(self, design: Design) -> Matrix:
        return design.schema.expand(self.X, blanks=True)[:, design.columns] - design.origin

    def placed(self, prediction: Prediction, groups: Sequence[str]) -> Rule:
        """The rule with the least move of its cut-offs that puts every case in its group."""
        rule, g = prediction.rule, len(groups)
        wanted = np.array([np.array(self.groups) == label for label in groups])
        offsets = np.zeros(g)
        for _ in range(g + 1):  # Bellman–Ford: it settles in g rounds if it ever does
            before = offsets.copy()
            for j, own in enumerate(wanted):
                short = prediction.shortfall(j, offsets)[own].max(initial=-np.inf)
                if short > -CLEAR / 2:
                    offsets[j] += short + CLEAR
            if (offsets == before).all():
                return structs.replace(rule, offsets=offsets) if offsets.any() else rule
        stuck = np.flatnonzero(wanted[offsets > before].any(axis=0)) + 1
        raise OptionError(
            f"No cut-offs put policy cases {listed(stuck)} all in their groups. Drop one."
        )
