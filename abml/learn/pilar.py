"""PILAR: the weights of the thesis's rules, each of which pays its optimism for every unit of weight."""

from dataclasses import replace

import numpy as np

from abml.learn.weights import INTERCEPT_RIDGE, LogOdds, fit_weights, prior_log_odds
from abml.rules.rule import Rule

_RIDGE = 0.05
_TOLERANCE = 1e-3  # in log-likelihood
_TURNS = 20  # in which competing classes are weighed against each other


def pilar(
    rules: list[Rule], covers: list[np.ndarray], positive: dict[str, np.ndarray], odds: LogOdds
) -> tuple[list[Rule], list[float]]:
    """The rules with their weights, and an intercept for each score. `positive` is by conclusion."""
    optimism = np.zeros(len(rules))
    for place, (rule, cover) in enumerate(zip(rules, covers, strict=True)):
        right = cover & (positive[rule.conclusion] != rule.against)
        optimism[place] = max(right.sum() - rule.quality * cover.sum(), 0)
    weights, signs = np.zeros(len(rules)), np.array([-1 if rule.against else 1 for rule in rules])
    intercepts = {name: prior_log_odds(positive[name]) for name in odds.conclusions}
    odds.start({name: np.zeros(len(positive[name])) for name in odds.conclusions})
    for name in odds.conclusions * (_TURNS if odds.compete else 1):
        sides, target = odds.sides(name), positive[name].astype(float)
        own = [place for place, rule in enumerate(rules) if rule.conclusion in sides]
        signed = (sides[rules[place].conclusion] * signs[place] * covers[place] for place in own)
        columns = np.array([np.ones(len(target)), *signed])
        ridge, cost = np.array([INTERCEPT_RIDGE, *[_RIDGE] * len(own)]), np.append(0.0, optimism[own])
        start = np.append(intercepts[name], weights[own])
        fitted = fit_weights(columns, target, odds.offset(name), ridge, cost, start, _TOLERANCE).weights
        intercepts[name], weights[own] = fitted[0], fitted[1:]
        odds.set(name, fitted @ columns)
    pairs = zip(rules, (signs * weights).tolist(), strict=True)
    return [replace(rule, weight=round(weight, 2) + 0.0) for rule, weight in pairs], list(intercepts.values())
