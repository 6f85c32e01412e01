"""The jobs as an editor sees them, with their sets of options in place of `**options`.

A job takes what a dataclass would that is made of its own arguments and those sets.
"""

# Only the sets' fields matter here, so it is no fault that their methods clash.
# mypy: disable-error-code="misc"

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Any, ParamSpec, TypeVar

from discrim.api.analyze import Analysis
from discrim.api.compare import Comparison
from discrim.api.monitor import MonitoringResult
from discrim.api.options import Deriving, Detail, Periods
from discrim.api.validate import ValidationResult
from discrim.features import Costing, PriorsAndCosts
from discrim.fitting import Decision, Encoding, Selecting
from discrim.methods import Card, Hyperplanes, Interval, Linear
from discrim.model import Filling
from discrim.options import Texts
from discrim.selection.stepwise import Stepwise
from discrim.tables import Columns, Reading, Review, Weights
from discrim.validation import Validating

_P = ParamSpec("_P")
_R = TypeVar("_R")

def _job(arguments: Callable[_P, object], result: Callable[..., _R]) -> Callable[_P, _R]: ...

class _Plan(
    Deriving, Encoding, Selecting, Stepwise, Linear, Hyperplanes, Interval, Card, Decision
): ...

class _Analyze(Columns, Weights, PriorsAndCosts, _Plan, Review, Validating, Detail, Reading):
    data: Any = field(kw_only=False)
    group: str = field(kw_only=False)

class _Validate(Filling, Weights, Costing, Review, Reading):
    model: Any = field(kw_only=False)
    data: Any = field(kw_only=False)
    group: str | None = field(default=None, kw_only=False)

class _Monitor(Periods, Filling, Weights, Reading):
    model: Any = field(kw_only=False)
    data: Any = field(kw_only=False)

class _Compare(Columns, Weights, PriorsAndCosts, _Plan, Validating, Filling, Reading):
    data: Any = field(kw_only=False)
    group: str | None = field(default=None, kw_only=False)
    methods: Texts = field(default=(), kw_only=False)
    models: Sequence[Any] = field(default=(), kw_only=False)

analyze = _job(_Analyze, Analysis)
validate = _job(_Validate, ValidationResult)
monitor = _job(_Monitor, MonitoringResult)
compare = _job(_Compare, Comparison)
