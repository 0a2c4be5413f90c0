"""The peers that add up small readable parts, as abml does: EBM, FIGS, RuleFit and FasterRisk.

They are fitted at their defaults, but for these limits, which keep the four to about ten minutes on one core:

- EBM averages `EBM_BAGS` models in place of 14. Its fit is shorter in proportion. On three small tables, that cost
  it about 0.01 of AUC and of Brier score, and no accuracy.
- EBM has pairs of attributes only with two classes. With the ten digits, they take minutes for each fit.
- RuleFit and FasterRisk know two classes only, and are not run for each class against the rest.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.fitting import Outcome, numeric_input, spread, timed

EBM_BAGS = 2
RISK_CONDITIONS = 10
_PERCENTILES = np.arange(1, 100)  # FasterRisk's own binariser also stops at 100 thresholds


def ebm(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    """It takes categories and gaps as they are. Its terms are curves, so there are no conditions to count."""
    from interpret.glassbox import ExplainableBoostingClassifier

    learner = ExplainableBoostingClassifier(outer_bags=EBM_BAGS, n_jobs=1)
    if classes > 2:
        learner.set_params(interactions=0)
    model, seconds = timed(lambda: learner.fit(train, labels))
    return Outcome(spread(model.predict_proba(test), model.classes_, classes), seconds)


def figs(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    """A leaf counts as a rule. A split counts as one condition, since a drawn tree shows it once."""
    from imodels import FIGSClassifier

    encoder = numeric_input()
    numbers = encoder.fit_transform(train)
    model, seconds = timed(lambda: FIGSClassifier(random_state=0).fit(numbers, labels))
    # The trees' sums are shares already. The default takes their softmax, which would spoil its Brier score.
    shares = model.predict_proba(encoder.transform(test), use_clipped_prediction=True) + 1e-9
    probabilities = spread(shares / shares.sum(axis=1, keepdims=True), model.classes_, classes)
    return Outcome(probabilities, seconds, model.complexity_ + len(model.trees_), model.complexity_)


def rulefit(train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int) -> Outcome:
    """A linear term that has a weight counts as a rule of one condition."""
    from imodels import RuleFitClassifier

    encoder = numeric_input()
    numbers = encoder.fit_transform(train)
    model, seconds = timed(lambda: RuleFitClassifier(random_state=0).fit(numbers, labels))
    # `predict_proba` gives expit(2 * log_odds - 1), which is not the logistic model that was fitted.
    log_odds = model._predict_continuous_output(encoder.transform(test))
    linear = int(np.count_nonzero(model.coef[: numbers.shape[1]]))
    conditions = sum(len(rule.agg_dict) for rule in model.rules_)
    return Outcome(_both_classes(log_odds), seconds, len(model.rules_) + linear, conditions + linear)


def fasterrisk(
    train: pd.DataFrame, labels: np.ndarray, test: pd.DataFrame, classes: int, points: int = RISK_CONDITIONS
) -> Outcome:
    """The best score of its pool. Each line of the score is a rule of one condition."""
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    known, new = indicators(train, test)

    def fit() -> tuple[float, float, np.ndarray]:
        optimizer = RiskScoreOptimizer(known, 2.0 * labels - 1, k=min(points, known.shape[1]))
        rounder = optimizer.starRaySearchModel_object
        rounder.star_ray_search_scale_and_round = partial(_round_pool, rounder)
        optimizer.optimize()
        return optimizer.get_models(0)

    (multiplier, intercept, whole), seconds = timed(fit)
    lines = int(np.count_nonzero(whole))
    return Outcome(_both_classes((intercept + new @ whole) / multiplier), seconds, lines, lines)


def indicators(train: pd.DataFrame, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Both tables as 0 or 1 for each threshold, category and gap that divides the training cases in a new way."""
    columns = []
    for name, column in pd.concat([train, test]).items():
        seen = train[name].dropna()
        columns.append(column.isna())
        if not pd.api.types.is_numeric_dtype(column):
            columns += [column == value for value in seen.unique()]
        elif len(seen):
            cuts = np.unique(np.percentile(seen.astype(float), _PERCENTILES, method="lower"))
            columns += [column <= cut for cut in cuts]
    known, new = np.split(np.column_stack(columns).astype(float), [len(train)])
    # Turned so that the first case has 0, a column equals its complement, and a constant one is all 0.
    turned, firsts = np.unique(known != known[0], axis=1, return_index=True)
    kept = np.sort(firsts[turned.any(axis=0)])
    return known[:, kept], new[:, kept]


def _round_pool(rounder: Any, intercepts: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """FasterRisk's own loop, without `ndarray.tostring`: NumPy 2.3, which mlrl-seco needs, has dropped that."""
    by_support: dict[bytes, tuple[float, np.ndarray]] = {}
    for solution in np.column_stack([intercepts, weights]):
        multiplier, points = rounder.line_search_scale_and_round(solution)
        by_support.setdefault((points != 0).tobytes(), (multiplier, points))
    multipliers, pool = map(np.array, zip(*by_support.values(), strict=True))
    return multipliers, pool[:, 0], pool[:, 1:]


def _both_classes(log_odds: np.ndarray) -> np.ndarray:
    return np.column_stack([expit(-log_odds), expit(log_odds)])
