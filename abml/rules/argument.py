"""An expert's reasons for or against a conclusion: in one case or, as a stated rule, in any."""

from dataclasses import dataclass, field

import numpy as np

from abml.data.attributes import find
from abml.data.cases import Cases
from abml.data.quoting import quote_name
from abml.errors import AbmlError
from abml.rules.condition import Comparison, Condition, Reason


@dataclass(frozen=True)
class Argument:
    case: str  # empty for a stated rule
    conclusion: str
    because: tuple[Reason, ...]
    despite: tuple[Reason, ...] = ()
    exactly: bool = False  # the learner may neither add conditions nor split it
    note: str = ""
    by: str = ""
    always: bool = False  # a law: the expert's word, not an estimate
    against: bool = False
    source: str = ""  # of a stated rule, such as a guideline
    step: int = field(default=0, compare=False)  # its number in a study
    # What the table lent to it. The learner needs these; a saved model does not keep them.
    hinted: tuple[Reason, ...] = field(default=(), compare=False)  # reasons that a hint offered
    dodged: tuple[str, ...] = field(default=(), compare=False)  # counter-examples that the expert answered

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return self.because + self.despite

    @property
    def is_fixed(self) -> bool:
        """Whether its rule stays as it was stated: neither split into its reasons, nor added to."""
        return self.exactly or self.always

    @property
    def provenance(self) -> tuple[object, ...]:
        """The fields that two equal arguments may differ in."""
        return self.step, self.hinted, self.dodged

    @property
    def stance(self) -> str:
        return stance_words(self.conclusion, self.against)

    @property
    def claim(self) -> str:
        return f"not {self.conclusion}" if self.against else self.conclusion

    def __str__(self) -> str:
        despite = f", despite {', '.join(map(str, self.despite))}" if self.despite else ""
        because = ", ".join(map(str, self.because))
        if not self.case:
            return f"{self.claim} if {because}"
        return f"{self.case} is {self.claim} because {because}{despite}"


def own_value(name: str, cases: Cases, row: int) -> Condition:
    """What a bare name means: this case's own category."""
    name = find(name, cases.attributes, "attribute")
    attribute, column = cases.attributes[name], cases.columns[name]
    _require_known(name, cases, row)
    if attribute.kind == "number" and len(np.unique(column[~np.isnan(column)])) > 2:
        quoted = quote_name(name)
        fix = f"write {quoted} is high, {quoted} is low, or {quoted} >= {attribute.show(column[row])}"
        raise AbmlError(f"{name} is a number, so its name alone is not a reason", fix)
    return Comparison(name, "=", attribute.value(column[row]))


def check_reason(reason: Reason, cases: Cases, row: int) -> None:
    """A reason must be true of its case."""
    if reason.can_be_said_of(cases, row):
        return
    if len(reason.attributes) == 1:
        _require_known(reason.attribute, cases, row)
    cause = f"{cases.ids[row]} has {reason.facts(cases, row)}, so this reason is false of it: {reason}"
    raise AbmlError(cause, "correct or drop the reason")


def _require_known(name: str, cases: Cases, row: int) -> None:
    if np.isnan(cases.columns[name][row]):
        cause = f"{name} is unknown for {cases.ids[row]}, so this reason is false of it"
        raise AbmlError(cause, f"drop the reason, or write {quote_name(name)} is missing")


def stance_words(conclusion: str, against: bool) -> str:
    return f"{'against' if against else 'for'} {conclusion}"
