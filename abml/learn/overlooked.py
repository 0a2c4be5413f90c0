"""What the sample of a long table hides: a second search, among the cases that the model still gets wrong."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

import numpy as np

from abml.learn.constants import Constants
from abml.learn.covering import covering_rules
from abml.learn.forward import SATURATING
from abml.learn.polishing import Polisher, gains_of
from abml.learn.space import MOST_CUTS, Space
from abml.learn.weights import LogOdds, expit, fit_weights, log_likelihood
from abml.rules.condition import all_hold, as_truth
from abml.rules.rule import Rule
from abml.search.beam import Concept, Contingency, Search
from abml.search.encoding import Encoding

_MOST_CASES, _MOST_RULES = 150_000, 10  # limits on the work, for each conclusion
_LEAST_WEIGHT = 2.0  # a weaker rule was left out for not being worth reading, and not for being rare
_FEWEST_MENDED = 5  # answers, for which a threshold is worth more digits


class SecondSearch:
    """Amends the rules that were learned from a sample, with all the `train` cases in view."""

    def __init__(
        self,
        space: Space,
        constants: Constants,
        train: np.ndarray,
        rules: list[Rule],
        intercepts: tuple[float, ...],
    ) -> None:
        self._space, self._constants, self._train, self._rules = space, constants, train, list(rules)
        conclusions = space.task.outcomes.conclusions
        self._scores = {
            name: np.full(len(train), start) for name, start in zip(conclusions, intercepts, strict=True)
        }
        for rule in rules:
            self._scores[rule.conclusion] += self._added(rule)

    def amended(self) -> list[Rule]:
        # Or the cases between a sample's threshold and the true one would get a rule of their own.
        for place, rule in enumerate(self._rules):
            if abs(rule.weight) >= SATURATING and not rule.arguments:
                self._put(self._sharpened(rule), place)
        odds = LogOdds(self._space.task.outcomes)
        for conclusion in odds.conclusions:
            search, rows = self._among_the_wrong(conclusion)
            sides = [(name, False) for name in odds.sides(conclusion)]
            for name, against in sides if odds.is_shared else [*sides, (conclusion, True)]:
                for rule in self._candidates(search, rows, Rule((), name, against=against)):
                    if self._space.allows(rule):
                        self._weigh(rule)
        return self._rules

    def _sharpened(self, rule: Rule) -> Rule:
        """With the bounds that get most answers right."""
        holds, scores = self._space.truths.of(rule.conditions)[0], self._log_odds(rule)
        without = scores - abs(rule.weight) * holds
        rows = np.flatnonzero(self._train & (without < 0) & (without > -abs(rule.weight)))
        gains = np.where(self._space.task.bearing_out(rule)[rows], 1.0, -1.0)
        conditions = self._polisher(rows).polished(rule.conditions, gains)
        mended = gains @ self._space.truths.of(conditions)[0, rows] - gains @ holds[rows]
        sharper = replace(rule, conditions=conditions)
        return sharper if mended >= _FEWEST_MENDED and self._space.allows(sharper) else rule

    def _among_the_wrong(self, conclusion: str) -> tuple[Search, np.ndarray]:
        """Each case is drawn as surely as the model errs on it (Fithian and Hastie's local case-control sample).

        Where the model is right about the odds, half of those drawn have the conclusion.
        """
        space, rule = self._space, Rule((), conclusion)
        labels, settings = self._space.task.bearing_out(rule), space.settings
        errors = np.abs(labels - expit(self._log_odds(rule))) * self._train
        draws = np.random.PCG64(settings.seed).jumped(3).random_raw(len(errors)) / 2.0**64
        rows = np.flatnonzero(draws * max(errors.sum() / _MOST_CASES, 1) < errors)
        rows = rows[np.argsort(labels[rows], kind="stable")] if len(rows) else space.rows[:1]
        encoding = Encoding(space.task.cases.take(rows), space.encoding.names, MOST_CUTS // 4, tails=True)
        return Search(encoding, settings.max_conditions, settings.beam_width), rows

    def _candidates(self, search: Search, rows: np.ndarray, side: Rule) -> Iterator[Rule]:
        """Rules for this side that stand out among the drawn `rows`, polished on all the cases."""
        space, encoding, labels = self._space, search.encoding, self._space.task.bearing_out(side)
        allowed = encoding.usable(space.settings.not_equal) & ~encoding.about(
            space.task.barred(side.conclusion)
        )
        allowed &= ~space.banned(encoding, side.conclusion, side.against)
        concept = Concept(labels[rows], allowed, space.concepts[side.conclusion].locations)
        concept, everyone = concept.with_margin(self._constants.search_margin), np.ones(len(rows), dtype=bool)
        price = self._constants.spare_cost * space.condition_cost(side.conclusion)
        for conditions in islice(
            covering_rules(search, concept, everyone, float(space.settings.m)), _MOST_RULES
        ):
            covered = all_hold(conditions, encoding.cases)
            counts = Contingency.of(covered, concept.positive, everyone)
            if counts.right < math.exp(_LEAST_WEIGHT) * counts.wrong:
                return
            scores, train = self._log_odds(side), np.flatnonzero(self._train)
            weight = _LEAST_WEIGHT + max(-float(np.median(scores[rows[covered]])), 0)
            gains = gains_of(labels[train], scores[train], weight)
            yield replace(side, conditions=self._polisher(train).polished(conditions, gains, price))

    def _weigh(self, rule: Rule) -> None:
        """Take a rule in if it is strong, and has paid for a search of so many cases."""
        space, constants = self._space, self._constants
        covered, has = space.truths.of(rule.conditions)[0] & self._train, self._space.task.bearing_out(rule)
        labels, scores = has[covered].astype(float), self._log_odds(rule)[covered]
        ridge, zero = np.array([constants.rule_scale**-2]), np.zeros(1)
        weight = fit_weights(
            np.ones((1, len(labels))), labels, scores, ridge, zero, zero, 1e-3
        ).weights.item()
        gain = log_likelihood(labels, scores + weight) - log_likelihood(labels, scores)
        cost = len(rule.conditions) * (
            space.condition_cost(rule.conclusion) + math.log(len(has) / len(space.rows))
        )
        cost += constants.search_margin + self._polisher(space.rows).cost_of_sets(rule.conditions)
        if weight < _LEAST_WEIGHT or gain < cost or len(labels) < space.settings.min_cases:
            return
        place = next((at for at, other in enumerate(self._rules) if other.key == rule.key), None)
        rule = rule if place is None else self._rules[place]
        total = round(rule.weight + (-weight if rule.against else weight), 2)
        quality = round(float(expit(scores + weight).mean()), 3)
        if_unknown = round(total * len(labels) / len(has), 2) + 0.0
        self._put(replace(rule, weight=total, if_unknown=if_unknown, quality=min(quality, 0.999)), place)

    def _put(self, rule: Rule, place: int | None) -> None:
        """In place of another, or else at the end."""
        if place is None:
            self._rules.append(rule)
        elif rule is self._rules[place]:
            return
        else:
            self._scores[rule.conclusion] -= self._added(self._rules[place])
            self._rules[place] = rule
        self._scores[rule.conclusion] += self._added(rule)

    def _added(self, rule: Rule) -> np.ndarray:
        return np.array([0.0, rule.weight, rule.if_unknown]).take(
            as_truth(*self._space.truths.of(rule.conditions))
        )

    def _log_odds(self, rule: Rule) -> np.ndarray:
        """That the rule would be right about each case, as the rules so far have it."""
        scores = self._scores[rule.conclusion]
        if not self._space.task.outcomes.components:
            scores = scores - reduce(
                np.logaddexp, (s for name, s in self._scores.items() if name != rule.conclusion)
            )
        return -scores if rule.against else scores

    def _polisher(self, rows: np.ndarray) -> Polisher:
        settings = self._space.settings
        return Polisher(self._space.task.cases, rows, settings.min_cases, settings.not_equal)
