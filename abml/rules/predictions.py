"""A model's answers for a whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abml.data.attributes import find, match
from abml.data.identity import id_texts
from abml.data.table import Table
from abml.errors import AbmlError, listing, located, notify
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.model import Model
from abml.rules.wording import rule_name

UNDECIDED = "undecided"


def table_ids(model: Model, table: Table, id_column: str | None = None) -> pd.Index:
    """From the given column or the model's own; without either, cases are 1, 2, 3, ..."""
    columns = table.frame.columns
    with located(table.source):
        name = find(id_column, columns, "column") if id_column else match(model.id_column or "id", columns)
    if name is None:
        return pd.RangeIndex(1, len(table.frame) + 1, name="id")
    return id_texts(table.frame[name])


def check_confidence(min_confidence: float, classes: Sequence[str]) -> None:
    if not 0 <= min_confidence <= 1:
        raise AbmlError(
            f"the minimum confidence cannot be {min_confidence:g}", "give a share from 0 to 1, such as 0.8"
        )
    if min_confidence and match(UNDECIDED, classes):
        cause = f"a class is called `{UNDECIDED}`, so a withheld answer could not be told from it"
        raise AbmlError(cause, "rename the class, or set no minimum confidence")


def is_confident(probability: np.ndarray, min_confidence: float) -> np.ndarray:
    """Judged on the probability as it is written out, so that 0.8 passes 0.8."""
    return probability.round(8) >= min_confidence


def answer_names(model: Model, probabilities: np.ndarray, min_confidence: float = 0.0) -> list[str]:
    """Each case's answer, or "undecided" where that answer's probability is below `min_confidence`."""
    check_confidence(min_confidence, model.classes)
    answers = model.decide(probabilities)
    confident = is_confident(probabilities[np.arange(len(answers)), answers], min_confidence)
    return [model.classes[a] if sure else UNDECIDED for a, sure in zip(answers, confident, strict=True)]


def predictions(
    model: Model, table: Table, id_column: str | None = None, min_confidence: float = 0.0
) -> pd.DataFrame:
    """The id, `prediction`, `p_<class>` for each class, and the `rules` that fired."""
    cases, ids = model.prepare(table), table_ids(model, table, id_column)
    patterns, pattern_of = distinct_patterns(model.truth(cases))
    if len(rows := np.flatnonzero(_decided_by_gaps(model, patterns)[pattern_of])):
        notify(
            f"{table.source}: unknown values could change the answer for {len(rows)} of {len(cases)} cases "
            f"({listing(ids[rows[:5]])}{', ...' * (len(rows) > 5)}); `abml explain` says which"
        )
    probabilities = model.probabilities(patterns)
    answers = pd.DataFrame(probabilities.round(8), columns=[f"p_{name}" for name in model.classes])
    answers.insert(0, "prediction", answer_names(model, probabilities, min_confidence))
    answers["rules"] = [
        " ".join(map(rule_name, np.flatnonzero(fires).tolist())) for fires in patterns.T == TRUE
    ]
    answers = answers.take(pattern_of).reset_index(drop=True)
    answers.insert(0, "id" if ids.name in answers else ids.name, ids)
    return answers


def _decided_by_gaps(model: Model, truth: np.ndarray) -> np.ndarray:
    """Whether each answer would differ if the rules that gaps leave open all turned out in one class's favour."""
    answers, fragile = model.decide(model.probabilities(truth)), np.zeros(truth.shape[1], dtype=bool)
    is_open = truth == UNKNOWN
    favours = np.array([model.supports(rule) for rule in model.rules])
    for favoured in favours.T if is_open.any() else ():
        settled = np.where(is_open, favoured[:, None], truth)
        fragile |= model.decide(model.probabilities(settled)) != answers
    return fragile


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
