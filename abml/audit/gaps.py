"""What the real cases have never shown together with a rule. A forgotten exception can hide only there."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.audit.constraints import Constraints
from abml.audit.truth_tables import shortened
from abml.data.cases import Cases
from abml.data.likeness import spread_over
from abml.rules.condition import TRUE, Comparison, Condition, all_hold, attributes_of
from abml.rules.rule import rule_name
from abml.study.snapshot import Snapshot
from abml.study.state import State

MOST_CASES = 5000  # in a longer table, what a sample lacks is rare enough to be worth a probe
_TAILS = ((0.03, "<="), (0.25, "<="), (0.5, ">="), (0.75, ">="), (0.97, ">="))
_MOST_PAIRED = 400  # findings, the commonest first
_MOST_PAIRS = 200  # for each rule


class Gap(NamedTuple):
    rule: int
    findings: tuple[Condition, ...]  # one, or two

    def __str__(self) -> str:
        return f"{rule_name(self.rule)} with {' and '.join(map(str, self.findings))}"


class Gaps:
    """A gap is a context and two findings, which may be the same one.

    The contexts are each rule, then the cases that no rule covers, then any case.
    """

    def __init__(self, snapshot: Snapshot, constraints: Constraints) -> None:
        self._snapshot, self._model, self._constraints = snapshot, snapshot.model, constraints
        # The rules' own conditions on one attribute count as findings too, though only the circuit can set them.
        rules = self._model.rules
        offered = {c: np.nan for rule in rules for c in rule.conditions if len(c.attributes) == 1}
        offered.update(_findings(snapshot.state))
        self.findings, self._cells = list(offered), list(offered.values())
        self._owners, self._names = pd.Index([finding.attribute for finding in self.findings]).factorize()
        self._clash = constraints.clashing(self.findings)
        has, within = self._read(spread_over(snapshot.task.cases, MOST_CASES))
        self._share = has.mean(axis=1)
        gaps = [np.hstack([self._singles(has[:, inside]), self._pairs(has[:, inside])]) for inside in within]
        self._context = np.repeat(np.arange(len(gaps)), [part.shape[1] for part in gaps])
        first, second, self._weight = np.hstack(gaps)
        self._first, self._second = first.astype(int), second.astype(int)
        self._open = self._weight.copy()

    def close(self, probes: Cases) -> None:
        """These are asked about already, so further probes should look elsewhere."""
        self._open[self._entered(probes).any(axis=1)] = 0

    def gain(self, probes: Cases) -> np.ndarray:
        """How much of the open gaps each would look into. The power keeps chance gaps from hiding a real one."""
        return self._open**4 @ self._entered(probes)

    def filled(self, cells: Mapping[str, float], fixed: Collection[str], most: int) -> dict[str, float]:
        """The probe with up to `most` further findings: those least seen with its rules, else typical ones."""
        cells = dict(cells)
        free = ~self._names.isin(fixed)[self._owners] & ~np.isnan(self._cells)
        has, within = (matrix[:, 0] for matrix in self._read(self._constraints.patients([cells])))
        own = np.flatnonzero(within[self._context] & (self._open > 0))
        first, second = self._first[own], self._second[own]
        wanted, partner = np.append(first, second), np.append(second, first)
        weight = np.tile(self._open[own], 2)
        while most and free.any():
            worth = np.zeros(len(free))
            # Half a pair is worth starting only if there is room for the other half.
            part = np.where(has[partner] | (partner == wanted), 1, 0.95 * free[partner] * (most > 1))
            np.maximum.at(worth, wanted, weight * part)
            best = int(np.where(free, worth + self._share / 100, -1).argmax())
            tried = {**cells, self.findings[best].attribute: self._cells[best]}
            free[best] = False
            if not self._constraints.rule_out(tried):
                cells, most, has[best] = tried, most - 1, True
                free &= self._owners != self._owners[best]
        return self._squeezed(cells, fixed, most)

    def _squeezed(self, cells: dict[str, float], fixed: Collection[str], most: int) -> dict[str, float]:
        """A number whose orderings leave room for none of its usual values takes the value at their limit."""
        for name in self._names if self._constraints.orderings else ():
            if most and name not in cells and name not in fixed:
                limit = self._constraints.limit(name, cells)
                if limit is not None and not self._constraints.rule_out({**cells, name: limit}):
                    cells[name], most = limit, most - 1
        return cells

    def shown_by(self, probe: Cases) -> Iterator[Gap]:
        """The most telling first, naming no attribute twice; checked on all the real cases."""
        entered = np.flatnonzero(self._entered(probe)[:, 0] & (self._context < len(self._model.rules)))
        real, truth, named = self._snapshot.task.cases, self._snapshot.truth, set[str]()
        for gap in entered[np.argsort(-self._weight[entered], kind="stable")].tolist():
            rule = int(self._context[gap])
            findings = tuple(self.findings[f] for f in dict.fromkeys([self._first[gap], self._second[gap]]))
            names = attributes_of(findings)
            if named.isdisjoint(names) and TRUE not in truth[rule, all_hold(findings, real)]:
                named.update(names)
                yield Gap(rule, findings)

    def _singles(self, has: np.ndarray) -> np.ndarray:
        """Findings that these cases lack. One weighs double if chance cannot explain that, or it was never seen."""
        lacking = np.flatnonzero(~has.any(axis=1))
        share = self._share[lacking]
        by_chance = np.where(share > 0, (1 - share) ** has.shape[1], 0)
        return np.array([lacking, lacking, 2 - by_chance])

    def _pairs(self, has: np.ndarray) -> np.ndarray:
        """Findings that these cases have, but never together, though chance would have made them meet."""
        counts = has.sum(axis=1)
        common = np.argsort(-counts, kind="stable")[: min(_MOST_PAIRED, np.count_nonzero(counts))]
        cells = has[common].astype(np.float32)
        apart = (cells @ cells.T == 0) & (self._owners[common, None] < self._owners[common])
        apart &= ~self._clash[np.ix_(common, common)]
        first, second = (common[side] for side in np.nonzero(apart))
        by_chance = (1 - counts[first] / max(has.shape[1], 1)) ** counts[second]
        weight = 2 * (1 - by_chance) ** len(common)
        best = np.argsort(-weight, kind="stable")[: min(_MOST_PAIRS, np.count_nonzero(weight > 1))]
        return np.array([first[best], second[best], weight[best]])

    def _entered(self, probes: Cases) -> np.ndarray:
        """Gaps by probes."""
        has, within = self._read(probes)
        return within[self._context] & has[self._first] & has[self._second]

    def _read(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        has = np.array([finding.holds(cases) for finding in self.findings], dtype=bool)
        fired = self._model.fired(cases)
        within = np.vstack([fired, ~fired.any(axis=0), np.ones(len(cases), dtype=bool)])
        return has.reshape(len(self.findings), len(cases)), within


def _findings(state: State) -> Iterator[tuple[Condition, float]]:
    """Each category, and each tail of a scale, with the cell that shows it."""
    left_out = {name for name, scope in state.task.forbidden if scope is None} - state.replaced
    left_out |= {derivation.name for derivation in state.derivations}
    for name in sorted(state.task.cases.attributes.keys() - left_out):
        attribute, column = state.task.cases.attributes[name], state.task.cases.columns[name]
        known = column[~np.isnan(column)]
        if attribute.kind != "number":
            yield from ((Comparison(name, "=", value), float(p)) for p, value in enumerate(attribute.values))
        elif len(values := np.unique(known)) <= len(_TAILS):
            yield from ((Comparison(name, "=", cell), cell) for cell in values.tolist())
        else:
            cells = np.quantile(known, [share for share, _ in _TAILS], method="nearest").tolist()
            cells = [shortened(cell, values) for cell in cells]
            tails = zip(_TAILS, cells, strict=True)
            yield from {Comparison(name, operator, cell): cell for (_, operator), cell in tails}.items()
