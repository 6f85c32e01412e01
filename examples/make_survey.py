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
# Price, brands, novelty and time. In each six the third is reversed, and the last are the vaguest.
WORDING = [
    "I always look for the lowest price",
    "I plan my shopping around special offers",
    "I rarely check what things cost",
    "I will go to a second shop to save a little",
    "I keep to a weekly budget for food",
    "I buy large packs when I have room for them",
    "I buy the same brands year after year",
    "A name I trust is worth paying more for",
    "One brand is much like another to me",
    "If my brand is sold out, I wait until it is back",
    "I recommend my favourite brands to friends",
    "I notice when a brand changes its packaging",
    "I love trying products I have never seen before",
    "I am usually the first of my friends to try something new",
    "Unfamiliar food puts me off",
    "I like to cook dishes from other countries",
    "I read about food and drink for pleasure",
    "I visit local markets when I am on holiday",
    "I want to be in and out of the shop as fast as I can",
    "I will pay extra for anything that saves me time",
    "I enjoy taking my time in the aisles",
    "I often buy meals that are ready to eat",
    "I use whichever shop is on my way",
    "I prefer the self-service checkout",
]
SCALE = {
    1: "Strongly disagree",
    2: "Disagree",
    3: "Slightly disagree",
    4: "Slightly agree",
    5: "Agree",
    6: "Strongly agree",
    NO_ANSWER: "No answer",
}
TITLES = {"respondent": "Respondent number", "weight": "Sampling weight", "segment": "Shopper type"}
TITLES |= {"age": "Age in years"}
AGES = np.array([46, 55, 35, 41])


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
            age=(np.random.default_rng(2).normal(AGES[segment - 1], 11)).clip(18, 85).round(),
            segment=segment,
        ),
        HERE / "survey.sav",
        column_labels=dict(zip(questions.columns, WORDING, strict=True)) | TITLES,
        variable_value_labels={"segment": SEGMENTS} | dict.fromkeys(questions.columns, SCALE),
        missing_ranges={q: [NO_ANSWER] for q in questions.columns},
        variable_measure={"segment": "nominal"} | dict.fromkeys(questions.columns, "scale"),
        row_compress=True,
    )
    new = answers(rng, rng.choice(list(SEGMENTS), 200)).cast(pl.Int64)
    new = new.select(pl.all().replace(NO_ANSWER, None))
    new.insert_column(0, pl.Series("respondent", [f"{i:04}" for i in range(1, 201)]))
    new.write_csv(HERE / "respondents.csv")
