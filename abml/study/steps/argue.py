"""The expert's reasons for a case."""

from dataclasses import dataclass, replace
from typing import Any

from abml.learn.expert.stating import with_argument
from abml.rules.privacy import A_CASE
from abml.study.file.keys import key
from abml.study.state import SidedStep, State


@dataclass(frozen=True, kw_only=True)
class ReasonedStep(SidedStep):
    """What gives the learner an argument."""

    quotes_values = True
    because: tuple[str, ...] = ()
    hinted: tuple[str, ...] = ()  # reasons that came from a hint
    always: bool = False
    counter_examples: tuple[str, ...] = ()  # those that shaped it

    @property
    def cases_seen(self) -> tuple[str, ...]:
        return self.counter_examples

    def _added_to(self, state: State, row: int | None, **own: Any) -> State:
        task = with_argument(
            state.task,
            row,
            self.side,
            self.because,
            hinted=self.hinted,
            always=self.always,
            dodged=self.counter_examples,
            note=str(self.note),
            by=str(self.by),
            step=len(state.steps) + 1,
            **own,
        )
        state.cohort.header.settings.require_weighable(task.arguments[-1][1])
        return replace(state, task=task)


@dataclass(frozen=True)
class Argue(ReasonedStep):
    kind = "argue"
    case: str = key("argue")
    despite: tuple[str, ...] = ()
    exactly: bool = False

    def apply(self, state: State) -> State:
        row = state.cohort.row_of(self.case)
        if self.side.conclusion is None:
            state.require_class_as_it_was(row)
        return self._added_to(state, row, despite=self.despite, exactly=self.exactly)

    @property
    def public(self) -> str:
        return str(replace(self, case=A_CASE))

    @property
    def argued_case(self) -> str:
        return self.case

    def __str__(self) -> str:
        despite = f", despite {', '.join(self.despite)}" if self.despite else ""
        said = f"argue {self.case}{self.side} because {', '.join(self.because)}{despite}"
        if self.always:
            return f"{said} (always)"
        return f"{said} (exactly)" if self.exactly else said
