"""Rules that are picked for fitting the labels, each with what it must pay for that."""

from typing import NamedTuple

import numpy as np

from abml.learn.columns import Fold
from abml.learn.covering import covering_rules
from abml.learn.evc import search_cost
from abml.learn.statements import Testimony
from abml.rules.condition import Condition
from abml.rules.rule import Rule
from abml.search.beam import Concept, Contingency
from abml.search.kernels import BY_LIKELIHOOD

_CERTAIN = 100.0  # a gain beside which no cost counts


class Searched(NamedTuple):
    rule: Rule
    sign: int  # -1 where it is for the other of two classes
    cost: float  # what it must gain in log-likelihood before it is believed


def searched_rule(fold: Fold, conditions: tuple[Condition, ...], conclusion: str, sign: int) -> Searched:
    cost = search_cost(_concept(fold, conclusion).locations[len(conditions)])
    return Searched(Rule(conditions, conclusion), sign, cost + fold.polisher.cost_of_sets(conditions))


def found_rules(fold: Fold, conclusion: str, sign: int) -> list[Searched]:
    """The rules of covering, their beginnings, and each with one condition left out; those worth their cost."""
    space, concept = fold.space, _concept(fold, conclusion)
    found: dict[frozenset[Condition], Searched] = {}

    def stands_out(part: tuple[Condition, ...]) -> bool:
        counts = Contingency.of(fold.covered(part), concept.positive, fold.among)
        return counts.statistic > concept.locations[len(part)]

    for rule in covering_rules(space.search, concept, fold.among, _m(fold, fold.real)):
        beginnings = [rule[:length] for length in range(1, len(rule) + 1)]
        parts = beginnings + [rule[:left] + rule[left + 1 :] for left in range(len(rule) - 1)]
        if not (worthy := list(filter(stands_out, parts))):
            break  # it only looked good among the cases that the earlier rules left
        for part in worthy:
            found.setdefault(frozenset(part), searched_rule(fold, part, conclusion, sign))
    return list(found.values())


def flawless_rule(fold: Fold, conclusion: str, sign: int) -> Searched | None:
    """The shortest rule that, with exact bounds, covers all the conclusion's cases and no other."""
    space, concept, rows = fold.space, _concept(fold, conclusion), fold.real_rows
    has = concept.positive[rows]
    # The grid of thresholds may cause so many mistakes in each condition.
    for on_grid in space.search.nearly_flawless(concept, fold.among, space.grid_step).values():
        exact = fold.polisher.polished(on_grid, (has - 0.5) * _CERTAIN)
        if (fold.covered(exact)[rows] == has).all():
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
