"""Rules that are picked for fitting the labels, each with what it must pay for that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abml.learn.candidates.covering import covering_rules
from abml.learn.candidates.polishing import gains_of
from abml.learn.constants import MOST_SETS
from abml.learn.expert.features import ArgumentFeatures
from abml.learn.fold import Fold
from abml.learn.logistic import prior_log_odds
from abml.rules.condition import Condition, OneOf
from abml.rules.rule import Rule
from abml.search.beam import Concept, Contingency
from abml.search.kernels import BY_LIKELIHOOD


class Searched(NamedTuple):
    rule: Rule
    sign: int  # -1 where it lowers the score
    cost: float  # what it must gain in log-likelihood before it is believed


def searched_rule(fold: Fold, conditions: tuple[Condition, ...], conclusion: str, sign: int) -> Searched:
    """Chance maxima grow ever less with the length; but exact bounds have more luck than they show."""
    cost = len(conditions) * fold.encoded.search_cost(conclusion) + fold.polisher.cost_of_sets(conditions)
    cost += fold.constants.search_margin if fold.encoded.settings.evc else 0
    return Searched(Rule(conditions, conclusion), sign, cost)


def found_rules(fold: Fold, conclusion: str, sign: int, among: np.ndarray) -> Iterator[list[Searched]]:
    """What each step of covering finds `among` these cases. Sets of values and the best single condition come first."""
    concept, m, search = _concept(fold, conclusion), _m(fold, among), fold.encoded.search
    seen: set[frozenset[Condition]] = set()

    def worthy_parts(rule: tuple[Condition, ...]) -> list[Searched]:
        """Of its beginnings, and of itself less one condition."""
        beginnings = [rule[:length] for length in range(1, len(rule) + 1)]
        parts = beginnings + [rule[:left] + rule[left + 1 :] for left in range(len(rule) - 1)]
        new = {key: part for part in parts if (key := frozenset(part)) not in seen}
        seen.update(new)
        worthy = (part for part in new.values() if _stands_out(fold, concept, part, among))
        return [searched_rule(fold, part, conclusion, sign) for part in worthy]

    def allowed(rules: list[Searched]) -> list[Searched]:
        return [searched for searched in rules if fold.encoded.allows(searched.rule)]

    # With so large an m, the one condition that tells most comes first, and not the purest.
    found = worthy_parts(search.best_conditions(concept, among, among, len(among), 1))
    seen.clear()
    for values in _best_sets(fold, concept, among):
        start, room = fold.covered((values,)), search.max_conditions - 1
        found += worthy_parts((values, *search.best_conditions(concept, among, start, m, room)))
    for rule in covering_rules(search, concept, among, m):
        if not (parts := worthy_parts(rule)):
            break  # it only looked good among the cases that the earlier rules left
        yield allowed(found + parts)
        found = []
    yield allowed(found)


def _stands_out(fold: Fold, concept: Concept, conditions: tuple[Condition, ...], among: np.ndarray) -> bool:
    counts = Contingency.of(fold.covered(conditions), concept.positive, among)
    return counts.statistic > concept.locations[len(conditions)]


def _best_sets(fold: Fold, concept: Concept, among: np.ndarray) -> list[Condition]:
    """Of the categories with so many values that none need stand out alone, the sets that stand out most."""
    constants, weight = fold.constants, fold.constants.set_weight
    if not (names := fold.encoded.encoding.categories(constants.many_values, concept.allowed)):
        return []
    labels = concept.positive[among].astype(float)
    gains = gains_of(
        labels, np.array([prior_log_odds(labels) - weight / 2]), weight, constants.case_influence
    )
    gains = (gains - gains.mean()) * fold.encoded.counts[among]
    polisher = replace(fold.polisher, rows=np.flatnonzero(among))
    moves = filter(None, (polisher.best_values(name, (), gains) for name in names))
    sets = [move for move in moves if isinstance(move.condition, OneOf) and move.benefit > weight]
    return [move.condition for move in sorted(sets, key=lambda move: -move.benefit)[:MOST_SETS]]


def flawless_rule(fold: Fold, conclusion: str, sign: int) -> Searched | None:
    """The shortest rule that, with exact bounds, covers all the conclusion's cases and no other."""
    encoded, concept = fold.encoded, _concept(fold, conclusion)
    has = concept.positive[fold.rows]
    # A threshold of the grid may be off by the cases between it and the next.
    for on_grid in encoded.search.nearly_flawless(concept, fold.among, len(encoded.rows) / encoded.cuts):
        exact = fold.polisher.polished(on_grid, (has - 0.5) * len(has))  # no cost outweighs one mistake
        if (fold.covered(exact)[fold.rows] == has).all() and encoded.allows(Rule(exact, conclusion)):
            return searched_rule(fold, exact, conclusion, sign)
    return None


def argued_rules(fold: Fold, features: ArgumentFeatures, sign: int) -> list[Searched]:
    """The argument's rule and then, if some conditions beat chance among its cases, the rule with those."""
    constants, rule = fold.constants, features.encoded.rule(fold.train, BY_LIKELIHOOD)
    plain, among = Searched(rule, sign, features.cost + constants.argued_cost), fold.covered(rule.conditions)
    if constants.extend_arguments:
        rule = features.encoded.extended(rule, among, among, _m(fold, among), constants.search_margin)
    if not rule.added:
        return [plain]
    return [
        plain,
        Searched(rule, sign, plain.cost + fold.encoded.search_cost(rule.conclusion, len(rule.added))),
    ]


def _concept(fold: Fold, conclusion: str) -> Concept:
    """The search counts rows, so its statistics are too large by the number of rows that make one case."""
    concept = fold.encoded.concepts[conclusion].with_margin(fold.constants.search_margin)
    return concept._replace(locations=concept.locations * (len(fold.rows) / fold.size))


def _m(fold: Fold, among: np.ndarray) -> float:
    return max(float(fold.encoded.settings.m), fold.constants.searching_m * int(np.count_nonzero(among)))
