"""What no patient can be: as the expert says, or against an order that two numbers keep in every real case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from abml.data.cases import Cases
from abml.data.quoting import quote_name
from abml.rules.condition import Condition, attributes_of
from abml.rules.model import with_sources
from abml.rules.supposing import imagined
from abml.study.impossible import Combination
from abml.study.state import State

ALPHA = 0.05  # for all the pairs of a table together
_GLANCE = 100  # cases, which are enough to dismiss nearly every pair


class Ordering(NamedTuple):
    """`low` never exceeds `high`, as age at diagnosis never exceeds age."""

    low: str
    high: str


class Constraints:
    """Makes imagined patients for a study, and tells which are impossible."""

    def __init__(self, state: State) -> None:
        self._attributes, self._derivations = state.task.cases.attributes, state.derivations
        self._judged_impossible = [j.cells for j in state.judgements if j.label is None]
        self.combinations = state.impossible
        derived = {derivation.name for derivation in state.derivations}
        numbers = [name for name, a in self._attributes.items() if a.kind == "number" and name not in derived]
        self.orderings = find_orderings(state.task.cases, numbers)

    def patients(self, rows: Sequence[Mapping[str, float]]) -> Cases:
        return imagined(rows, self._attributes, self._derivations)

    def rule_out(self, cells: Mapping[str, float]) -> bool:
        if cells in self._judged_impossible:
            return True
        if any(cells.get(low, -np.inf) > cells.get(high, np.inf) for low, high in self.orderings):
            return True
        if not self.combinations:
            return False
        patient = self.patients([cells])
        return any(combination.holds(patient)[0] for combination in self.combinations)

    def limit(self, name: str, cells: Mapping[str, float]) -> float | None:
        """The least that a number can be beside these cells, or else the most."""
        floors = [cells[low] for low, high in self.orderings if high == name and low in cells]
        ceilings = [cells[high] for low, high in self.orderings if low == name and high in cells]
        return max(floors) if floors else min(ceilings, default=None)

    def bearing_on(self, names: set[str]) -> list[Combination]:
        """The impossible combinations that a choice of these attributes could run into, however indirectly."""
        breaches = [
            Combination.parse([f"{quote_name(low)} > {quote_name(high)}"], self._attributes)
            for low, high in self.orderings
        ]
        rest = {
            c: with_sources(attributes_of(c.conditions), (*self._derivations, *c.formulas))
            for c in (*self.combinations, *breaches)
        }
        blank, bearing = self.patients([{}]), []
        while touching := [c for c, read in rest.items() if read & names or c.holds(blank)[0]]:
            bearing += touching
            names = names.union(*map(rest.pop, touching))
        return bearing

    def clashing(self, findings: Sequence[Condition]) -> np.ndarray:
        """Findings by findings: whether the two together would break an ordering."""
        ends = [dict.fromkeys(self._attributes, end) for end in (-np.inf, np.inf)]
        extremes = imagined(ends, self._attributes, ())
        floors, ceilings = np.full((2, len(findings)), np.nan)
        for position, finding in enumerate(findings):
            # They bound a lone attribute on each side where it fails far out.
            if finding.thresholds and finding.thresholds_suffice and len(finding.attributes) == 1:
                bounds = min(finding.thresholds), max(finding.thresholds)
                floors[position], ceilings[position] = np.where(finding.holds(extremes), np.nan, bounds)
        owners = np.array([finding.attribute for finding in findings], dtype=object)
        clash = np.zeros((len(findings), len(findings)), dtype=bool)
        for low, high in self.orderings:
            lows, highs = owners == low, owners == high
            clash[np.ix_(lows, highs)] = floors[lows, None] > ceilings[highs]
        return clash | clash.T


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
    while True:
        rest = set(obeyed) - found
        implied = {o for o in rest if any((o.low, n) in found and (n, o.high) in found for n in names)}
        if not implied:
            return tuple(sorted(found))
        found |= implied


def _obeyed_despite_overlap(low: np.ndarray, high: np.ndarray) -> bool:
    return bool(np.fmax.reduce(low) > np.fmin.reduce(high) and not (low > high).any())


def _by_chance(low: np.ndarray, high: np.ndarray) -> float:
    """The share of all ways to pair these values that keep the order. The largest `low` picks its partner first."""
    known = ~np.isnan(low + high)
    left = np.arange(known.sum(), 0, -1)
    too_small = np.searchsorted(np.sort(high[known]), np.sort(low[known])[::-1])
    return float(np.prod(1 - too_small / left))
