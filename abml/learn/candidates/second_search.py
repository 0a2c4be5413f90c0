"""What the sample of a long table hides: a second search, among the cases that the model still gets wrong."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

import numpy as np

from abml.learn.candidates.covering import covering_rules
from abml.learn.candidates.polishing import Polisher, gains_of
from abml.learn.constants import MOST_CUTS, MOST_SECOND_CASES, MOST_SECOND_RULES, SATURATED_WEIGHT
from abml.learn.encoded import EncodedTask
from abml.learn.logistic import Observations, Penalty, expit, fit_logistic, log_likelihood
from abml.learn.scores import LogOdds
from abml.rules.condition import all_hold, as_truth
from abml.rules.rule import Rule
from abml.search.beam import Concept, Contingency, Search
from abml.search.encoding import Encoding


class SecondSearch:
    """Amends the rules that were learned from a sample, with all the `train` cases in view."""

    def __init__(
        self,
        encoded: EncodedTask,
        train: np.ndarray,
        rules: list[Rule],
        intercepts: tuple[float, ...],
    ) -> None:
        self._encoded, self._constants, self._train = encoded, encoded.constants, train
        self._rules = list(rules)
        self._counts = encoded.task.counts(np.arange(len(train)))
        conclusions = encoded.task.outcomes.conclusions
        self._scores = {
            name: np.full(len(train), start) for name, start in zip(conclusions, intercepts, strict=True)
        }
        for rule in rules:
            self._scores[rule.conclusion] += self._added(rule)

    def amended(self) -> list[Rule]:
        for rule in list(self._rules):
            if self._is_refuted(rule):
                self._rules.remove(rule)
                self._scores[rule.conclusion] -= self._added(rule)
        # Or the cases between a sample's threshold and the true one would get a rule of their own.
        for place, rule in enumerate(self._rules):
            if abs(rule.weight) >= SATURATED_WEIGHT and not rule.arguments:
                self._put(self._sharpened(rule), place)
        odds = LogOdds(self._encoded.task.outcomes)
        for conclusion in odds.conclusions:
            search, rows = self._among_the_wrong(conclusion)
            sides = [(name, False) for name in odds.sides(conclusion)]
            for name, against in sides if odds.is_shared else [*sides, (conclusion, True)]:
                for rule in self._candidates(search, rows, Rule((), name, against=against)):
                    if self._encoded.allows(rule):
                        self._weigh(rule)
        return self._rules

    def _is_refuted(self, rule: Rule) -> bool:
        """Whether it is a conjunction that the search found by chance: the whole table is likelier without it."""
        if rule.arguments or len(rule.conditions) < 2:
            return False
        covered = self._encoded.truths.of(rule.conditions)[0] & self._train
        data = Observations(
            self._encoded.task.bearing_out(rule)[covered].astype(float), self._counts[covered]
        )
        scores = self._log_odds(rule)[covered]
        return log_likelihood(data, scores - abs(rule.weight)) > log_likelihood(data, scores)

    def _sharpened(self, rule: Rule) -> Rule:
        """With the bounds that get most answers right."""
        holds, scores = self._encoded.truths.of(rule.conditions)[0], self._log_odds(rule)
        without = scores - abs(rule.weight) * holds
        rows = np.flatnonzero(self._train & (without < 0) & (without > -abs(rule.weight)))
        gains = np.where(self._encoded.task.bearing_out(rule)[rows], 1.0, -1.0)
        conditions = self._polisher(rows).polished(rule.conditions, gains)
        mended = gains @ self._encoded.truths.of(conditions)[0, rows] - gains @ holds[rows]
        sharper = replace(rule, conditions=conditions)
        return sharper if mended >= self._constants.fewest_mended and self._encoded.allows(sharper) else rule

    def _among_the_wrong(self, conclusion: str) -> tuple[Search, np.ndarray]:
        """Each case is drawn as surely as the model errs on it (Fithian and Hastie's local case-control sample).

        Where the model is right about the odds, half of those drawn have the conclusion.
        """
        encoded, rule = self._encoded, Rule((), conclusion)
        labels, settings = self._encoded.task.bearing_out(rule), encoded.settings
        errors = np.abs(labels - expit(self._log_odds(rule))) * self._train
        draws = np.random.PCG64(settings.seed).jumped(3).random_raw(len(errors)) / 2.0**64
        rows = np.flatnonzero(draws * max(errors.sum() / MOST_SECOND_CASES, 1) < errors)
        rows = rows[np.argsort(labels[rows], kind="stable")] if len(rows) else encoded.rows[:1]
        encoding = Encoding(encoded.task.cases.take(rows), encoded.encoding.names, MOST_CUTS // 4, tails=True)
        return Search(encoding, settings.max_conditions, settings.beam_width), rows

    def _candidates(self, search: Search, rows: np.ndarray, side: Rule) -> Iterator[Rule]:
        """Rules for this side that stand out among the drawn `rows`, polished on all the cases."""
        encoded, encoding, labels = self._encoded, search.encoding, self._encoded.task.bearing_out(side)
        allowed = encoding.usable(encoded.settings.not_equal) & ~encoding.about(
            encoded.task.barred(side.conclusion)
        )
        allowed &= ~encoded.banned(encoding, side.conclusion, side.against)
        concept = Concept(labels[rows], allowed, encoded.concepts[side.conclusion].locations)
        concept, everyone = concept.with_margin(self._constants.search_margin), np.ones(len(rows), dtype=bool)
        price = self._constants.spare_cost * encoded.search_cost(side.conclusion)
        for conditions in islice(
            covering_rules(search, concept, everyone, float(encoded.settings.m)), MOST_SECOND_RULES
        ):
            covered = all_hold(conditions, encoding.cases)
            counts = Contingency.of(covered, concept.positive, everyone)
            if counts.right < math.exp(self._constants.rare_weight) * counts.wrong:
                return
            scores, train = self._log_odds(side), np.flatnonzero(self._train)
            weight = self._constants.rare_weight + max(-float(np.median(scores[rows[covered]])), 0)
            gains = self._counts[train] * gains_of(
                labels[train], scores[train], weight, self._constants.case_influence
            )
            yield replace(side, conditions=self._polisher(train).polished(conditions, gains, price))

    def _weigh(self, rule: Rule) -> None:
        """Take a rule in if it is strong, and has paid for a search of so many cases.

        A weak one was left out for not being worth reading, and not for being rare.
        """
        encoded, constants = self._encoded, self._constants
        covered = encoded.truths.of(rule.conditions)[0] & self._train
        has = self._encoded.task.bearing_out(rule)
        labels, scores = has[covered].astype(float), self._log_odds(rule)[covered]
        data = Observations(labels, self._counts[covered], scores)
        prior = Penalty(np.eye(1) / constants.rule_scale**2)
        weight = fit_logistic(np.ones((1, len(labels))), data, prior, np.zeros(1), 1e-3).weights.item()
        gain = log_likelihood(data, scores + weight) - log_likelihood(data, scores)
        cost = len(rule.conditions) * (
            encoded.search_cost(rule.conclusion) + math.log(len(has) / len(encoded.rows))
        )
        cost += constants.search_margin + self._polisher(encoded.rows).cost_of_sets(rule.conditions)
        if weight < self._constants.rare_weight or gain < cost or len(labels) < encoded.settings.min_cases:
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
            as_truth(*self._encoded.truths.of(rule.conditions))
        )

    def _log_odds(self, rule: Rule) -> np.ndarray:
        """That the rule would be right about each case, as the rules so far have it."""
        scores = self._scores[rule.conclusion]
        if not self._encoded.task.outcomes.components:
            scores = scores - reduce(
                np.logaddexp, (s for name, s in self._scores.items() if name != rule.conclusion)
            )
        return -scores if rule.against else scores

    def _polisher(self, rows: np.ndarray) -> Polisher:
        settings = self._encoded.settings
        return Polisher(self._encoded.task.cases, rows, settings.min_cases, settings.not_equal)
