"""ABCN2: argued rules first, then covering, then weights."""

from collections.abc import Sequence

import numpy as np

from abml.data.formulas import Derivation
from abml.learn.argued import Arguer
from abml.learn.selection import Draft, select
from abml.learn.settings import Settings
from abml.learn.space import Space
from abml.learn.task import Task
from abml.learn.weights import contests
from abml.rules.combine import Combiner
from abml.rules.model import Model, needed_parts
from abml.rules.rule import Rule

DECISIVE_QUALITY = 0.95


def learn(task: Task, settings: Settings, derivations: Sequence[Derivation] = ()) -> Model:
    return Learner(task, settings).model(derivations)


class Learner:
    """Prepares a task once, then learns from all its cases or from any fold."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.space = Space(task, settings)
        self.contests = contests(task.outcomes, self.space.labels)
        self.arguers = [Arguer(self.space, row, argument) for row, argument in task.arguments]

    def model(self, derivations: Sequence[Derivation] = ()) -> Model:
        rules, combiner = self.fit(np.ones(len(self.task.cases), dtype=bool))
        attributes, needed = needed_parts(rules, self.task.cases.attributes, derivations)
        return Model(tuple(rules), combiner, attributes, needed)

    def held_out(self, tests: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each mask, its cases' class probabilities from rules learned on the other cases."""
        return [self._held_out(~test) for test in tests]

    def _held_out(self, train: np.ndarray) -> np.ndarray:
        rules, combiner = self.fit(train)
        cases = self.task.cases
        fired = np.array([rule.covers(cases)[~train] for rule in rules], dtype=bool).reshape(
            len(rules), np.count_nonzero(~train)
        )
        return combiner.probabilities(rules, fired)

    def fit(self, train: np.ndarray) -> tuple[list[Rule], Combiner]:
        space, outcomes = self.space, self.task.outcomes
        among = space.narrow(train)
        same: dict = {}
        for arguer in self.arguers:
            rule = arguer.rule(train, among)
            same.setdefault((rule.conclusion, frozenset(rule.reasons), frozenset(rule.added)), []).append(
                rule
            )
        argued = [Draft(group[0].conclusion, group[0].added, tuple(group)) for group in same.values()]
        rules, intercepts = [], []
        for contest in self.contests:
            drafts, covers, weighing = select(
                space, contest, among, [d for d in argued if d.conclusion in contest.conclusions]
            )
            intercepts += [0.0] * (not outcomes.components) + weighing.intercepts.round(2).tolist()
            measures = space.measure(
                covers,
                np.array([d.conclusion for d in drafts], dtype=np.int64),
                np.array([len(d.codes) for d in drafts], dtype=np.int64),
                among,
            )
            for draft, weight, right, covered, quality in zip(
                drafts, weighing.weights.round(2).tolist(), *measures
            ):
                learned = space.table.decode(draft.codes)
                if weight > 0 or draft.argued:
                    rules.append(
                        Rule(
                            (draft.argued[0].reasons if draft.argued else ()) + learned,
                            outcomes.conclusions[draft.conclusion],
                            round(float(quality), 3),
                            weight,
                            int(right),
                            int(covered - right),
                            tuple(a.argument for a in draft.argued),
                            learned if draft.argued else (),
                            bool(draft.argued and right == covered and quality >= DECISIVE_QUALITY),
                        )
                    )
        return rules, Combiner(outcomes, tuple(intercepts), self.settings.combine)
