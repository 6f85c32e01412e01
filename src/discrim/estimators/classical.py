"""Linear and quadratic discriminant analysis as scikit-learn classifiers."""

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from discrim.arrays import Matrix
from discrim.estimators.base import Discriminant
from discrim.features.priors import Costs, Priors
from discrim.fitting.plan import Fit
from discrim.methods import Linear, Quadratic
from discrim.methods.classical.linear import Shrinkage
from discrim.selection.stepwise import Stepwise


class _Classical(Discriminant):
    """
    Parameters
    ----------
    shrinkage : float or "auto", optional
        How far to shrink the covariances toward their diagonal, from 0 to 1. By default it is
        "auto" if there are few cases for the variables, and otherwise 0.

    Attributes
    ----------
    """

    def __init__(
        self,
        *,
        priors: Priors = "proportional",
        costs: Costs | None = None,
        stepwise: Stepwise | bool | None = None,
        shrinkage: Shrinkage | None = None,
        knots: int = 0,
        missing: str = "error",
    ) -> None:
        self._store(locals())


class LinearDiscriminant(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Classical):  # type: ignore[misc]
    """Fisher's linear rule, with the pooled covariance divided by n − g as in SPSS, SAS and MASS.

    Parameters
    ----------

    Attributes
    ----------
    coef_, term_coef_, intercept_, coef_names_
        The classification functions or, with two groups, the log-odds of `classes_[1]`. They have
        a column for each term. An array that expands to more terms than columns has no `coef_`.
    eigenvalues_, scalings_, centroids_
        The canonical functions.

    Examples
    --------
    >>> lda = LinearDiscriminant().fit([[1], [2], [4], [6], [7], [9]], list("aaabbb"))
    >>> lda.predict([[3], [8]]).tolist(), lda.eigenvalues_.round(2).tolist()
    (['a', 'b'], [4.02])
    """

    _method = Linear

    def _keep(self, fit: Fit) -> None:
        design, axes = fit.design, fit.estimate.canonical
        self.eigenvalues_, self.centroids_ = axes.eigenvalues, axes.centroids
        self.scalings_ = np.zeros((len(design.schema.terms), len(axes.constants)))
        self.scalings_[design.columns] = axes.raw
        self._n_features_out = len(axes.constants)

    def transform(self, X: object) -> Matrix:
        """Canonical scores, with mean 0 and pooled variance 1 in the training cases."""
        check_is_fitted(self)
        assert self.model_.scores
        return self._predict(X, self.model_.scores.of)


class QuadraticDiscriminant(_Classical):
    """The quadratic rule, with a covariance matrix for each group.

    Parameters
    ----------

    Attributes
    ----------
    """

    _method = Quadratic
