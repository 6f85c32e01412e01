"""Several methods on the same folds, or several saved rules on the same cases."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from math import comb, nan
from pathlib import Path
from typing import Any

from discrim.api import options as sets
from discrim.api.basis import recorded
from discrim.api.result import Result
from discrim.distributions import Test
from discrim.errors import DiscrimError, counted, listed, option, require
from discrim.fitting import Findings, Plan
from discrim.keywords import checked, listing
from discrim.model import Filling, Model
from discrim.options import Texts, items
from discrim.report import sentences
from discrim.report.cells import PValue
from discrim.report.charts import outcome as charts
from discrim.report.document import Charts, Section, Tables
from discrim.report.table import Table
from discrim.report.tables import confusion
from discrim.report.wording import Wording
from discrim.validation.outcome import LEVEL, Validation

DEFAULT = "lda,qda,goal"


@listing([*sets.of_analyze(), Filling], sets.NOT_COMPARED)
@recorded("compare")
def compare(
    data: Any,
    group: str | None = None,
    methods: Texts = (),
    models: Sequence[Any] = (),
    **options: Any,
) -> "Comparison":
    """Compare methods on the same folds, or saved `models` on the same cases.

    A method may name its form, as in "goal:A". Each method takes the options that apply to it,
    and one that applies to none is refused. Saved models take those of `validate`.
    """
    keywords = checked(options, [*sets.of_analyze(), Filling])
    if models:
        usable = {name for kind in sets.OF_VALIDATE for name in kind.names()} - sets.NOT_COMPARED
        for name in sorted(set(keywords) - usable) + ["methods"] * bool(methods):
            require(False, f"{option(name)} has no use, as saved models are compared as they are.")
        names = [
            str(m) if isinstance(m, str | Path) else f"model {k}" for k, m in enumerate(models, 1)
        ]
        test = sets.validate_models(models, data, group, keywords)
        outcomes = dict(zip(names, test.outcomes, strict=True))
        return Comparison(
            outcomes,
            {name: _saved(model) for name, model in zip(names, test.models, strict=True)},
            [*test.account.notes, *sentences.changed(test.account.changes)],
            test.account.warnings,
        )
    idle = sets.NOT_COMPARED | {"fill"} | (set() if "hit_rate" in keywords else {"interest"})
    for name in sorted(idle & set(keywords)):
        require(False, f"{option(name)} has no use in comparing methods. Leave it out.")
    require(
        group is not None and keywords.get("validation") != "none",
        f"To compare methods, name the column of groups in {option('group')}, and validate.",
    )
    require(not (methods and "method" in keywords), f"List every method in {option('methods')}.")
    methods = methods or keywords.get("method", DEFAULT)
    plans = _plans(items([methods] if isinstance(methods, str) else methods), keywords)
    study = sets.open_study(data, str(group), keywords, list(plans.values()))
    outcomes, failures, leaks = {}, {}, list[str]()
    for plan in plans.values():
        plan.bound(study.sample)  # a wrong option is an error, not one method's failure
    for name, plan in plans.items():
        try:
            findings = Findings(study, plan, cases=False)
            assert findings.validated
            outcomes[name] = findings.validated
            leaks = leaks or [*sentences.near_perfect(findings.near_perfect, Wording.of(findings))]
        except DiscrimError as error:
            failures[name] = error
    if not outcomes:
        raise next(iter(failures.values()))
    account, failed = study.account, (f"{name} gave no rule. {x}" for name, x in failures.items())
    notes = [*account.notes, *sentences.left_out(account.left_out)]
    notes += sentences.changed(account.changes)
    described = {name: _planned(plans[name]) for name in outcomes}
    return Comparison(outcomes, described, notes, [*account.warnings, *leaks, *failed])


def _planned(plan: Plan) -> str:
    parts = [plan.method.description]
    parts += [f"with {counted(plan.encoding.knots, 'knot')} a number"] * bool(plan.encoding.knots)
    parts += ["on variables selected stepwise in each fold"] * bool(plan.selection)
    return ", ".join(parts)


def _saved(model: Model) -> str:
    title = sets.title_of(model)
    return f"{title}, on {counted(len(model.schema.variables), 'variable')}. {model.standing}"


def _plans(names: Sequence[str], keywords: Mapping[str, Any]) -> dict[str, Plan]:
    plans, used = {}, set[str]()
    of_methods = sets.of_methods()
    for name in names:
        kind, _, form = name.partition(":")
        method, given = sets.method_named(kind), {**keywords, **({"form": form} if form else {})}
        require(not form or "form" in method.names(), f"Method {kind!r} has no forms.")
        own = {key for key in given if method.uses(key, given)}
        plans[name] = sets.plan_of(
            method, {k: x for k, x in given.items() if k in own or k not in of_methods}
        )
        used |= own - {"form"} if form else own
    sets.refuse_unused(keywords, used, listed(names))
    return plans


def _leads(pvalues: Mapping[str, float]) -> Iterator[str]:
    if level := [name for name, p in pvalues.items() if p >= LEVEL]:
        yield f"Its lead over {listed(level)} could be noise."
    if behind := [name for name, p in pvalues.items() if p < LEVEL]:
        yield f"Its lead over {listed(behind)} is more than noise."


def _against(
    rules: Mapping[str, Validation], best: str, test: Callable[[Validation, Validation], Test]
) -> dict[str, float]:
    """Any pair might have come out furthest apart, so each p is multiplied by their number."""
    pairs = comb(len(rules), 2)
    return {x: min(1, pairs * test(rules[x], rules[best]).pvalue) for x in rules if x != best}


class Comparison(Result):
    """`validated` holds how each rule did. `best` has the least cost, or else fewest errors."""

    summary = ("comparison",)

    def __init__(
        self,
        validated: dict[str, Validation],
        methods: dict[str, str],
        notes: list[str],
        warnings: list[str],
    ) -> None:
        self.validated, self.notes, self._warnings = validated, notes, warnings
        self.best = min(validated, key=lambda name: validated[name].loss)
        self._best, self._methods = validated[self.best], methods
        self.sample = self._best.sample
        self.title = f"{counted(len(validated), 'rule')} compared"
        self.subtitle = f"{counted(self._best.confusion.total, 'case')} · {self._best.stage}"

    @cached_property
    def _ranked(self) -> dict[str, Validation]:
        return {name: v.alongside([*self.validated.values()]) for name, v in self.validated.items()}

    @cached_property
    def pvalues(self) -> dict[str, float]:
        """That each rule is as good as the best."""
        return _against(self.validated, self.best, Validation.differs)

    @cached_property
    def best_ranking(self) -> str:
        return max(self.validated, key=lambda name: self._ranked[name].auc or 0)

    @cached_property
    def auc_pvalues(self) -> dict[str, float]:
        """That each rule ranks the cases as well as the one with the greatest AUC."""
        return _against(self._ranked, self.best_ranking, Validation.ranks_differently)

    @property
    def answer(self) -> list[str]:
        best = self._best
        cost = "" if best.cost is None else f"a mean cost of {best.cost:.4g} and "
        answer = [
            f"In {best.stage}, {self.best!r} did best, with {cost}an accuracy of "
            f"{best.accuracy:.1%} against {best.baseline:.1%} for the largest group."
        ]
        if best.cost is not None:
            answer.append(f"Treating every case alike would cost {best.baseline_cost:.4g}.")
        answer += _leads(self.pvalues)
        if auc := self._ranked[self.best_ranking].auc:
            answer.append(f"{self.best_ranking!r} ranked the cases best, with an AUC of {auc:.3f}.")
            answer += _leads(self.auc_pvalues)
        return answer

    @property
    def warnings(self) -> list[str]:
        each = ((name, sentences.on_the_outcome(v)) for name, v in self.validated.items())
        return [*self._warnings, *(f"{name}: {text}" for name, said in each for text in said)]

    @property
    def thresholds(self) -> dict[str, str]:
        pairs = counted(comb(len(self.validated), 2), "pair")
        dealt = {"Seed": str(self._best.sample.seed)} if "validation" in self._best.stage else {}
        return dealt | {
            "Gaps": f"Each p is multiplied by the {pairs} that might have differed most"
        }

    def _table(self) -> Table:
        guide = (
            "Accuracy has its 95% interval. Smith's Q ranks rules as accuracy does, and ignores "
            "costs. A p under 0.05 says that the gap to the best, or to the best AUC, is more "
            "than noise. The AUCs are of the cases that every rule could score."
        )
        outcomes, pvalues = self.validated.values(), self.pvalues
        more: dict[str, list[Any]] = {
            "AUC": [v.auc for v in self._ranked.values()],
            "Q": [v.confusion.press_q.statistic for v in outcomes],
            "p against the best": [PValue(pvalues.get(name, nan)) for name in self.validated],
            "p of AUC": [PValue(self.auc_pvalues.get(name, nan)) for name in self.validated],
        }
        return confusion.side_by_side("Comparison", guide, "Rule", self.validated, more)

    def _tables(self) -> Tables:
        each = enumerate(self.validated.items(), 1)
        rules = partial(Table.of, "The rules", "", ["Rule", "What it is"], self._methods.items())
        tables: Tables = {"comparison": self._table, "rules": rules}
        return tables | {
            f"confusion_{k}": partial(confusion.counts, v.confusion, f"{name}, {v.stage}")
            for k, (name, v) in each
        }

    def _charts(self) -> Charts:
        return {"rules": partial(charts.by_rule, self.validated)}

    def _facts(self) -> dict[str, Any]:
        return {
            "best": self.best,
            "pvalues": self.pvalues,
            "auc_pvalues": self.auc_pvalues,
            "validated": {
                name: v.to_dict() | {"auc": self._ranked[name].auc}
                for name, v in self.validated.items()
            },
        }

    @property
    def sections(self) -> list[Section]:
        intro = (
            "Every rule was tested on the same cases, so the differences are paired case by case."
        )
        shown, folded = list(self.tables)[:2], list(self.tables)[2:]
        return [Section("The comparison", intro, shown, self.charts, folded)]
