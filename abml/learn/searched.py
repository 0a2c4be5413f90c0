"""Rules that are picked for fitting the labels, each with what it must pay for that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abml.learn.columns import Fold
from abml.learn.covering import covering_rules
from abml.learn.evc import search_cost
from abml.learn.polishing import gains_of
from abml.learn.statements import Testimony
from abml.learn.weights import prior_log_odds
from abml.rules.condition import Condition, OneOf
from abml.rules.rule import Rule
from abml.search.beam import Concept, Contingency
from abml.search.kernels import BY_LIKELIHOOD

_MANY_VALUES, _MOST_SETS = 6, 2
_SET_WEIGHT = 2.0  # a guess, to rank a category's values by
_CERTAIN = 100.0  # a gain beside which no cost counts


class Searched(NamedTuple):
    rule: Rule
    sign: int  # -1 where it lowers the score
    cost: float  # what it must gain in log-likelihood before it is believed


def searched_rule(fold: Fold, conditions: tuple[Condition, ...], conclusion: str, sign: int) -> Searched:
    """The shuffles' maxima grow ever less with the length; but an exact bound has more luck than they show."""
    space, length = fold.space, len(conditions)
    searching = search_cost(space.concepts[conclusion].locations[length])
    cost = max(searching, length * space.condition_cost(conclusion))
    cost += fold.constants.search_margin if space.settings.evc else 0
    return Searched(Rule(conditions, conclusion), sign, cost + fold.polisher.cost_of_sets(conditions))


def found_rules(fold: Fold, conclusion: str, sign: int, among: np.ndarray) -> Iterator[list[Searched]]:
    """What each step of covering finds `among` these cases. Sets of values come with the first."""
    concept, m, search = _concept(fold, conclusion), _m(fold, int(np.count_nonzero(among))), fold.space.search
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
        return [searched for searched in rules if fold.space.allows(searched.rule)]

    found = []
    for values in _telling_sets(fold, concept, among):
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


def _telling_sets(fold: Fold, concept: Concept, among: np.ndarray) -> list[Condition]:
    """Of the categories with so many values that none need stand out alone, the sets that stand out most."""
    if not (names := fold.space.encoding.categories(_MANY_VALUES, concept.allowed)):
        return []
    labels = concept.positive[among].astype(float)
    gains = gains_of(labels, np.array([prior_log_odds(labels) - _SET_WEIGHT / 2]), _SET_WEIGHT)
    polisher = replace(fold.polisher, rows=np.flatnonzero(among))
    moves = filter(None, (polisher.best_values(name, (), gains - gains.mean()) for name in names))
    sets = [move for move in moves if isinstance(move.condition, OneOf) and move.benefit > _SET_WEIGHT]
    return [move.condition for move in sorted(sets, key=lambda move: -move.benefit)[:_MOST_SETS]]


def flawless_rule(fold: Fold, conclusion: str, sign: int) -> Searched | None:
    """The shortest rule that, with exact bounds, covers all the conclusion's cases and no other."""
    space, concept, rows = fold.space, _concept(fold, conclusion), fold.real_rows
    has = concept.positive[rows]
    # The grid of thresholds may cause so many mistakes in each condition.
    for on_grid in space.search.nearly_flawless(concept, fold.among, space.grid_step):
        exact = fold.polisher.polished(on_grid, (has - 0.5) * _CERTAIN)
        if (fold.covered(exact)[rows] == has).all() and space.allows(Rule(exact, conclusion)):
            return searched_rule(fold, exact, conclusion, sign)
    return None


def argued_rules(fold: Fold, testimony: Testimony, sign: int) -> list[Searched]:
    """The argument's rule and then, if some conditions beat chance among its cases, the rule with those."""
    plain = Searched(testimony.arguer.rule(fold.train, BY_LIKELIHOOD), sign, testimony.cost)
    among = fold.covered(plain.rule.conditions)
    m, margin = _m(fold, int(np.count_nonzero(among))), fold.constants.search_margin
    longer = testimony.arguer.extended(plain.rule, among, among, m, margin)
    if not longer.added:
        return [plain]
    cost = search_cost(_concept(fold, longer.conclusion).locations[len(longer.added)])
    return [plain, Searched(longer, sign, plain.cost + cost)]


def _concept(fold: Fold, conclusion: str) -> Concept:
    return fold.space.concepts[conclusion].with_margin(fold.constants.search_margin)


def _m(fold: Fold, cases: int) -> float:
    return max(float(fold.space.settings.m), fold.constants.searching_m * cases)
