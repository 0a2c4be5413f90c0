"""Taking a step back. It stays in the record."""

from dataclasses import dataclass, replace

from abml.errors import AbmlError
from abml.study.file.keys import key
from abml.study.state import State, Step, steps_in_force


@dataclass(frozen=True)
class Retract(Step):
    kind = "retract"
    shapes_rules = False
    number: int = key("retract")

    def apply(self, state: State) -> State:
        if not 1 <= self.number <= len(state.steps):
            raise AbmlError(f"there is no earlier step {self.number}", "count the steps from 1")
        if self.number not in state.in_force:
            raise AbmlError(f"step {self.number} is already retracted")
        refolded = State.start(state.cohort)
        for number, step in steps_in_force((*state.steps, self)).items():
            try:
                if not step.cancels:
                    refolded = replace(refolded, steps=state.steps[: number - 1]).after(step)
            except AbmlError as error:
                cause = f"without step {self.number}, step {number} fails ({error.cause})"
                raise AbmlError(cause, f"retract step {number} first") from None
        return refolded

    @property
    def public(self) -> str:
        return str(self)

    @property
    def cancels(self) -> int:
        return self.number

    def __str__(self) -> str:
        return f"retract step {self.number}"
