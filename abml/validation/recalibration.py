"""The same rules, with their weights and starting scores fitted to other patients."""

from dataclasses import replace

import numpy as np

from abml.errors import AbmlError, counted, notify
from abml.evaluate.scoring import ENOUGH_CASES, FEW_CASES
from abml.rules.condition import TRUE
from abml.rules.model import Model
from abml.rules.predictions import distinct_patterns

# Weak priors on the factor's logarithm and on each shift, which keep them finite where the rules make no mistake.
_FACTOR_SPREAD, _SHIFT_SPREAD = 1.0, 2.5


def recalibrated(model: Model, truth: np.ndarray, labels: np.ndarray) -> Model:
    """One factor above 0 for all weights, and a new start for each conclusion, by maximum likelihood."""
    from scipy.optimize import minimize

    if not model.is_weighted:
        raise AbmlError("this model answers by its best rule, and has no weights to recalibrate")
    count = len(model.learned.rules)
    weighed = ~(truth[count:] == TRUE).any(axis=0)
    patterns, pattern_of = distinct_patterns(truth[:count, weighed])
    cases = np.zeros((patterns.shape[1], len(model.classes)))
    np.add.at(cases, (pattern_of, labels[weighed]), 1)
    having, lacking = cases @ model.outcomes.membership, cases @ ~model.outcomes.membership
    _check_sizes(model, np.minimum(having.sum(axis=0), lacking.sum(axis=0)))

    def loss(change: np.ndarray) -> float:
        changed = _changed(model, change, 15)
        beliefs = changed.combiner.beliefs(changed.rules[:count], patterns).clip(1e-12, 1 - 1e-12)
        fit = (having * np.log(beliefs)).sum()
        fit += (lacking * np.log1p(-beliefs)).sum() if model.outcomes.components else 0
        prior = (change[0] / _FACTOR_SPREAD) ** 2 + ((change[1:] / _SHIFT_SPREAD) ** 2).sum()
        return float((prior / 2 - fit) / cases.sum())

    change = minimize(loss, np.zeros(1 + having.shape[1]), method="BFGS").x
    remark = (
        f"Recalibrated on {counted(int(cases.sum()), 'other case')}: each weight is {np.exp(change[0]):.2f} times "
        "what it was, and the starting scores are new. Its figures on those cases flatter it."
    )
    return replace(_changed(model, change, 2), remarks=(*model.remarks, remark))


def _changed(model: Model, change: np.ndarray, places: int) -> Model:
    """The factor is rounded and the weights are not, so that they keep their exact proportions."""
    factor = max(round(float(np.exp(change[0])), places), 10.0**-places)
    rules = tuple(
        replace(
            rule,
            weight=round(rule.weight * factor, 14),
            if_unknown=round(rule.if_unknown * factor, 14),
        )
        for rule in model.rules
    )
    starts = (np.array(model.combiner.intercepts) * factor + change[1:]).round(places)
    return replace(model, rules=rules, combiner=replace(model.combiner, intercepts=tuple(starts.tolist())))


def _check_sizes(model: Model, smaller_sides: np.ndarray) -> None:
    name, fewest = model.outcomes.conclusions[smaller_sides.argmin()], int(smaller_sides.min())
    words = f"the smaller side, with or without {model.class_words(name)}, has {counted(fewest, 'case')}"
    if fewest < FEW_CASES:
        raise AbmlError(f"too few cases to recalibrate: {words}", f"it takes {FEW_CASES} on each side")
    if fewest < ENOUGH_CASES:
        notify(f"the recalibration is rough: {words}, and {ENOUGH_CASES} are advised")
