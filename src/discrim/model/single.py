"""One case, scored in plain numbers by the same steps as a table. A frame would take far longer."""

import re
from collections.abc import Callable, Mapping
from math import nan
from typing import Any

import numpy as np

from discrim.features import SCALARS, Category, Number
from discrim.features.vocabulary import Vocabulary, ticked
from discrim.model.classifier import Classifier
from discrim.model.rule import Prediction

_PLAIN = re.compile(r"-?[0-9]{1,15}(\.([0-9]{1,2}|[0-9]{4,}))?")  # 1.234 may be a thousand
Reading = Callable[[Any], float | None]


class Single:
    """Call it with a case for the columns that `classify` adds.

    It gives None if a name or a cell is not plain, and so needs the reader of tables.
    """

    def __init__(self, model: Classifier) -> None:
        self.model, self.added = model, model.added_columns
        self.readers = [(v.column, _reader(v)) for v in model.schema.variables]

    def __call__(self, case: Mapping[str, Any]) -> dict[str, Any] | None:
        model, codes = self.model, [read(case.get(name, ...)) for name, read in self.readers]
        if None in codes or not case.keys().isdisjoint(self.added):
            return None
        too_few = model.too_few_answers(SCALARS, codes)
        scored = not any((*model.faults(SCALARS, codes), *too_few))
        F = np.fromiter(model.schema.features(SCALARS, codes, blanks=True), float)
        prediction = Prediction(model.rule, F - model.rule.origin, SCALARS)
        answers, notes = model.answers(prediction, codes, scored, too_few)
        result = {
            name: (labels[int(x)] if labels else x) if scored else None
            for name, (x, labels) in answers.items()
        }
        said = (x.about(str(case[self.readers[x.j][0]]).strip()) for x in notes if x.applies)
        return result | {"note": "; ".join(said) or None}


def _reader(variable: Number | Category) -> Reading:
    known = Vocabulary.of(variable)
    words = known.codes | dict.fromkeys(known.blanks, nan)

    def tick(cell: Any) -> float | None:
        assert isinstance(variable, Number)
        assert variable.tick
        plain = type(cell) is str and cell.isascii() and cell.isprintable()
        return float(ticked(variable.tick[1]) in ticked(cell)) if plain else None

    def level(cell: Any) -> float | None:
        return nan if cell is None else words.get(str(cell)) if type(cell) in (str, int) else None

    def number(cell: Any) -> float | None:
        if type(cell) in (int, float, np.float64) or (type(cell) is str and _PLAIN.fullmatch(cell)):
            return nan if float(cell) in known.missing_numbers else float(cell)
        return level(cell)

    return level if isinstance(variable, Category) else tick if variable.tick else number
