"""Makes up the survey of the typing-tool tutorial: survey.sav and respondents.csv."""

from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat

HERE = Path(__file__).parent
SEGMENTS = {1: "Bargain hunters", 2: "Brand loyal", 3: "Explorers", 4: "In a hurry"}
# Each segment's standing on four attitudes, which six questions apiece measure with error.
ATTITUDES = np.array(
    [[1.5, -0.6, -0.3, -0.4], [-0.7, 1.5, -0.6, 0], [-0.3, -0.7, 1.5, -0.4], [-0.5, 0, -0.6, 1.5]]
)
LOADINGS = np.kron(np.eye(4), [1.1, 0.9, -0.8, 0.6, 0.4, 0.2])
NO_ANSWER = 9


def answers(rng, segment):
    attitudes = ATTITUDES[segment - 1] + rng.normal(scale=0.6, size=(len(segment), 4))
    scale = 3.5 + attitudes @ LOADINGS + rng.normal(scale=0.9, size=(len(segment), 24))
    found = np.clip(scale.round(), 1, 6)
    found[rng.random(found.shape) < 0.003] = NO_ANSWER
    return pl.DataFrame(found, schema=[f"q{j}" for j in range(1, 25)])


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    segment = rng.choice(list(SEGMENTS), 1200, p=[0.32, 0.27, 0.22, 0.19])
    questions = answers(rng, segment)
    pyreadstat.write_sav(
        questions.with_columns(
            respondent=np.arange(1001, 2201),
            weight=rng.lognormal(0, 0.3, 1200).round(3),
            segment=segment,
        ),
        HERE / "survey.sav",
        variable_value_labels={"segment": SEGMENTS}
        | {q: {1: "Disagree", 6: "Agree", NO_ANSWER: "No answer"} for q in questions.columns},
        missing_ranges={q: [NO_ANSWER] for q in questions.columns},
        variable_measure={"segment": "nominal"} | dict.fromkeys(questions.columns, "scale"),
        row_compress=True,
    )
    new = answers(rng, rng.choice(list(SEGMENTS), 200)).cast(pl.Int64)
    new = new.select(pl.all().replace(NO_ANSWER, None))
    new.insert_column(0, pl.Series("respondent", [f"{i:04}" for i in range(1, 201)]))
    new.write_csv(HERE / "respondents.csv")
