"""A rule together with its variables and groups: the thing that is saved, shipped and run."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from discrim.arrays import Matrix, Vector
from discrim.errors import DataError, ModelError, counted, listed, option
from discrim.features import Number, Schema
from discrim.keywords import checked
from discrim.model.classifier import Classifier
from discrim.model.classify import classified, classify_frame, predict_all
from discrim.model.links import Chain, Pairwise
from discrim.model.record import Profile, Spread, Training, Validated
from discrim.model.scores import Scores, Scoring
from discrim.model.single import Single
from discrim.options import Options
from discrim.tables import Reading, open_table, replacing


class Filling(Options):
    """Blanks.

    Parameters
    ----------
    fill
        Give a blank its typical value, even if the rule was fitted on complete cases only.
    """

    fill: bool = False


class Model(Classifier, frozen=True, eq=False, kw_only=True):
    """A fitted rule. `discrim.load` gives one, as does the `model` of an analysis.

    `costs` are those by which errors are reported, and `interest` is the position of the group
    of interest. `score_spread` describes the scores of the training cases. If the groups' shares of
    the `population` were stated, the spreads and the validated figures are at those shares.
    `scores` gives the discriminant scores, which play no part in assigning a case. `training` is
    what new cases are set against, besides the spreads.
    """

    method: str
    group: str = "group"
    group_title: str = ""
    validated: Validated | None = None
    costs: Matrix | None = None
    population: Vector | None = None
    interest: int | None = None
    score_spread: Spread | None = None
    training: Training | None = None
    profile: Profile | None = None
    scores: Scores | None = None

    def classify(
        self, data: Any, *, fill: bool = False, scores: bool = False, **reading: Any
    ) -> Any:
        """The cases with `predicted`, `p_LABEL` for each group, and `note`.

        A frame gives a frame of its own kind, and a file's path a polars frame. One case as a
        dict gives a dict. A row that cannot be scored gets no group, and its note says why.
        With `scores`, the discriminant scores are added as `score_1`, `score_2` and so on.
        A file takes the options of `Reading`, such as `rename`.
        """
        plain = fill is scores is False and not reading and isinstance(data, Mapping)
        if plain and (answers := self._single(data)):
            return {**data, **answers}
        model, wanted = self.filling(fill), self.scoring(scores)
        how = Reading(**checked(reading, [Reading]))
        if isinstance(data, str | Path):
            source = open_table(data, how, self.schema.columns)
            return pl.concat(classified(model, source, scores=wanted), how="vertical_relaxed")
        how.refuse(how.names(), "is for reading a file. Leave it out.")
        if isinstance(data, Mapping):
            answers = classify_frame(model, _table(data, self.schema), wanted).row(0, named=True)
            return {**data, **answers}
        return classify_frame(model, data, wanted)

    @cached_property
    def _single(self) -> Single:
        return Single(self)

    def predict(self, data: Any) -> Vector:
        """Each row's group as text. Raises if a row cannot be scored."""
        source = open_table(_table(data, self.schema), Reading(), self.schema.columns)
        return np.array(self.groups)[predict_all(self, source, lambda rows: rows.choice)]

    def predict_proba(self, data: Any) -> Matrix:
        """Each row's probabilities, shape (rows, groups). Raises if a row cannot be scored."""
        source = open_table(_table(data, self.schema), Reading(), self.schema.columns)
        return predict_all(self, source, lambda rows: np.transpose(rows.probabilities))

    def filling(self, fill: bool = True) -> "Model":
        """The same model, with blanks filled in by typical values."""
        return msgspec.structs.replace(self, fill=True) if Filling(fill=fill).fill else self

    def scoring(self, scores: bool) -> Scores | None:
        """The discriminant scores if they are asked for, provided that the model has them."""
        if not Scoring(scores=scores).scores:
            return None
        if self.scores:
            return self.scores
        if any(variable.binned for variable in self.schema.variables):
            given = "its points" if self.scorecard else "the log-odds of its probabilities"
            raise ModelError(
                f"A binned card has no score but {given}, which are always given. Leave out "
                f"{option('scores')}."
            )
        raise ModelError(
            "This model was saved without the coefficients of its discriminant scores. Fit it "
            f"again, or leave out {option('scores')}."
        )

    @property
    def score_names(self) -> list[str]:
        link, groups, count = self.rule.link, self.groups, len(self.rule.constants)
        if isinstance(link, Pairwise):
            return [f"{groups[link.owners[b]]} vs {groups[link.owners[a]]}" for a, b in link.pairs]
        if isinstance(link, Chain):
            return ["Score"]
        each = count // len(groups)
        return [
            f"{label}, axis {k + 1}" if each > 1 else label for label in groups for k in range(each)
        ]

    @property
    def standing(self) -> str:
        """One sentence on how far the rule can be trusted."""
        if (v := self.validated) is None:
            return "This rule was never validated, so its accuracy on new cases is unknown."
        doubt = "" if v.better_than_chance else " It was not shown to beat chance."
        if card := v.card:
            return (
                f"This card's Gini in {v.stage} was {card.gini:.3f} (95% interval {card.low:.3f} "
                f"to {card.high:.3f}), against {card.training_gini:.3f} on its training cases; KS "
                f"was {card.ks:.3f}.{doubt}"
            )
        return (
            f"This rule's accuracy in {v.stage} was {v.accuracy:.1%} (95% interval {v.low:.1%} to "
            f"{v.high:.1%}); the largest group's share was {v.baseline:.1%}.{doubt}"
        )

    def __repr__(self) -> str:
        size = counted(len(self.schema.variables), "variable")
        return f"<Model: {self.method} for {listed(self.groups)}, on {size}>"

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, enc_hook=lambda x: x.tolist())) + b"\n"

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_json())


def _table(data: Any, schema: Schema) -> Any:
    """One case, given as a dict, as a frame."""
    if not isinstance(data, Mapping):
        return data
    lists = {v.column for v in schema.variables if isinstance(v, Number) and v.tick}

    def cell(name: str, x: Any) -> Any:
        if not (isinstance(x, set) or np.ndim(x)):
            return None if type(x).__name__ in ("NAType", "NaTType") else x  # pandas's blanks
        if name not in lists:
            raise DataError(f"A dict is one case, but {name!r} has several values. Give a frame.")
        return ",".join(map(str, x))

    return pl.DataFrame({str(name): [cell(name, x)] for name, x in data.items()})
