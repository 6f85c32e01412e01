"""What the four estimators share: the scikit-learn contract over one `Model`."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from msgspec import structs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from discrim.arrays import Matrix, Vector, blocks, first
from discrim.errors import DataError, DiscrimWarning, listed, option, require
from discrim.estimators import inputs
from discrim.features import HUGE, Category, PriorsAndCosts, Sample
from discrim.fitting import Fit, Plan
from discrim.fitting.described import discriminant_scores
from discrim.methods import Method
from discrim.model.classify import predict_all
from discrim.model.rule import TIE, Prediction
from discrim.report import sentences
from discrim.screening.cells import wild_warnings
from discrim.selection.stepwise import Stepwise
from discrim.tables.source import column_names, from_frame, is_frame


class Discriminant(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """
    Parameters
    ----------
    priors : "proportional", "equal" or dict
        The share of each group that the rule expects among new cases.
    costs : dict, optional
        What an error costs, by (actual, predicted). Other errors cost 1.
    stepwise : Stepwise or bool, optional
        How to select the predictors.
    knots : int
        Gives each number a curve with this many bends, at its quantiles.
    missing : "error", "drop", "fill", "level" or "auto"
        Refuse a blank, drop its row, fill in a typical value, also give it a weight, or give
        that weight only where it tells the groups apart.

    Attributes
    ----------
    classes_, priors_ : ndarray of shape (groups,)
    variables_ : list of str
        The predictors that the rule uses, in order of entry.
    feature_importances_ : ndarray of shape (columns of X,)
        Each column's share of what the rule rests on.
    model_ : Model
        The rule, to save or export.
    """

    _method: ClassVar[type[Method]]
    stepwise: Stepwise | bool | None
    missing: str

    def __init_subclass__(cls) -> None:
        """An estimator's docstring lists its own parameters and attributes after its parent's."""
        super().__init_subclass__()
        own, parent = (inspect.cleandoc(x.__doc__ or "") for x in (cls, cls.__bases__[-1]))
        for heading in ("Parameters\n----------", "Attributes\n----------"):
            inherited = parent.partition(heading)[2].partition("\n\n")[0]
            own = own.replace(heading, heading + inherited)
        cls.__doc__ = own

    def _store(self, parameters: Mapping[str, Any]) -> None:
        """scikit-learn asks that a constructor keep its parameters as they are."""
        self.__dict__.update({name: x for name, x in parameters.items() if x is not self})

    def _plan(self, keywords: Mapping[str, Any]) -> Plan:
        return Plan.of(self._method, keywords)

    def _keep(self, fit: Fit) -> None:
        """Store the method's own results. They must not hold the cases."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` is an array of numbers, or a frame that may have text columns.

        `sample_weight` counts repeated cases. Weights too small for that, such as shares that
        add up to 1, are rescaled to mean 1.
        """
        return self._fit(X, y, sample_weight, {})

    def _fit(self, X: Any, y: Any, sample_weight: Any, per_case: Mapping[str, Any]) -> Self:
        """`per_case` holds options that have a value for each case. They travel as columns."""
        keywords = vars(self) | {name: name for name in per_case}
        plan = self._plan(keywords)
        numbers, labels = ([x for x in names if x not in per_case] for names in plan.method.columns)
        with inputs.as_data_errors():
            sample, classes = self._sample(X, y, sample_weight, (numbers, labels))
            sample = inputs.with_extras(sample, X, per_case, plan.method.columns[0])
        sample = PriorsAndCosts.take(keywords).attached(sample)
        fit = plan.bound(sample).derive(sample)
        remarks = [*sentences.left_out(fit.design.reasons), *sentences.on_the_rule(fit)]
        for remark in [*remarks, *wild_warnings(fit.design)]:
            warnings.warn(remark, DiscrimWarning, stacklevel=3)
        self.model_ = structs.replace(fit.model, scores=discriminant_scores(fit))
        self.variables_, self.priors_ = fit.variables, fit.design.priors
        self.classes_ = classes[[label in fit.model.groups for label in inputs.labels_of(classes)]]
        self._inputs, shares = sample.schema, fit.estimate.importance
        columns = column_names(X) if self._by_name else sample.schema.names
        self.feature_importances_ = np.array([shares.get(name, 0) for name in columns])
        if over_terms := fit.estimate.over_terms:
            self.coef_names_, linear = over_terms
            self.term_coef_, self.intercept_ = linear.weights.T, linear.constants
        self._keep(fit)
        return self

    @property
    def coef_(self) -> Matrix:
        """scikit-learn's selectors take these for the weights of an array's columns."""
        if self.term_coef_.shape[1] != self.n_features_in_ and not self._by_name:
            raise AttributeError("The columns expand to several terms each. Use term_coef_.")
        return self.term_coef_

    def _sample(
        self, X: Any, y: Any, sample_weight: Any, columns: tuple[list[str], list[str]]
    ) -> tuple[Sample, Vector]:
        choices = ("error", "auto", "drop", "fill", "level")
        require(self.missing in choices, f"{option('missing')} is one of {listed(choices)}.")
        self._by_name = is_frame(X)
        require(self._by_name or not any(columns), "A column is named, so X must be a data frame.")
        if self._by_name and (any(columns) or not inputs.all_numbers(X)):
            sample, classes = inputs.from_table(X, y, sample_weight, self.missing, columns)
            self.feature_names_in_ = np.array(column_names(X), dtype=object)
            self.n_features_in_ = len(self.feature_names_in_)
        else:  # the quick way, which copies nothing
            names = column_names(X) if self._by_name else None
            X = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
            sample, classes = inputs.from_array(X, names, y, sample_weight, self.missing)
        if sample_weight is not None and sample.rows > len(classes) >= sample.counts[1].sum():
            scale = sample.rows / sample.counts[1].sum()
            sample = sample.mapped(lambda cases: replace(cases, w=cases.w * scale))
        column = y.name if isinstance(getattr(y, "name", None), str) else "group"
        return replace(sample, order=inputs.order_of(y, sample.groups), column=column), classes

    def _predict(self, X: Any, step: Callable[[Prediction], Matrix]) -> Matrix:
        check_is_fitted(self)
        model = self.model_
        if self._by_name and is_frame(X):
            return predict_all(model, from_frame(X), step)
        if any(isinstance(variable, Category) for variable in model.schema.variables):
            raise DataError("The rule uses text columns, so X must be a data frame.")
        with inputs.as_data_errors():
            X = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        answers = []
        for rows in blocks(len(X), max(X.shape[1], len(model.rule.constants))):
            used = model.schema.adopt(X[rows], self._inputs)
            prediction, scored = model.score(used)
            if (i := first(~scored)) is not None:
                j = np.argmax(~np.isfinite(used[i]) if not model.fill else np.abs(used[i]) >= HUGE)
                raise DataError(
                    f"Column {model.schema.names[j]!r}, row {rows.start + i + 1}: {used[i, j]} "
                    "cannot be scored, as it is NaN or infinite. Correct it, or fit with "
                    "missing='fill'."
                )
            answers.append(step(prediction))
        return np.concatenate(answers)

    def predict(self, X: Any) -> Vector:
        """The group of least expected cost; with no costs, the likeliest. Ties go to the first."""
        choice = self._predict(X, lambda rows: rows.choice)
        return self.classes_[choice]

    def predict_proba(self, X: Any) -> Matrix:
        """Posterior probabilities, shape (cases, groups). Costs do not change them."""
        return self._predict(X, lambda rows: np.transpose(rows.probabilities))

    def predict_log_proba(self, X: Any) -> Matrix:
        return np.log(self.predict_proba(X))

    def decision_function(self, X: Any) -> Matrix:
        """For each group, on a log scale. With two groups, the second's less the first's."""
        values = self._predict(X, lambda rows: np.transpose(rows.decision_values))
        best = values.max(axis=1, keepdims=True)
        values = np.where(values >= best - TIE, best, values)
        return values[:, 1] - values[:, 0] if len(self.classes_) == 2 else values

    def set_params(self, **params: Any) -> Self:
        """As scikit-learn's. "stepwise__max_variables" and its like set fields of `stepwise`."""
        nested = {
            k.removeprefix("stepwise__"): params.pop(k) for k in list(params) if "stepwise__" in k
        }
        super().set_params(**params)
        if nested:
            how = self.stepwise if isinstance(self.stepwise, Stepwise) else Stepwise()
            self.stepwise = replace(how, **nested)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing in ("auto", "fill", "level")
        return tags
