"""What the four estimators share: the scikit-learn contract over one `Model`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from msgspec import structs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from discrim.analysis import planning, remarks
from discrim.analysis.derive import Fit, Plan, derive
from discrim.analysis.weights import coefficients
from discrim.arrays import Matrix, Vector, first
from discrim.classical.stepwise import Stepwise
from discrim.data.sample import Sample, blocks
from discrim.data.schema import Category
from discrim.data.source import column_names, is_dask, is_frame
from discrim.errors import DataError, DiscrimWarning, OptionError, listed, require
from discrim.estimators import inputs
from discrim.model import Model
from discrim.model.classify import judge_all
from discrim.model.rule import TIE, Judgement


class Discriminant(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """After `fit`, `model_` is the rule, to save or export, and `variables_` those it uses."""

    priors: Any
    costs: Any
    stepwise: Stepwise | None
    missing: str

    def _plan(self, sample: Sample) -> Plan:
        raise NotImplementedError

    def _keep(self, fit: Fit) -> None:
        """Store the method's own results. They must not hold the cases."""

    def _case_columns(self) -> tuple[list[str], list[str]]:
        return [], []

    def _case_values(self, n: int) -> dict[str, Vector]:
        return {}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` is an array of numbers, or a frame that may have text columns.

        `sample_weight` counts repeated cases.
        """
        with inputs.as_data_errors():
            sample, classes = self._sample(X, y, sample_weight)
        sample = planning.staked(sample, self.priors, self.costs, getattr(self, "order", None))
        plan = self._plan(sample)
        fit = derive(sample, plan)
        for remark in [*remarks.dropped(fit), *remarks.on_the_rule(fit)]:
            warnings.warn(remark, DiscrimWarning, stacklevel=2)
        name = y.name if isinstance(getattr(y, "name", None), str) else None
        self.model_ = structs.replace(fit.model, group=name or fit.model.group)
        self.variables_ = fit.variables
        self.classes_ = classes[[label in fit.model.groups for label in inputs.labels_of(classes)]]
        self.priors_ = fit.design.priors
        self._inputs = sample.schema
        if linear := coefficients(fit):
            # Every feature gets a place. Reference levels and dropped features weigh 0.
            self.coef_names_ = [feature.name for feature in fit.design.schema.features]
            self.coef_ = np.zeros((len(linear.names), len(self.coef_names_)))
            self.coef_[:, fit.design.columns], self.intercept_ = linear.weights.T, linear.constants
        self._keep(fit)
        return self

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> tuple[Sample, Vector]:
        choices = ("error", "drop", "fill", "level")
        require(self.missing in choices, f"missing is one of {listed(choices)}.")
        self._by_name, columns = is_frame(X), self._case_columns()
        if any(columns) and not self._by_name:
            raise OptionError("h, k, pool or parts names a column, so X must be a data frame.")
        if self._by_name and (any(columns) or not inputs.all_numbers(X)):
            sample, classes = inputs.from_table(X, y, sample_weight, self.missing, columns)
            self.feature_names_in_ = np.array(column_names(X), dtype=object)
            self.n_features_in_ = len(self.feature_names_in_)
        else:  # the quick way, which copies nothing
            names = column_names(X) if self._by_name else None
            X = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
            sample, classes = inputs.from_array(X, names, y, sample_weight, self.missing)
        if not is_dask(X):
            sample = inputs.with_extras(sample, self._case_values(len(X)))
        return replace(sample, order=inputs.order_of(y, sample.groups)), classes

    def _judge(
        self, X: Any, answer: Callable[[Judgement], Matrix], model: Model | None = None
    ) -> Matrix:
        check_is_fitted(self)
        model = model or self.model_
        if self._by_name and is_frame(X):
            return judge_all(model, X, answer)
        if any(isinstance(variable, Category) for variable in model.schema.variables):
            raise DataError("The rule uses text columns, so X must be a data frame.")
        with inputs.as_data_errors():
            X = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        found = []
        for rows in blocks(*X.shape):
            used = model.schema.adopt(X[rows], self._inputs)
            judged, scored = model.judge(used)
            if (i := first(~scored)) is not None:
                j = np.argmin(model.usable(used[i]))
                raise DataError(
                    f"Column {model.schema.names[j]!r}, row {rows.start + i + 1}: {used[i, j]} "
                    "cannot be scored, as it is NaN or infinite. Correct it, or fit with "
                    "missing='fill'."
                )
            found.append(answer(judged))
        return np.concatenate(found)

    def predict(self, X: Any) -> Vector:
        """The group of least expected cost; with no costs, the likeliest. Ties go to the first."""
        choice = self._judge(X, lambda judged: judged.choice)
        return self.classes_[choice]

    def predict_proba(self, X: Any) -> Matrix:
        """Posterior probabilities, shape (cases, groups). Costs do not change them."""
        return self._judge(X, lambda judged: np.transpose(judged.probabilities))

    def predict_log_proba(self, X: Any) -> Matrix:
        return np.log(self.predict_proba(X))

    def decision_function(self, X: Any) -> Matrix:
        """Each group's merit, on a log scale. With two groups, the second's less the first's."""
        merits = self._judge(X, lambda judged: np.transpose(judged.merits))
        best = merits.max(axis=1, keepdims=True)
        merits = np.where(merits >= best - TIE, best, merits)
        return merits[:, 1] - merits[:, 0] if len(self.classes_) == 2 else merits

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
        tags.input_tags.allow_nan = self.missing in ("fill", "level")
        return tags
