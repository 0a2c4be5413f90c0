"""What a projection may choose from, at what prices, and the rules that its choice stands for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.arguments import distinct
from abml.learn.projection import Candidates
from abml.learn.reference import Question
from abml.learn.searched import Searched
from abml.learn.statements import Testimony, statements
from abml.learn.weights import INTERCEPT_RIDGE
from abml.rules.rule import Rule

_FREE, _FIRST = 0.01, 0.999  # shares of a price: next to nothing, and just enough to win a tie
_LEAST_RIDGE = 0.001  # for a rule that has paid for its search, and needs no help from others


class ScoreFit:
    """One score, from its reference model to its rules."""

    def __init__(self, question: Question, heard: Sequence[Testimony]) -> None:
        fold, sides = question.fold, question.sides
        self._question, self._fold, self._sides = question, fold, sides
        self.labels = question.labels
        own = [(one, sides[one.conclusion] * one.sign) for one in heard if one.conclusion in sides]
        versions = [question.argued_rules(testimony) for testimony, _ in own]
        fitted = [
            searched for rules in versions for searched in rules if searched.cost or searched.rule.added
        ]
        self.reference = question.reference(statements(own, fold) if own else None, fitted)
        self.whole = _whole_rules(versions, self.reference.rules)
        self._columns = [fold.columns.of(rule.conditions) for rule in self.whole]

    def candidates(self) -> Candidates:
        fold, constants, space = self._fold, self._fold.constants, self._fold.space
        values = np.array([np.ones(len(fold.columns.cases)), *(column.values for column in self._columns)])
        values = values.take(fold.rows, axis=1)
        leanings = (values[1:, : fold.real] @ (self.labels - self.labels.mean())).tolist()
        whole = np.full((2, len(values)), np.inf)
        for place, (rule, leaning) in enumerate(zip(self.whole, leanings, strict=True), 1):
            side = self.direction(rule)
            whole[0 if side > 0 else 1, place] = self._length(rule, side * leaning)
        # A reader needs the rules of all components at once.
        readings, rows = len(space.task.outcomes.components) or 1, len(fold.rows)
        price = constants.price * readings**2 + constants.noise_price * self.reference.emptiness / fold.real
        prices = np.hstack([whole, self._question.singles.lengths]) * (price * rows / space.settings.detail)

        ridges = np.full(prices.shape[1], constants.ridge)
        ridges[1 : len(values)] = [constants.ridge if rule.arguments else _LEAST_RIDGE for rule in self.whole]
        ridges *= rows / fold.real
        ridges[0] = INTERCEPT_RIDGE
        return Candidates(values, fold.signs.table, prices, ridges, constants.patience, constants.trial_price)

    def rules(self, weights: dict[int, float]) -> tuple[list[Rule], float]:
        """From the weights by candidate: rules and intercept, rounded as they are printed, for that is the model."""
        intercept, rules = weights.pop(0), []
        found = [
            (rule, weights.pop(place, 0.0), column.share)
            for place, (rule, column) in enumerate(zip(self.whole, self._columns, strict=True), 1)
        ]
        for candidate, weight in weights.items():
            rule, share = self._question.singles.rule(candidate - len(self.whole) - 1, weight > 0)
            found.append((rule, weight, share))
        for rule, weight, share in found:
            weight = round(-abs(weight) if rule.against else abs(weight), 2)
            if weight:
                rules.append(replace(rule, weight=weight, if_unknown=round(weight * share, 2) + 0.0))
                intercept -= self._sides[rule.conclusion] * weight * share
            elif rule.arguments:
                rules.append(rule)
        return rules, intercept

    def rule(self, candidate: int, raises: bool) -> Rule:
        """What a candidate stands for, as yet with no weight."""
        if candidate <= len(self.whole):
            return self.whole[candidate - 1]
        return self._question.singles.rule(candidate - len(self.whole) - 1, raises)[0]

    def direction(self, rule: Rule) -> int:
        """1 if the rule raises the score, and -1 if it lowers it."""
        return self._sides[rule.conclusion] * (-1 if rule.against else 1)

    def _length(self, rule: Rule, leaning: float) -> float:
        """A whole rule's price, in conditions."""
        if not rule.arguments:
            return _FIRST * len(rule.conditions)
        if leaning < 1e-9:  # by itself it points the other way, or nowhere
            return self._fold.constants.contrary_price
        # The reader has the expert's rules anyway, so as far as they are trusted they come free.
        return min(max(1 - self.reference.trust, _FREE), _FIRST**2)


def _whole_rules(versions: Sequence[list[Searched]], believed: Sequence[Searched]) -> list[Rule]:
    """Each argument's rule, with the learner's additions only if they are believed; then the learner's own."""
    keys = {searched.rule.key for searched in believed}
    argued = distinct((own[-1] if own[1:] and own[-1].rule.key in keys else own[0]).rule for own in versions)
    if keys:
        keys -= {rule.key for rule in argued}
    return argued + [s.rule for s in believed if not s.rule.arguments and s.rule.key in keys]
