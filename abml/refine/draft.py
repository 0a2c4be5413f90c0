"""An argument in the making. Nothing of it is saved until it is accepted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from abml.learn.expert.stating import Side
from abml.rules.argument import Argument
from abml.rules.condition import Reason


@dataclass(frozen=True)
class Draft:
    case: str  # empty for a rule that needs none
    conclusion: str
    against: bool = False
    because: tuple[Reason, ...] = ()
    despite: tuple[Reason, ...] = ()
    exactly: bool = False
    always: bool = False
    note: str = ""
    met: tuple[str, ...] = ()  # counter-examples that have stood beside the case
    hinted: tuple[Reason, ...] = ()  # reasons given after a hint had named their attribute
    source: str = ""
    edits: int | None = None  # the step whose place it will take

    @classmethod
    def of(cls, argument: Argument) -> "Draft":
        """To edit an argument that was saved."""
        same = {name: getattr(argument, name) for name in vars(argument) if name in cls.__dataclass_fields__}
        return cls(**same, met=argument.dodged, edits=argument.step)

    def step(self) -> dict[str, object]:
        side, because = Side(self.conclusion, self.against).as_keys(), list(map(str, self.because))
        hinted = [str(reason) for reason in self.because if reason in self.hinted]
        if not self.case:
            return {
                "rule": because,
                **side,
                "source": self.source,
                "hinted": hinted,
                "always": self.always or "",
            }
        return {
            "argue": self.case,
            **side,
            "because": because,
            "despite": [str(reason) for reason in self.despite],
            "hinted": hinted,
            "exactly": self.exactly or "",
            "always": self.always or "",
        }

    @property
    def title(self) -> str:
        return f"argument for {self.case}" if self.case else "rule"

    @property
    def claim(self) -> str:
        return f"{'not ' if self.against else ''}{self.conclusion}"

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
        because = ", ".join(map(str, self.because))
        return f"{self.case} because {because}" if self.case else f"{self.claim} if {because}"

    def noting(self, words: str) -> "Draft":
        return replace(self, note=f"{self.note} {words}".strip())
