"""Penalised multinomial likelihood over rules held as bitsets.

Each rule adds its weight to one outcome's score. The first `outcomes - 1` "rules" are intercepts: they cover
every case and may be negative. `chances[outcome, case]` is a fitted probability.
"""

import math

import numpy as np

from abml.search.compiled import kernel, lowest_bit

_MOST_STEPS = 40
_MOST_SWEEPS = 200


@kernel
def _objective(
    covers: np.ndarray,
    outcome: np.ndarray,
    linear: np.ndarray,
    ridge: np.ndarray,
    weights: np.ndarray,
    among: np.ndarray,
    chances: np.ndarray,
) -> float:
    """Also fills in `chances`."""
    outcomes, cases = chances.shape
    for row in range(outcomes):
        start = math.exp(weights[row - 1]) if row else 1.0
        for case in range(cases):
            chances[row, case] = start
    loss = 0.0
    for rule in range(len(weights)):
        loss += weights[rule] * (linear[rule] + ridge[rule] * weights[rule] / 2)
        if rule >= outcomes - 1 and weights[rule] != 0:
            odds, factor = chances[outcome[rule]], math.exp(weights[rule])
            for word in range(len(among)):
                bits = covers[rule, word] & among[word]
                while bits:
                    odds[word * 64 + lowest_bit(bits)] *= factor
                    bits &= bits - 1
    product = 1.0
    for case in range(cases):
        total = 0.0
        for row in range(outcomes):
            total += chances[row, case]
        share = 1 / total
        for row in range(outcomes):
            chances[row, case] *= share
        if among[case >> 6] >> (case & 63) & 1:
            product *= total
            if product > 1e100:  # one logarithm serves many cases
                loss, product = loss + math.log(product), 1.0
    return loss + math.log(product)


@kernel
def _sum(covers: np.ndarray, one: int, other: int, among: np.ndarray, values: np.ndarray) -> float:
    """The sum of `values` over the training cases that both rules cover."""
    total = 0.0
    for word in range(len(among)):
        bits = covers[one, word] & covers[other, word] & among[word]
        while bits:
            total += values[word * 64 + lowest_bit(bits)]
            bits &= bits - 1
    return total


@kernel
def curvature(
    covers: np.ndarray, outcome: np.ndarray, working: np.ndarray, among: np.ndarray, chances: np.ndarray
) -> np.ndarray:
    """The Hessian of the negative log-likelihood for the `working` rules."""
    hessian = np.empty((len(working), len(working)), np.float64)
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
                    hessian[a, b] = hessian[b, a] = _sum(covers, working[a], working[b], among, spread)
    return hessian


@kernel
def fit_weights(
    covers: np.ndarray,
    outcome: np.ndarray,
    linear: np.ndarray,
    ridge: np.ndarray,
    among: np.ndarray,
    tolerance: float,
    weights: np.ndarray,
    chances: np.ndarray,
) -> None:
    """Minimise the negative log-likelihood plus `cost * w + ridge * w**2 / 2` by proximal Newton steps.

    `linear` is each rule's cost less the cases that it gets right, which is all that the labels contribute.
    """
    rules, intercepts = len(weights), chances.shape[0] - 1
    slope, working = np.empty(rules, np.float64), np.empty(rules, np.int64)
    before, target, pull = (
        np.empty(rules, np.float64),
        np.empty(rules, np.float64),
        np.empty(rules, np.float64),
    )
    loss = _objective(covers, outcome, linear, ridge, weights, among, chances)
    for _ in range(_MOST_STEPS):
        size = 0
        for rule in range(rules):
            expected = _sum(covers, rule, rule, among, chances[outcome[rule]])
            slope[rule] = expected + linear[rule] + ridge[rule] * weights[rule]
            pull[rule] = 0.0
            if rule < intercepts or weights[rule] > 0:
                working[size] = rule
                size += 1
            elif slope[rule] < 0:
                pull[rule] = -slope[rule] / math.sqrt(expected + 1)
        # Only the most promising idle rules join, since the Hessian grows with the square of their number.
        for _ in range(12 + size):
            best = 0
            for rule in range(rules):
                if pull[rule] > pull[best]:
                    best = rule
            if pull[best] == 0:
                break
            working[size], pull[best] = best, 0.0
            size += 1

        hessian = curvature(covers, outcome, working[:size], among, chances)
        for a in range(size):
            hessian[a, a] += ridge[working[a]]
            before[a] = target[a] = weights[working[a]]
            pull[a] = slope[working[a]]
        for _ in range(_MOST_SWEEPS):
            gain = 0.0
            for a in range(size):
                moved = target[a] - pull[a] / hessian[a, a]
                step = (moved if a < intercepts or moved > 0 else 0.0) - target[a]
                if step != 0:
                    target[a] += step
                    gain += step * step * hessian[a, a]
                    for b in range(size):
                        pull[b] += step * hessian[a, b]
            if gain < tolerance / 100:
                break

        share, earlier = 1.0, loss
        while share > 1e-6:
            for a in range(size):
                weights[working[a]] = before[a] + share * (target[a] - before[a])
            loss = _objective(covers, outcome, linear, ridge, weights, among, chances)
            if loss <= earlier + 1e-9:
                break
            share /= 2
        if earlier - loss < tolerance:
            return


@kernel
def prune(hessian: np.ndarray, price: np.ndarray, weights: np.ndarray, kept: np.ndarray) -> None:
    """Drop rules one by one while the others, reweighted, lose less likelihood than the rule's `price`.

    A price of 0 keeps a rule for good. The Hessian is inverted in place; no LAPACK, so every machine agrees.
    """
    size = len(weights)
    for pivot in range(size):
        scale = 1 / hessian[pivot, pivot]
        hessian[pivot, pivot] = 1.0
        for b in range(size):
            hessian[pivot, b] *= scale
        for a in range(size):
            if a != pivot:
                factor, hessian[a, pivot] = hessian[a, pivot], 0.0
                for b in range(size):
                    hessian[a, b] -= factor * hessian[pivot, b]
    inverse = hessian
    while True:
        cheapest, lowest = -1, 1.0
        for a in range(size):
            if kept[a] and price[a] > 0:
                worth = weights[a] * abs(weights[a]) / (2 * inverse[a, a] * price[a])
                if worth < lowest:
                    cheapest, lowest = a, worth
        if cheapest < 0:
            return
        kept[cheapest] = False
        for a in range(size):
            if kept[a]:
                factor = inverse[a, cheapest] / inverse[cheapest, cheapest]
                weights[a] -= factor * weights[cheapest]
                for b in range(size):
                    inverse[a, b] -= factor * inverse[cheapest, b]
