"""Cases that are supposed, not observed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.rules.condition import Condition, all_hold, attributes_of
from abml.rules.model import Model

_MOST_TRIED = 4096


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
    conditions: Sequence[Condition], attributes: Mapping[str, Attribute], known: Mapping[str, float] = {}
) -> dict[str, np.ndarray] | None:
    """A cell for each attribute that is not `known`, so that all the conditions hold; None if none are found."""
    cells: dict[str, np.ndarray] = {}
    for group in tied(condition.attributes for condition in conditions):
        own = [condition for condition in conditions if group.issuperset(condition.attributes)]
        names = attributes_of(own)
        levels = [np.array([known[n]]) if n in known else _levels(attributes[n], own, known) for n in names]
        tried = dict(zip(names, _choices(levels), strict=True))
        passing = all_hold(own, Cases(attributes, tried, pd.RangeIndex(len(tried[names[0]]))))
        if not passing.any():
            return None
        cells |= {name: tried[name][passing][:1] for name in names if name not in known}
    return cells


def tied(sets: Iterable[Iterable[str]]) -> list[set[str]]:
    """The sets, with all that overlap merged."""
    groups: list[set[str]] = []
    for names in map(set, sets):
        groups = [g for g in groups if not g & names] + [names.union(*(g for g in groups if g & names))]
    return groups


def every_choice(lists: Sequence[np.ndarray]) -> np.ndarray:
    """A row for each list and a column for each combination. `np.meshgrid` stops at 32 or 64 lists."""
    *strides, count = np.cumprod([1, *map(len, lists)])
    rows = [own[np.arange(count) // stride % len(own)] for own, stride in zip(lists, strides, strict=True)]
    return np.reshape(rows, (len(lists), count))


def _choices(levels: list[np.ndarray]) -> np.ndarray:
    """All, or a sample in which each leans high or low: chance alone would never give 25 signs of 30."""
    if len(levels) == 1 or math.prod(map(len, levels)) <= _MOST_TRIED:
        return every_choice(levels)
    random = np.random.RandomState(0)
    leanings = random.random_sample(_MOST_TRIED)
    return np.array([np.sort(own)[random.binomial(len(own) - 1, leanings)] for own in levels])


def _levels(attribute: Attribute, conditions: list[Condition], known: Mapping[str, float]) -> np.ndarray:
    """The cells worth trying: for a number, the thresholds and then numbers a last digit away from them."""
    own = [condition for condition in conditions if attribute.name in condition.attributes]
    gap = [np.nan] if any(condition.asks_for_gaps for condition in own) else []
    if attribute.kind != "number":
        return np.append(np.arange(len(attribute.values), dtype=float), gap)
    numbers = [edge for condition in own for edge in condition.thresholds_on(attribute.name)]
    for formula in (condition for condition in own if not condition.thresholds_suffice):
        beside = [known[name] for name in formula.attributes if name in known]
        numbers += [*(attribute.range or ()), *beside, *formula.thresholds, 0.0]
    edges = np.array(numbers)
    places = next((p for p in range(15) if (edges.round(p) == edges).all()), 15)
    near = [(edges + sign * 10.0**-p).round(p) for p in (places, places + 1) for sign in (1, -1)]
    return pd.unique(np.concatenate([edges, *near, gap]))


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
