"""One page that asks a model's questions and shows the result. It runs the exported JavaScript."""

from discrim.export import portraits
from discrim.export.languages import JavaScript
from discrim.export.program import BLANK, Program
from discrim.export.questions import Question, questions
from discrim.export.scripts.outline import script
from discrim.export.templates import render
from discrim.features import Number

MOST_BUTTONS = 12  # more choices go in a list


def page(program: Program) -> str:
    model = program.model
    asked, card = questions(model), model.scorecard
    facts = {
        "questions": list(map(_facts, asked)),
        "groups": model.groups,
        "noun": portraits.noun(model),
        "card": card and {"cutoff": round(card.cutoff(model.rule), 1), "whole": card.whole},
    }
    return render(
        "page.html",
        model=model,
        title=portraits.title(model),
        questions=asked,
        portraits=portraits.portraits(model),
        facts=facts,
        classify=script(program, JavaScript()),
        MOST_BUTTONS=MOST_BUTTONS,
    )


def _facts(question: Question) -> dict[str, object]:
    variable = question.variable
    return {
        "name": variable.name,
        "column": variable.column,
        "option": variable.tick and variable.tick[1] if isinstance(variable, Number) else None,
        "blanks": [choice.entry for choice in question.choices if choice.code == BLANK],
        "entries": None if question.open else [choice.entry for choice in question.choices],
    }
