"""How much each of a case's values says about a conclusion."""

import numpy as np

from abml.learn.task import Task

_CUTS = np.linspace(0.1, 0.9, 9)


def having(task: Task, row: int, conclusion: str | None) -> np.ndarray:
    """The cases with the conclusion; without one, those of this case's class."""
    if conclusion is None:
        return task.labels == task.labels[row]
    return task.positive[task.outcomes.conclusions.index(conclusion)]


def evidence(task: Task, name: str, row: int, positive: np.ndarray) -> float:
    """The log likelihood ratio of the value, less its standard error: above 0 for, below 0 against.

    For a number or an ordinal, that of the most telling side of a threshold that holds the value.
    """
    column = task.cases.columns[name]
    known = ~np.isnan(column)
    own, known[row] = column[row], False
    values, positive = column[known], positive[known]
    if np.isnan(own) or positive.all() or not positive.any():
        return 0.0
    if task.cases.attributes[name].kind == "category":
        alike = (values == own)[None, :]
    else:
        cuts = np.sort(values)[(_CUTS * len(values)).astype(np.intp)][:, None]
        alike = np.concatenate([(values <= cuts) == (own <= cuts), (values < cuts) == (own < cuts)])
    share = alike.mean(axis=1)  # each class starts from two cases' worth of the overall share
    counts = [
        (alike[:, side].sum(axis=1) + 2 * share + 1e-9, side.sum() + 2) for side in (positive, ~positive)
    ]
    (right, positives), (wrong, negatives) = counts
    ratios = np.log(right / positives) - np.log(wrong / negatives)
    errors = np.sqrt(np.abs(1 / right - 1 / positives) + np.abs(1 / wrong - 1 / negatives))
    strengths = np.where(share > 0, np.maximum(np.abs(ratios) - errors, np.abs(ratios) / 100), 0)
    return float(strengths.max() * np.sign(ratios[strengths.argmax()]))
