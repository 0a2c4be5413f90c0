"""An argument in the making. Nothing of it is saved until it is accepted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from abml.rules.condition import Reason


@dataclass(frozen=True)
class Draft:
    case: str
    conclusion: str
    because: tuple[Reason, ...] = ()
    despite: tuple[Reason, ...] = ()
    exactly: bool = False
    always: bool = False
    note: str = ""
    met: tuple[str, ...] = ()  # counter-examples that have stood beside the case
    hinted: tuple[Reason, ...] = ()  # reasons given after a hint had named their attribute

    def step(self) -> dict[str, object]:
        return {
            "argue": self.case,
            "for": self.conclusion,
            "because": [str(reason) for reason in self.because],
            "despite": [str(reason) for reason in self.despite],
            "hinted": [str(reason) for reason in self.because if reason in self.hinted],
            "exactly": self.exactly or "",
            "always": self.always or "",
        }

    def adding(self, because: Iterable[Reason] = (), despite: Iterable[Reason] = ()) -> "Draft":
        """A reason takes the place of an earlier one that bounds its attribute on the same side."""
        fors, againsts = ({reason.shape: reason for reason in new} for new in (because, despite))
        return replace(
            self,
            because=tuple(({r.shape: r for r in self.because if r.shape not in againsts} | fors).values()),
            despite=tuple(({r.shape: r for r in self.despite if r.shape not in fors} | againsts).values()),
        )

    def without(self, reasons: Iterable[Reason]) -> "Draft":
        gone = set(reasons)
        return replace(
            self,
            because=tuple(reason for reason in self.because if reason not in gone),
            despite=tuple(reason for reason in self.despite if reason not in gone),
        )

    def __str__(self) -> str:
        return f"{self.case} because {', '.join(map(str, self.because))}"

    def noting(self, words: str) -> "Draft":
        return replace(self, note=f"{self.note} {words}".strip())
