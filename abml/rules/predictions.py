"""A model's answers for a whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abml.data.attributes import find, match
from abml.data.identity import id_texts
from abml.data.table import Table
from abml.errors import AbmlError, listing, located, notify
from abml.progress import doing
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.grounds import UNDECIDED
from abml.rules.model import Model
from abml.rules.rule import rule_name


def table_ids(model: Model, table: Table, id_column: str | None = None) -> pd.Index:
    """From the given column or the model's own; without either, cases are 1, 2, 3, ..."""
    columns = table.frame.columns
    with located(table.source):
        name = find(id_column, columns, "column") if id_column else match(model.id_column or "id", columns)
    if name is None:
        return pd.Index(table.numbers, name="id")
    return id_texts(table.frame[name])


def check_confidence(min_confidence: float, classes: Sequence[str]) -> None:
    if not 0 <= min_confidence <= 1:
        fix = "give a share from 0 to 1, such as 0.8"
        raise AbmlError(f"the minimum confidence cannot be {min_confidence:g}", fix)
    if min_confidence and match(UNDECIDED, classes):
        cause = f"a class is called `{UNDECIDED}`, so a withheld answer could not be told from it"
        raise AbmlError(cause, "rename the class, or set no minimum confidence")


def is_confident(probability: np.ndarray, min_confidence: float) -> np.ndarray:
    """Judged on the probability as it is written out, so that 0.8 passes 0.8."""
    return probability.round(8) >= min_confidence


def answer_names(model: Model, probabilities: np.ndarray, min_confidence: float = 0.0) -> list[str]:
    """Each case's answer, or "undecided" where that answer's probability is below `min_confidence`."""
    answers = model.decide(probabilities).tolist()
    doubts = low_confidence(model, probabilities, min_confidence)
    return [UNDECIDED if why else model.classes[a] for a, why in zip(answers, doubts, strict=True)]


def low_confidence(model: Model, probabilities: np.ndarray, min_confidence: float) -> list[str]:
    """For each case, why its answer is withheld; empty where it is confident enough."""
    check_confidence(min_confidence, model.classes)
    answers = model.decide(probabilities)
    confident = is_confident(probabilities[np.arange(len(answers)), answers], min_confidence)
    return ["" if sure else confidence_words(min_confidence) for sure in confident]


def confidence_words(min_confidence: float) -> str:
    return f"its probability is below {min_confidence:g}"


@doing("Predicting")
def predictions(
    model: Model, table: Table, id_column: str | None = None, min_confidence: float = 0.0
) -> pd.DataFrame:
    """The id, `prediction`, `p_<class>` for each class, the `rules` that fired, and `why` it is undecided."""
    reading, ids = model.read(table), table_ids(model, table, id_column)
    patterns, pattern_of = distinct_patterns(reading.truth)
    groundless = reading.why != ""
    rows = np.flatnonzero(model.could_differ(patterns, patterns == UNKNOWN)[pattern_of] & ~groundless)
    if len(rows):
        notify(
            f"{table.source}: unknown values could change the answer for {len(rows)} of {len(ids)} cases "
            f"({listing(ids[rows[:5]])}{', ...' if len(rows) > 5 else ''}); `abml explain` says which"
        )
    probabilities = model.probabilities(patterns)
    answers = pd.DataFrame(probabilities.round(8), columns=[f"p_{name}" for name in model.classes])
    answers.insert(0, "prediction", answer_names(model, probabilities, min_confidence))
    fired = (np.flatnonzero(pattern == TRUE).tolist() for pattern in patterns.T)
    answers["rules"] = [" ".join(map(rule_name, positions)) for positions in fired]
    answers["why"] = low_confidence(model, probabilities, min_confidence)
    answers = answers.take(pattern_of).reset_index(drop=True)
    if groundless.any():
        answers.loc[groundless, "prediction"] = UNDECIDED
        answers.loc[groundless, "why"] = reading.why[groundless]
    answers.insert(0, "id" if ids.name in answers else ids.name, ids)
    return answers


def distinct_patterns(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different ways in which rules turn out together (rules by patterns), and each case's pattern."""
    pattern_of = np.zeros(truth.shape[1], dtype=np.int64)
    for start in range(0, len(truth), 16):
        for row in truth[start : start + 16]:
            pattern_of <<= 2
            pattern_of += row
        pattern_of = pd.factorize(pattern_of)[0].astype(np.int64)
    example = np.zeros(pattern_of.max(initial=-1) + 1, dtype=np.intp)
    example[pattern_of] = np.arange(len(pattern_of))
    return truth[:, example], pattern_of
