"""A program's steps arranged as a person would write them, and set in a language's template."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from discrim.export import nodes
from discrim.export.languages import Language, comment
from discrim.export.nodes import Code, Expression, Step
from discrim.export.portraits import own_codes
from discrim.export.program import BLANK, UNUSABLE, Program
from discrim.export.scripts import routines
from discrim.export.scripts.routines import Routine
from discrim.export.templates import render
from discrim.features import HUGE
from discrim.model.rule import TIE

WIDTH = 90  # a longer sum or list gets a line for each part


@dataclass(frozen=True)
class Definition:
    """`parts` are texts with their remarks: one, or else the lines between two `brackets`."""

    name: str
    parts: Sequence[tuple[str, str]]
    brackets: str = ""


def script(program: Program, language: Language) -> str:
    return render(language.template, script=Outline(program, language), spell=language)


class Outline:
    """Steps that differ only in their number, such as the groups' scores, become one list."""

    def __init__(self, program: Program, spell: Language) -> None:
        self.program, self.model, self.spell = program, program.model, spell
        self.steps = {Step(k): x for k, x in enumerate(program.steps.values())}
        self.called = dict(zip(self.steps, program.steps, strict=True))
        self.named = {name: step for step, name in self.called.items()}
        self.called[self.named["top decision value"]] = "best"
        spell.names |= {BLANK: "BLANK", UNUSABLE: "UNUSABLE", HUGE: "BLANK"}
        spell.names |= {TIE: "TIE", -TIE: "-TIE"}
        self.constants: list[Definition] = []
        self.routines: dict[Routine, str] = {}
        self.questions = list(self._questions())
        for name, tally in (("blanks", "blanks"), ("unusable cells", "faults")):
            if name in self.named:
                spell.names[self.named[name]] = spell.length.format(tally)
        spell.names[program.scored] = "scored"
        self.definitions = list(self._definitions())
        self._name_labels()

    # The answers

    def _questions(self) -> Iterator[Definition]:
        variables, spell = self.model.schema.variables, self.spell
        each = [routines.routine(self.program, j) for j in range(len(variables))]
        told = Counter(spell.value(vocabulary[0]) for _, _, vocabulary in each)
        shared = [text for text, count in told.items() if count > 1 and text.startswith('{"')]
        labels = dict(zip(shared, _numbered("LABELS", len(shared)), strict=True))
        self.constants += [Definition(name, [(text, "")]) for text, name in labels.items()]
        for j, (routine, arguments, vocabulary) in enumerate(each):
            alike = sum(x.kind == routine.kind for x in self.routines)
            function = f"{routine.kind}_{alike + 1}" if alike else routine.kind
            function = self.routines.setdefault(routine, function)
            texts = [spell.value(x) for x in arguments]
            texts += [labels.get(text, text) for text in map(spell.value, vocabulary)]
            name, value = self._identifier(j), self.named[f"value {j + 1}"]
            spell.names[Code(j) if routines.by_code(variables[j]) else value] = name
            self.called[value] = f"{'bin' if variables[j].binned else 'value'} of {name}"
            yield Definition(name, [(f"{function}({', '.join(texts)})", variables[j].title)])

    def _identifier(self, j: int) -> str:
        """A name such as q7 can be no keyword. Any other gets a prefix."""
        plain = [re.sub(r"[^A-Za-z0-9]+", "_", x).strip("_") for x in self.model.schema.names]
        if not plain[j] or plain.count(plain[j]) > 1:
            return f"x_{j + 1}_"
        return plain[j] if re.fullmatch(r"[A-Za-z]{1,2}_?\d\w*", plain[j]) else f"x_{plain[j]}"

    def body(self, routine: Routine) -> tuple[Language, list[Definition]]:
        """How a routine spells its expressions, and the conditions that it names first."""
        spell, named = type(self.spell)(), []
        spell.names = {x: name for x, name in self.spell.names.items() if isinstance(x, float)}
        spell.names[routines.CODE] = "code"
        for name, condition in routine.conditions:
            named.append(Definition(name, [(spell(condition), "")]))
            spell.names[condition] = name
        return spell, named

    @property
    def readers(self) -> dict[str, list[str]]:
        """Those in use, each with the texts that are blanks to it."""
        blanks = {"number": routines.USUAL.blanks, "level": routines.NO_LEVEL, "tick": []}
        return {routine.reader: blanks[routine.reader] for routine in self.routines}

    # The rule

    def _definitions(self) -> Iterator[Definition]:
        depth, families = self.program.depths, defaultdict(list)
        for step in self._needed():
            family = re.sub(r"(?<!part) \d+$", "", self.called[step])
            families[depth[step.k], family].append(step)
        split = Counter(family for _, family in families)
        worked_out: dict[Expression, str] = {}
        for (_, family), members in sorted(families.items(), key=lambda item: item[0][0]):
            if len(members) > 1 and split[family] == 1:
                yield self._list(family, members)
                continue
            for step in members:
                x, name = self.steps[step], self.called[step] if split[family] > 1 else family
                if same := worked_out.get(x) or (isinstance(x, Step) and self.spell(x)):
                    self.spell.names[step] = same
                    continue
                name = self.called[step] if len(members) > 1 else name
                yield self._single(name := re.sub(r"\W", "_", name), x)
                self.spell.names[step] = worked_out[x] = name

    def _needed(self) -> list[Step]:
        program = self.program
        answers = [x for name, x in program.outputs.items() if name != "note"]
        pending, needed = [*answers, *(note.applies for note in program.flags)], set[Step]()
        while pending:
            if (x := pending.pop()) in self.spell.names or x in needed:
                continue
            if isinstance(x, Step):
                needed.add(x)
            pending += [self.steps[x]] if isinstance(x, Step) else nodes.parts(x)
        return sorted(needed, key=lambda step: step.k)

    def _single(self, name: str, x: Expression) -> Definition:
        terms = list(self.spell.terms(x))
        if len(terms) > 2 and len(" ".join(terms)) > WIDTH:
            return Definition(name, [(term, "") for term in terms], "()")
        return Definition(name, [(self.spell(x), "")])

    def _list(self, family: str, members: list[Step]) -> Definition:
        spell, xs = self.spell, [self.steps[step] for step in members]
        name = re.sub(r"\W", "_", family) + "s" * (not family.endswith(("s", "lost")))
        remarks = dict(zip(self.program.prediction.scores, self._score_names(), strict=True))
        lines = [
            (f"{spell(x)},", remarks.get(step, "")) for x, step in zip(xs, members, strict=True)
        ]
        definition = Definition(name, lines, "[]")
        for others, whole in spell.lists.items():
            if len(others) == len(xs) and (each := self.of_each(xs, others)):
                definition = Definition(name, [(spell.mapped.format(whole, each), "")])
        spell.names |= {step: f"{name}[{k}]" for k, step in enumerate(members)}
        spell.lists[tuple(members)] = name
        return definition

    def of_each(self, xs: Sequence[Expression], items: Sequence[Expression]) -> str | None:
        """One expression in x that makes each of `xs` of its own item, if there is one."""
        names, texts = self.spell.names, set()
        for x, item in zip(xs, items, strict=True):
            self.spell.names = names | {item: "x"}
            texts.add(self.spell(x))
        self.spell.names = names
        return texts.pop() if len(texts) == 1 else None

    def _score_names(self) -> list[str]:
        codes = dict(zip(self.model.groups, own_codes(self.model), strict=False))
        return [f"{codes[x]}: {x}" if x in codes else x for x in self.model.score_names]

    # The results

    def _name_labels(self) -> None:
        for name, x in self.program.answers.items():
            if x.labels and tuple(x.labels) not in self.spell.lists:
                whole = "GROUPS" if name == "predicted" else "REASONS"
                parts = [(self.spell.listed(x.labels), "")]
                if long := name != "predicted" and len(parts[0][0]) > WIDTH:
                    parts = [(f"{self.spell(label)},", "") for label in x.labels]
                self.constants.append(Definition(whole, parts, "[]" * long))
                self.spell.lists[tuple(x.labels)] = whole

    @property
    def results(self) -> dict[str, Any]:
        predicted, *others, _ = self.program.outputs.items()
        g, odds = len(self.model.groups), self.program.prediction.odds
        each = self.of_each([x for _, x in others[:g]], odds)
        assert each
        return {
            "predicted": self.spell(predicted[1]),
            "probabilities": self.spell.mapped.format(self.spell.listed(odds), each),
            "others": {name: self.spell(x) for name, x in others[g:]},
        }

    @property
    def heading(self) -> str:
        model = self.model
        return comment(f"Assigns one case to a group of {model.group_title or model.group!r}.")


def _numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}_{k + 1}" for k in range(count)]
