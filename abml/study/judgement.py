"""What the expert said of imagined patients, and the exceptions that follow. A probe is never a case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, as_number, cell_text, find, find_value
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.errors import AbmlError
from abml.learn.task import Task
from abml.rules.argument import HIGH, Argument
from abml.rules.condition import Condition
from abml.rules.model import Model, needed_parts
from abml.rules.rule import Rule
from abml.rules.syntax import parse_reason, split_reasons
from abml.study.steps import Judge


@dataclass(frozen=True, eq=False)
class Judgement:
    number: int  # of its step
    step: Judge
    cells: Mapping[str, float]  # raw attributes; the others are unknown
    label: str | None  # the probe's class, unless it is impossible
    because: tuple[Condition, ...]

    @property
    def exception(self) -> Rule | None:
        if self.step.verdict != "wrong" or self.label is None:
            return None
        name, step = f"the probe of step {self.number}", self.step
        argument = Argument(name, self.label, self.because, exactly=True, note=step.note, by=step.by)
        return Rule(self.because, self.label, quality=1.0, arguments=(argument,), exception=True)


@dataclass(frozen=True)
class Retest:
    """A judged probe, put to the rules again."""

    judgement: Judgement
    answer: str

    @property
    def passed(self) -> bool:
        return self.answer == self.judgement.label

    def as_json(self) -> dict[str, object]:
        judgement = self.judgement
        return {"step": judgement.number, "is": judgement.label, "answer": self.answer, "passed": self.passed}

    def __str__(self) -> str:
        judged = f"The probe of step {self.judgement.number} was judged to be {self.judgement.label}"
        return f"{judged}, {'and' if self.passed else 'but'} the rules answer {self.answer}."


def imagined(
    rows: Sequence[Mapping[str, float]],
    attributes: Mapping[str, Attribute],
    derivations: Iterable[Derivation],
) -> Cases:
    """Cases with these raw cells, and whatever derives from them."""
    columns = {name: np.array([row.get(name, np.nan) for row in rows], dtype=float) for name in attributes}
    cases = Cases(attributes, columns, pd.RangeIndex(len(rows)))
    for derivation in derivations:
        cases = derivation.extend(cases)
    return cases


def retests(
    judgements: Sequence[Judgement],
    model: Model,
    attributes: Mapping[str, Attribute],
    derivations: Iterable[Derivation],
) -> list[Retest]:
    """The probes judged right or wrong, as regression tests."""
    tests = [judgement for judgement in judgements if judgement.label]
    probes = imagined([test.cells for test in tests], attributes, derivations)
    answers = model.decide(model.probabilities(model.truth(probes)))
    return [Retest(test, model.classes[answer]) for test, answer in zip(tests, answers, strict=True)]


def retest_summary(results: Sequence[Retest]) -> str:
    if not results:
        return "No probe has been judged right or wrong yet."
    return (
        f"Judged probes that the rules answer as judged: {sum(r.passed for r in results)} of {len(results)}."
    )


def judged(
    step: Judge, number: int, task: Task, derivations: Sequence[Derivation], earlier: Sequence[Judgement]
) -> Judgement:
    """Check a judgement against its probe, and against those before it."""
    attributes = task.cases.attributes
    cells = _cells(step.findings, attributes, derivations)
    because = _reasons(step.because, imagined([cells], attributes, derivations), task.cases)
    judgement = Judgement(
        number, step, cells, task.outcomes.find_class(step.label) if step.label else None, because
    )
    others = [other for other in earlier if other.label != judgement.label]
    for other in others:
        if other.cells == cells:
            cause = f"step {other.number} judged this same probe to be {other.label or 'impossible'}"
            raise AbmlError(cause, f"retract step {other.number} first")
    # A later exception wins over an earlier one, so this check alone keeps every earlier verdict true.
    others = [other for other in others if other.label]
    if others and (exception := judgement.exception):
        overturned = exception.covers(imagined([other.cells for other in others], attributes, derivations))
        if overturned.any():
            other = others[overturned.argmax()]
            raise AbmlError(
                f"these reasons also hold for the probe of step {other.number}, which was judged to be {other.label}",
                f"add a reason that tells the two apart, or retract step {other.number}",
            )
    return judgement


def _cells(
    findings: Iterable[tuple[str, str]],
    attributes: Mapping[str, Attribute],
    derivations: Sequence[Derivation],
) -> dict[str, float]:
    sources, cells = {derivation.name: derivation.inputs for derivation in derivations}, {}
    for typed, value in findings:
        name = find(typed if typed in attributes else typed.strip("`"), attributes, "attribute")
        attribute, text = attributes[name], cell_text(value)
        if name in sources:
            raise AbmlError(f"{name} is derived, so a probe cannot set it", f"set {', '.join(sources[name])}")
        if name in cells:
            raise AbmlError(f"the probe gives {name} twice", "keep one")
        if text in UNKNOWN_TEXTS and text not in attribute.values:
            continue
        cell = (
            as_number(text)
            if attribute.kind == "number"
            else attribute.values.index(find_value(text, attribute))
        )
        if cell is None:
            raise AbmlError(f"{name} is a number, but `{text}` is not", "write a plain number, such as 2.5")
        cells[name] = float(cell)
    return cells


def _reasons(texts: Sequence[str], probe: Cases, real: Cases) -> tuple[Condition, ...]:
    """No case can place a threshold here, so `is high` means the probe's own value or more."""
    if not texts:
        return ()
    columns = {name: np.concatenate([probe.columns[name], real.columns[name]]) for name in real.attributes}
    together = Cases(real.attributes, columns, pd.Index(["the probe"]).append(real.ids))
    conditions = []
    for typed in (one for text in texts for one in split_reasons(text, real.attributes)):
        reason = parse_reason(typed, together, 0)
        if not isinstance(reason, Condition):
            attribute, cell = real.attributes[reason.attribute], float(columns[reason.attribute][0])
            value = cell if attribute.kind == "number" else attribute.show(cell)
            reason = Condition(attribute.name, ">=" if reason.operator == HIGH else "<=", value)
        conditions.append(reason)
    return tuple(dict.fromkeys(conditions))


def with_exceptions(
    model: Model, exceptions: Sequence[Rule], task: Task, derivations: Sequence[Derivation]
) -> Model:
    """The learned model with the exceptions last, each counted on the real cases."""
    if not exceptions:
        return model
    rules = list(model.rules)
    for exception in exceptions:
        labels = task.labels[exception.covers(task.cases)]
        right = int((labels == model.classes.index(exception.conclusion)).sum())
        rules.append(replace(exception, right=right, wrong=len(labels) - right))
    attributes, needed = needed_parts(rules, task.cases, derivations)
    return replace(model, rules=tuple(rules), attributes=attributes, derivations=needed)
