"""Which of a case's values say most about a conclusion, and which set it apart from other cases."""

from collections.abc import Collection, Sequence

import numpy as np

from abml.data.cases import Cases
from abml.data.sides import paired
from abml.learn.task import Task
from abml.study.state import State

_CUTS = np.linspace(0.1, 0.9, 9)


def most_telling(
    state: State, row: int, conclusion: str | None, only: Collection[str] = ()
) -> dict[str, tuple[str, ...]]:
    """The attributes, with left and right together; unknown ones come last."""
    task, positive = state.task, _having(state.task, row, conclusion)
    groups = paired(state.attributes)
    if only:
        groups = {title: names for title, names in groups.items() if set(names) & set(only)}

    def telling(title: str) -> float:
        known = [name for name in groups[title] if not np.isnan(task.cases.columns[name][row])]
        weights = [_evidence(task, name, row, positive) for name in known]
        # What speaks against counts half, since the expert is looking for reasons.
        return max((max(weight, -weight / 2) for weight in weights), default=-1)

    return {title: groups[title] for title in sorted(groups, key=telling, reverse=True)}


def speaking_for(task: Task, row: int, conclusion: str) -> list[str]:
    """The attributes open to the learner whose value speaks for the case's side of it, the strongest first."""
    positive, barred = _having(task, row, conclusion), task.barred(conclusion)
    allowed = [name for name in task.cases.attributes if name not in barred]
    weights = {name: _evidence(task, name, row, positive) for name in allowed}
    return sorted((name for name in weights if weights[name] > 0), key=weights.__getitem__, reverse=True)


def most_different(state: State, rows: Sequence[int], conclusion: str) -> list[str]:
    """The attributes in which another of the cases differs from the first; wide and telling gaps first."""
    task, positive = state.task, _having(state.task, rows[0], conclusion)
    gaps = {name: gap for name in state.attributes if (gap := _gap(task.cases, name, rows)) is not None}
    return sorted(gaps, key=lambda name: -gaps[name] * (0.2 + abs(_evidence(task, name, rows[0], positive))))


def _gap(cases: Cases, name: str, rows: Sequence[int]) -> float | None:
    """How far the others lie from the first: up to 1, 0 if only by an unknown value, and None if not at all."""
    column = cases.columns[name]
    own, theirs = column[rows[0]], column[list(rows[1:])]
    if np.array_equal(theirs, np.full(len(theirs), own), equal_nan=True):
        return None
    if cases.attributes[name].kind == "category":
        return float(np.nan_to_num(np.abs(np.sign(theirs - own))).mean())
    levels = np.unique(column[~np.isnan(column)])
    steps = np.where(np.isnan(theirs - own), 0, levels.searchsorted(theirs) - levels.searchsorted(own))
    # Signed, since a threshold can only exclude those that lie on one side.
    return float(max(steps[steps > 0].sum(), -steps[steps < 0].sum()) / len(steps) / max(len(levels) - 1, 1))


def _having(task: Task, row: int, conclusion: str | None) -> np.ndarray:
    """The cases that are like this one in having the conclusion or not; without one, those of its class."""
    if conclusion is None:
        return task.labels == task.labels[row]
    return task.having(conclusion) == task.having(conclusion)[row]


def _evidence(task: Task, name: str, row: int, positive: np.ndarray) -> float:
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
    right, wrong = (alike[:, side].sum(axis=1) + 2 * share + 1e-9 for side in (positive, ~positive))
    positives, negatives = positive.sum() + 2, (~positive).sum() + 2
    ratios = np.log(right / positives) - np.log(wrong / negatives)
    errors = np.sqrt(np.abs(1 / right - 1 / positives) + np.abs(1 / wrong - 1 / negatives))
    strengths = np.where(share > 0, np.maximum(np.abs(ratios) - errors, np.abs(ratios) / 100), 0)
    return float(strengths.max() * np.sign(ratios[strengths.argmax()]))
