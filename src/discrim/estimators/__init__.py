"""The scikit-learn door. Nothing else in the package imports scikit-learn."""

from discrim.estimators.classical import LinearDiscriminant, QuadraticDiscriminant
from discrim.estimators.goal import GoalDiscriminant, IntervalDiscriminant

__all__ = [
    "GoalDiscriminant",
    "IntervalDiscriminant",
    "LinearDiscriminant",
    "QuadraticDiscriminant",
]
