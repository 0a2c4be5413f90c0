"""The same rules, with their weights and starting scores fitted to other patients."""

from dataclasses import replace

import numpy as np

from abml.errors import AbmlError, counted, notify
from abml.evaluate.scoring import ENOUGH_CASES, FEW_CASES
from abml.learn.logistic import Observations, Penalty, fit_logistic
from abml.rules.condition import TRUE
from abml.rules.model import Model
from abml.rules.predictions import distinct_patterns
from abml.rules.rule import Rule

# Weak priors on the factor and on each shift, which keep them finite where the rules make no mistake.
_FACTOR_SPREAD, _SHIFT_SPREAD = 1.0, 2.5
_LEAST_FACTOR = 0.01


def recalibrated(model: Model, truth: np.ndarray, labels: np.ndarray) -> Model:
    """One factor above 0 for all weights, and a new start for each conclusion, by maximum likelihood."""
    if not model.is_weighted:
        raise AbmlError("this model answers by its best rule, and has no weights to recalibrate")
    count, membership = len(model.learned.rules), model.outcomes.membership
    # The weights have no say where an exception or a decisive rule fires.
    overruled = (truth[[rule.exception or rule.decisive for rule in model.rules]] == TRUE).any(axis=0)
    patterns, pattern_of = distinct_patterns(truth[:count, ~overruled])
    cases = np.zeros((patterns.shape[1], len(model.classes)))
    np.add.at(cases, (pattern_of, labels[~overruled]), 1)
    having = cases @ membership
    _check_sizes(model, np.minimum(having.sum(axis=0), (cases @ ~membership).sum(axis=0)))

    sizes = np.tile(cases.sum(axis=1), having.shape[1])
    scores = model.combiner.scores(model.rules[:count], patterns)
    data = Observations(
        having.T.ravel() / sizes, sizes, classes=1 if model.outcomes.components else having.shape[1]
    )
    columns = np.vstack([scores.T.ravel(), np.eye(having.shape[1]).repeat(len(having), axis=1)])
    is_factor = np.arange(len(columns)) == 0
    ridges = np.where(is_factor, _FACTOR_SPREAD, _SHIFT_SPREAD) ** -2
    prior = Penalty(np.diag(ridges), -ridges * is_factor, np.where(is_factor, _LEAST_FACTOR, -np.inf))
    weights = fit_logistic(columns, data, prior, is_factor.astype(float), 1e-6).weights
    factor = round(weights.item(0), 2)
    remark = (
        f"Recalibrated on {counted(int(cases.sum()), 'other case')}: each weight is {factor:.2f} times "
        "what it was, and the starting scores are new. Its figures on those cases flatter it."
    )
    return replace(_changed(model, factor, weights[1:]), remarks=(*model.remarks, remark))


def _changed(model: Model, factor: float, shifts: np.ndarray) -> Model:
    """The weights are not rounded, so that they keep their exact proportions."""

    def scaled(rule: Rule) -> Rule:
        weight, if_unknown = (round(own * factor, 14) for own in (rule.weight, rule.if_unknown))
        return replace(rule, weight=weight, if_unknown=if_unknown)

    rules, stated = tuple(map(scaled, model.rules)), tuple(map(scaled, model.stated))
    starts = (np.array(model.combiner.intercepts) * factor + shifts).round(2)
    combiner = replace(model.combiner, intercepts=tuple(starts.tolist()))
    return replace(model, rules=rules, stated=stated, combiner=combiner)


def _check_sizes(model: Model, smaller_sides: np.ndarray) -> None:
    name, fewest = model.outcomes.conclusions[smaller_sides.argmin()], int(smaller_sides.min())
    words = f"the smaller side, with or without {model.class_words(name)}, has {counted(fewest, 'case')}"
    if fewest < FEW_CASES:
        raise AbmlError(f"too few cases to recalibrate: {words}", f"it takes {FEW_CASES} on each side")
    if fewest < ENOUGH_CASES:
        notify(f"the recalibration is rough: {words}, and {ENOUGH_CASES} are advised")
