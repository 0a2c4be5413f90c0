"""From an argument to its rule."""

from dataclasses import replace

import numpy as np

from abml.learn.encoded import EncodedTask
from abml.learn.expert.thresholds import OpenReasons
from abml.rules.argument import Argument
from abml.rules.condition import Condition, attributes_of
from abml.rules.rule import Rule


class EncodedArgument:
    """One argument, with all that does not depend on the fold worked out once."""

    def __init__(
        self, encoded: EncodedTask, row: int | None, argument: Argument, most_covered: float = 1.0
    ) -> None:
        self.row, self.argument, self._encoded = row, argument, encoded
        self.places = np.flatnonzero(encoded.rows == row)  # of its case, if any, among the searched rows
        self.reasons = OpenReasons(argument.because, encoded.task.cases, row, most_covered)
        is_closed = argument.is_fixed or row is None
        self._room = 0 if is_closed else max(0, encoded.settings.max_conditions - len(argument.because))
        concept = encoded.concept(argument.conclusion, argument.against)
        # The learner keeps off what the expert has spoken of, so that the reasons stand as they were given.
        allowed = concept.allowed & ~encoded.encoding.about(attributes_of(argument.reasons))
        for place in self.places.tolist():
            allowed &= encoded.encoding.true_of(place)
        self.concept = concept._replace(allowed=allowed)

    def is_heard(self, train: np.ndarray) -> bool:
        """An argument is left out of learning where its case is."""
        return self.row is None or bool(train[self.row])

    def rule(self, train: np.ndarray, m: float) -> Rule:
        """The reasons alone, with any open thresholds fitted to the `train` cases of the task."""
        return self.rule_of(self.reasons.settled(train, self._encoded.task.bearing_out(self.argument), m))

    def rule_of(self, conditions: tuple[Condition, ...]) -> Rule:
        argument = self.argument
        return Rule(conditions, argument.conclusion, arguments=(argument,), against=argument.against)

    def extended(
        self, rule: Rule, covered: np.ndarray, among: np.ndarray, m: float, margin: float = 0.0
    ) -> Rule:
        """With the conditions, if any, that raise its corrected quality `among` these searched cases."""
        if not self._room:
            return rule
        concept = self.concept.with_margin(margin)
        added = self._encoded.search.best_conditions(concept, among, covered, m, self._room)
        if not added:
            return rule
        longer = replace(rule, conditions=rule.conditions + added, added=added)
        return longer if self._encoded.allows(longer) else rule


def as_law(rule: Rule) -> Rule:
    """A law is the expert's word, so nothing is estimated."""
    return replace(rule, quality=1.0, decisive=True) if rule.is_law else rule
