"""Every option of an analysis, once: for `analyze`, the command line and TOML files alike."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import inf
from pathlib import Path
from typing import Literal

from discrim.analysis.derive import Method
from discrim.classical.stepwise import Criterion, Direction, Stepwise
from discrim.data.sample import Missing
from discrim.errors import require
from discrim.goal.spec import Normalization


@dataclass(frozen=True, kw_only=True)
class Weighting:
    """
    Parameters
    ----------
    weight
        A column of sampling weights. They are rescaled to mean 1.
    frequency
        A column that says how many cases each row stands for.
    costs
        What an error costs, as ACTUAL:PREDICTED=COST, such as bad:good=5. Other errors cost 1.
    """

    weight: str | None = None
    frequency: str | None = None
    costs: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Columns:
    """
    Parameters
    ----------
    predictors
        Names, ranges (q1..q25) or patterns (q*), with commas between. Default: all that look fit.
    exclude
        Columns that are not predictors, given the same way.
    categorical
        Columns to treat as categories, though they hold numbers.
    numeric
        Columns to treat as numbers, though they have value labels.
    id
        A column that identifies the cases.
    missing
        Drop incomplete rows, fill blanks with typical values, or make a blank a level of its own.
    """

    predictors: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    id: str | None = None
    missing: Missing = "drop"


@dataclass(frozen=True, kw_only=True)
class Deriving:
    """
    Parameters
    ----------
    method
        Linear or quadratic analysis, goal-programming hyperplanes, or one score cut into intervals.
    priors
        proportional, equal, or a share for each group: bad=0.1,good=0.9.
    shrinkage
        For lda and qda on few cases: auto, or from 0 to 1.
    knots
        Give each number a curve with this many bends, at its quantiles.
    interest
        The group of interest, for the gains table and the report's slider.
    hit_rate
        Move the cut-off until this share of the group of interest is found.
    """

    method: Method = "lda"
    priors: str = "proportional"
    shrinkage: str | None = None
    knots: int = 0
    interest: str | None = None
    hit_rate: float | None = None


@dataclass(frozen=True, kw_only=True)
class Selecting:
    """
    Parameters
    ----------
    stepwise
        Select the predictors. Any other option here implies it.
    max_variables
        Select at most this many.
    keep
        Predictors that stay in, whatever their merit.
    direction
        Default: both.
    criterion
        Which variable enters next. Default: wilks.
    f_enter
        Default: 3.84.
    f_remove
        Default: 2.71.
    p_enter
        Judge by p-value instead of F.
    p_remove
        Default with p-enter: 0.1.
    tolerance
        Default: 0.001.
    """

    stepwise: bool = False
    max_variables: int | None = None
    keep: Sequence[str] = ()
    direction: Direction | None = None
    criterion: Criterion | None = None
    f_enter: float | None = None
    f_remove: float | None = None
    p_enter: float | None = None
    p_remove: float | None = None
    tolerance: float | None = None

    def settings(self) -> Stepwise | None:
        if isinstance(self.stepwise, Stepwise):
            return self.stepwise
        given = {name: x for name, x in vars(self).items() if is_given(x)}
        return Stepwise(**given) if given.pop("stepwise", False) or given else None


@dataclass(frozen=True, kw_only=True)
class Goals:
    """
    Parameters
    ----------
    form
        goal: tiered, A, B, C or D. interval: tiered, overlap or inclusion. Default: tiered.
    raises
        Numbers that may only raise a group's chance, as "good: income, assets".
    lowers
        Numbers that may only lower it.
    constraints
        A linear condition on the weights, such as "debt <= 2 * amount". May be repeated.
    policy
        A table of cases, with the group column, that must land in their groups.
    order
        The groups from low to high, with commas between, or "search".
    penalty
        tiered: the price λ on the size of the weights.
    normalization
        What rules out all-zero weights in the paper's forms. Default: means.
    h
        A to D: the price of a violation. A number, or a column.
    k
        A to D: the reward for interior distance. A number, or a column.
    pool
        A and C: a column; cases with the same value in it share one α.
    parts
        Split groups into convex parts: how many (2, or bad=2), or a column that names them.
    c
        interval: the costs c_j, from the lowest up, with commas between.
    epsilon
        overlap and inclusion: the gap between intervals.
    each_end
        inclusion: one α for each end of an interval.
    """

    form: str | None = None
    raises: Sequence[str] = ()
    lowers: Sequence[str] = ()
    constraints: Sequence[str] = ()
    policy: Path | None = None
    order: str | None = None
    penalty: float | None = None
    normalization: Normalization | None = None
    h: str | None = None
    k: str | None = None
    pool: str | None = None
    parts: str | None = None
    c: str | None = None
    epsilon: float | None = None
    each_end: bool = False


@dataclass(frozen=True, kw_only=True)
class Validating:
    """
    Parameters
    ----------
    validation
        k-fold, a hold-out sample, leave-one-out, or none. The saved rule uses all cases.
    folds
        How many folds.
    holdout
        Hold out this share of the cases, instead of using folds. Default: 0.3.
    seed
        Decides the folds.
    """

    validation: Literal["kfold", "holdout", "loo", "none"] = "kfold"
    folds: int = 10
    holdout: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require(2 <= self.folds <= 100, f"Give 2 to 100 folds, not {self.folds}.")
        require(0 < self.shares[0] < 1, f"holdout is a share, such as 0.3, not {self.holdout}.")
        require(self.seed >= 0, "The seed must be 0 or more.")

    @property
    def scheme(self) -> str:
        return (
            "holdout"
            if self.validation == "kfold" and self.holdout is not None
            else self.validation
        )

    @property
    def shares(self) -> list[float]:
        """Of the cases, in each fold."""
        held = 0.3 if self.holdout is None else self.holdout
        return [held, 1 - held] if self.scheme == "holdout" else [1 / self.folds] * self.folds


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """
    Parameters
    ----------
    doubt
        Flag a case whose likeliest group has a probability under this.
    scorecard
        Make a scorecard, on which this one of two groups scores high.
    base_points
        The points that stand for the base odds.
    base_odds
        The odds on the good group at the base points.
    double_odds
        The points that double the odds.
    refer
        Flag a case within this many points of the cut-off.
    reasons
        How many reasons to give for a refusal.
    """

    doubt: float = 0.0
    scorecard: str | None = None
    base_points: float = 600
    base_odds: float = 50
    double_odds: float = 20
    refer: float = 0
    reasons: int = 3

    def __post_init__(self) -> None:
        require(0 <= self.doubt <= 1, f"doubt is a probability, such as 0.6, not {self.doubt}.")
        require(
            0 < self.base_odds < inf and 0 < self.double_odds < inf and abs(self.base_points) < inf,
            "The base odds, and the points that double them, must be above 0.",
        )
        require(0 <= self.refer < inf, "refer is a number of points, 0 or more.")
        require(0 <= self.reasons <= 10, "Give 0 to 10 reasons.")


@dataclass(frozen=True, kw_only=True)
class Detail:
    """
    Parameters
    ----------
    cases
        List every case, and draw single cases in the report. It then holds personal data.
    sensitivity
        Goal models: each variable's worth, the cases that fix the rule, and a sweep of h.
    bootstrap
        Goal models: intervals for the weights, from this many resamples.
    """

    cases: bool = False
    sensitivity: bool = False
    bootstrap: int = 0

    def __post_init__(self) -> None:
        require(0 <= self.bootstrap <= 100_000, "Give 0 to 100,000 resamples.")


@dataclass(frozen=True)
class Options:
    columns: Columns = Columns()
    weighting: Weighting = Weighting()
    deriving: Deriving = Deriving()
    selecting: Selecting = Selecting()
    goals: Goals = Goals()
    validating: Validating = Validating()
    scoring: Scoring = Scoring()
    detail: Detail = Detail()


def is_given(value: object) -> bool:
    return not (value is None or value is False or (isinstance(value, list | tuple) and not value))


KINDS = [field.type for field in fields(Options)]
