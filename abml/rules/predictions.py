"""A model's answers for a whole table."""

import numpy as np
import pandas as pd

from abml.data.attributes import find, match
from abml.data.identity import id_texts
from abml.data.table import Table
from abml.errors import located
from abml.rules.model import Model
from abml.rules.wording import rule_name


def table_ids(model: Model, table: Table, id_column: str | None = None) -> pd.Index:
    """From the given column or the model's own; without either, cases are 1, 2, 3, ..."""
    columns = table.frame.columns
    with located(table.source):
        name = find(id_column, columns, "column") if id_column else match(model.id_column or "id", columns)
    if name is None:
        return pd.RangeIndex(1, len(table.frame) + 1, name="id")
    return id_texts(table.frame[name])


def predictions(model: Model, table: Table, id_column: str | None = None) -> pd.DataFrame:
    """The id, `prediction`, `p_<class>` for each class, and the `rules` that fired."""
    patterns, pattern_of = distinct_patterns(model.fired(model.prepare(table)))
    probabilities = model.probabilities(patterns)
    answers = pd.DataFrame(probabilities.round(8), columns=[f"p_{name}" for name in model.classes])
    answers.insert(0, "prediction", [model.classes[answer] for answer in model.decide(probabilities)])
    answers["rules"] = [" ".join(map(rule_name, np.flatnonzero(fires).tolist())) for fires in patterns.T]
    answers = answers.take(pattern_of).reset_index(drop=True)
    ids = table_ids(model, table, id_column)
    answers.insert(0, "id" if ids.name in answers else ids.name, ids)
    return answers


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
