"""A rule that the expert states without a case, as from a guideline."""

from dataclasses import dataclass, replace

from abml.study.file.keys import key
from abml.study.state import State
from abml.study.steps.argue import ReasonedStep


@dataclass(frozen=True)
class StateRule(ReasonedStep):
    kind = "rule"
    because: tuple[str, ...] = key("rule")
    source: str = ""

    def apply(self, state: State) -> State:
        return self._added_to(state, None, source=str(self.source))

    @property
    def public(self) -> str:
        """Without the source, which is free text. The rule itself gives it, unless it names a case."""
        return str(replace(self, source=""))

    def __str__(self) -> str:
        remarks = "; ".join(filter(None, ["always" if self.always else "", self.source]))
        return f"rule {', '.join(self.because)}{self.side}" + (f" ({remarks})" if remarks else "")
