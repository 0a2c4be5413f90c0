"""A remark that changes nothing."""

from dataclasses import dataclass

from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Note(Step):
    kind = "note"
    shapes_rules = False
    note: str = key()

    def apply(self, state: State) -> State:
        return state

    def __str__(self) -> str:
        return "note"
