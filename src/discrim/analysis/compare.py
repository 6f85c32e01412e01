"""Several methods on the same folds, or several saved rules on the same cases."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from math import nan
from pathlib import Path
from typing import Any, cast

from discrim.analysis import planning, remarks
from discrim.analysis.derive import Method, Plan
from discrim.analysis.fit import METHODS
from discrim.analysis.keywords import sort_out
from discrim.analysis.options import KINDS, Goals, Options
from discrim.analysis.result import Charts, Result, Tables
from discrim.analysis.study import Study
from discrim.analysis.validate import Trial
from discrim.data.files import Reading
from discrim.errors import DiscrimError, OptionError, counted, listed
from discrim.goal.spec import FORMS_OF
from discrim.model import Model, load
from discrim.report.charts import outcome as charts
from discrim.report.document import Section
from discrim.report.table import PValue, Table
from discrim.report.tables import confusion
from discrim.validation.outcome import LEVEL, Validation

DEFAULT = ("lda", "qda", "goal")


def compare(
    data: Any,
    group: str | None = None,
    methods: Sequence[str] = (),
    models: Sequence[Model | str | Path] = (),
    **options: Any,
) -> "Comparison":
    """What `discrim compare` does. A method may name its form, as in "goal:A".

    The options are those of `analyze`, and each method takes those that apply to it.
    """
    reading, *groups = sort_out(options, Reading, *KINDS)
    return comparison(data, group, methods, models, Options(*groups), reading)


def comparison(
    data: Any,
    group: str | None,
    methods: Sequence[str],
    models: Sequence[Model | str | Path],
    options: Options,
    reading: Reading,
) -> "Comparison":
    if models:
        if methods or options != Options(weighting=options.weighting):
            raise OptionError(
                "Saved models are compared as they are. Leave out the options for deriving a rule."
            )
        names = [f"model {k + 1}" if isinstance(m, Model) else str(m) for k, m in enumerate(models)]
        trial = Trial.of(
            [m if isinstance(m, Model) else load(m) for m in models],
            data,
            group,
            options.weighting,
            reading,
        )
        return Comparison(
            dict(zip(names, trial.outcomes, strict=True)), trial.notes, trial.warnings
        )
    if group is None or options.validating.validation == "none":
        raise OptionError(
            "To compare methods, name the group column with --group, and keep validation on."
        )
    names = [
        name.strip()
        for item in ([methods] if isinstance(methods, str) else methods or DEFAULT)
        for name in item.split(",")
    ]
    study = Study.open(data, group, options, reading)
    outcomes, failures = {}, {}
    for name, plan in {name: _plan(study, name) for name in names}.items():
        try:
            outcomes[name] = study.test(plan, study.fit(plan))
        except DiscrimError as error:
            failures[name] = error
    if not outcomes:
        raise next(iter(failures.values()))
    return Comparison(
        outcomes,
        study.notes,
        [
            *study.account.warnings,
            *(f"{name} gave no rule. {why}" for name, why in failures.items()),
        ],
    )


def _plan(study: Study, name: str) -> Plan:
    method, _, form = name.partition(":")
    options, is_goal = study.options, method in ("goal", "interval")
    if method not in METHODS or (form and not is_goal):
        raise OptionError(
            f"There is no method {name!r}. Choose among {listed(METHODS)}, or add a form as in "
            "'goal:A'."
        )
    goals = Goals()
    if is_goal:
        form = planning.form_name(form or options.goals.form)
        foreign = [option for option, forms in FORMS_OF.items() if form not in forms]
        foreign.append("c" if method == "goal" else "parts")
        goals = replace(options.goals, form=form, **{x: getattr(goals, x) for x in foreign})
    deriving = replace(
        options.deriving,
        method=cast(Method, method),
        shrinkage=None if is_goal else options.deriving.shrinkage,
    )
    return planning.plan(
        study.sample, study.group, replace(options, deriving=deriving, goals=goals)
    )


class Comparison(Result):
    """`validated` holds each rule's showing. `best` has the least cost, or else fewest errors."""

    summary = ("comparison",)

    def __init__(
        self, validated: dict[str, Validation], notes: list[str], warnings: list[str]
    ) -> None:
        self.validated, self.notes, self._warnings = validated, notes, warnings
        self.best = min(validated, key=lambda name: validated[name].loss)
        self._best = validated[self.best]
        self.title = f"{counted(len(validated), 'rule')} compared"
        self.subtitle = f"{counted(self._best.confusion.total, 'case')} · {self._best.stage}"

    @cached_property
    def pvalues(self) -> dict[str, float]:
        """That each rule is as good as the best. Any pair might have come out furthest apart, so
        each is multiplied by the number of pairs.
        """
        pairs = len(self.validated) * (len(self.validated) - 1) / 2
        return {
            name: min(1, pairs * v.differs(self._best).pvalue)
            for name, v in self.validated.items()
            if name != self.best
        }

    @property
    def answer(self) -> list[str]:
        best = self._best
        cost = "" if best.cost is None else f"a mean cost of {best.cost:.4g} and "
        found = [
            f"In {best.stage}, {self.best!r} did best, with {cost}an accuracy of "
            f"{best.accuracy:.1%} against {best.baseline:.1%} for the largest group."
        ]
        if best.cost is not None:
            found.append(f"Treating every case alike would cost {best.baseline_cost:.4g}.")
        if level := [name for name, p in self.pvalues.items() if p >= LEVEL]:
            found.append(f"Its lead over {listed(level)} could be noise.")
        if behind := [name for name, p in self.pvalues.items() if p < LEVEL]:
            found.append(f"Its lead over {listed(behind)} is more than noise.")
        return found

    @property
    def warnings(self) -> list[str]:
        return [
            *self._warnings,
            *(
                f"{name}: {w}"
                for name, v in self.validated.items()
                for w in remarks.on_the_outcome(v)
            ),
        ]

    def _table(self) -> Table:
        guide = (
            "Accuracy has its 95% interval. Smith's Q ranks rules as accuracy does, and ignores "
            "costs. A p under 0.05 says that the gap to the best is more than noise."
        )
        outcomes, pvalues = self.validated.values(), self.pvalues
        more: dict[str, list[Any]] = {
            "AUC": [v.auc for v in outcomes],
            "Q": [v.confusion.press_q.statistic for v in outcomes],
            "p against the best": [PValue(pvalues.get(name, nan)) for name in self.validated],
        }
        return confusion.side_by_side("Comparison", guide, "Rule", self.validated, more)

    def _tables(self) -> Tables:
        each = enumerate(self.validated.items(), 1)
        return {"comparison": self._table} | {
            f"confusion_{k}": partial(confusion.counts, v.confusion, f"{name}, {v.stage}")
            for k, (name, v) in each
        }

    def _charts(self) -> Charts:
        return {"rules": partial(charts.by_rule, self.validated)}

    def _facts(self) -> dict[str, Any]:
        return {
            "best": self.best,
            "pvalues": self.pvalues,
            "validated": {name: v.to_dict() | {"auc": v.auc} for name, v in self.validated.items()},
        }

    def _sections(self) -> list[Section]:
        intro = (
            "Every rule was tested on the same cases, so the differences are paired case by case."
        )
        return [
            self.section("The comparison", intro, self.summary, self.charts, list(self.tables)[1:])
        ]
