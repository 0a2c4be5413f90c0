"""What there is to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.learn.bans import Bans, Trend, Veto
from abml.learn.hints import Hints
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

    def take(self, rows: np.ndarray) -> "Task":
        """The task on these rows alone. An argument is left out where its case is."""
        position = np.full(len(self.cases), -1)
        position[rows] = np.arange(len(rows))
        moved = ((row if row is None else int(position[row]), argument) for row, argument in self.arguments)
        arguments = tuple((row, argument) for row, argument in moved if row != -1)
        return replace(self, cases=self.cases.take(rows), labels=self.labels[rows], arguments=arguments)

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
