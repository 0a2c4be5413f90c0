"""A model's answers for a whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abml.data.attributes import find, match
from abml.data.cases import Cases
from abml.data.identity import id_texts
from abml.data.table import Table
from abml.errors import AbmlError, listing, located, notify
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
    if len(rows := _decided_by_gaps(model, cases)):
        notify(
            f"{table.source}: unknown values could change the answer for {len(rows)} of {len(cases)} cases "
            f"({listing(ids[rows[:5]])}{', ...' * (len(rows) > 5)}); `abml explain` says which"
        )
    patterns, pattern_of = distinct_patterns(model.fired(cases))
    probabilities = model.probabilities(patterns)
    answers = pd.DataFrame(probabilities.round(8), columns=[f"p_{name}" for name in model.classes])
    answers.insert(0, "prediction", answer_names(model, probabilities, min_confidence))
    answers["rules"] = [" ".join(map(rule_name, np.flatnonzero(fires).tolist())) for fires in patterns.T]
    answers = answers.take(pattern_of).reset_index(drop=True)
    answers.insert(0, "id" if ids.name in answers else ids.name, ids)
    return answers


def _decided_by_gaps(model: Model, cases: Cases) -> np.ndarray:
    """The rows whose answer would differ if the rules that only gaps hold back fired for one conclusion."""
    gaps = {name: np.isnan(column) for name, column in cases.columns.items()}
    rows = np.flatnonzero(np.any(list(gaps.values()), axis=0)) if gaps else np.empty(0, dtype=np.intp)
    if not len(rows):
        return rows
    cases = cases.take(rows)
    fired = model.fired(cases)
    possible = np.ones_like(fired)
    for rule, might in zip(model.rules, possible, strict=True):
        for condition in rule.conditions:
            might &= condition.holds(cases) | gaps[condition.attribute][rows]
    answers, fragile = model.decide(model.probabilities(fired)), np.zeros(len(rows), dtype=bool)
    for conclusion in {rule.conclusion for rule in model.rules}:
        own = np.array([[rule.conclusion == conclusion] for rule in model.rules])
        fragile |= model.decide(model.probabilities(fired | (possible & own))) != answers
    return rows[fragile]


def distinct_patterns(fired: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different ways in which rules fire together (rules by patterns), and each case's pattern."""
    pattern_of = np.zeros(fired.shape[1], dtype=np.int64)
    for start in range(0, len(fired), 32):
        for fires in fired[start : start + 32]:
            pattern_of += pattern_of
            pattern_of += fires
        pattern_of = pd.factorize(pattern_of)[0].astype(np.int64)
    example = np.zeros(pattern_of.max(initial=-1) + 1, dtype=np.intp)
    example[pattern_of] = np.arange(len(pattern_of))
    return fired[:, example], pattern_of
