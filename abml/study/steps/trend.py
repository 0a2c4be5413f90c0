"""The one direction in which an attribute may count."""

from dataclasses import dataclass, replace

from abml.learn.expert.stating import with_trend
from abml.study.file.keys import key
from abml.study.state import SidedStep, State


@dataclass(frozen=True)
class StateTrend(SidedStep):
    kind = "trend"
    attribute: str = key("trend")

    def apply(self, state: State) -> State:
        task = with_trend(state.task, self.attribute, self.side)
        for judgement in state.judgements:
            judgement.check_trends(task, f"retract step {judgement.number} first")
        return replace(state, task=task)

    @property
    def public(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return f"trend {self.attribute}{self.side}"
