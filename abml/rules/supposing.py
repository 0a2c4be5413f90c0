"""Cases that are supposed, not observed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.rules.condition import Condition, all_hold, attributes_of
from abml.rules.model import Model


def imagined(
    rows: Sequence[Mapping[str, float]],
    attributes: Mapping[str, Attribute],
    derivations: Iterable[Derivation],
) -> Cases:
    """Cases with these cells, and whatever derives from them. The rest is unknown."""
    columns = {name: np.array([row.get(name, np.nan) for row in rows], dtype=float) for name in attributes}
    return extended(Cases(attributes, columns, pd.RangeIndex(len(rows))), derivations)


def with_findings(model: Model, case: Cases, findings: Mapping[str, np.ndarray]) -> Cases:
    """Copies of one case, each with its own cells for some attributes. What derives from those follows."""
    count = len(next(iter(findings.values()), [0]))
    copies = case.take([0] * count)
    following = [d for d in model.derivations if d.name in case.attributes and d.name not in findings]
    return extended(replace(copies, columns={**copies.columns, **findings}), following)


def cells_meeting(
    conditions: Sequence[Condition], attributes: Mapping[str, Attribute]
) -> dict[str, np.ndarray] | None:
    """For each attribute, one cell that passes its conditions; None where they contradict each other."""
    cells = {}
    for name in attributes_of(conditions):
        own = [condition for condition in conditions if name in condition.attributes]
        tried = np.append(_round_cells(attributes[name], own), np.nan)
        passing = tried[all_hold(own, Cases(attributes, {name: tried}, pd.RangeIndex(len(tried))))]
        if not len(passing):
            return None
        cells[name] = passing[:1]
    return cells


def _round_cells(attribute: Attribute, conditions: list[Condition]) -> np.ndarray:
    """The thresholds, then numbers a last digit away from them."""
    if attribute.kind != "number":
        return np.arange(len(attribute.values), dtype=float)
    edges = np.array([edge for condition in conditions for edge in condition.thresholds])
    places = next((p for p in range(15) if (edges.round(p) == edges).all()), 15)
    near = [(edges + sign * 10.0**-p).round(p) for p in (places, places + 1) for sign in (1, -1)]
    return np.concatenate([edges, *near])


def invented_case(model: Model) -> Cases:
    """Made from the rules alone, so it is nobody: it meets the strongest rules that can fire together."""
    ranked = sorted(model.learned.rules, key=lambda rule: (-rule.weight, -rule.quality))
    if not model.outcomes.components:  # classes exclude each other, so a mixture would be implausible
        ranked = [rule for rule in ranked if rule.conclusion == ranked[0].conclusion]
    leaders = {rule.conclusion: rule for rule in reversed(ranked)}
    chosen: list[Condition] = []
    taken = 0
    for rule in sorted(ranked, key=lambda rule: rule is not leaders[rule.conclusion]):
        if taken < 3 and cells_meeting([*chosen, *rule.conditions], model.attributes) is not None:
            chosen, taken = [*chosen, *rule.conditions], taken + 1
    blank = imagined([{}], model.attributes, ())
    return with_findings(model, blank, cells_meeting(chosen, model.attributes) or {})
