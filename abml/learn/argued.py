"""From an argument to its rule."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from abml.learn.space import Space
from abml.learn.thresholds import OpenReasons
from abml.rules.argument import Argument
from abml.rules.condition import Condition
from abml.rules.rule import Rule


class Arguer:
    """One argument, with all that does not depend on the fold worked out once."""

    def __init__(self, space: Space, row: int, argument: Argument, most_covered: float = 1.0) -> None:
        task = space.task
        self.row, self.argument = row, argument
        self.place = int(np.argmax(space.rows == row))  # of its case among the searched rows
        self.conclusion = task.outcomes.conclusions.index(argument.conclusion)
        self.reasons = OpenReasons(argument.because, task.cases, row, most_covered)
        self._positive = task.positive[self.conclusion]
        is_closed = argument.exactly or argument.always
        self.room = 0 if is_closed else max(0, space.settings.max_conditions - len(argument.because))
        # The learner keeps off what the expert has spoken of, so that the reasons stand as they were given.
        spoken_of = space.table.about(reason.attribute for reason in argument.because + argument.despite)
        self.allowed = space.allowed[self.conclusion] & space.table.true_of(self.place) & ~spoken_of

    def rule(self, train: np.ndarray, m: float) -> Rule:
        """The reasons alone, with any open thresholds fitted to the `train` cases of the task."""
        conditions = self.reasons.settled(train, self._positive, m)
        return Rule(conditions, self.argument.conclusion, arguments=(self.argument,))


def with_additions(rule: Rule, added: tuple[Condition, ...]) -> Rule:
    return replace(rule, conditions=rule.conditions + added, added=added)


def distinct(rules: Iterable[Rule]) -> list[Rule]:
    """Arguments that lead to the same rule share it."""
    found: dict[object, Rule] = {}
    for rule in rules:
        first = found.setdefault(key := (rule.key, frozenset(rule.added)), rule)
        if first is not rule:
            found[key] = replace(first, arguments=first.arguments + rule.arguments)
    return list(found.values())


def as_law(rule: Rule) -> Rule:
    """A law is the expert's word, so nothing is estimated."""
    return replace(rule, quality=1.0, decisive=True) if rule.is_law else rule
