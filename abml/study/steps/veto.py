"""A rule that the learner may not make, whatever its thresholds."""

from dataclasses import dataclass, replace

from abml.learn.expert.stating import with_veto
from abml.study.file.keys import key
from abml.study.state import SidedStep, State


@dataclass(frozen=True)
class StateVeto(SidedStep):
    kind = "veto"
    quotes_values = True
    conditions: tuple[str, ...] = key("veto")

    def apply(self, state: State) -> State:
        return replace(state, task=with_veto(state.task, self.conditions, self.side))

    @property
    def public(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return f"veto {', '.join(self.conditions)}{self.side}"
