"""Stepwise selection on a quadratic: add, drop or exchange one rule at a time, for as long as that pays."""

import math
from typing import NamedTuple

import numpy as np

from abml.learn.constants import MOST_RULES, SATURATED_WEIGHT
from abml.learn.projection.prices import Prices, Usage, count_use, price_of
from abml.search.compiled import kernel
from abml.search.indicators import IndicatorTable, add_up, fill_column


class Candidates(NamedTuple):
    """The intercept, some whole rules, and after them all the indicators.

    The loss has two parts. One is how far the sum of the rules is from the reference model. The other is how far
    the rules on each attribute are from its effect there, within each class.
    """

    rules: np.ndarray  # as rows; the first is the intercept's
    loadings: np.ndarray  # rules by attributes: each rule's share in each effect
    indicators: IndicatorTable
    counts: np.ndarray
    labels: np.ndarray  # 0 or 1
    stiffness: float  # how much the second part counts
    pulls: np.ndarray  # its gradient, where all weights are 0
    variances: np.ndarray  # and its second derivatives
    ridges: np.ndarray
    least_weight: float


class Chosen(NamedTuple):
    """The candidates in use, from the intercept on. Each array has room to spare."""

    candidates: np.ndarray
    directions: np.ndarray  # 1 or -1: the sign that the weight must have
    weights: np.ndarray
    columns: np.ndarray
    couplings: np.ndarray  # the second part's second derivatives between each and all candidates


class Sweep(NamedTuple):
    """A quadratic with the chosen candidates fitted, as Goodnight's sweep operator keeps it."""

    gradient: np.ndarray
    hessian_diagonal: np.ndarray  # of what the chosen leave unexplained
    coefficients: np.ndarray  # chosen by all: each candidate regressed on the chosen
    inverse: np.ndarray  # of the Hessian of the chosen


@kernel
def stepwise(
    offered: Candidates,
    prices: Prices,
    usage: Usage,
    chosen: Chosen,
    count: int,
    target: np.ndarray,
    chances: np.ndarray,
    toll: float,
) -> tuple[int, int]:
    """Improve on the `count` chosen, about their fitted `chances`. Gives the new count, and the moves made.

    Each condition pays a `toll` besides its price.
    """
    size, room = len(offered.ridges), len(chosen.candidates)
    variances, residuals = np.empty(len(target)), np.empty(len(target))
    for case, chance in enumerate(chances):
        variances[case] = offered.counts[case] * chance * (1 - chance)
        residuals[case] = offered.counts[case] * (target[case] - chance)
    gradient, diagonal = _products(offered, residuals, 1), _products(offered, variances, 2)
    for other in range(size):
        gradient[other] += offered.pulls[other]
        diagonal[other] += offered.variances[other] + offered.ridges[other]
    sweep = Sweep(gradient, diagonal, np.empty((room, size)), np.empty((room, room)))
    for place in range(count):
        for other in range(size):
            gradient[other] -= chosen.weights[place] * chosen.couplings[place, other]
    for place in range(count):
        _sweep_in(offered, chosen, sweep, place, variances, 0.0)

    for moves in range(4 * MOST_RULES):
        gone, candidate, direction = _best_move(offered, prices, usage, chosen, sweep, count, toll)
        if not gone and not candidate:
            return count, moves
        if gone:
            count_use(prices, usage, chosen.candidates[gone], -1)
            count -= 1
            _sweep_out(chosen, sweep, gone, count)
        is_needed = price_of(prices, usage, candidate, direction, count - 1, toll) < 0
        if candidate and choose(offered, chosen, count, candidate, direction, is_needed):
            count_use(prices, usage, candidate, 1)
            weight = max(direction * gradient[candidate] / diagonal[candidate], offered.least_weight)
            _sweep_in(offered, chosen, sweep, count, variances, direction * weight)
            count += 1
        elif candidate:
            gradient[candidate] = 0
    return count, moves


@kernel
def _best_move(
    offered: Candidates, prices: Prices, usage: Usage, chosen: Chosen, sweep: Sweep, count: int, toll: float
) -> tuple[int, int, float]:
    """The place to drop and the candidate to add, with its direction. Either is 0 for none.

    Dropping comes first, then adding, and exchanges last.
    """
    savings = np.full(count, -math.inf)
    for place in range(1, count):
        candidate, direction = chosen.candidates[place], chosen.directions[place]
        weight = direction * chosen.weights[place]
        if weight <= SATURATED_WEIGHT:
            count_use(prices, usage, candidate, -1)
            savings[place] = price_of(prices, usage, candidate, direction, count - 2, toll)
            savings[place] -= weight * abs(weight) / (2 * sweep.inverse[place, place])
            count_use(prices, usage, candidate, 1)
    best, most = (0, 0, 0.0), 1e-6
    for place in range(1, count):
        if savings[place] > most:
            best, most = (place, 0, 0.0), savings[place] + 1e-6
    for place in range(0 if best[0] else count):
        if place == 0 and count < len(chosen.candidates):
            candidate, direction, _ = _best_candidate(
                offered, prices, usage, chosen, sweep, count, 0, toll, most
            )
            if candidate:
                return 0, candidate, direction
        elif savings[place] > -math.inf:
            count_use(prices, usage, chosen.candidates[place], -1)
            candidate, direction, gain = _best_candidate(
                offered, prices, usage, chosen, sweep, count, place, toll, most - savings[place]
            )
            count_use(prices, usage, chosen.candidates[place], 1)
            if candidate:
                best, most = (place, candidate, direction), gain + savings[place]
    return best


@kernel
def _best_candidate(
    offered: Candidates,
    prices: Prices,
    usage: Usage,
    chosen: Chosen,
    sweep: Sweep,
    count: int,
    gone: int,
    toll: float,
    most: float,
) -> tuple[int, float, float]:
    """The one that gains most beyond its price, if over `most`, once the place `gone` is dropped (0 for none)."""
    best, best_direction, whole = 0, 0.0, len(offered.rules)
    gradients, diagonals, coefficients = sweep.gradient, sweep.hessian_diagonal, sweep.coefficients[gone]
    plain = prices.plain
    factor, freed = 1 / sweep.inverse[gone, gone] if gone else 0.0, chosen.weights[gone]
    for candidate in range(1, len(gradients)):
        shared = coefficients[candidate] * factor
        gradient = gradients[candidate] + shared * freed
        diagonal = diagonals[candidate] + shared * coefficients[candidate]
        is_up = plain[0, candidate] < math.inf if candidate < whole else gradient > 0
        # No indicator costs less than half its plain price, and nearly all fail by that alone.
        if candidate >= whole and gradient**2 <= diagonal * (2 * most + plain[0 if is_up else 1, candidate]):
            continue
        direction = 1.0 if is_up else -1.0
        weight = max(direction * gradient / max(diagonal, 1e-9), offered.least_weight)
        gain = weight * (direction * gradient - weight * diagonal / 2)
        gain -= price_of(prices, usage, candidate, direction, count - 1 - (gone > 0), toll)
        if gain > most:
            is_new = True
            for place in range(count):
                is_new &= chosen.candidates[place] != candidate
            if is_new:  # by a margin, so that the first of equals wins on every machine
                best, best_direction, most = candidate, direction, gain + 1e-6
    return best, best_direction, most


@kernel
def choose(
    offered: Candidates, chosen: Chosen, place: int, candidate: int, direction: float, is_needed: bool
) -> bool:
    """Put a candidate after the chosen ones, with no weight yet.

    One that repeats another would only take half its weight, to spare the ridge. It is refused, unless it
    `is_needed` to carry an argument.
    """
    column, couplings, whole = chosen.columns[place], chosen.couplings[place], len(offered.rules)
    loadings = np.zeros(offered.loadings.shape[1])
    if candidate < whole:
        for case in range(len(column)):
            column[case] = offered.rules[candidate, case]
        loadings = offered.loadings[candidate]
    else:
        fill_column(offered.indicators, candidate - whole, column)
        loadings[offered.indicators.owners[candidate - whole]] = 1
    for earlier in range(0 if is_needed else place):
        for case in range(len(column)):
            if (
                abs(chosen.directions[earlier] * chosen.columns[earlier, case] - direction * column[case])
                > 1e-9
            ):
                break
        else:
            return False
    chosen.candidates[place], chosen.directions[place], chosen.weights[place] = candidate, direction, 0
    within, first = _within_classes(offered, column), offered.indicators.first
    for other in range(len(couplings)):
        couplings[other] = 0
    for attribute, loading in enumerate(loadings):
        if loading and attribute + 1 < len(first):
            add_up(offered.indicators, within, 1, attribute, attribute + 1, couplings[whole:])
            for other in range(whole + first[attribute], whole + first[attribute + 1]):
                couplings[other] *= offered.stiffness * loading
        for rule in range(whole if loading else 0):
            if offered.loadings[rule, attribute]:
                share = offered.stiffness * loading * offered.loadings[rule, attribute]
                couplings[rule] += share * (offered.rules[rule] @ within)
    return True


@kernel
def fill_pulls(offered: Candidates, effects: np.ndarray) -> None:
    """Fill in `pulls` from the reference model's effects, and the `variances` of the whole rules."""
    rules, pulls, stiffness = offered.rules, offered.pulls, offered.stiffness
    for rule in range(len(rules)):
        pulls[rule] = 0
        offered.variances[rule] = stiffness * (rules[rule] @ _within_classes(offered, rules[rule]))
    for attribute in range(len(effects)):
        within = _within_classes(offered, effects[attribute])
        if attribute < len(offered.indicators.ordered):
            add_up(offered.indicators, within, 1, attribute, attribute + 1, pulls[len(rules) :])
        for rule in range(len(rules)):
            if offered.loadings[rule, attribute]:
                pulls[rule] += offered.loadings[rule, attribute] * (rules[rule] @ within)
    for candidate in range(len(pulls)):
        pulls[candidate] *= stiffness


@kernel
def _within_classes(offered: Candidates, column: np.ndarray) -> np.ndarray:
    """Each case's distance from the mean of its class, times its count."""
    labels, counts = offered.labels, offered.counts
    sums, within = np.zeros((2, 2)), np.empty(len(column))
    for case, label in enumerate(labels):
        sums[label, 0] += counts[case] * column[case]
        sums[label, 1] += counts[case]
    for case, label in enumerate(labels):
        within[case] = counts[case] * (column[case] - sums[label, 0] / sums[label, 1])
    return within


@kernel
def _sweep_in(
    offered: Candidates, chosen: Chosen, sweep: Sweep, place: int, variances: np.ndarray, step: float
) -> None:
    """Fit the candidate at this place after all earlier ones, and move its weight by `step`."""
    gradient, diagonal, coefficients, inverse = sweep
    candidate, own, values = chosen.candidates[place], coefficients[place], np.empty(len(variances))
    for case, variance in enumerate(variances):
        values[case] = variance * chosen.columns[place, case]
    row, pivot = _products(offered, values, 1), max(diagonal[candidate], 1e-9)
    row[candidate] += offered.ridges[candidate]
    for other in range(len(row)):
        own[other] = row[other] = row[other] + chosen.couplings[place, other]
    for earlier in range(place):
        shared = row[chosen.candidates[earlier]]
        for other in range(len(row)):
            own[other] -= shared * coefficients[earlier, other]
    for other in range(len(row)):
        gradient[other] -= own[other] * step
        diagonal[other] -= own[other] * own[other] / pivot
        own[other] /= pivot
    for earlier in range(place):
        shared = coefficients[earlier, candidate]
        inverse[earlier, place] = inverse[place, earlier] = -shared / pivot
        for other in range(place):
            inverse[earlier, other] += shared * coefficients[other, candidate] / pivot
    for earlier in range(place):
        shared = coefficients[earlier, candidate]
        chosen.weights[earlier] -= shared * step
        for other in range(len(row)):
            coefficients[earlier, other] -= shared * own[other]
    inverse[place, place], gradient[candidate] = 1 / pivot, 0
    chosen.weights[place] += step


@kernel
def _sweep_out(chosen: Chosen, sweep: Sweep, gone: int, last: int) -> None:
    """Undo the fit of one place, and let the `last` take it."""
    gradient, diagonal, coefficients, inverse = sweep
    own, pivot, weight = coefficients[gone], inverse[gone, gone], chosen.weights[gone]
    for other in range(len(own)):
        gradient[other] += own[other] * weight / pivot
        diagonal[other] += own[other] * own[other] / pivot
    for place in range(last + 1):
        if place != gone:
            shared = inverse[place, gone] / pivot
            chosen.weights[place] -= shared * weight
            for other in range(len(own)):
                coefficients[place, other] -= shared * own[other]
            for other in range(last + 1):
                inverse[place, other] -= shared * inverse[gone, other]
    for rows in (coefficients, chosen.columns, chosen.couplings, inverse):
        for other in range(rows.shape[1]):
            rows[gone, other] = rows[last, other]
    for place in range(last + 1):
        inverse[place, gone] = inverse[place, last]
    chosen.candidates[gone], chosen.directions[gone] = chosen.candidates[last], chosen.directions[last]
    chosen.weights[gone] = chosen.weights[last]


@kernel
def _products(offered: Candidates, values: np.ndarray, power: int) -> np.ndarray:
    """For each candidate, the sum over the cases of its column, or of its square, times their value."""
    sums, whole = np.zeros(len(offered.ridges)), len(offered.rules)
    add_up(offered.indicators, values, power, 0, len(offered.indicators.ordered), sums[whole:])
    for rule in range(whole):
        if power == 1:
            sums[rule] = offered.rules[rule] @ values
        for case in range(len(values) if power == 2 else 0):
            sums[rule] += offered.rules[rule, case] * offered.rules[rule, case] * values[case]
    return sums
