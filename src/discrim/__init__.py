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
    from discrim.analysis.compare import compare
    from discrim.analysis.fit import Analysis, analyze
    from discrim.analysis.validate import validate
    from discrim.classical.stepwise import Stepwise
    from discrim.estimators import (
        GoalDiscriminant,
        IntervalDiscriminant,
        LinearDiscriminant,
        QuadraticDiscriminant,
    )
    from discrim.export import export_model
    from discrim.model import Model, load
    from discrim.validation.confusion import ConfusionMatrix

_HOMES = {
    "Analysis": "analysis.fit",
    "ConfusionMatrix": "validation.confusion",
    "GoalDiscriminant": "estimators",
    "IntervalDiscriminant": "estimators",
    "LinearDiscriminant": "estimators",
    "Model": "model",
    "QuadraticDiscriminant": "estimators",
    "Stepwise": "classical.stepwise",
    "analyze": "analysis.fit",
    "compare": "analysis.compare",
    "export_model": "export",
    "load": "model",
    "validate": "analysis.validate",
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
    "validate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'discrim' has no attribute {name!r}")
    return getattr(import_module(f"discrim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
