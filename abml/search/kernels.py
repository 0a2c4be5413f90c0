"""The beam search and the statistics that steer it. One search serves plain, argued and shuffled labels.

Throughout, a rule covers `right` cases with its conclusion among `covered`; the table has `positives`
among `total`.
"""

import math
from typing import NamedTuple

import numpy as np

from abml.search.compiled import count_bits, kernel
from abml.search.encoding import EQUAL, NO_CONDITION

GUMBEL_MEDIAN = -2 * math.log(math.log(2))  # above its location, at scale 2
UNCORRECTED = -math.inf  # the Gumbel location of a rule that was not searched for
BY_LIKELIHOOD = -1.0  # in place of m: rank rules by their likelihood-ratio statistic
_CHANCE_SCALE = 1e-9
_THREE_DEVIATIONS = 9.0  # as a chi-square value
_KEY, _PARENT, _CANDIDATE = range(3)  # what the beam keeps of each rule


class Encoded(NamedTuple):
    """The first three are an `Encoding`'s."""

    bits: np.ndarray
    conditions: np.ndarray
    first: np.ndarray
    half_xlogx: np.ndarray  # at `i`, `x log x` for `x = i / 2`
    min_cases: int  # that a rule must cover


class Goal(NamedTuple):
    among: np.ndarray  # a bitset of the cases to search
    positive: np.ndarray  # and of those with the conclusion
    allowed: np.ndarray  # masks the candidates
    m: float
    locations: np.ndarray  # Gumbel's, by depth


class Beams(NamedTuple):
    """By depth, which is the number of conditions added, and then best first.

    A score of 0 is no rule. Rules no better than chance score about 0, in the order of their statistic.
    """

    rules: np.ndarray
    scores: np.ndarray
    covers: np.ndarray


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
def count_cases(covered: np.ndarray, positive: np.ndarray, among: np.ndarray) -> tuple[int, int, int, int]:
    """From masks: `right`, `covered`, `positives` and `total`."""
    right = inside = positives = total = 0
    for case in range(len(among)):
        right += among[case] & covered[case] & positive[case]
        inside += among[case] & covered[case]
        positives += among[case] & positive[case]
        total += among[case]
    return right, inside, positives, total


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
def beam_search(table: Encoded, goal: Goal, beams: Beams) -> None:
    """Fill the beams from the one cover at depth 0, by adding one allowed condition at a time."""
    rules, scores, covers = beams
    width = scores.shape[1]
    entries = np.empty((3, width), np.int64)
    for depth in range(1, len(scores)):
        for parent in range(width if depth > 1 else 1):
            if depth > 1 and scores[depth - 1, parent] == 0:
                break
            _offer(table, goal, beams, entries, depth, parent)
        for place in range(width):
            if scores[depth, place] == 0:
                break
            parent, candidate = entries[_PARENT, place], entries[_CANDIDATE, place]
            column, negated = candidate >> 1, candidate & 1
            condition = table.conditions[column] + negated
            for earlier in range(depth - 1):
                kept = rules[depth - 1, parent, earlier]
                rules[depth, place, earlier] = NO_CONDITION if _merges(kept, condition) else kept
            rules[depth, place, depth - 1] = condition
            for word in range(covers.shape[2]):
                known = table.bits[word, table.first[condition >> 32]]
                passes = table.bits[word, column] ^ (known if negated else 0)
                covers[depth, place, word] = passes & covers[depth - 1, parent, word]


@kernel
def _offer(table: Encoded, goal: Goal, beams: Beams, entries: np.ndarray, depth: int, parent: int) -> None:
    """Offer the beam at this depth a parent rule's best refinement by each attribute, either way.

    Only the best, or neighbouring thresholds would fill the beam.
    """
    bits, conditions, first, half_xlogx, min_cases = table
    among, positive, allowed, m, locations = goal
    positives, total = _size(among, positive), _size(among, among)
    cover, beam, location = beams.covers[depth - 1, parent], beams.scores[depth], locations[depth]
    parent_right, parent_covered = _size(cover, positive), _size(cover, cover)
    if parent_right == parent_covered:
        return
    counts = np.empty(len(conditions), np.int64)
    count_columns(bits, cover, positive, counts)
    prior, by_likelihood = positives / max(total, 1), m == BY_LIKELIHOOD
    margin = half_xlogx[2 * total] - half_xlogx[2 * positives] - half_xlogx[2 * (total - positives)]
    spread = prior * (1 - prior) / (2 * total)
    for attribute in range(len(first) - 1):
        known = counts[first[attribute]]
        lift = _lift_of_being_known(known >> 32, known & 0xFFFFFFFF, parent_right, parent_covered)
        for negated in range(2):
            best, best_column, best_count = beam[len(beam) - 1], np.int64(-1), 0
            least = spread * _least_statistic(best, by_likelihood, location)
            for column in range(np.uint64(first[attribute] + 1), np.uint64(first[attribute + 1])):
                count = known - counts[column] if negated else counts[column]
                right, covered = count >> 32, count & 0xFFFFFFFF
                if lift:
                    right -= int(covered * lift + 0.5)
                # Twice Pearson's statistic bounds ours, and the plain m-estimate bounds the corrected one.
                excess = right - 0.5 - covered * prior
                hopeless = excess * abs(excess) <= least * (covered * (total - covered))
                if hopeless or not (by_likelihood or right + m * prior > best * (covered + m)):
                    continue
                if not min_cases <= covered < parent_covered or not allowed[2 * np.int64(column) + negated]:
                    continue
                base = margin - half_xlogx[2 * covered] - half_xlogx[2 * (total - covered)]
                score = statistic = 2 * (base + _cells(2 * right - 1, covered, positives, total, half_xlogx))
                if lift and statistic < _THREE_DEVIATIONS:
                    continue
                if not by_likelihood and statistic - location <= GUMBEL_MEDIAN:
                    score = statistic * _CHANCE_SCALE
                elif not by_likelihood:
                    # The correction takes at least `location` off the statistic; that spares most root finding.
                    needed = int(2 * (best * (covered + m) - m * prior)) - 1
                    if needed * total > 2 * covered * positives and (
                        2 * (base + _cells(needed, covered, positives, total, half_xlogx))
                        > statistic - location
                    ):
                        continue
                    score = corrected_quality(
                        float(right), float(covered), float(positives), float(total), m, location
                    )
                if score > best:
                    best, best_column, best_count = score, np.int64(column), count
                    least = spread * _least_statistic(best, by_likelihood, location)
            if best_column >= 0:
                condition = conditions[best_column] + negated
                key = _scramble(condition) + best_count
                for earlier in beams.rules[depth - 1, parent, : depth - 1]:
                    key += 0 if earlier == NO_CONDITION or _merges(earlier, condition) else _scramble(earlier)
                _enter(beam, entries, best, key, parent, 2 * best_column + negated)


@kernel
def _lift_of_being_known(known_right: int, known: int, right: int, covered: int) -> float:
    """How much likelier the conclusion is where an attribute is merely known; 0 unless by three deviations.

    Any condition on the attribute would get that for free, and so pass off a gap as a finding.
    """
    if known == covered or known == 0:
        return 0.0
    share = right / covered
    lift = known_right / known - share
    needed = _THREE_DEVIATIONS * (covered - known) * share * (1 - share)
    return lift if lift * abs(lift) * known * covered > needed else 0.0


@kernel
def _least_statistic(score: float, by_likelihood: bool, location: float) -> float:
    """Below this statistic, no rule beats the score."""
    if by_likelihood:
        return score
    return max(0.0, min(score / _CHANCE_SCALE, location + GUMBEL_MEDIAN))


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
    beam: np.ndarray, entries: np.ndarray, score: float, key: int, parent: int, candidate: int
) -> None:
    """Insert a rule into the sorted beam unless it is there already; of equals, the earlier stays ahead."""
    for place in range(len(beam)):
        if beam[place] > 0 and entries[_KEY, place] == key:
            return
    place = len(beam) - 1
    while place > 0 and beam[place - 1] < score:
        beam[place] = beam[place - 1]
        for part in range(3):
            entries[part, place] = entries[part, place - 1]
        place -= 1
    beam[place] = score
    entries[_KEY, place], entries[_PARENT, place], entries[_CANDIDATE, place] = key, parent, candidate


@kernel
def best_cuts(
    ranks: np.ndarray,
    choices: np.ndarray,
    fixed: np.ndarray,
    train: np.ndarray,
    positive: np.ndarray,
    m: float,
    cuts: np.ndarray,
) -> None:
    """Fill in `cuts`, choosing each open bound in turn, given the others.

    A case passes a bound if its rank is at most the cut. Of cuts that cover the same cases, the middle one wins.
    """
    bounds, cases = ranks.shape
    _, _, positives, total = count_cases(fixed, positive, train)
    for bound in range(bounds):
        cuts[bound] = choices[bound] - 1
    for turn in range(1 if bounds == 1 else 3 * bounds):
        bound = turn % bounds
        counts = np.zeros((2, choices[bound]), np.float64)
        cuts[bound] = choices[bound] - 1
        for case in range(cases):
            covered = fixed[case] and train[case]
            for other in range(bounds):
                covered = covered and ranks[other, case] <= cuts[other]
            if covered:
                counts[0, ranks[bound, case]] += 1
                counts[1, ranks[bound, case]] += positive[case]
        inside = right = 0.0
        first = last = 0
        best = -1.0
        for cut in range(choices[bound]):
            inside, right = inside + counts[0, cut], right + counts[1, cut]
            if m == BY_LIKELIHOOD:
                score = likelihood_ratio(right, inside, float(positives), float(total))
            else:
                score = (right + m * positives / total) / (inside + m)
            if counts[0, cut] == 0 and last == cut - 1:
                last = cut
            elif counts[0, cut] > 0 and score >= best:
                best, first, last = score, cut, cut
        cuts[bound] = (first + last + 1) // 2
