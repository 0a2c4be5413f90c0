"""Every short rule that is significantly better than all its sub-rules, after the Discovery system."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import NamedTuple

import numpy as np

from abml.audit.discovery_kernels import search_regularities
from abml.audit.gaps import spread_over
from abml.data.cases import Cases
from abml.errors import AbmlError
from abml.rules.condition import Condition
from abml.search.compiled import pack
from abml.search.encoding import Encoding

MOST_FOUND = 200_000
MOST_WORK = 1e11  # rules times 64-case words, each rule counting as a few words more: some minutes
_CASES_FOR_CUTS = 32_000


class Hits(NamedTuple):
    rules: np.ndarray  # positions among the candidates, padded with -1
    right: np.ndarray
    covered: np.ndarray
    log_p: np.ndarray  # of the weakest test against a sub-rule


def candidates(cases: Cases, names: Sequence[str], cuts: int, not_equal: bool) -> list[Condition]:
    """The conditions of the learner's own search. Labels play no part in choosing them."""
    if not names:
        return []
    encoding = Encoding(spread_over(cases, _CASES_FOR_CUTS), names, cuts)
    usable = np.flatnonzero(encoding.usable(not_equal))
    return list(map(encoding.condition, usable.tolist()))


def work(conditions: int, length: int, cases: int) -> float:
    return sum(math.comb(conditions, k) for k in range(1, length + 1)) * (cases / 64 + 8)


def significant(bits: np.ndarray, positive: np.ndarray, levels: Sequence[float], least: float) -> Hits:
    """For one conclusion. `bits` are the candidates' cases, and `levels` the p-value allowed at each length."""
    factorials = np.array([math.lgamma(count + 1) for count in range(len(positive) + 1)])
    shared = bits, pack(positive), factorials, np.log(levels), float(least)

    def part(firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rules, figures = np.empty((MOST_FOUND, len(levels)), dtype=np.int64), np.empty((MOST_FOUND, 3))
        count = search_regularities(*shared, firsts, rules, figures)
        return rules[:count], figures[:count]

    threads = min(cpu_count() or 1, 8)
    with ThreadPoolExecutor(threads) as pool:
        parts = list(pool.map(part, [np.arange(start, len(bits), threads) for start in range(threads)]))
    rules, figures = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    if len(rules) >= MOST_FOUND:
        fix = "ask for shorter rules, fewer cuts or attributes, or a higher least probability"
        raise AbmlError(f"more than {MOST_FOUND:,} rules are significant", fix)
    order = np.lexsort(rules.T[::-1])  # the same on any number of cores
    right, covered, log_p = figures[order].T
    return Hits(rules[order], right.astype(int), covered.astype(int), log_p)
