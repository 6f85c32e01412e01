"""A rule together with its variables and groups: the thing that is saved, shipped and run."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from discrim.arrays import Mask, Matrix, Vector
from discrim.data import limits
from discrim.data.schema import Category, Schema
from discrim.errors import ModelError
from discrim.model.algebra import Arrays
from discrim.model.links import Chain, Direct
from discrim.model.record import Spread, Validated
from discrim.model.rule import Judgement, Rule
from discrim.model.scorecard import Marking, Scorecard

FORMAT = 1
HUGE = 1e100  # a score of anything larger could overflow


class Model(Struct, frozen=True, eq=False, kw_only=True, forbid_unknown_fields=True):
    """A fitted rule. `discrim.load` gives one, as does the `model` of an analysis.

    With `fill`, a blank takes its variable's typical value. A case whose likeliest group has a
    probability under `doubt` is flagged. `costs` are those by which errors are reported.
    `spreads` describe each variable in the training cases, and `score_spread` their scores.
    """

    discrim_format: int = FORMAT
    method: str
    group: str = "group"
    groups: Annotated[tuple[str, ...], Meta(min_length=2, max_length=limits.GROUPS)]
    validated: Validated | None = None
    schema: Schema
    rule: Rule
    costs: Matrix | None = None
    interest: int | None = None
    fill: bool = False
    doubt: float = 0.0
    scorecard: Scorecard | None = None
    spreads: tuple[Spread, ...] = ()
    score_spread: Spread | None = None

    def usable(self, X: Matrix) -> Mask:
        """Which cells the rule can work with."""
        takes_blank = np.array([self.fill or v.gap for v in self.schema.variables], dtype=bool)
        return np.asarray((np.abs(X) < HUGE) | (np.isnan(X) & takes_blank))

    def judge(self, X: Matrix, coded_by: Schema | None = None) -> tuple[Judgement, Mask]:
        """The rule's steps for some cases, and which of them could be scored.

        The cases are coded by the model's schema, unless `coded_by` gives a wider one.
        """
        X = X if coded_by is None else self.schema.adopt(X, coded_by)
        with np.errstate(invalid="ignore", over="ignore"):
            tidy = np.einsum("ij,ij->", X, X) < HUGE**2  # one quick look for any odd cell
        scored = np.ones(len(X), dtype=bool)
        if not tidy:
            usable = self.usable(X)
            X, scored = np.where(usable, X, np.nan), np.asarray(usable.all(axis=1))
        F = self.schema.expand(X, blanks=not tidy)
        F = F - self.rule.origin if self.rule.origin.any() else F
        return Judgement(self.rule, Arrays(F)), scored

    def mark(self, judged: Judgement) -> Marking | None:
        return Marking(self.scorecard, judged, self.schema.owners) if self.scorecard else None

    def classify(self, data: Any, *, fill: bool = False) -> Any:
        """The frame `data` with `predicted`, `p_LABEL` for each group, and `note`.

        A row that cannot be scored gets no group, and its note says why.
        """
        from discrim.model.classify import classify_frame

        return classify_frame(self.filling() if fill else self, data)

    def predict(self, data: Any) -> Vector:
        """Each row's group as text. Raises if a row cannot be scored."""
        from discrim.model.classify import judge_all

        return np.array(self.groups)[judge_all(self, data, lambda judged: judged.choice)]

    def predict_proba(self, data: Any) -> Matrix:
        """Each row's probabilities, shape (rows, groups). Raises if a row cannot be scored."""
        from discrim.model.classify import judge_all

        return judge_all(self, data, lambda judged: np.transpose(judged.probabilities))

    def filling(self) -> "Model":
        """The same model, with blanks filled in by typical values."""
        return msgspec.structs.replace(self, fill=True)

    @property
    def standing(self) -> str:
        """One sentence on how far the rule can be trusted."""
        if (v := self.validated) is None:
            return "This rule was never validated, so its accuracy on new cases is unknown."
        return (
            f"This rule's accuracy in {v.stage} was {v.accuracy:.1%} (95% interval {v.low:.1%} to "
            f"{v.high:.1%}); the largest group's share was {v.baseline:.1%}."
            + (" It was not shown to beat chance." if not v.better_than_chance else "")
        )

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, enc_hook=lambda x: x.tolist())) + b"\n"

    def save(self, path: str | Path) -> None:
        from discrim.data.files import replacing

        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_json())


class _Stamp(Struct):
    discrim_format: int


def model_file(path: str | Path) -> Path:
    return Path(path) / "model.json" if Path(path).is_dir() else Path(path)


def load(path: str | Path) -> Model:
    """Read a saved model, from its file or from the folder that `discrim fit` wrote."""
    path = model_file(path)
    try:
        with path.open("rb") as file:
            if path.stat().st_size > limits.MODEL_BYTES:
                raise ModelError(
                    f"{path} is over the limit of {limits.MODEL_BYTES >> 20} MB for a model."
                )
            text = file.read(limits.MODEL_BYTES).removeprefix(b"\xef\xbb\xbf")
        if (version := msgspec.json.decode(text, type=_Stamp).discrim_format) > FORMAT:
            raise ModelError(
                f"{path} was saved by a newer discrim, in format {version}; this one reads up to "
                f"format {FORMAT}. Upgrade discrim."
            )
        model = msgspec.json.decode(text, type=Model, dec_hook=_array)
        _check(model)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"Could not read the model {path}: {error.strerror}.") from None
    except (ValueError, IndexError, ArithmeticError, TypeError, RecursionError) as error:
        raise ModelError(
            f"{path} is damaged or is not a discrim model ({error}). "
            "Use the model.json that `discrim fit` wrote, or fit again."
        ) from None
    return model


def _array(_: type, value: object) -> Matrix:
    array = np.array(value, dtype=float)
    if not np.isfinite(array).all():
        raise ValueError("Expected finite numbers")
    return array


def _check(model: Model) -> None:
    """That the parts fit one another, so that damage shows now and not as a wrong answer."""
    rule, card, variables = model.rule, model.scorecard, model.schema.variables
    p, g, link = len(model.schema.features), len(model.groups), model.rule.link
    categories = [v for v in variables if isinstance(v, Category)]
    sound = {
        "groups": len(set(model.groups)) == g and model.interest in (None, *range(g)),
        "variables": 0 < len(set(model.schema.names)) == len(variables)
        and all(v.usual < len(set(v.levels)) == len(v.levels) for v in categories),
        "weights": rule.origin.shape == (p,)
        and not rule.origin[[f.dummy for f in model.schema.features]].any()
        and rule.weights.shape == (p, len(rule.constants)),
        "costs": all(
            c is None or (c.shape == (g, g) and (c + np.eye(g) > 0).all())
            for c in (rule.costs, model.costs)
        ),
        "link": not isinstance(link, Chain) or len(link.slopes) == len(link.offsets) == g - 1,
        "scorecard": card is None
        or (
            isinstance(link, Direct | Chain)
            and (g, card.average.shape) == (2, (p,))
            and card.good in (0, 1)
            and min(card.odds, card.double) > 0
        ),
        "spreads": len(model.spreads) in (0, len(variables))
        and all(
            len(s.shares) == len(s.edges) + 2
            for s in filter(None, (*model.spreads, model.score_spread))
        ),
    }
    if unsound := [part for part, fine in sound.items() if not fine]:
        raise ValueError(f"its {unsound[0]} do not fit the rest")
    if np.array(model.judge(np.zeros((1, len(variables))))[0].merits).shape != (g, 1):
        raise ValueError("its scores do not fit its groups")
