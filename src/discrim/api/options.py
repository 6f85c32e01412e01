"""Which sets of options each job takes. The keywords, flags and TOML keys all come from here."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from discrim.errors import OptionError, listed, option, require
from discrim.features import Costing, PriorsAndCosts
from discrim.fitting import Decision, Encoding, ExternalValidation, Plan, Selecting, Study
from discrim.fitting.decision import needs_card
from discrim.fitting.monitoring import Monitoring
from discrim.keywords import Sets
from discrim.methods import METHODS, Card, Linear, Method
from discrim.model import Filling, Model, as_model
from discrim.options import Options
from discrim.selection.stepwise import Stepwise
from discrim.tables import Columns, Reading, Review, Roles, Source, Weights, open_table
from discrim.tables.roles import chosen
from discrim.validation import Validating


class Deriving(Options):
    """The rule.

    Parameters
    ----------
    method
        lda or qda for linear or quadratic analysis, goal for goal-programming hyperplanes, or
        interval for one score cut into intervals. Default: lda, or for a scorecard the binned card.
    """

    method: str | None = None


class Detail(Options):
    """More detail.

    Parameters
    ----------
    cases
        List every case, and draw single cases in the report. It then holds personal data.
    """

    cases: bool = False


class Periods(Options):
    """Over time.

    Parameters
    ----------
    by
        A column of months, waves or dates. Each period is set against the training cases.
    """

    by: str | None = None


def of_analyze() -> Sets:
    """A function, so that it has every method that is listed when it is asked."""
    cases = Columns, Weights, PriorsAndCosts
    plan = Deriving, Encoding, Selecting, Stepwise, *METHODS.values(), Decision
    return *cases, *plan, Review, Validating, Detail, Reading


OF_VALIDATE: Sets = Filling, Weights, Costing, Review, Reading
OF_MONITOR: Sets = Periods, Filling, Weights, Reading
# These shape a saved rule or its report, and `compare` makes neither.
NOT_COMPARED = {*Decision.names(), *Review.names(), *Detail.names(), "sensitivity", "bootstrap"}
NOT_COMPARED |= {"profile"}
NOT_COMPARED -= {"interest", "hit_rate"}


def method_named(name: object) -> type[Method]:
    require(name in METHODS, f"There is no method {name!r}. Choose among {listed(METHODS)}.")
    return METHODS[str(name)]


def title_of(model: Model) -> str:
    return METHODS[model.method].title if model.method in METHODS else model.method


def method_for(keywords: Mapping[str, Any]) -> type[Method]:
    """Bins ask for the card, as does a scorecard that is given nothing of a linear rule's."""
    name = Deriving.take(keywords).method
    if name in (None, "goal") and keywords.keys() & {"bins", "min_bin", "edges"}:
        return Card
    linear = keywords.get("knots") or keywords.keys() & Linear.names()
    if name is None and "scorecard" in keywords and not linear:
        return Card
    return method_named("lda" if name is None else name)


def of_methods() -> set[str]:
    """The options that only some methods take."""
    shared = {*Decision.names(), *Stepwise.names()}
    return {name for method in METHODS.values() for name in method.names()} - shared


def refuse_unused(keywords: Mapping[str, Any], used: Iterable[str], by: str) -> None:
    """Refuse any option of a method that is not among those `used` by the chosen ones."""
    for name in sorted(of_methods() & set(keywords) - set(used)):
        owners, value = [m for m in METHODS.values() if name in m.names()], keywords[name]
        usual = isinstance(value, int | str | list | tuple) and not value
        if not usual:
            raise OptionError(
                f"{option(name)} has no meaning for {by}. "
                f"Use method {' or '.join(owner.name for owner in owners)}, or leave it out."
            )


def plan_of(method: type[Method], keywords: Mapping[str, Any]) -> Plan:
    """Data that are taken as they are get no shrinkage, unless it is asked for."""
    return Plan.of(method, {"shrinkage": 0, **keywords} if keywords.get("as_is") else keywords)


def open_study(data: Any, group: str, keywords: Mapping[str, Any], plans: Sequence[Plan]) -> Study:
    """The cases, with any further columns that the plans' methods read."""
    numbers, labels = (sorted({x for p in plans for x in p.method.columns[k]}) for k in (0, 1))
    known, how = PriorsAndCosts.take(keywords), Validating.take(keywords)
    columns, weights = Columns.take(keywords), Weights.take(keywords)
    review = Review.take(keywords)
    if keywords.get("scorecard") is None:
        review.refuse(Review.names(), needs_card())
    if not (how.random or any(map(keywords.get, ("bootstrap", "hit_rate", "bad_rate")))):
        how.refuse(["seed"], "has no use, as nothing is drawn at random. Leave it out.")
    source = open_table(data, Reading.take(keywords), [group])
    set_aside = chosen([*columns.exclude, group], source.names) if source.weight else []
    weights = _weights(source, weights, set_aside)
    roles = Roles(group, columns, weights, numbers, labels, how.time, review)
    return Study.open(source, roles, known, how, max(plan.encoding.knots for plan in plans))


def validate_models(
    models: Iterable[Any], data: Any, group: str | None, keywords: Mapping[str, Any]
) -> ExternalValidation:
    rules = [as_model(model).filling(keywords.get("fill", False)) for model in models]
    weights, costing, review = Weights.take(keywords), Costing.take(keywords), Review.take(keywords)
    if not all(rule.scorecard for rule in rules):
        review.refuse(Review.names(), f"needs a model that was fitted with {option('scorecard')}.")
    source = open_table(data, Reading.take(keywords), [group or rules[0].group])
    return ExternalValidation.of(rules, source, group, _weights(source, weights), costing, review)


def monitor_model(model: Any, data: Any, keywords: Mapping[str, Any]) -> Monitoring:
    rule = as_model(model).filling(keywords.get("fill", False))
    by, weights = Periods.take(keywords).by, Weights.take(keywords)
    source = open_table(data, Reading.take(keywords), rule.schema.columns)
    return Monitoring.of(rule, source, by, _weights(source, weights))


def _weights(source: Source, given: Weights, set_aside: Sequence[str] = ()) -> Weights:
    """Those given, or else those that the file declares."""
    if given.given or source.weight in (None, *set_aside):
        return given
    source.notes.append(
        f"The file is weighted by {source.weight!r}, which was taken as {option('weight')}. If it "
        f"counts cases, as SPSS assumes, give it as {option('frequency')}."
    )
    return Weights(weight=source.weight)
