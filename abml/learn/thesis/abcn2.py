"""ABCN2 as Groznik's thesis defines it: argued rules first, then covering, then PILAR's weights."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from abml.learn.candidates.covering import covering_rules
from abml.learn.constants import Constants
from abml.learn.encoded import EncodedTask
from abml.learn.expert.arguments import EncodedArgument, as_law
from abml.learn.logistic import prior_log_odds
from abml.learn.records import Learned
from abml.learn.scores import LogOdds
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.learn.thesis.pilar import pilar
from abml.rules.rule import Rule
from abml.search.beam import Contingency


class ThesisMethod:
    def __init__(self, task: Task, settings: Settings) -> None:
        self.encoded, self._m = EncodedTask(task, settings, Constants()), float(settings.m)
        self._arguments = [EncodedArgument(self.encoded, row, argument) for row, argument in task.arguments]
        for _, argument in task.arguments:
            settings.require_weighable(argument)

    def fit(self, train: np.ndarray, to_be_read: bool) -> Learned:
        """From the `train` cases of the task, and their arguments."""
        encoded, task, among = self.encoded, self.encoded.task, train[self.encoded.rows]
        rules = _distinct(self._argued(one, train) for one in self._arguments if one.is_heard(train))
        for name, concept in encoded.concepts.items():
            left = among.copy()
            for rule in rules:
                if rule.conclusion == name and not rule.against:
                    left &= ~(rule.covers(encoded.cases) & concept.positive)
            found = covering_rules(encoded.search, concept, left, self._m)
            rules += filter(encoded.allows, (Rule(conditions, name) for conditions in found))
        # Whatever was searched, qualities and weights come from all the training cases.
        covers = [rule.covers(task.cases) for rule in rules]
        rules = [self._with_quality(rule, cover, train) for rule, cover in zip(rules, covers, strict=True)]
        odds = LogOdds(task.outcomes)
        if encoded.settings.combine == "pilar":
            positive = {name: task.having(name)[train] for name in encoded.concepts}
            weighed, intercepts = pilar(rules, [cover[train] for cover in covers], positive, odds)
            rules = [rule for rule in weighed if rule.weight or rule.arguments]
        else:
            intercepts = [prior_log_odds(task.having(name)[train]) for name in odds.conclusions]
        rules = [as_law(replace(rule, quality=round(rule.quality, 3))) for rule in rules]
        rules = self._with_stand_ins(rules) if to_be_read else rules
        stated = [replace(rule, arguments=(argument,)) for rule in rules for argument in rule.arguments]
        return Learned(rules, odds.intercepts(intercepts), stated)

    def _argued(self, argument: EncodedArgument, train: np.ndarray) -> Rule:
        rule = argument.rule(train, self._m)
        return argument.extended(rule, rule.covers(self.encoded.cases), train[self.encoded.rows], self._m)

    def _with_quality(self, rule: Rule, covered: np.ndarray, train: np.ndarray) -> Rule:
        """Only conditions that the learner chose count as searched."""
        location = self.encoded.concepts[rule.conclusion].locations[len(rule.learners_part)]
        counts = Contingency.of(covered, self.encoded.task.bearing_out(rule), train)
        return replace(rule, quality=counts.quality(self._m, location))

    def _with_stand_ins(self, rules: list[Rule]) -> list[Rule]:
        """Name, for each argued rule that adds nothing, a rule that counts and covers all its cases."""
        is_weighted, covers = self.encoded.settings.combine == "pilar", self.encoded.truths.of
        for position, rule in enumerate(rules):
            if rule.arguments and not (rule.decisive or (is_weighted and rule.weight)):
                able = (
                    peer
                    for peer in rules
                    if peer is not rule and peer.stance == rule.stance and not peer.stand_in
                    if (peer.weight or peer.decisive if is_weighted else peer.quality >= rule.quality)
                    if covers(peer.conditions)[0, covers(rule.conditions)[0]].all()
                )
                rules[position] = replace(rule, stand_in=str(max(able, key=lambda r: r.quality, default="")))
        return rules


def _distinct(rules: Iterable[Rule]) -> list[Rule]:
    """Arguments that lead to the same rule share it."""
    found: dict[object, Rule] = {}
    for rule in rules:
        first = found.setdefault(key := (rule.key, frozenset(rule.added)), rule)
        if first is not rule:
            found[key] = replace(first, arguments=first.arguments + rule.arguments)
    return list(found.values())
