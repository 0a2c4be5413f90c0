"""A case that is no longer offered, though it is still learned from."""

from dataclasses import dataclass, replace

from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Skip(Step):
    kind = "skip"
    shapes_rules = False
    case: str = key("skip")

    def apply(self, state: State) -> State:
        return replace(state, skipped=state.skipped | {state.cohort.row_of(self.case)})

    def __str__(self) -> str:
        return f"skip {self.case}"
