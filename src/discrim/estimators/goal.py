"""Freed and Glover's models as scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from discrim.errors import option, require
from discrim.estimators.base import Discriminant
from discrim.features.priors import Costs, Priors
from discrim.fitting import Fit, Plan
from discrim.methods import Card, Hyperplanes, Interval
from discrim.methods.card.fixed import Edges
from discrim.methods.goal.conditioned import Signs
from discrim.methods.goal.interval import IntervalEstimate
from discrim.methods.goal.method import GoalEstimate
from discrim.model import Chain
from discrim.options import Label, Texts
from discrim.selection.stepwise import Stepwise

PolicyCases = Sequence[tuple[Mapping[str, Any], Label]] | None


class _Goal(Discriminant):
    """
    Parameters
    ----------
    raises, lowers : dict, optional
        For a group, the numbers that may only raise, or only lower, its chance.
    constraints : list of str, optional
        Linear conditions on the weights, by column name and in the data's units. An array's
        columns are x0, x1 and so on.
    policy : list of (dict, label), optional
        Cases, each a mapping from column to value, that must land in their group.
    penalty : float, optional
        For form "tiered": the price λ on the size of the weights.
    normalization : "means", "boundary" or "margin", optional
        For the paper's forms: what rules out weights that are all 0.

    Attributes
    ----------
    objective_ : float
        The optimum, summed over the programmes.
    coef_, term_coef_, intercept_, coef_names_
        Each programme's score, with a column for each term. An array that expands to more terms
        than columns has no `coef_`.
    """


class GoalDiscriminant(_Goal):
    """A hyperplane for each pair of groups, as the exact optimum of a linear programme.

    Parameters
    ----------
    form : "tiered", "A", "B", "C" or "D"
        The default, or one of the paper's.
    h, k : float, str or array, optional
        For the paper's forms: the weights on violations and on interior distances.
    pool : str or array, optional
        For forms A and C: cases with the same value share one α.
    parts : int, dict, str or array, optional
        Splits groups into convex parts: how many, or which part each case is in.
    order : list, optional
        The groups from low to high, which says which way the constraints run.
    bins : int, optional
        Makes the rule a binned card of whole points, with at most so many bins for a number.
        `term_coef_` then holds each bin's points, and `intercept_` those to start from.
    min_bin, edges : float and dict, optional
        With `bins`: the least share of the cases in a bin, and the edges to fix for some numbers.
    scorecard : label, optional
        The group that scores high, for which `model_` gives points and reasons. By default
        the points rise toward the second class.

    Attributes
    ----------
    pairs_ : list of tuple
        Row i of `coef_` is the score A·X − b that rises from the first to the second of pair i.

    Examples
    --------
    >>> X, y = [[1, 5], [2, 3], [4, 4], [3, 2], [6, 3], [7, 1]], list("aaabbb")
    >>> goal = GoalDiscriminant(raises={"b": "x1"}).fit(X, y)
    >>> goal.predict([[1, 1], [8, 8]]).tolist(), bool(goal.coef_[0, 1] >= 0)
    (['a', 'b'], True)
    """

    _method = Hyperplanes

    def __init__(
        self,
        *,
        form: str = "tiered",
        priors: Priors = "proportional",
        costs: Costs | None = None,
        raises: Signs | None = None,
        lowers: Signs | None = None,
        constraints: Texts | None = None,
        policy: PolicyCases = None,
        knots: int = 0,
        penalty: float | None = None,
        h: Any = None,
        k: Any = None,
        normalization: str | None = None,
        pool: Any = None,
        parts: Any = None,
        order: Sequence[Label] | None = None,
        bins: int | None = None,
        min_bin: float | None = None,
        edges: Edges | None = None,
        scorecard: Label = None,
        stepwise: Stepwise | bool | None = None,
        missing: str = "error",
    ) -> None:
        self._store(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        h: Any = None,
        k: Any = None,
        pool: Any = None,
        parts: Any = None,
    ) -> Self:
        """As `LinearDiscriminant.fit`. `h`, `k`, `pool` and `parts` have a value for each case.

        Given here and not to the constructor, they are split with the cases in cross-validation.
        """
        given = {"h": h, "k": k, "pool": pool, "parts": parts}
        own = {name: x for name in given if np.ndim(x := getattr(self, name))}
        per_case = own | {name: x for name, x in given.items() if x is not None}
        return self._fit(X, y, sample_weight, per_case)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.bins is None
        return tags

    def _plan(self, keywords: Mapping[str, Any]) -> Plan:
        binned = keywords["bins"] is not None
        method, other = (Card, Hyperplanes) if binned else (Hyperplanes, Card)
        for name in set(other.take(keywords).given) - {*method.names(), "scorecard"}:
            require(False, f"{option(name)} has no use {'with' if binned else 'without'} `bins`.")
        return Plan.of(method, keywords)

    def _keep(self, fit: Fit) -> None:
        estimate, link, groups = fit.estimate, fit.model.rule.link, fit.model.groups
        self.objective_ = estimate.objective
        if isinstance(estimate, GoalEstimate):
            self.pairs_ = [tuple(plane.labels) for plane in estimate.planes]
        elif isinstance(link, Chain):
            self.pairs_ = [tuple(groups[j] for j in link.order)]


class IntervalDiscriminant(_Goal):
    """One score, X·`coef_[0]`, cut into an interval for each group.

    Parameters
    ----------
    form : "tiered", "overlap" or "inclusion"
        The default, or the paper's Alternative 1 or 2.
    order : list or "search", optional
        The groups from low to high. By default it is that of numeric or ordered labels, and is
        otherwise searched for.
    c : list or dict, optional
        The costs c_j, from the lowest up. For "inclusion" they may be given by group.
    epsilon : float, optional
        For the paper's forms: the gap between intervals.
    each_end : bool
        For "inclusion": an α for each end of an interval.

    Attributes
    ----------
    order_, intervals_, cuts_, alphas_
        From low to high: the groups, their bounds, and the programme's cut-offs and α.
    runners_up_ : list of (order, objective)
        The next best orders, after a search.
    n_programmes_ : int
        How many programmes were solved.
    """

    _method = Interval

    def __init__(
        self,
        *,
        form: str = "tiered",
        order: Sequence[Label] | str | None = None,
        priors: Priors = "proportional",
        costs: Costs | None = None,
        raises: Signs | None = None,
        lowers: Signs | None = None,
        constraints: Texts | None = None,
        policy: PolicyCases = None,
        knots: int = 0,
        penalty: float | None = None,
        normalization: str | None = None,
        c: Sequence[float] | Mapping[Label, float] | None = None,
        epsilon: float | None = None,
        each_end: bool = False,
        stepwise: Stepwise | bool | None = None,
        missing: str = "error",
    ) -> None:
        self._store(locals())

    def _keep(self, fit: Fit) -> None:
        assert isinstance(fit.estimate, IntervalEstimate)
        (plane,), search = fit.estimate.planes, fit.estimate.search
        assert plane.intervals
        shift, classes = plane.origin_score, self.classes_.tolist()
        self.objective_ = fit.estimate.objective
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
