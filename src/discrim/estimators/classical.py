"""Linear and quadratic discriminant analysis as scikit-learn classifiers."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from discrim.analysis import planning
from discrim.analysis.derive import Fit, Method, Plan, as_model
from discrim.arrays import Matrix
from discrim.classical.linear import Canonical, Shrinkage
from discrim.classical.stepwise import Stepwise
from discrim.data.sample import Sample
from discrim.data.stakes import Costs, Priors
from discrim.estimators.base import Discriminant
from discrim.model.links import Direct
from discrim.model.rule import Rule


class _Classical(Discriminant):
    _method: Method

    def __init__(
        self,
        *,
        priors: Priors = "proportional",
        costs: Costs = None,
        stepwise: Stepwise | None = None,
        shrinkage: Shrinkage = 0,
        knots: int = 0,
        missing: str = "error",
    ) -> None:
        self.priors = priors
        self.costs = costs
        self.stepwise = stepwise
        self.shrinkage = shrinkage
        self.knots = knots
        self.missing = missing

    def _plan(self, sample: Sample) -> Plan:
        return Plan(
            self._method, self.shrinkage or 0, planning.kept(self.stepwise, sample), self.knots
        )


class LinearDiscriminant(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Classical):  # type: ignore[misc]
    """Fisher's linear rule, with the pooled covariance divided by n − g as in SPSS, SAS and MASS.

    `priors` is "proportional", "equal" or a share for each label. `costs` maps (actual, predicted)
    to what that error costs. `missing` is "error", "drop", "fill" or "level".

    After `fit`, `coef_` and `intercept_` hold the classification functions or, with two groups,
    the log-odds of `classes_[1]`. `eigenvalues_` and `scalings_` describe the canonical functions.

    >>> lda = LinearDiscriminant().fit([[1], [2], [4], [6], [7], [9]], list("aaabbb"))
    >>> lda.predict([[3], [8]]).tolist(), lda.eigenvalues_.round(2).tolist()
    (['a', 'b'], [4.02])
    """

    _method = "lda"

    def _keep(self, fit: Fit) -> None:
        design = fit.design
        moments, origin = design.moments, design.origin
        axes = Canonical.of(moments, self.shrinkage or 0)
        self.eigenvalues_, self.centroids_ = axes.eigenvalues, axes.centroids
        self.scalings_ = np.zeros((len(design.schema.features), len(axes.constants)))
        self.scalings_[design.columns] = axes.raw
        scores = Rule(origin, axes.raw, (origin - moments.mean) @ axes.raw, Direct())
        self._axes, self._n_features_out = (
            as_model(design, scores, "canonical"),
            len(axes.constants),
        )

    def transform(self, X: Any) -> Matrix:
        """Canonical scores, with mean 0 and pooled variance 1 in the training cases."""
        check_is_fitted(self)
        return self._judge(X, lambda judged: np.transpose(judged.scores), self._axes)


class QuadraticDiscriminant(_Classical):
    """A covariance matrix for each group. The parameters are those of `LinearDiscriminant`."""

    _method = "qda"
