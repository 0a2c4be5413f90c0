"""What there is to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from abml.data.cases import Cases
from abml.errors import AbmlError, located_at
from abml.learn.hints import Hints
from abml.rules.argument import Argument
from abml.rules.combine import Outcomes
from abml.rules.condition import Reason
from abml.rules.syntax import parse_reason, split_reasons


@dataclass(frozen=True, eq=False)
class Task:
    cases: Cases
    labels: np.ndarray  # each case's position in `outcomes.classes`
    outcomes: Outcomes
    arguments: tuple[tuple[int, Argument], ...] = ()  # each with the row of its case
    forbidden: frozenset[tuple[str, str | None]] = frozenset()  # attribute, and conclusion or None for all

    @cached_property
    def positive(self) -> np.ndarray:
        """Whether each case (column) has each conclusion (row)."""
        return np.ascontiguousarray(self.outcomes.membership.T[:, self.labels])

    @cached_property
    def argued(self) -> np.ndarray:
        """Whether each case has an argument."""
        argued = np.zeros(len(self.cases), dtype=bool)
        argued[[row for row, _ in self.arguments]] = True
        return argued

    def having(self, conclusion: str) -> np.ndarray:
        """Whether each case has a conclusion."""
        return self.positive[self.outcomes.conclusions.index(conclusion)]

    def label(self, row: int) -> str:
        return self.outcomes.classes[self.labels[row]]

    def take(self, rows: np.ndarray) -> "Task":
        """The task on these rows alone. An argument is left out where its case is."""
        position = np.full(len(self.cases), -1)
        position[rows] = np.arange(len(rows))
        arguments = tuple((int(position[row]), a) for row, a in self.arguments if position[row] >= 0)
        return replace(self, cases=self.cases.take(rows), labels=self.labels[rows], arguments=arguments)

    def forbidding(self, names: Iterable[str], conclusion: str | None) -> "Task":
        return replace(self, forbidden=self.forbidden | {(name, conclusion) for name in names})

    def barred(self, conclusion: str) -> set[str]:
        """The attributes that the learner may not use for a conclusion."""
        return {name for name, scope in self.forbidden if scope in (None, conclusion)}

    def with_argument(
        self,
        row: int,
        conclusion: str | None,
        because: Iterable[str],
        despite: Iterable[str] = (),
        hinted: Iterable[str] = (),
        **stated: Any,
    ) -> "Task":
        """Check an argument against its case. `conclusion` may be None where the case has only one.

        `stated` are the other fields of an `Argument`.
        """
        case = str(self.cases.ids[row])
        reasons, objections, taken = (self._reasons(row, texts) for texts in (because, despite, hinted))
        if not reasons:
            raise AbmlError(f"the argument for {case} gives no reason", "list its reasons under `because`")
        if both := [reason for reason in reasons if reason in objections]:
            raise AbmlError(f"`{both[0]}` stands under both `because` and `despite`", "keep one of them")
        with located_at(conclusion):
            argument = Argument(case, self._conclusion(row, conclusion), reasons, objections, **stated)
        taken += self.hints(row, argument).taken()
        argument = replace(argument, hinted=tuple(reason for reason in reasons if reason in taken))
        return replace(self, arguments=(*self.arguments, (row, argument)))

    def hints(self, row: int, argument: Argument) -> Hints:
        return Hints(
            self.cases, self.having(argument.conclusion), self.barred(argument.conclusion), row, argument
        )

    def _reasons(self, row: int, texts: Iterable[str]) -> tuple[Reason, ...]:
        reasons = []
        for text in texts:
            with located_at(text):
                reasons += [
                    parse_reason(one, self.cases, row) for one in split_reasons(text, self.cases.attributes)
                ]
        return tuple(dict.fromkeys(reasons))

    def _conclusion(self, row: int, typed: str | None) -> str:
        held = self.outcomes.conclusions_of(self.label(row))
        fact = f"{self.cases.ids[row]} is {self.label(row)}"
        if not held:
            raise AbmlError(f"{fact}, which has none of the components", "argue a case that has one")
        choices = f"write `for: {'` or `for: '.join(held)}`"
        if typed is None and len(held) > 1:
            raise AbmlError(f"{fact}, so the argument must say what it is for", choices)
        try:
            conclusion = held[0] if typed is None else self.outcomes.find_conclusion(str(typed))
        except AbmlError as error:
            raise AbmlError(error.cause, choices) from None
        if conclusion not in held:
            raise AbmlError(
                f"{fact}, so it cannot be argued for {conclusion}", f"{choices}, or relabel the case first"
            )
        return conclusion
