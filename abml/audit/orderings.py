"""Pairs of numbers that keep their order in every real case, as age at diagnosis and age do."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.data.quoting import quote_name
from abml.rules.condition import Comparison, Condition
from abml.study.impossible import Combination

ALPHA = 0.05  # for all the pairs of a table together
_GLANCE = 100  # cases, which are enough to dismiss nearly every pair


class Ordering(NamedTuple):
    """`low` never exceeds `high`."""

    low: str
    high: str

    def broken_by(self, cells: Mapping[str, float]) -> bool:
        return cells.get(self.low, -np.inf) > cells.get(self.high, np.inf)

    def breach(self, attributes: Mapping[str, Attribute]) -> Combination:
        text = f"{quote_name(self.low)} > {quote_name(self.high)}"
        formula = Derivation.parse(Attribute(f"({text})"), text, attributes)
        return Combination((Comparison(formula.name, "=", "true"),), (formula,))


def find_orderings(cases: Cases, names: Sequence[str]) -> tuple[Ordering, ...]:
    """Among these numbers, the orders that chance cannot explain, and those that follow from them."""
    glance = np.array([cases.columns[name][:_GLANCE] for name in names])
    obeyed = [
        Ordering(low, names[other])
        for low, row in zip(names, glance, strict=True)
        for other in np.flatnonzero(~(row > glance).any(axis=1)).tolist()
        if names[other] != low and _obeyed_despite_overlap(cases.columns[low], cases.columns[names[other]])
    ]
    pairs = len(names) * (len(names) - 1)
    found = {o for o in obeyed if _by_chance(cases.columns[o.low], cases.columns[o.high]) < ALPHA / pairs}
    while implied := {
        o for o in set(obeyed) - found if any((o.low, n) in found and (n, o.high) in found for n in names)
    }:
        found |= implied
    return tuple(sorted(found))


def _obeyed_despite_overlap(low: np.ndarray, high: np.ndarray) -> bool:
    return bool(np.fmax.reduce(low) > np.fmin.reduce(high) and not (low > high).any())


def _by_chance(low: np.ndarray, high: np.ndarray) -> float:
    """The share of all ways to pair these values that keep the order. The largest `low` picks its partner first."""
    known = ~np.isnan(low + high)
    left = np.arange(known.sum(), 0, -1)
    too_small = np.searchsorted(np.sort(high[known]), np.sort(low[known])[::-1])
    return float(np.prod(1 - too_small / left))


def clashing(findings: Sequence[Condition], orderings: Sequence[Ordering]) -> np.ndarray:
    """Findings by findings: whether the two together would break an ordering."""
    owners = np.array([finding.attribute for finding in findings], dtype=object)
    floors, ceilings = (
        np.array([f.thresholds[0] if f.operator in bounding and f.thresholds else np.nan for f in findings])
        for bounding in (("=", ">", ">="), ("=", "<", "<="))
    )
    clash = np.zeros((len(findings), len(findings)), dtype=bool)
    for low, high in orderings:
        lows, highs = owners == low, owners == high
        clash[np.ix_(lows, highs)] = floors[lows, None] > ceilings[highs]
    return clash | clash.T
