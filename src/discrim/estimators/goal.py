"""Freed and Glover's models as scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from discrim.analysis import planning
from discrim.analysis.derive import Fit, Method, Plan
from discrim.analysis.keywords import sort_out
from discrim.analysis.options import Goals
from discrim.arrays import Vector
from discrim.classical.stepwise import Stepwise
from discrim.data.sample import Sample
from discrim.data.stakes import Costs, Priors
from discrim.estimators import inputs
from discrim.estimators.base import Discriminant
from discrim.goal.spec import Normalization

PolicyCases = Sequence[tuple[Mapping[str, Any], Any]] | None


class _Goal(Discriminant):
    _method: Method
    stepwise: Stepwise | None
    knots: int

    def _arrays(self) -> dict[str, Any]:
        """The parameters that were given with a value for each case."""
        given = {name: getattr(self, name, None) for name in ("h", "k", "pool", "parts")}
        return {
            name: x
            for name, x in given.items()
            if hasattr(x, "__len__") and not isinstance(x, str | Mapping)
        }

    def _goals(self, arrays: Mapping[str, str | None]) -> Goals:
        given = {field.name: getattr(self, field.name, None) for field in fields(Goals)}
        goals: Goals = sort_out(given | dict(arrays), Goals)[0]
        return goals

    def _case_columns(self) -> tuple[list[str], list[str]]:
        return planning.case_columns(self._goals(dict.fromkeys(self._arrays())))

    def _case_values(self, n: int) -> dict[str, Vector]:
        found = {}
        for name, values in self._arrays().items():
            values = inputs.per_case(name, values, n)
            found[name] = values.astype(float) if name in ("h", "k") else _codes(values)
        return found

    def _plan(self, sample: Sample) -> Plan:
        spec = planning.goal_spec(
            sample, self._method, self._goals({name: name for name in self._arrays()}), inputs.GROUP
        )
        return Plan(self._method, 0, planning.kept(self.stepwise, sample), self.knots, spec)


def _codes(labels: Vector) -> Vector:
    """Positions among the labels, with NaN for None and NaN."""
    texts = labels.astype(str)
    blank = np.isin(texts, ["None", "nan", "<NA>", ""])
    codes = np.full(len(texts), np.nan)
    codes[~blank] = np.unique(texts[~blank], return_inverse=True)[1]
    return codes


class GoalDiscriminant(_Goal):
    """A hyperplane for each pair of groups, as the exact optimum of a linear programme.

    `form` is "tiered" or one of the paper's, "A" to "D". Those take `h` and `k`, the weights on
    violations and on interior distances, and a `normalization`. `h`, `k`, `pool` and `parts` may
    name a column of X or hold a value for each case. `constraints` are linear conditions on the
    weights, by column name and in the data's units. `policy` lists (case, group) pairs, each case
    a mapping from column to value, that must land in their group.

    After `fit`, row i of `coef_` and `intercept_` is the score A·X − b that rises from the first
    to the second group of `pairs_[i]`. `objective_` is the sum of the pairs' optima.

    >>> X, y = [[1, 5], [2, 3], [4, 4], [3, 2], [6, 3], [7, 1]], list("aaabbb")
    >>> goal = GoalDiscriminant(constraints=["x1 >= 0"]).fit(X, y)
    >>> goal.predict([[1, 1], [8, 8]]).tolist(), bool(goal.coef_[0, 1] >= 0)
    (['a', 'b'], True)
    """

    _method = "goal"

    def __init__(
        self,
        *,
        form: str = "tiered",
        priors: Priors = "proportional",
        costs: Costs = None,
        constraints: Sequence[str] | None = None,
        policy: PolicyCases = None,
        knots: int = 0,
        penalty: float | None = None,
        h: Any = None,
        k: Any = None,
        normalization: Normalization | None = None,
        pool: Any = None,
        parts: Any = None,
        order: Sequence[Any] | None = None,
        stepwise: Stepwise | None = None,
        missing: str = "error",
    ) -> None:
        self.form = form
        self.priors = priors
        self.costs = costs
        self.constraints = constraints
        self.policy = policy
        self.knots = knots
        self.penalty = penalty
        self.h = h
        self.k = k
        self.normalization = normalization
        self.pool = pool
        self.parts = parts
        self.order = order
        self.stepwise = stepwise
        self.missing = missing

    def _keep(self, fit: Fit) -> None:
        assert fit.goal
        self.objective_ = fit.goal.objective
        self.pairs_ = [tuple(plane.labels) for plane in fit.goal.planes]


class IntervalDiscriminant(_Goal):
    """One score, cut into an interval for each group.

    `form` is "tiered", or the paper's "overlap" (Alternative 1) or "inclusion" (Alternative 2).
    `order` lists the groups from low to high, or is "search". By default it is that of numeric or
    ordered labels, and is otherwise searched for. `c` holds the costs c_j and `epsilon` is the
    gap between intervals. The other parameters are those of `GoalDiscriminant`.

    After `fit`, the score is X·`coef_[0]`. `order_` holds the groups from low to high,
    `intervals_` their bounds, `cuts_` the programme's cut-offs and `alphas_` its α.
    After a search, `runners_up_` lists the next best (order, objective).
    """

    _method = "interval"

    def __init__(
        self,
        *,
        form: str = "tiered",
        order: Sequence[Any] | str | None = None,
        priors: Priors = "proportional",
        costs: Costs = None,
        constraints: Sequence[str] | None = None,
        policy: PolicyCases = None,
        knots: int = 0,
        penalty: float | None = None,
        normalization: Normalization | None = None,
        c: Sequence[float] | Mapping[Any, float] | None = None,
        epsilon: float | None = None,
        each_end: bool = False,
        stepwise: Stepwise | None = None,
        missing: str = "error",
    ) -> None:
        self.form = form
        self.order = order
        self.priors = priors
        self.costs = costs
        self.constraints = constraints
        self.policy = policy
        self.knots = knots
        self.penalty = penalty
        self.normalization = normalization
        self.c = c
        self.epsilon = epsilon
        self.each_end = each_end
        self.stepwise = stepwise
        self.missing = missing

    def _keep(self, fit: Fit) -> None:
        assert fit.goal
        (plane,), search = fit.goal.planes, fit.goal.search
        assert plane.intervals
        shift, classes = plane.origin_score, self.classes_.tolist()
        self.objective_ = fit.goal.objective
        self.order_ = [classes[j] for j in plane.optimum.program.order]
        self.intervals_ = np.column_stack([plane.intervals.low, plane.intervals.high]) + shift
        self.cuts_, self.alphas_ = plane.cuts + shift, plane.intervals.alphas
        others = search.ranked[1:] if search else []
        self.runners_up_ = [([classes[j] for j in x.program.order], x.objective) for x in others]
        self.n_programmes_ = search.solved if search else 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on groups that do not lie along one line
        return tags
