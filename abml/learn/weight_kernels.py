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
                    odds[np.uint64(word * 64 + lowest_bit(bits))] *= factor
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
def _tabulate(chances: np.ndarray, one: int, other: int, sums: np.ndarray) -> None:
    """For every four cases, the sum over each of their 16 subsets, so that a bitset is summed without branches.

    What is summed is the chance of outcome `one` or, given an `other`, its covariance with that.
    """
    for case in range(chances.shape[1]):
        value = chances[one, case] * (1.0 if other < 0 else (one == other) - chances[other, case])
        start, bit = np.uint64((case >> 2) * 16), np.uint64(1 << (case & 3))
        for subset in range(bit):
            sums[start + bit + subset] = sums[start + subset] + value


@kernel
def _sum(covers: np.ndarray, one: int, other: int, among: np.ndarray, sums: np.ndarray) -> float:
    """Over the training cases that both rules cover."""
    even = odd = 0.0
    for word in range(len(among)):
        bits = covers[one, word] & covers[other, word] & among[word]
        if bits:
            low = high = 0.0
            for four in range(8):
                low += sums[np.uint64(word * 256 + four * 16 + (bits >> four * 4 & 15))]
                high += sums[np.uint64(word * 256 + 128 + four * 16 + (bits >> 32 + four * 4 & 15))]
            even, odd = even + low, odd + high
    return even + odd


@kernel
def curvature(
    covers: np.ndarray, outcome: np.ndarray, working: np.ndarray, among: np.ndarray, chances: np.ndarray
) -> np.ndarray:
    """The Hessian of the negative log-likelihood for the `working` rules."""
    hessian = np.empty((len(working), len(working)), np.float64)
    sums = np.zeros(len(among) * 256, np.float64)
    for one in range(chances.shape[0]):
        for other in range(one + 1):
            # With two outcomes, every block sums the same variances, but for the sign.
            if chances.shape[0] > 2 or one == 0:
                _tabulate(chances, one, other, sums)
            sign = -1.0 if chances.shape[0] == 2 and one != other else 1.0
            for a in range(len(working)):
                if outcome[working[a]] == one:
                    for b in range(a + 1 if one == other else len(working)):
                        if outcome[working[b]] == other:
                            hessian[a, b] = hessian[b, a] = sign * _sum(
                                covers, working[a], working[b], among, sums
                            )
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
    sums = np.zeros(len(among) * 256, np.float64)
    loss = _objective(covers, outcome, linear, ridge, weights, among, chances)
    for _ in range(_MOST_STEPS if rules else 0):
        for one in range(chances.shape[0]):
            _tabulate(chances, one, np.int64(-1), sums)
            for rule in range(rules):
                if outcome[rule] == one:
                    slope[rule] = _sum(covers, rule, rule, among, sums)
        size = 0
        for rule in range(rules):
            expected = slope[rule]
            slope[rule] += linear[rule] + ridge[rule] * weights[rule]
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
