"""What there is to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.learn.expert.bans import Bans, Trend, Veto
from abml.learn.expert.hints import Hints
from abml.rules.argument import Argument
from abml.rules.combine import Outcomes
from abml.rules.condition import Condition
from abml.rules.rule import Rule


@dataclass(frozen=True, eq=False)
class Task:
    cases: Cases
    labels: np.ndarray  # each case's position in `outcomes.classes`
    outcomes: Outcomes
    arguments: tuple[tuple[int | None, Argument], ...] = ()  # each with the row of its case, if it has one
    forbidden: frozenset[tuple[str, str | None]] = frozenset()  # attribute, and conclusion or None for all
    banned: tuple[Trend | Veto, ...] = ()
    derivations: tuple[Derivation, ...] = ()  # of the attributes that were added to the cases
    groups: np.ndarray | None = None  # whose row each case is, where people have several

    @cached_property
    def bans(self) -> Bans:
        return Bans(self.banned, self.cases, self.derivations, self.outcomes)

    @cached_property
    def positive(self) -> np.ndarray:
        """Whether each case (column) has each conclusion (row)."""
        return np.ascontiguousarray(self.outcomes.membership.T[:, self.labels])

    @cached_property
    def argued(self) -> np.ndarray:
        """Whether each case has an argument."""
        argued = np.zeros(len(self.cases), dtype=bool)
        argued[[row for row, _ in self.arguments if row is not None]] = True
        return argued

    def having(self, conclusion: str) -> np.ndarray:
        """Whether each case has a conclusion."""
        return self.positive[self.outcomes.conclusions.index(conclusion)]

    def bearing_out(self, claim: Rule | Argument) -> np.ndarray:
        """Whether it would be right about each case."""
        return self.having(claim.conclusion) != claim.against

    def label(self, row: int) -> str:
        return self.outcomes.classes[self.labels[row]]

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How much evidence each of these rows is, among them: 1 over Kish's design effect for its group."""
        if self.groups is None:
            return np.ones(len(rows))
        people = pd.factorize(self.groups[rows])[0]
        likeness = _intraclass_correlation(self.labels[rows], people)
        return 1 / (1 + (np.bincount(people)[people] - 1) * likeness)

    def take(self, rows: np.ndarray) -> "Task":
        """The task on these rows alone. An argument is left out where its case is."""
        position = np.full(len(self.cases), -1)
        position[rows] = np.arange(len(rows))
        moved = ((row if row is None else int(position[row]), argument) for row, argument in self.arguments)
        arguments = tuple((row, argument) for row, argument in moved if row != -1)
        cases, groups = self.cases.take(rows), None if self.groups is None else self.groups[rows]
        return replace(self, cases=cases, labels=self.labels[rows], arguments=arguments, groups=groups)

    def forbidding(self, names: Iterable[str], conclusion: str | None) -> "Task":
        return replace(self, forbidden=self.forbidden | {(name, conclusion) for name in names})

    def barred(self, conclusion: str) -> set[str]:
        """The attributes that the learner may not use for a conclusion."""
        return {name for name, scope in self.forbidden if scope in (None, conclusion)}

    def hints(self, row: int, argument: Argument) -> Hints:
        def is_allowed(condition: Condition) -> bool:
            return not self.bans.broken_trend([condition], argument.conclusion, argument.against)

        barred = self.barred(argument.conclusion)
        return Hints(self.cases, self.bearing_out(argument), barred, is_allowed, row, argument)


def _intraclass_correlation(labels: np.ndarray, people: np.ndarray) -> float:
    """1 if each person's rows have one class, and 0 if they differ as often as strangers' do."""
    sizes = np.bincount(people)
    alike = np.bincount(pd.factorize(people * (labels.max() + 1) + labels)[0])
    pairs, differing = sizes @ (sizes - 1), sizes @ sizes - alike @ alike
    by_chance = 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()
    return max(1 - differing / (pairs * by_chance), 0) if differing else 1.0
