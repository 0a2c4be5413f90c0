"""A rule that the expert states without a case, as from a guideline."""

from dataclasses import dataclass, replace

from abml.learn.stating import with_argument
from abml.study.file.keys import key
from abml.study.state import SidedStep, State


@dataclass(frozen=True)
class StateRule(SidedStep):
    kind = "rule"
    because: tuple[str, ...] = key("rule")
    source: str = ""
    hinted: tuple[str, ...] = ()  # conditions that came from a hint
    always: bool = False
    counter_examples: tuple[str, ...] = ()  # those that shaped it

    def apply(self, state: State) -> State:
        task = with_argument(
            state.task,
            None,
            self.side,
            self.because,
            hinted=self.hinted,
            source=str(self.source),
            always=self.always,
            dodged=self.counter_examples,
            note=str(self.note),
            by=str(self.by),
            step=len(state.steps) + 1,
        )
        return replace(state, task=task)

    @property
    def public(self) -> str:
        """Without the source, which is free text. The rule itself gives it, with any id masked."""
        return str(replace(self, source=""))

    @property
    def cases_seen(self) -> tuple[str, ...]:
        return self.counter_examples

    def __str__(self) -> str:
        remarks = "; ".join(filter(None, ["always" if self.always else "", self.source]))
        return f"rule {', '.join(self.because)}{self.side}" + (f" ({remarks})" if remarks else "")
