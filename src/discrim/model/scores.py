"""Discriminant scores: where a case lies, rather than which group it is given."""

import numpy as np
from msgspec import Struct

from discrim.arrays import Matrix, Vector
from discrim.model.rule import Prediction
from discrim.options import Options


class Scoring(Options):
    """Scores.

    Parameters
    ----------
    scores
        Add each case's discriminant scores: the canonical ones, or a goal model's own.
    """

    scores: bool = False


class Scores(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """(features − the rule's origin) · weights + constants, with `weights` (features, scores)."""

    names: tuple[str, ...]
    weights: Matrix
    constants: Vector

    @property
    def columns(self) -> dict[str, str]:
        """Each score's column in an output, with its name."""
        return {f"score_{k}": name for k, name in enumerate(self.names, 1)}

    def of(self, prediction: Prediction) -> Matrix:
        """Shape (cases, scores)."""
        return np.asarray(prediction.F @ self.weights + self.constants)
