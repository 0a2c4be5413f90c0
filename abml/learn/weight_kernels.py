"""Penalised multinomial likelihood over rules held as bitsets, by proximal Newton steps.

Each rule adds its weight to one outcome's score. The first `outcomes - 1` "rules" are intercepts: they cover
every case and may be negative. Covers hold training cases only.
"""

import math

import numpy as np

from abml.search.compiled import kernel, lowest_bit

_MOST_STEPS = 40
_MOST_SWEEPS = 200


@kernel
def _predict(
    covers: np.ndarray,
    outcome: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    among: np.ndarray,
    chances: np.ndarray,
) -> float:
    """Fill in `chances[outcome, case]` and return the negative log-likelihood."""
    for row in range(chances.shape[0]):
        for case in range(chances.shape[1]):
            chances[row, case] = 1.0
    for rule in range(len(weights)):
        if weights[rule] != 0:
            odds, factor = chances[outcome[rule]], math.exp(weights[rule])
            for word in range(len(among)):
                bits = covers[rule, word]
                while bits:
                    odds[word * 64 + lowest_bit(bits)] *= factor
                    bits &= bits - 1
    loss, product = 0.0, 1.0
    for word in range(len(among)):
        bits = among[word]
        while bits:
            case = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            total = 0.0
            for row in range(chances.shape[0]):
                total += chances[row, case]
            for row in range(chances.shape[0]):
                chances[row, case] /= total
            product *= chances[labels[case], case]
            if product < 1e-100:  # one logarithm serves many cases
                loss, product = loss - math.log(product), 1.0
    return loss - math.log(product)


@kernel
def _sum(cover: np.ndarray, other: np.ndarray, values: np.ndarray) -> float:
    """The sum of `values` over the cases in both bitsets."""
    total = 0.0
    for word in range(len(cover)):
        bits = cover[word] & other[word]
        while bits:
            total += values[word * 64 + lowest_bit(bits)]
            bits &= bits - 1
    return total


@kernel
def _curvature(
    covers: np.ndarray, outcome: np.ndarray, working: np.ndarray, chances: np.ndarray, hessian: np.ndarray
) -> None:
    spread = np.empty(chances.shape[1], np.float64)
    for one in range(chances.shape[0]):
        for other in range(one + 1):
            ready = False
            for a in range(len(working)):
                if outcome[working[a]] != one:
                    continue
                for b in range(a + 1 if one == other else len(working)):
                    if outcome[working[b]] != other:
                        continue
                    if not ready:
                        for case in range(len(spread)):
                            spread[case] = chances[one, case] * ((one == other) - chances[other, case])
                        ready = True
                    hessian[a, b] = hessian[b, a] = _sum(covers[working[a]], covers[working[b]], spread)


@kernel
def _penalty(weights: np.ndarray, cost: np.ndarray, ridge: np.ndarray) -> float:
    total = 0.0
    for rule in range(len(weights)):
        total += weights[rule] * (cost[rule] + ridge[rule] * weights[rule] / 2)
    return total


@kernel
def fit_weights(
    covers: np.ndarray,
    outcome: np.ndarray,
    right: np.ndarray,
    cost: np.ndarray,
    ridge: np.ndarray,
    labels: np.ndarray,
    among: np.ndarray,
    tolerance: float,
    weights: np.ndarray,
    chances: np.ndarray,
    stiffness: np.ndarray,
) -> None:
    """Minimise the negative log-likelihood plus `cost * w + ridge * w**2 / 2`, starting from `weights`.

    Leaves the fitted probabilities in `chances`, and each working rule's curvature in `stiffness`.
    """
    rules, intercepts = len(weights), chances.shape[0] - 1
    slope, working = np.empty(rules, np.float64), np.empty(rules, np.int64)
    before, target = np.empty(rules, np.float64), np.empty(rules, np.float64)
    loss = _predict(covers, outcome, weights, labels, among, chances) + _penalty(weights, cost, ridge)
    for _ in range(_MOST_STEPS):
        size = 0
        for rule in range(rules):
            expected = _sum(covers[rule], among, chances[outcome[rule]])
            slope[rule] = expected - right[rule] + cost[rule] + ridge[rule] * weights[rule]
            target[rule] = 0.0
            if rule < intercepts or weights[rule] > 0:
                working[size] = rule
                size += 1
            elif slope[rule] < 0:
                target[rule] = -slope[rule] / math.sqrt(expected + 1)
        # Only the most promising idle rules join, since the Hessian grows with the square of their number.
        for _ in range(8 + size):
            best = 0
            for rule in range(rules):
                if target[rule] > target[best]:
                    best = rule
            if target[best] == 0:
                break
            working[size], target[best] = best, 0.0
            size += 1

        hessian = np.empty((size, size), np.float64)
        _curvature(covers, outcome, working[:size], chances, hessian)
        pull = np.empty(size, np.float64)
        for a in range(size):
            hessian[a, a] += ridge[working[a]]
            stiffness[working[a]] = hessian[a, a]
            before[a] = target[a] = weights[working[a]]
            pull[a] = slope[working[a]]
        for _ in range(_MOST_SWEEPS):
            gain = 0.0
            for a in range(size):
                moved = target[a] - pull[a] / hessian[a, a]
                step = (moved if a < intercepts else max(moved, 0.0)) - target[a]
                if step != 0:
                    target[a] += step
                    gain += step * step * hessian[a, a]
                    for b in range(size):
                        pull[b] += step * hessian[a, b]
            if gain < tolerance / 100:
                break

        share, earlier = 1.0, loss
        while share > 1e-4:
            for a in range(size):
                weights[working[a]] = before[a] + share * (target[a] - before[a])
            loss = _predict(covers, outcome, weights, labels, among, chances) + _penalty(weights, cost, ridge)
            if loss <= earlier + 1e-9:
                break
            share /= 2
        if earlier - loss < tolerance:
            return
