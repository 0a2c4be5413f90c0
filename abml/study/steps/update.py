"""The record of a change to the table. `abml update` writes it, along with the study's new fingerprint."""

from dataclasses import dataclass, field

from abml.errors import counted
from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Update(Step):
    kind = "update"
    shapes_rules = False
    is_final = True
    table: str = key("update")  # the file's name
    added: tuple[str, ...] = ()  # to learn from
    sealed: tuple[str, ...] = ()  # added too
    removed: tuple[str, ...] = ()
    removed_sealed: tuple[str, ...] = ()
    corrected: tuple[str, ...] = ()  # each a case and its columns
    reclassified: tuple[str, ...] = ()  # those whose class was, or may have been, what was corrected
    share: float = 0.0  # of new cases, to be sealed
    foreseen: str = field(default="", compare=False)  # how the earlier rules did on those added

    def apply(self, state: State) -> State:
        return state  # the old table is gone, so every step is replayed on the present one

    @property
    def former_cases(self) -> tuple[str, ...]:
        return self.removed + self.removed_sealed

    @property
    def public(self) -> str:
        return str(self)

    def __str__(self) -> str:
        counts = {
            "added to learn from": self.added,
            "added and sealed": self.sealed,
            "removed": self.former_cases,
            "corrected": self.corrected,
        }
        changes = [f"{counted(len(cases), 'case')} {what}" for what, cases in counts.items() if cases]
        return "; ".join(
            filter(None, [f"update the table: {', '.join(changes) or 'the same cases'}", self.foreseen])
        )
