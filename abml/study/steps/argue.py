"""The expert's reasons for a case."""

from dataclasses import dataclass, replace

from abml.learn.stating import with_argument
from abml.rules.privacy import A_CASE
from abml.study.file.keys import key
from abml.study.state import SidedStep, State


@dataclass(frozen=True)
class Argue(SidedStep):
    kind = "argue"
    case: str = key("argue")
    because: tuple[str, ...] = ()
    despite: tuple[str, ...] = ()
    hinted: tuple[str, ...] = ()  # reasons that came from a hint
    exactly: bool = False
    always: bool = False
    counter_examples: tuple[str, ...] = ()  # those that shaped it

    def apply(self, state: State) -> State:
        task = with_argument(
            state.task,
            state.cohort.row_of(self.case),
            self.side,
            self.because,
            self.despite,
            self.hinted,
            exactly=self.exactly,
            always=self.always,
            dodged=self.counter_examples,
            note=str(self.note),
            by=str(self.by),
            step=len(state.steps) + 1,
        )
        return replace(state, task=task)

    @property
    def public(self) -> str:
        return str(replace(self, case=A_CASE))

    @property
    def argued_case(self) -> str:
        return self.case

    @property
    def cases_seen(self) -> tuple[str, ...]:
        return self.counter_examples

    def __str__(self) -> str:
        despite = f", despite {', '.join(self.despite)}" if self.despite else ""
        said = f"argue {self.case}{self.side} because {', '.join(self.because)}{despite}"
        if self.always:
            return f"{said} (always)"
        return f"{said} (exactly)" if self.exactly else said
