"""Taking a step back. It stays in the record."""

from dataclasses import dataclass

from abml.errors import AbmlError
from abml.study.file.keys import key
from abml.study.state import State, Step, refolded


@dataclass(frozen=True)
class Retract(Step):
    kind = "retract"
    shapes_rules = False
    number: int = key("retract")
    edit: bool = False  # the next step takes its place, and until then nothing changes

    def apply(self, state: State) -> State:
        self.check(state)
        return (
            state
            if self.edit
            else refolded(state.cohort, (*state.steps, self), f"without step {self.number}")
        )

    def check(self, state: State) -> None:
        if not 1 <= self.number <= len(state.steps):
            raise AbmlError(f"there is no earlier step {self.number}", "count the steps from 1")
        if (step := state.steps[self.number - 1]).is_final:
            raise AbmlError(f"step {self.number} is an `{step.kind}`, which cannot be undone", "make another")
        if self.number not in state.in_force:
            raise AbmlError(f"step {self.number} is already retracted")

    @property
    def awaits_next(self) -> bool:
        return self.edit

    @property
    def public(self) -> str:
        return str(self)

    @property
    def cancels(self) -> int:
        return self.number

    def __str__(self) -> str:
        return f"retract step {self.number}" + (", for the next to take its place" if self.edit else "")
