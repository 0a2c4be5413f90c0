"""The beam search and the statistics that steer it. One search serves plain, argued and shuffled labels.

Throughout, a rule covers `right` cases with its conclusion among `covered`; the table has `positives`
among `total`. Kernels that call each other stay in this file, since numba's cache watches only one.
"""

import math

import numpy as np

from abml.search.compiled import count_bits, kernel
from abml.search.encoding_kernels import EQUAL, NO_CONDITION

GUMBEL_MEDIAN = -2 * math.log(math.log(2))  # above its location, at scale 2
UNCORRECTED = -math.inf  # the Gumbel location of a rule that was not searched for
BY_LIKELIHOOD = -1.0  # in place of m: rank rules by their likelihood-ratio statistic
_CHANCE_SCALE = 1e-9


@kernel
def _xlogx(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@kernel
def likelihood_ratio(right: float, covered: float, positives: float, total: float) -> float:
    """The statistic of the 2x2 table, with a continuity correction; 0 unless the rule beats the prior."""
    right -= 0.5
    if right * total <= covered * positives:
        return 0.0
    cells = _xlogx(right) + _xlogx(covered - right) + _xlogx(positives - right)
    cells += _xlogx(total - positives - covered + right)
    margins = _xlogx(covered) + _xlogx(total - covered) + _xlogx(positives) + _xlogx(total - positives)
    return 2 * (cells - margins + _xlogx(total))


@kernel
def unbiased_statistic(excess: float) -> float:
    """The chi-square value as rare as a Gumbel value that lies `excess` above its location."""
    if excess > 100:  # the normal tail's asymptotic series, before the tail itself underflows
        guess = excess - math.log(2 * math.pi * excess)
        guess = excess - math.log(2 * math.pi * guess) - 2 / guess
        return excess - math.log(2 * math.pi * guess) - 2 / guess
    log_tail = math.log(-math.expm1(-math.exp(-excess / 2)))
    z = math.sqrt(max(-2 * log_tail - math.log(1 - 4 * math.pi * log_tail), 0.0))
    for _ in range(20):
        tail = 0.5 * math.erfc(z / math.sqrt(2))
        step = (math.log(tail) - log_tail) * tail * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
        z += step
        if abs(step) < 1e-4:
            break
    return z * z


@kernel
def corrected_quality(
    right: float, covered: float, positives: float, total: float, m: float, location: float
) -> float:
    """The m-estimate, less the optimism of being the best of a search whose chance maxima have this location."""
    prior = positives / total
    if covered == 0:
        return prior
    plain = (right + m * prior) / (covered + m)
    if location == UNCORRECTED:
        return plain
    statistic = likelihood_ratio(right, covered, positives, total)
    if statistic == 0 or statistic - location <= GUMBEL_MEDIAN:
        return min(plain, prior)
    target = unbiased_statistic(statistic - location)
    if target >= statistic:
        return plain
    expected = covered * prior + 0.5
    honest = expected + (right - expected) * math.sqrt(target / statistic)
    for _ in range(20):
        cell = honest - 0.5
        slope = 2 * math.log(
            cell * (total - positives - covered + cell) / ((covered - cell) * (positives - cell))
        )
        if slope < 1e-9:
            break
        step = (likelihood_ratio(honest, covered, positives, total) - target) / slope
        honest = min(honest - step, right)
        if abs(step) < 1e-3:
            break
    return (honest + m * prior) / (covered + m)


@kernel
def _size(bitset: np.ndarray, within: np.ndarray) -> int:
    size = 0
    for word in range(len(bitset)):
        size += count_bits(bitset[word] & within[word])
    return size


@kernel
def count_columns(bits: np.ndarray, cover: np.ndarray, positive: np.ndarray, counts: np.ndarray) -> None:
    """For each column, the covered cases that pass it (low half) and the positives among them (high half)."""
    for column in range(len(counts)):
        counts[column] = 0
    for word in range(len(cover)):
        row, inside, right = bits[word], cover[word], cover[word] & positive[word]
        if inside == 0:
            continue
        if right == 0 or right == inside:  # usual, since cases are sorted by class
            factor = 0 if right == 0 else -1
            for column in range(len(counts)):
                passing = count_bits(row[column] & inside)
                counts[column] += passing + (passing << 32 & factor)
        else:
            for column in range(len(counts)):
                counts[column] += count_bits(row[column] & inside) + (count_bits(row[column] & right) << 32)


@kernel
def beam_search(
    bits: np.ndarray,
    conditions: np.ndarray,
    first: np.ndarray,
    allowed: np.ndarray,
    among: np.ndarray,
    positive: np.ndarray,
    m: float,
    locations: np.ndarray,
    half_xlogx: np.ndarray,
    width: int,
    rules: np.ndarray,
    scores: np.ndarray,
    covers: np.ndarray,
) -> None:
    """Grow rules `among` these cases, adding one `allowed` condition at a time to the best `width` of them.

    Fills `rules[d, k]`, `scores[d, k]` and `covers[d, k]` with the k-th best rule of d + 1 conditions; a score
    of 0 is no rule. Rules no better than chance score about 0, in the order of their statistic.
    `half_xlogx[i]` is `x log x` at `x = i / 2`.
    """
    depths, room = scores.shape
    total, positives = _size(among, among), _size(among, positive)
    prior, by_likelihood = positives / max(total, 1), m == BY_LIKELIHOOD
    margin = half_xlogx[2 * total] - half_xlogx[2 * positives] - half_xlogx[2 * (total - positives)]
    counts = np.empty(len(conditions), np.int64)
    parents, chosen, keys = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    for depth in range(depths):
        beam, location = scores[depth, : width if depth else room], locations[depth + 1]
        for parent in range(width if depth else 1):
            if depth and scores[depth - 1, parent] == 0:
                break
            cover = covers[depth - 1, parent] if depth else among
            parent_covered = _size(cover, cover)
            if _size(cover, positive) == parent_covered:
                continue
            count_columns(bits, cover, positive, counts)
            for attribute in range(len(first) - 1):
                known = counts[first[attribute]]
                for negated in range(2):
                    # Only an attribute's best condition each way enters, or its neighbours would fill the beam.
                    best, best_column, best_count = beam[len(beam) - 1], -1, 0
                    for column in range(first[attribute] + 1, first[attribute + 1]):
                        count = known - counts[column] if negated else counts[column]
                        right, covered = count >> 32, count & 0xFFFFFFFF
                        if (2 * right - 1) * total <= 2 * covered * positives or covered == parent_covered:
                            continue
                        if not by_likelihood and right + m * prior <= best * (covered + m):
                            continue
                        if not allowed[2 * column + negated]:
                            continue
                        base = margin - half_xlogx[2 * covered] - half_xlogx[2 * (total - covered)]
                        score = 2 * (base + _cells(2 * right - 1, covered, positives, total, half_xlogx))
                        if by_likelihood:
                            pass
                        elif score - location <= GUMBEL_MEDIAN:
                            score *= _CHANCE_SCALE
                        else:
                            # Most rules fall short even of an upper bound, which spares the root finding.
                            needed = int(2 * (best * (covered + m) - m * prior)) - 1
                            if needed * total > 2 * covered * positives and (
                                2 * (base + _cells(needed, covered, positives, total, half_xlogx))
                                > score - location
                            ):
                                continue
                            score = corrected_quality(
                                float(right), float(covered), float(positives), float(total), m, location
                            )
                        if score > best:
                            best, best_column, best_count = score, column, count
                    if best_column < 0:
                        continue
                    condition = conditions[best_column] + negated
                    key = _scramble(condition) + best_count
                    for earlier in range(depth):
                        held = rules[depth - 1, parent, earlier]
                        if not _merges(held, condition):
                            key += _scramble(held) if held != NO_CONDITION else 0
                    _enter(beam, keys, parents, chosen, best, key, parent, 2 * best_column + negated)
        for place in range(len(beam)):
            if beam[place] == 0:
                break
            column, negated = chosen[place] >> 1, chosen[place] & 1
            condition = conditions[column] + negated
            for earlier in range(rules.shape[2]):
                held = rules[depth - 1, parents[place], earlier] if earlier < depth else NO_CONDITION
                rules[depth, place, earlier] = NO_CONDITION if _merges(held, condition) else held
            rules[depth, place, depth] = condition
            cover = covers[depth - 1, parents[place]] if depth else among
            for word in range(len(among)):
                passes = bits[word, column] ^ (bits[word, first[condition >> 32]] if negated else 0)
                covers[depth, place, word] = cover[word] & passes


@kernel
def _cells(doubled_right: int, covered: int, positives: int, total: int, half_xlogx: np.ndarray) -> float:
    return (
        half_xlogx[doubled_right]
        + half_xlogx[2 * covered - doubled_right]
        + half_xlogx[2 * positives - doubled_right]
        + half_xlogx[2 * (total - positives - covered) + doubled_right]
    )


@kernel
def _merges(held: int, added: int) -> bool:
    """A tighter bound replaces a looser one, and `=` replaces `!=`."""
    same_test = held & 3 == added & 3
    return held >> 32 == added >> 32 and (added & 3 == EQUAL or (same_test and added & 3 < EQUAL))


@kernel
def _scramble(condition: int) -> int:
    """Sums of these tell rules apart, whatever the order of their conditions."""
    mixed = (condition + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D


@kernel
def _enter(
    beam: np.ndarray,
    keys: np.ndarray,
    parents: np.ndarray,
    chosen: np.ndarray,
    score: float,
    key: int,
    parent: int,
    candidate: int,
) -> None:
    """Insert a rule into the sorted beam unless it is there already; of equals, the earlier stays ahead."""
    for place in range(len(beam)):
        if beam[place] > 0 and keys[place] == key:
            return
    place = len(beam) - 1
    while place > 0 and beam[place - 1] < score:
        beam[place], keys[place] = beam[place - 1], keys[place - 1]
        parents[place], chosen[place] = parents[place - 1], chosen[place - 1]
        place -= 1
    beam[place], keys[place], parents[place], chosen[place] = score, key, parent, candidate


@kernel
def measure(
    covers: np.ndarray,
    conclusions: np.ndarray,
    locations: np.ndarray,
    positive: np.ndarray,
    among: np.ndarray,
    m: float,
    out: np.ndarray,
) -> None:
    """`out[:, rule]`: right, covered, corrected quality and statistic. `positive` has a bitset for each conclusion."""
    total = _size(among, among)
    for rule in range(len(covers)):
        right = covered = positives = 0
        for word in range(len(among)):
            has = positive[conclusions[rule], word] & among[word]
            positives += count_bits(has)
            right += count_bits(covers[rule, word] & has)
            covered += count_bits(covers[rule, word] & among[word])
        out[0, rule], out[1, rule] = right, covered
        out[2, rule] = corrected_quality(
            float(right), float(covered), float(positives), float(total), m, locations[rule]
        )
        out[3, rule] = likelihood_ratio(float(right), float(covered), float(positives), float(total))
