"""Another class for a case. The table is not changed."""

from dataclasses import dataclass, replace

from abml.errors import AbmlError, located_at
from abml.rules.privacy import A_CASE
from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Relabel(Step):
    kind = "relabel"
    case: str = key("relabel")
    to: str = key()

    def apply(self, state: State) -> State:
        task, row = state.task, state.cohort.row_of(self.case)
        with located_at(self.to):
            label = task.outcomes.find_class(self.to)
        if label != state.cohort.task.label(row):
            state.require_class_as_it_was(row)
        for argued_row, argument in task.arguments:
            has_it = argument.conclusion in task.outcomes.conclusions_of(label)
            if argued_row == row and has_it == argument.against:
                cause = f"{argument.case} is argued {argument.stance}, which does not fit {label}"
                raise AbmlError(cause, "retract that argument first")
        labels = task.labels.copy()
        labels[row] = task.outcomes.classes.index(label)
        return replace(state, task=replace(task, labels=labels))

    @property
    def public(self) -> str:
        return str(replace(self, case=A_CASE))

    def __str__(self) -> str:
        return f"relabel {self.case} to {self.to}"
