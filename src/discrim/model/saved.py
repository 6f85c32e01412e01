"""Opening a saved model, which may be damaged or from another release."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from discrim import limits
from discrim.arrays import Matrix
from discrim.errors import ModelError, require
from discrim.features import Binned, Category, Grouped, Number
from discrim.features.answers import items
from discrim.model.classifier import FORMAT
from discrim.model.links import Chain, Direct, Pairwise
from discrim.model.model import Model


def as_model(holder: Any) -> Model:
    """The model itself, or that of an analysis, a fitted estimator or a path."""
    if isinstance(holder, str | Path):
        return load(holder)
    model: Model = getattr(holder, "model_", getattr(holder, "model", holder))
    require(isinstance(model, Model), "Give a model, its path, an analysis or a fitted estimator.")
    return model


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
    # Format 1 lacks some fields, and their defaults give its behaviour.
    return msgspec.structs.replace(model, discrim_format=FORMAT)


def _array(_: type, value: object) -> Matrix:
    array = np.array(value, dtype=float)
    if not np.isfinite(array).all():
        raise ValueError("Expected finite numbers")
    return array


def _has_sound_bins(variable: Number | Category) -> bool:
    if isinstance(variable, Grouped):
        return len(variable.bins) == len(variable.levels) > max(variable.bins)
    return not isinstance(variable, Binned) or all(a < b for a, b in pairwise(variable.edges))


def _check(model: Model) -> None:
    """That the parts fit one another, so that damage shows now and not as a wrong answer."""
    rule, card, variables = model.rule, model.scorecard, model.schema.variables
    p, g, link = len(model.schema.terms), len(model.groups), model.rule.link
    categories = [v for v in variables if isinstance(v, Category)]
    bounds = [
        x for v in variables if isinstance(v, Number) for x in (v.limits, v.scale, v.missing_range)
    ]
    sound = {
        "groups": len(set(model.groups)) == g and model.interest in (None, *range(g)),
        "variables": 0 < len(set(model.schema.names)) == len(variables)
        and all(
            max(v.usual, v.other or 0) < len(set(v.levels)) == len(v.levels) for v in categories
        ),
        "bins": all(map(_has_sound_bins, variables)),
        "limits": all(low <= high for low, high in filter(None, bounds))
        and 0 <= model.min_answers <= len(variables),
        "weights": rule.origin.shape == (p,)
        and not rule.origin[[f.dummy for f in model.schema.terms]].any()
        and rule.weights.shape == (p, len(rule.constants)),
        "costs": all(
            c is None or (c.shape == (g, g) and (c + np.eye(g) > 0).all())
            for c in (rule.costs, model.costs)
        ),
        "link": (not isinstance(link, Chain) or len(link.slopes) == len(link.offsets) == g - 1)
        and (not isinstance(link, Pairwise) or link.power > 0),
        "shares": model.population is None or model.population.shape == (g,),
        "profiles": model.profile is None
        or (
            len(model.profile.shares) == g
            and list(map(len, model.profile.means)) == [len(items(model.schema))] * g
        ),
        "discriminant scores": (scores := model.scores) is None
        or (
            scores.weights.shape == (p, len(scores.names))
            and scores.constants.shape == (len(scores.names),) != (0,)
        ),
        "scorecard": card is None
        or (
            isinstance(link, Direct | Chain)
            and g == 2
            and [x.shape for x in (card.counts, card.average) if x is not None]
            in ([(p, 2)], [(p,)])
            and all(v.binned == card.whole for v in variables)
            and card.good in (0, 1)
            and min(card.odds, card.double) > 0
        ),
        "spreads": len(model.spreads) in (0, len(variables))
        and all(
            len(s.shares) == len(s.edges) + 2
            for s in filter(None, (*model.spreads, model.score_spread))
        )
        and all(
            len(s.odd) in (0, len(getattr(v, "special", ())) + 1)
            and (isinstance(v, Number) or len(s.edges) == len(v.levels) - 1)
            for s, v in zip(model.spreads, variables, strict=False)
        ),
        "training figures": (known := model.training) is None
        or all(
            model.score_spread is not None
            and (len(x.score), len(x.groups)) == (len(model.score_spread.edges) + 1, g + 1)
            and len(x.means) in (0, p)
            and min(*x.score, *x.groups) >= 0
            for x in filter(None, (known.assigned, known.filled))
        ),
        "validated figures": model.validated is None
        or list(map(len, model.validated.outcomes)) in ([], [g + 1] * g),
    }
    if unsound := [part for part, fine in sound.items() if not fine]:
        raise ValueError(f"its {unsound[0]} do not fit the rest")
    if np.array(model.score(np.zeros((1, len(variables))))[0].decision_values).shape != (g, 1):
        raise ValueError("its scores do not fit its groups")
