"""Attributes that the learner is to keep off."""

from dataclasses import dataclass, replace

from abml.errors import AbmlError
from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Forbid(Step):
    kind = "forbid"
    attributes: tuple[str, ...] = key("forbid")
    conclusion: str | None = key("for", default=None)

    def apply(self, state: State) -> State:
        if not self.attributes:
            raise AbmlError("`forbid` is missing or empty", "name an attribute")
        scope = self.conclusion and state.task.outcomes.find_conclusion(self.conclusion)
        return replace(state, task=state.task.forbidding(state.find_attributes(self.attributes), scope))

    @property
    def public(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return f"forbid {', '.join(self.attributes)}" + (f" for {self.conclusion}" if self.conclusion else "")
