"""PILAR: the weights of the thesis's rules, each of which pays its optimism for every unit of weight."""

from dataclasses import replace

import numpy as np

from abml.learn.constants import PILAR_RIDGE, PILAR_TOLERANCE, PILAR_TURNS
from abml.learn.logistic import Observations, Penalty, fit_logistic, prior_log_odds
from abml.learn.scores import LogOdds
from abml.rules.rule import Rule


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
    designs = {}
    for name in odds.conclusions:
        sides = odds.sides(name)
        own = [place for place, rule in enumerate(rules) if rule.conclusion in sides]
        signed = (sides[rules[place].conclusion] * signs[place] * covers[place] for place in own)
        columns = np.array([np.ones(len(positive[name])), *signed])
        designs[name] = own, columns, Penalty.nonnegative(len(own), PILAR_RIDGE, optimism[own])
    for _ in range(PILAR_TURNS if odds.compete else 1):
        before = weights.copy()
        for name, (own, columns, prior) in designs.items():
            data = Observations(positive[name].astype(float), offset=odds.offset(name))
            fitted = fit_logistic(
                columns, data, prior, np.append(intercepts[name], weights[own]), PILAR_TOLERANCE
            ).weights
            intercepts[name], weights[own] = fitted[0], fitted[1:]
            odds.set(name, fitted @ columns)
        if len(rules) and np.abs(weights - before).max() < 0.005:  # they are printed with two decimals
            break
    pairs = zip(rules, (signs * weights).tolist(), strict=True)
    return [replace(rule, weight=round(weight, 2) + 0.0) for rule, weight in pairs], list(intercepts.values())
