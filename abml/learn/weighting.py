"""Cases and classes that count for more than others.

Whole weights are counts of like cases. Any others say only what matters more, and bring no more evidence.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from abml.errors import AbmlError, suggestion
from abml.learn.constants import MOST_COPIES
from abml.learn.learner import learn
from abml.learn.records import with_counts
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.search.beam import Contingency


def case_weights(given: Any, count: int) -> np.ndarray:
    weights = np.full(count, given) if np.isscalar(given) else given
    weights = check_array(weights, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise AbmlError(
            f"`sample_weight` has the shape {weights.shape}, for {count} rows", "give one number a row"
        )
    if (weights < 0).any():
        raise AbmlError("the weight is below 0", place=f"sample_weight, row {weights.argmin() + 1}")
    if not weights.any():
        raise AbmlError("every sample weight is zero, so there is nothing to learn from")
    return weights


def class_weights(given: Any, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """From scikit-learn's `class_weight`, and the classes' weights without it."""
    if isinstance(given, str) and given == "balanced":
        return 1 / np.where(totals > 0, totals, np.inf)
    if not isinstance(given, Mapping):
        raise AbmlError(f"`class_weight` cannot be `{given}`", 'it takes "balanced", or {class: weight}')
    known = classes.tolist()
    # A fold may lack a class; but then all of its own are listed, as scikit-learn has it.
    if (strange := [name for name in given if name not in known]) and not all(
        name in given for name in known
    ):
        fix = suggestion(str(strange[0]), list(map(str, known)))
        raise AbmlError(f"`class_weight` names {strange[0]!r}, which is no class", fix)
    weights = [given.get(name, 1) for name in known]
    if not all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights) or not any(
        weights
    ):
        raise AbmlError("`class_weight` takes numbers from 0 up, of which one at least is above 0")
    return np.array(weights, dtype=float)


def learn_weighted(task: Task, settings: Settings, cases: np.ndarray, classes: np.ndarray) -> Model:
    """Cases are drawn by their weights. A class's weight only moves the starting odds, which wastes no case."""
    if settings.combine == "best-rule":  # it has no odds to move
        cases, classes = cases * classes[task.labels] / classes.max(), np.ones(len(classes))
    are_counts = bool((cases == cases.round()).all()) and cases.sum() <= max(MOST_COPIES, len(cases))
    copies = cases.astype(np.intp) if are_counts else _drawn(task, cases, settings.combine != "best-rule")
    drawn = task if (copies == 1).all() else task.take(np.arange(len(copies)).repeat(copies))
    model = learn(drawn, settings)
    wanted, found = (np.bincount(task.labels, weights, len(classes)) for weights in (cases, copies))
    shifts = _log_odds(task, wanted * classes) - _log_odds(task, found)
    intercepts = tuple((np.round(model.combiner.intercepts + shifts, 2) + 0.0).tolist())
    model = replace(model, combiner=replace(model.combiner, intercepts=intercepts))
    if are_counts:
        return model
    everyone = np.ones(len(cases), dtype=bool)

    def recounted(rule: Rule) -> Rule:
        return with_counts(rule, Contingency.of(rule.covers(task.cases), task.bearing_out(rule), everyone))

    return replace(
        model, rules=tuple(map(recounted, model.rules)), stated=tuple(map(recounted, model.stated))
    )


def _drawn(task: Task, weights: np.ndarray, by_class: bool) -> np.ndarray:
    """How often each case is taken. Together they hold as much evidence as the weights leave (Kish's size)."""
    copies = np.zeros(len(weights), dtype=np.intp)
    strata = task.labels if by_class else np.zeros(len(weights))
    for stratum in np.unique(strata[weights > 0]):
        own = weights[strata == stratum] / weights.max()
        marks = np.floor(0.5 + own.cumsum() * (own.sum() / (own @ own)))
        copies[strata == stratum] = np.diff(marks, prepend=0)
    return np.maximum(copies, task.argued & (weights > 0))


def _log_odds(task: Task, totals: np.ndarray) -> np.ndarray:
    """Of each conclusion, from the classes' totals. Those of classes are against the first."""
    shares = np.maximum(totals / max(totals.sum(), 1e-300), 1e-9)  # 0 has no logarithm
    members = task.outcomes.membership
    return np.log(shares @ members / (shares @ ~members if task.outcomes.components else shares[0]))
