"""Exact thresholds: for learned bounds, which the search took from a grid, and for `is high` and `is low`."""

import math

import numpy as np

from abml.search.compiled import kernel, lowest_bit
from abml.search.encoding_kernels import ABOVE, NO_CONDITION, RANK_MASK


@kernel
def best_shift(
    condition: int,
    ranks: np.ndarray,
    levels: int,
    reach: int,
    others: np.ndarray,
    weight: float,
    has_outcome: np.ndarray,
    chance: np.ndarray,
    least_gain: float,
) -> int:
    """By how many ranks to move a bound, for the cases that its rule's `others` conditions cover.

    `chance` is the fitted probability of the rule's outcome. Of equally good places, the middle one wins.
    """
    rank, upper = condition >> 2 & RANK_MASK, condition & 3 != ABOVE
    low, high = max(rank - reach, 0), min(rank + reach, levels - 2)
    gains = np.zeros(high - low + 1, np.float64)
    for word in range(len(others)):
        bits = others[word]
        while bits:
            case = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            if low < ranks[case] <= high:
                change = -weight if (ranks[case] <= rank) == upper else weight
                gain = change * (has_outcome[word] >> (case & 63) & 1) - math.log1p(
                    chance[case] * math.expm1(change)
                )
                gains[ranks[case] - low] += gain if ranks[case] > rank else -gain
    level = here = best = 0.0
    first = last = 0
    for place in range(len(gains)):
        level += gains[place]
        if level > best:
            best, first, last = level, place, place
        elif gains[place] == 0 and last == place - 1:
            last = place
        if place == rank - low:
            here = level
    return (first + last) // 2 + low - rank if best - here > least_gain else 0


@kernel
def move_bounds(
    rules: np.ndarray,
    ranks: np.ndarray,
    sizes: np.ndarray,
    reaches: np.ndarray,
    passes: np.ndarray,
    among: np.ndarray,
    weights: np.ndarray,
    positive: np.ndarray,
    chances: np.ndarray,
    least_gain: float,
) -> bool:
    """Move the bounds in `rules`, and say if any moved. `passes[rule, place]` is each condition's own bitset."""
    moved, others = False, np.empty(len(among), np.int64)
    for rule in range(rules.shape[0]):
        for place in range(rules.shape[1]):
            condition = rules[rule, place]
            if condition == NO_CONDITION or reaches[condition >> 32] == 0:
                continue
            for word in range(len(among)):
                others[word] = among[word]
                for other in range(rules.shape[1]):
                    others[word] &= passes[rule, other, word] if other != place else -1
            attribute = condition >> 32
            shift = best_shift(
                condition,
                ranks[attribute],
                sizes[attribute],
                reaches[attribute],
                others,
                weights[rule],
                positive[rule],
                chances[rule],
                least_gain,
            )
            rules[rule, place] += shift * 4
            moved |= shift != 0
    return moved


@kernel
def best_cuts(
    ranks: np.ndarray,
    choices: np.ndarray,
    fixed: np.ndarray,
    train: np.ndarray,
    positive: np.ndarray,
    m: float,
    cuts: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Choose each open bound in turn, given the others, for the best m-estimate. Fills `cuts` and `covered`.

    A case passes a bound if its rank is at most the cut. Of cuts that cover the same cases, the middle one wins.
    """
    bounds, cases = ranks.shape
    positives = total = 0
    for case in range(cases):
        total, positives = total + train[case], positives + (train[case] and positive[case])
    for bound in range(bounds):
        cuts[bound] = choices[bound] - 1
    for turn in range(1 if bounds == 1 else 3 * bounds):
        bound = turn % bounds
        counts = np.zeros((2, choices[bound]), np.int64)
        cuts[bound] = choices[bound] - 1
        _passing(ranks, cuts, fixed, covered)
        for case in range(cases):
            if covered[case] and train[case]:
                counts[0, ranks[bound, case]] += 1
                counts[1, ranks[bound, case]] += positive[case]
        inside = right = first = last = 0
        best = -1.0
        for cut in range(choices[bound]):
            inside, right = inside + counts[0, cut], right + counts[1, cut]
            quality = (right + m * positives / total) / (inside + m)
            if counts[0, cut] == 0 and last == cut - 1:
                last = cut
            elif counts[0, cut] > 0 and quality >= best:
                best, first, last = quality, cut, cut
        cuts[bound] = (first + last + 1) // 2
    _passing(ranks, cuts, fixed, covered)


@kernel
def _passing(ranks: np.ndarray, cuts: np.ndarray, fixed: np.ndarray, covered: np.ndarray) -> None:
    for case in range(len(fixed)):
        covered[case] = fixed[case]
        for bound in range(len(cuts)):
            covered[case] &= ranks[bound, case] <= cuts[bound]
