"""Which unknown findings could change a case's answer, found by trying their values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.rules.condition import Comparison, Condition
from abml.rules.model import Model, with_sources
from abml.rules.predictions import answer_names
from abml.rules.supposing import cells_meeting, with_findings

_MAGNITUDES = 10.0 ** np.arange(-6, 9.1, 0.25)


@dataclass(frozen=True)
class WhatIf:
    """If these conditions turned out to hold, this would be the answer."""

    conditions: tuple[Condition, ...]
    answer: str
    known: str = ""  # instead of conditions: a number whose every value would do

    def as_json(self) -> dict[str, object]:
        findings = list(map(str, self.conditions)) or [f"{self.known} is known"]
        return {"if": findings, "prediction": self.answer}


def what_ifs(model: Model, case: Cases, min_confidence: float = 0.0) -> list[WhatIf]:
    """Each single finding that would change the answer; then, for each rule, unknowns that would only together."""
    trial = _Trial(model, case, min_confidence)
    present = trial.answers({})[0]
    found: list[WhatIf] = []
    for attribute in unknown_inputs(model, case):
        found += trial.ranges(attribute) if attribute.kind == "number" else trial.categories(attribute)
    found = [what_if for what_if in found if what_if.answer != present]
    alone = {what_if.known or what_if.conditions[0].attribute for what_if in found}
    known = {name: float(column[0]) for name, column in case.columns.items() if not np.isnan(column[0])}
    for rule in model.rules:
        unmet = tuple(condition for condition in rule.conditions if not condition.holds(case)[0])
        if not (cells := cells_meeting(unmet, case.attributes, known)):
            continue
        needs = [with_sources([name], model.derivations) for name in cells]
        if not all(alone & sources for sources in needs) and (answer := trial.answers(cells)[0]) != present:
            found.append(WhatIf(unmet, answer))
    return list(dict.fromkeys(found))


def unknown_inputs(model: Model, case: Cases) -> list[Attribute]:
    return [attribute for attribute in model.inputs if np.isnan(case.columns[attribute.name][0])]


@dataclass(frozen=True)
class _Trial:
    model: Model
    case: Cases
    min_confidence: float

    def answers(self, findings: dict[str, np.ndarray]) -> list[str]:
        truth = self.model.truth(with_findings(self.model, self.case, findings))
        return answer_names(self.model, self.model.probabilities(truth), self.min_confidence)

    def categories(self, attribute: Attribute) -> list[WhatIf]:
        answers = self.answers({attribute.name: np.arange(len(attribute.values), dtype=float)})
        pairs = zip(attribute.values, answers, strict=True)
        return [WhatIf((Comparison(attribute.name, "=", value),), answer) for value, answer in pairs]

    def ranges(self, attribute: Attribute) -> Iterator[WhatIf]:
        """The number line, cut where the answer changes."""
        name, edges = attribute.name, self._edges(attribute.name)
        margin = 1 + np.abs(edges).max()
        between = np.concatenate([[edges[0] - margin], (edges[:-1] + edges[1:]) / 2, [edges[-1] + margin]])
        # Even places are the stretches between edges, and odd places the edges themselves.
        answers = self.answers({name: np.insert(between, np.arange(1, len(between)), edges)})
        for answer, run in groupby(range(len(answers)), answers.__getitem__):
            places, bounds = list(run), []
            first, last = places[0], places[-1]
            if first > 0:
                bounds.append(Comparison(name, ">=" if first % 2 else ">", float(edges[(first - 1) // 2])))
            if last < len(answers) - 1:
                bounds.append(Comparison(name, "<=" if last % 2 else "<", float(edges[last // 2])))
            if first == last and first % 2:
                bounds = [Comparison(name, "=", float(edges[first // 2]))]
            yield WhatIf(tuple(bounds), answer, "" if bounds else name)

    def _edges(self, name: str) -> np.ndarray:
        """Where a condition changes. A formula moves a threshold, so these are found by bisection."""
        stated = np.array([0.0, *self._numbers(name)])
        points = np.unique(np.concatenate([stated, _MAGNITUDES, -_MAGNITUDES]))
        points = np.unique(np.concatenate([points, (points[:-1] + points[1:]) / 2]))
        edges, low, top = [stated], points[:-1], points[1:]
        for _ in range(8):  # two points may have several edges between them
            start = self._sides(name, low)
            differ = (start != self._sides(name, top)).any(axis=0)
            if not differ.any():
                break
            low, top, start = low[differ], top[differ], start[:, differ]
            high = top
            for _ in range(50):
                middle = (low + high) / 2
                same = (self._sides(name, middle) == start).all(axis=0)
                low, high = np.where(same, middle, low), np.where(same, high, middle)
            edges.append(np.array([float(f"{edge:.9g}") for edge in high.round(10)]))
            low = high
        return np.unique(np.concatenate(edges))

    def _numbers(self, name: str) -> Iterator[float]:
        """Those that the attribute may be compared with: in rules, in formulas, and among the case's values."""
        conditions = (c for rule in self.model.rules for c in rule.conditions if name in c.attributes)
        for condition in conditions:
            yield from condition.thresholds_on(name)
            if not condition.thresholds_suffice:
                yield from self._near(condition.thresholds, condition.attributes)
        for derivation in self.model.derivations:
            if derivation.name in self.case.attributes and name in derivation.inputs:
                yield from self._near(derivation.constants, derivation.inputs)

    def _near(self, stated: Sequence[float], inputs: Sequence[str]) -> Iterator[float]:
        """A formula's constants, and the case's values moved by them."""
        constants, cells = [0.0, *stated], [float(self.case.columns[name][0]) for name in inputs]
        known = [cell for cell in cells if not np.isnan(cell)]
        yield from constants
        yield from (round(c + sign * k, 10) for c in known for k in constants[:9] for sign in (1, -1))

    def _sides(self, name: str, cells: np.ndarray) -> np.ndarray:
        """For each test and cell: whether it holds or, of a number, which side of the threshold it is on."""
        cases = with_findings(self.model, self.case, {name: cells})
        places = [place for rule in self.model.rules for c in rule.conditions for place in c.places(cases)]
        return np.nan_to_num(np.array(places, dtype=float), nan=2)
