"""The methods of deriving a rule. To add one, subclass `Method` and list it here."""

from discrim.methods.base import Coefficients, Estimate, Method
from discrim.methods.card.method import Card
from discrim.methods.goal.hyperplanes import Hyperplanes
from discrim.methods.goal.interval import Interval
from discrim.methods.lda import Linear
from discrim.methods.qda import Quadratic

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Linear, Quadratic, Hyperplanes, Interval, Card)
}

__all__ = [
    "METHODS",
    "Card",
    "Coefficients",
    "Estimate",
    "Hyperplanes",
    "Interval",
    "Linear",
    "Method",
    "Quadratic",
]
