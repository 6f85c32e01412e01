"""Discriminant analysis: derive a rule from cases of known group, test it, and assign new cases.

Names are imported when first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from discrim.errors import (
    DataError,
    DiscrimError,
    DiscrimWarning,
    ModelError,
    NoDiscriminantError,
    OptionError,
)

if TYPE_CHECKING:
    from discrim.api.analyze import Analysis
    from discrim.api.signatures import analyze, compare, monitor, validate
    from discrim.estimators import (
        GoalDiscriminant,
        IntervalDiscriminant,
        LinearDiscriminant,
        QuadraticDiscriminant,
    )
    from discrim.export import export_model
    from discrim.model import Model, load
    from discrim.selection.stepwise import Stepwise
    from discrim.validation.confusion import ConfusionMatrix

_HOMES = {
    "api.analyze": ["Analysis", "analyze"],
    "api.compare": ["compare"],
    "api.monitor": ["monitor"],
    "api.validate": ["validate"],
    "estimators": [f"{kind}Discriminant" for kind in ("Goal", "Interval", "Linear", "Quadratic")],
    "export": ["export_model"],
    "model": ["Model", "load"],
    "selection.stepwise": ["Stepwise"],
    "validation": ["ConfusionMatrix"],
}
__all__ = [
    "Analysis",
    "ConfusionMatrix",
    "DataError",
    "DiscrimError",
    "DiscrimWarning",
    "GoalDiscriminant",
    "IntervalDiscriminant",
    "LinearDiscriminant",
    "Model",
    "ModelError",
    "NoDiscriminantError",
    "OptionError",
    "QuadraticDiscriminant",
    "Stepwise",
    "analyze",
    "compare",
    "export_model",
    "load",
    "monitor",
    "validate",
]


def __getattr__(name: str) -> Any:
    for home in (home for home, names in _HOMES.items() if name in names):
        return getattr(import_module(f"discrim.{home}"), name)
    raise AttributeError(f"module 'discrim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
