"""The expert's verdict on the rules' answer for an imagined patient."""

from dataclasses import dataclass, replace

import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, as_number, cell_text, find, find_value
from abml.data.cases import Cases
from abml.errors import AbmlError
from abml.rules.argument import Argument
from abml.rules.condition import Comparison, Condition, Tendency
from abml.rules.rule import Rule
from abml.rules.supposing import imagined
from abml.rules.syntax import parse_reason, split_reasons
from abml.study.file.keys import filled_texts, key
from abml.study.judgement import Judgement
from abml.study.state import State, Step

VERDICTS = ("right", "wrong", "impossible")


@dataclass(frozen=True)
class Judge(Step):
    kind = "probe"
    quotes_values = True
    findings: dict[str, str] = key("probe", hash=False)
    verdict: str = key(reader=lambda part: find(str(part).strip(), VERDICTS, "verdict"))
    label: str = key("is", default="")
    because: tuple[str, ...] = key(reader=lambda part: filled_texts(part, "because"), default=())

    def apply(self, state: State) -> State:
        self._check_keys()
        task, number = state.task, len(state.steps) + 1
        cells = self._cells(state)
        because = self._conditions(imagined([cells], task.cases.attributes, state.derivations), task.cases)
        label, exception = task.outcomes.find_class(self.label.strip()) if self.label else None, None
        if label and self.verdict == "wrong":
            name = f"the probe of step {number}"
            argument = Argument(name, label, because, exactly=True, note=str(self.note), by=str(self.by))
            exception = Rule(because, label, quality=1.0, arguments=(argument,), exception=True)
        judgement = Judgement(number, cells, label, because, exception)
        _check_against_earlier(judgement, state)
        judgement.check_trends(task, "retract the trend, or change the reasons")
        return replace(state, judgements=(*state.judgements, judgement))

    @property
    def public(self) -> str:
        return str(self)

    @property
    def shapes_rules(self) -> bool:
        return self.verdict == "wrong"

    def __str__(self) -> str:
        label = f": it is {self.label}" if self.label else ""
        because = f" because {', '.join(self.because)}" if self.because else ""
        return f"judge a probe {self.verdict}{label}{because}"

    def _check_keys(self) -> None:
        if not self.findings:
            raise AbmlError("the probe has no findings", "write `probe: {name: value, ...}`")
        if self.verdict == "impossible" and self.label:
            raise AbmlError("an impossible probe has no class", "drop `is`")
        if self.verdict != "impossible" and not self.label:
            raise AbmlError("the probe's class is not given", "add `is: CLASS`")
        if self.verdict == "wrong" and not self.because:
            raise AbmlError("no reason is given why the answer is wrong", "list some under `because`")
        if self.verdict == "right" and self.because:
            raise AbmlError("a right answer takes no reasons", "put them under `note`")

    def _cells(self, state: State) -> dict[str, float]:
        sources, cells = {derivation.name: derivation.inputs for derivation in state.derivations}, {}
        for typed, value in self.findings.items():
            name, text = state.find_attribute(typed), cell_text(value)
            attribute = state.task.cases.attributes[name]
            if name in sources:
                fix = f"set {', '.join(sources[name])}"
                raise AbmlError(f"{name} is derived, so a probe cannot set it", fix)
            if name in cells:
                raise AbmlError(f"the probe gives {name} twice", "keep one")
            if text in UNKNOWN_TEXTS and text not in attribute.values:
                continue
            if attribute.kind != "number":
                cells[name] = float(attribute.values.index(find_value(text, attribute)))
            elif (number := as_number(text)) is not None:
                cells[name] = float(number)
            else:
                fix = "write a plain number, such as 2.5"
                raise AbmlError(f"{name} is a number, but `{text}` is not", fix)
        return cells

    def _conditions(self, probe: Cases, real: Cases) -> tuple[Condition, ...]:
        """No case can place a threshold here, so `is high` means the probe's own value or more."""
        together, conditions = replace(probe, ids=pd.Index(["the probe"])).joined(real), []
        for typed in (one for text in self.because for one in split_reasons(text, real.attributes)):
            reason = parse_reason(typed, together, 0)
            if isinstance(reason, Tendency):
                value = real.attributes[reason.attribute].value(reason.measure(probe)[0])
                reason = reason.settled(
                    Comparison(reason.attribute, ">=" if reason.side > 0 else "<=", value)
                )
            assert isinstance(reason, Condition)
            conditions.append(reason)
        return tuple(dict.fromkeys(conditions))


def _check_against_earlier(judgement: Judgement, state: State) -> None:
    """A later exception wins over an earlier one, so this check alone keeps every earlier verdict true."""
    for other in (other for other in state.judgements if other.label != judgement.label):
        step = f"step {other.number}"
        if other.cells == judgement.cells:
            cause = f"{step} judged this same probe to be {other.label or 'impossible'}"
            raise AbmlError(cause, f"retract {step} first")
        if other.label and judgement.exception:
            probe = imagined([other.cells], state.task.cases.attributes, state.derivations)
            if judgement.exception.covers(probe)[0]:
                cause = f"these reasons also hold for the probe of {step}, judged to be {other.label}"
                raise AbmlError(cause, f"add a reason that tells the two apart, or retract {step}")
