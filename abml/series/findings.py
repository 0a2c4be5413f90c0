"""Why a model gave a person its answer, with the evidence marked on the drawings."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from abml.data.attributes import match
from abml.data.cases import Cases
from abml.errors import AbmlError, listing, notify
from abml.progress import doing
from abml.rules.condition import Comparison, Condition
from abml.rules.grounds import UNDECIDED
from abml.rules.model import Model, with_sources
from abml.rules.rule import Rule, rule_name
from abml.series.attributes import RELATIVE
from abml.series.evidence import MARKABLE, mark_spiral
from abml.series.manifest import SUMMARIES, Manifest
from abml.series.people import Person, device_bound, split_name
from abml.series.sentences import sentence
from abml.series.spiral import Spiral

NO_FINDING = "No rule fired for this answer."
_SHARES = np.linspace(1, 0, 51)


@dataclass(frozen=True, eq=False)
class Mark:
    test: str
    measure: str
    points: np.ndarray  # true or false for each of the spiral's measured points
    seconds: list[list[float]]  # when each stretch begins and ends


@dataclass(frozen=True, eq=False)
class Finding:
    """A condition of a rule that fired for the answer, or the failing of a rule for the healthy."""

    rule: str
    weight: float
    condition: Condition
    sentence: str
    marks: list[Mark] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.rule,
            "weight": self.weight,
            "condition": str(self.condition),
            "sentence": self.sentence,
            "marks": [{"test": m.test, "measure": m.measure, "seconds": m.seconds} for m in self.marks],
        }

    def __str__(self) -> str:
        marked = listing(dict.fromkeys(mark.test for mark in self.marks))
        return f"{self.rule:<8}{self.sentence}" + (f" [marked: {marked}]" if marked else "")


@dataclass(frozen=True, eq=False)
class SpiralExplanation:
    case: str
    answer: str
    healthy: bool
    probabilities: dict[str, float]
    findings: list[Finding]  # the weightiest first
    spirals: dict[str, Spiral]
    why: str = ""  # why the answer is "undecided"

    @property
    def headline(self) -> str:
        if self.why:
            return f"{self.case} is {UNDECIDED}: {self.why}."
        return f"{self.case} is classed as {self.answer}, with probability {self.probabilities[self.answer]:.2f}."

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.case,
            "prediction": self.answer,
            "why": self.why,
            "probabilities": self.probabilities,
            "findings": [finding.as_json() for finding in self.findings],
        }

    def __str__(self) -> str:
        lines = [self.headline, *(f"  {finding}" for finding in self.findings)]
        if not (self.findings or self.why):
            lines.append(NO_FINDING)
        if self.healthy:
            lines.append("Nothing is marked on a person classed as healthy.")
        return "\n".join(lines)


@doing("Explaining")
def explain_spirals(model: Model, manifest: Manifest, case: str, healthy: str | None) -> SpiralExplanation:
    """`healthy` is the class on whose drawings nothing is marked, or None where every class is ill."""
    person = Person.listed(manifest, case)
    if not person.spirals:
        reasons = "; ".join(dict.fromkeys(person.left_out.values())) or "no file is listed"
        raise AbmlError(f"{case} has no spiral that can be measured ({reasons})", place=str(manifest.path))
    for test, reason in person.left_out.items():
        notify(f"{case}, {test} is left out: {reason}")
    values = person.attributes()
    row = _model_row(model, values, manifest.passed.loc[[case]], person)
    cases, truth, why = model.read(row)
    probabilities = model.probabilities(truth)
    shares = dict(zip(model.classes, probabilities[0].tolist(), strict=True))
    if why[0]:
        return SpiralExplanation(case, UNDECIDED, False, shares, [], person.spirals, why[0])
    answer = model.classes[model.decide(probabilities)[0]]
    findings = _findings(model, cases, answer, healthy, set(values))
    if answer != healthy:
        _add_marks(findings, model, row, person, values)
    return SpiralExplanation(case, answer, answer == healthy, shares, findings, person.spirals)


def _model_row(model: Model, values: dict[str, float], passed: pd.DataFrame, person: Person) -> pd.DataFrame:
    """The person as the model needs them: measured attributes, and the manifest's columns for the others."""
    needed = [attribute.name for attribute in model.inputs if not match(attribute.name, passed.columns)]
    spiral = [name for name in needed if split_name(name)[1]]
    if model.rules and not spiral:
        raise AbmlError("the model uses no spiral attribute", "learn one with `abml spiral learn`")
    if absent := [name for name in needed if name not in spiral]:
        raise AbmlError(f"the model also needs {listing(absent)}", "add each as a column of the manifest")
    if undrawn := sorted({split_name(name)[0] for name in spiral} - {*person.spirals, *SUMMARIES, ""}):
        notify(f"the model has rules about {listing(undrawn)}; they cannot fire on {listing(person.spirals)}")
    if bound := device_bound(spiral):
        notify(f"the model holds only for the device that it was learned on, since it uses {listing(bound)}")
    return passed.assign(**{name: values.get(name, np.nan) for name in spiral})


def _findings(
    model: Model, cases: Cases, answer: str, healthy: str | None, measured: set[str]
) -> list[Finding]:
    """The weightiest first, and one for each attribute and direction."""
    weighted = model.combiner.method == "pilar"
    conclusions = model.outcomes.conclusions_of(answer)

    def rank(rule: Rule) -> tuple[bool, float, bool]:
        strength = abs(rule.weight) if weighted else rule.quality
        return rule.decisive, strength, (rule.conclusion in conclusions) != rule.against

    findings: dict[Hashable, Finding] = {}
    for position, rule in sorted(enumerate(model.rules), key=lambda pair: rank(pair[1]), reverse=True):
        if rule.weight or rule.arguments or not weighted:
            for name, condition in _reasons(rule_name(position), rule, cases, conclusions, healthy):
                words = sentence(condition, cases, condition.attribute in measured)
                findings.setdefault(condition.shape, Finding(name, abs(rule.weight), condition, words))
    return list(findings.values())


def _reasons(
    name: str, rule: Rule, cases: Cases, conclusions: tuple[str, ...], healthy: str | None
) -> list[tuple[str, Condition]]:
    """What holds of the person and speaks for the answer. Some models know only what health looks like."""
    if (rule.conclusion in conclusions) != rule.against:
        return [(name, condition) for condition in rule.conditions if rule.covers(cases)[0]]
    if not (rule.against or rule.conclusion == healthy):
        return []
    opposites = [c.opposite for c in rule.conditions if isinstance(c, Comparison)]
    return [(f"not {name}", condition) for condition in opposites if condition.holds(cases)[0]]


def _add_marks(
    findings: list[Finding], model: Model, row: pd.DataFrame, person: Person, values: dict[str, float]
) -> None:
    taken = {test: np.zeros(len(spiral.kept), dtype=bool) for test, spiral in person.spirals.items()}
    for finding in findings:
        sources = sorted(with_sources(finding.condition.attributes, model.derivations) & set(values))
        for name, level in _harmless_levels(finding.condition, model, row, sources).items():
            scope, measure = split_name(name)
            plain = measure.removesuffix(RELATIVE)  # a twin has its evidence in the same places
            each = level / len(taken) if scope == "sum" else level
            for test in taken if scope in SUMMARIES else [scope]:
                if (value := values[f"{test}_{measure}"]) > each:
                    spiral = person.spirals[test]
                    points = mark_spiral(spiral, plain, each / value, taken[test])
                    taken[test] |= points
                    if points.any():
                        finding.marks.append(Mark(test, plain, points, spiral.seconds(points)))


def _harmless_levels(
    condition: Condition, model: Model, row: pd.DataFrame, sources: list[str]
) -> dict[str, float]:
    """The attributes whose fall would undo the condition, and to what level. Found by trial, to suit any formula.

    A condition that holds because something is low has no place on the drawing, and gives none.
    """

    def holds(names: list[str]) -> np.ndarray:
        trials = row.iloc[np.zeros(len(_SHARES), dtype=np.intp)].reset_index(drop=True)
        return condition.holds(model.prepare(trials.assign(**{n: trials[n] * _SHARES for n in names})))

    markable = [n for n in sources if n in row and split_name(n)[1].removesuffix(RELATIVE) in MARKABLE]
    needed = sorted(markable, key=lambda name: row[name].iloc[0])
    if not needed or holds(needed).all():
        return {}
    for name in list(needed):
        if not holds([other for other in needed if other != name]).all():
            needed.remove(name)
    share = _SHARES[np.argmin(holds(needed))]
    return {name: share * row[name].iloc[0] for name in needed}
