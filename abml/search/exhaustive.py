"""Every short rule that is significantly better than all its sub-rules, after the Discovery system.

In the kernels, the probabilities of tests are logarithms throughout.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import NamedTuple

import numpy as np

from abml.errors import AbmlError
from abml.search.compiled import count_bits, kernel, pack

MOST_FOUND = 200_000
MOST_WORK = 1e11  # rules times 64-case words, each rule counting as a few words more: some minutes


class Hits(NamedTuple):
    rules: np.ndarray  # positions among the candidates, padded with -1
    right: np.ndarray
    covered: np.ndarray
    log_p: np.ndarray  # of the weakest test against a sub-rule


class _Sample(NamedTuple):
    bits: np.ndarray  # the cases that each candidate covers
    positive: np.ndarray
    factorials: np.ndarray  # as logarithms, up to the number of cases


def work(conditions: int, length: int, cases: int) -> float:
    return sum(math.comb(conditions, k) for k in range(1, length + 1)) * (cases / 64 + 8)


def significant(covers: np.ndarray, positive: np.ndarray, levels: Sequence[float], least: float) -> Hits:
    """For one conclusion. `covers` masks each candidate's cases; `levels` is the p-value allowed at each length."""
    factorials = np.array([math.lgamma(count + 1) for count in range(len(positive) + 1)])
    sample, threads = _Sample(pack(covers), pack(positive), factorials), min(cpu_count() or 1, 8)

    def part(start: int) -> np.ndarray:
        found, firsts = np.empty((MOST_FOUND, len(levels) + 3)), np.arange(start, len(covers), threads)
        return found[: _search(sample, np.log(levels), float(least), firsts, found)]

    with ThreadPoolExecutor(threads) as pool:
        found = np.concatenate(list(pool.map(part, range(threads))))
    if len(found) >= MOST_FOUND:
        fix = "ask for shorter rules, fewer cuts or attributes, or a higher least probability"
        raise AbmlError(f"more than {MOST_FOUND:,} rules are significant", fix)
    found = found[np.lexsort(found.T[::-1])]  # the same on any number of cores
    right, covered, log_p = found[:, -3:].T
    return Hits(found[:, :-3].astype(int), right.astype(int), covered.astype(int), log_p)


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
def _weakest_test(sample: _Sample, rule: np.ndarray, right: int, covered: int, level: float) -> float:
    """The largest of the tests against the sub-rules that have a condition."""
    bits, positive, factorials = sample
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
def _search(sample: _Sample, levels: np.ndarray, least: float, firsts: np.ndarray, found: np.ndarray) -> int:
    """Fill rows of `found` with the fields of `Hits`, until it is full. Gives the number filled.

    `levels[k]` is the level for k + 1 conditions, and `firsts` are the candidates that a rule may start with.
    """
    bits, positive, factorials = sample
    longest, words, cases = len(levels), len(positive), len(factorials) - 1
    covers = np.empty((longest + 1, words), np.int64)
    counts = np.empty((longest + 1, 2), np.int64)
    rule = np.empty(longest, np.int64)
    counts[0, 0], counts[0, 1] = 0, cases
    for word in range(words):
        covers[0, word] = -1
        counts[0, 0] += count_bits(positive[word])
    loosest, filled = -np.inf, 0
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
                    test = max(test, _weakest_test(sample, rule[: depth + 1], right, covered, level))
                    if test < 0:
                        for place in range(longest):
                            found[filled, place] = rule[place] if place <= depth else -1
                        found[filled, -3], found[filled, -2], found[filled, -1] = right, covered, test
                        filled += 1
                        if filled == len(found):
                            return filled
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
    return filled
