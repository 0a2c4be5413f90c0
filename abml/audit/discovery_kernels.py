"""The exhaustive search for regularities, on bitsets. Probabilities of tests are logarithms throughout."""

import math

import numpy as np

from abml.search.compiled import count_bits, kernel


@kernel
def _log_choose(factorials: np.ndarray, total: int, taken: int) -> float:
    return factorials[total] - factorials[taken] - factorials[total - taken]


@kernel
def _fisher(
    factorials: np.ndarray, right: int, covered: int, positives: int, total: int, level: float
) -> float:
    """The one-sided test of a rule against a sub-rule's cases; 0 (certainty) wherever it exceeds `level`."""
    if right * total <= positives * covered:
        return 0.0
    negatives = total - positives
    first = _log_choose(factorials, positives, right) + _log_choose(factorials, negatives, covered - right)
    first -= _log_choose(factorials, total, covered)
    if first > level:
        return 0.0
    term = tail = 1.0
    for drawn in range(right, min(covered, positives)):
        term *= (positives - drawn) * (covered - drawn) / ((drawn + 1) * (negatives - covered + drawn + 1))
        tail += term
        if term < 1e-17 * tail:
            break
    chance = first + math.log(tail)
    return chance if chance <= level else 0.0


@kernel
def _weakest_test(
    bits: np.ndarray,
    positive: np.ndarray,
    factorials: np.ndarray,
    rule: np.ndarray,
    right: int,
    covered: int,
    level: float,
) -> float:
    """The largest of the tests against the sub-rules that have a condition."""
    weakest = -np.inf
    for kept in range((1 << len(rule)) - 2, 0, -1):
        total = positives = 0
        for word in range(len(positive)):
            cover = -1
            for place in range(len(rule)):
                if kept >> place & 1:
                    cover &= bits[rule[place], word]
            total += count_bits(cover)
            positives += count_bits(cover & positive[word])
        weakest = max(weakest, _fisher(factorials, right, covered, positives, total, level))
        if weakest == 0:
            break
    return weakest


@kernel
def search_regularities(
    bits: np.ndarray,
    positive: np.ndarray,
    factorials: np.ndarray,
    levels: np.ndarray,
    least: float,
    firsts: np.ndarray,
    rules: np.ndarray,
    figures: np.ndarray,
) -> int:
    """Fill `rules` (candidates, padded with -1) and `figures` (right, covered, test) until they are full.

    `levels[k]` is the level for k + 1 conditions, and `firsts` are the candidates that a rule may start with.
    """
    longest, words, cases = len(levels), len(positive), len(factorials) - 1
    covers = np.empty((longest + 1, words), np.int64)
    counts = np.empty((longest + 1, 2), np.int64)
    rule = np.empty(longest, np.int64)
    counts[0, 0], counts[0, 1] = 0, cases
    for word in range(words):
        covers[0, word] = -1
        counts[0, 0] += count_bits(positive[word])
    loosest, found = -np.inf, 0
    for level in levels:
        loosest = max(loosest, level)
    for first in firsts:
        depth, rule[0] = 0, first
        while True:
            right, covered, last = 0, 0, rule[depth]
            for word in range(words):
                cover = covers[depth, word] & bits[last, word]
                covered += count_bits(cover)
                right += count_bits(cover & positive[word])
            level = levels[depth]
            if _fisher(factorials, right, covered, counts[depth, 0], counts[depth, 1], level) < 0:
                test = _fisher(factorials, right, covered, counts[0, 0], cases, level)
                if test < 0 and right / covered >= least:
                    test = max(
                        test,
                        _weakest_test(bits, positive, factorials, rule[: depth + 1], right, covered, level),
                    )
                    if test < 0:
                        for place in range(longest):
                            rules[found, place] = rule[place] if place <= depth else -1
                        figures[found, 0], figures[found, 1], figures[found, 2] = right, covered, test
                        found += 1
                        if found == len(rules):
                            return found
            # At best a longer rule keeps all these positives and nothing else. If even that fails, none is tried.
            # Nor is any where this condition excluded nothing, since no longer rule could gain by it.
            if (
                depth + 1 < longest
                and covered < counts[depth, 1]
                and -_log_choose(factorials, covered, right) <= loosest
            ):
                for word in range(words):
                    covers[depth + 1, word] = covers[depth, word] & bits[last, word]
                depth += 1
                counts[depth, 0], counts[depth, 1], rule[depth] = right, covered, last
            while depth and rule[depth] + 1 == len(bits):
                depth -= 1
            if not depth:
                break
            rule[depth] += 1
    return found
