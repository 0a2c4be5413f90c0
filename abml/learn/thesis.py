"""ABCN2 as Groznik's thesis defines it: argued rules first, then covering, then PILAR's weights."""

from dataclasses import replace

import numpy as np

from abml.learn.arguments import Arguer, as_law, distinct
from abml.learn.covering import covering_rules
from abml.learn.pilar import pilar
from abml.learn.settings import Settings
from abml.learn.space import Space
from abml.learn.task import Task
from abml.learn.weights import LogOdds, prior_log_odds
from abml.rules.rule import Rule
from abml.search.beam import Contingency


class ThesisMethod:
    def __init__(self, task: Task, settings: Settings) -> None:
        self.space, self.m = Space(task, settings, exhaustive=True), float(settings.m)
        self.arguers = [Arguer(self.space, row, argument) for row, argument in task.arguments]
        for _, argument in task.arguments:
            settings.require_weighable(argument)

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task."""
        space, task, m, among = self.space, self.space.task, self.m, train[self.space.rows]
        rules = distinct(self._argued(arguer, train) for arguer in self.arguers if arguer.is_heard(train))
        for name, concept in space.concepts.items():
            left = among.copy()
            for rule in rules:
                if rule.conclusion == name and not rule.against:
                    left &= ~(rule.covers(space.cases) & concept.positive)
            found = (Rule(conditions, name) for conditions in covering_rules(space.search, concept, left, m))
            rules += filter(space.allows, found)
        # Whatever was searched, qualities and weights come from all the training cases.
        covers = [rule.covers(task.cases) for rule in rules]
        rules = [self._with_quality(rule, cover, train) for rule, cover in zip(rules, covers, strict=True)]
        odds = LogOdds(task.outcomes)
        if space.settings.combine == "pilar":
            positive = {name: task.having(name)[train] for name in space.concepts}
            weighed, intercepts = pilar(rules, [cover[train] for cover in covers], positive, odds)
            rules = [rule for rule in weighed if rule.weight or rule.arguments]
        else:
            intercepts = [prior_log_odds(task.having(name)[train]) for name in odds.conclusions]
        rules = [as_law(replace(rule, quality=round(rule.quality, 3))) for rule in rules]
        return rules, odds.intercepts(intercepts)

    def _argued(self, arguer: Arguer, train: np.ndarray) -> Rule:
        rule = arguer.rule(train, self.m)
        return arguer.extended(rule, rule.covers(self.space.cases), train[self.space.rows], self.m)

    def _with_quality(self, rule: Rule, covered: np.ndarray, train: np.ndarray) -> Rule:
        """Only conditions that the learner chose count as searched."""
        searched = len(rule.added if rule.arguments else rule.conditions)
        location = self.space.concepts[rule.conclusion].locations[searched]
        counts = Contingency.of(covered, self.space.task.bearing_out(rule), train)
        return replace(rule, quality=counts.quality(self.m, location))
