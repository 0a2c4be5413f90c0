"""How far a rule of the default method can be relied on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from abml.learn.argued import as_law
from abml.learn.columns import Columns, Fold
from abml.learn.constants import Constants
from abml.learn.reference import Reference
from abml.learn.statements import Testimony, search_cost
from abml.rules.rule import Rule


class Appraiser:
    def __init__(
        self, columns: Columns, fold: Fold, heard: Sequence[Testimony], constants: Constants
    ) -> None:
        self.columns, self.space, self.fold, self.constants = columns, columns.space, fold, constants
        self._testimonies = {testimony.arguer.argument: testimony for testimony in heard}

    def with_qualities(self, rules: Sequence[Rule], conclusion: int, reference: Reference) -> list[Rule]:
        """A rule's quality is what the reference model expects of its cases, each left out of learning.

        Their own labels would flatter it, since the rule or its reasons were picked for those.
        """
        space, train, rows = self.space, self.fold.train, self.fold.real_rows
        chances = expit(reference.left_out + space.sampling_shift(train, conclusion))
        stands_for = 1 / space.kept_shares(train, conclusion).take(space.positive[conclusion, rows])
        appraised = []
        for rule in rules:
            covered = self.columns.of(rule.conditions).holds[rows]
            chance = np.average(chances[covered], weights=stands_for[covered]) if covered.any() else 0.5
            is_for = rule.conclusion == space.task.outcomes.conclusions[conclusion] and not rule.against
            appraised.append(replace(rule, quality=round(float(chance if is_for else 1 - chance), 3)))
        return appraised

    def with_decisive(self, rules: Sequence[Rule]) -> list[Rule]:
        """Weights alone would drown an expert who states laws, since cases that only one law explains are rare."""
        records = {position: self._record(rule) for position, rule in enumerate(rules) if rule.arguments}
        clean = sum(not wrong for _, wrong, _ in records.values())
        marked = list(rules)
        for position, (right, wrong, base_rate) in records.items():
            rule = rules[position]
            if not wrong and base_rate < 1:
                unpicked = right - self._picked(rule, base_rate)
                # The expert's other rules give the odds that this is a law, and each case that it gets right adds.
                odds = clean / (len(records) - clean + 1) * (unpicked + 1) * (1 - base_rate)
                if unpicked >= self.constants.decisive_cases and odds >= self.constants.decisive_odds:
                    quality = round((unpicked + 1) / (unpicked + 2), 3)
                    rule = replace(rule, quality=min(quality, 0.999), decisive=True)
            marked[position] = as_law(rule)
        return marked

    def _record(self, rule: Rule) -> tuple[int, int, float]:
        """Right and wrong among all the training cases, and the share of those that have its conclusion."""
        task, train = self.space.task, self.fold.train
        positive = task.positive[task.outcomes.conclusions.index(rule.conclusion)] & train
        covered = rule.covers(task.cases) & train
        right = int(np.count_nonzero(covered & positive))
        return right, int(covered.sum()) - right, float(positive.sum() / train.sum())

    def _picked(self, rule: Rule, base_rate: float) -> float:
        """How many of its right cases are owed to the way in which the rule was made."""
        testimony = self._testimonies[rule.arguments[0]]
        cost = testimony.cost + search_cost(
            self.space.locations[testimony.arguer.conclusion, len(rule.added)]
        )
        # The first reason brought its own case, and each further one may have been given to dodge a counter-example.
        # The best of `exp(cost)` tries has a run of right cases by luck.
        return len(rule.arguments[0].because) + cost / -math.log(base_rate)
