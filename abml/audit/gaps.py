"""What the real cases have never shown together with a rule. A forgotten exception can hide only there."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from abml.audit.rule_base import RuleBase
from abml.data.cases import Cases
from abml.rules.condition import Condition
from abml.rules.wording import rule_name
from abml.study.judgement import imagined

MOST_CASES = 5000  # in a longer table, what a sample lacks is rare enough to be worth a probe
_TAILS = ((0.03, "<="), (0.25, "<="), (0.5, ">="), (0.75, ">="), (0.97, ">="))
_PAIR_WEIGHT = 0.9


class Gap(NamedTuple):
    rule: int
    finding: Condition

    def __str__(self) -> str:
        return f"{rule_name(self.rule)} with {self.finding}"


class Gaps:
    """Matrices are findings by cases, or contexts by cases: each rule, and then any case at all."""

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        offered = list(_findings(base))
        self.findings = [finding for finding, _ in offered]
        self._cells = [cell for _, cell in offered]
        self._owners = np.array([finding.attribute for finding in self.findings], dtype=object)
        self._has, self._within = self._read(spread_over(base.cases, MOST_CASES))
        self._share = self._has.mean(axis=1)
        self._counts = self._within.astype(np.float32) @ self._has.T.astype(np.float32)
        # A gap counts double where chance would surely have filled it, or the finding was never seen at all.
        by_chance = (1 - self._share) ** self._within.sum(axis=1, keepdims=True)
        self._unseen = np.where(self._counts > 0, 0, 2 - np.where(self._share > 0, by_chance, 0))
        self._open = self._unseen.copy()

    def close(self, probes: Cases) -> None:
        """These are asked about already, so further probes should look elsewhere."""
        has, within = self._read(probes)
        self._open[within @ has.T] = 0
        self._has, self._within = np.hstack([self._has, has]), np.hstack([self._within, within])

    def gain(self, probes: Cases) -> np.ndarray:
        """How much of the open gaps each would look into."""
        has, within = self._read(probes)
        return (self._open @ has * within).sum(axis=0)

    def filled(self, cells: Mapping[str, float], fixed: Iterable[str], most: int) -> dict[str, float]:
        """The probe with up to `most` further findings: those least seen with its rules, else typical ones."""
        cells, free = dict(cells), ~np.isin(self._owners, list(fixed))
        has, within = (matrix[:, 0] for matrix in self._read(self._case(cells)))
        contexts = np.flatnonzero(within)
        alone, paired = self._open[contexts].max(axis=0), self._pairs(contexts, np.flatnonzero(has))
        while most and free.any():
            best = int(np.where(free, np.maximum(alone, paired) + self._share / 100, -1).argmax())
            tried = {**cells, self._owners[best]: self._cells[best]}
            free[best] = False
            if not self._is_impossible(tried):
                cells, most, free = tried, most - 1, free & (self._owners != self._owners[best])
                paired = np.maximum(paired, self._pairs(contexts, [best]))
        return cells

    def shown_by(self, probe: Cases) -> Iterator[Gap]:
        """The most telling first, one for each attribute; checked on all the real cases."""
        has, within = (matrix[:, 0] for matrix in self._read(probe))
        weights, named = (self._unseen * has * within[:, None])[:-1], set()
        for flat in np.argsort(-weights.ravel(), kind="stable")[: np.count_nonzero(weights)].tolist():
            rule, position = divmod(flat, len(self.findings))
            finding = self.findings[position]
            if (
                finding.attribute not in named
                and not finding.holds(self.base.cases)[self.base.fired[rule]].any()
            ):
                named.add(finding.attribute)
                yield Gap(rule, finding)

    def _pairs(self, contexts: np.ndarray, present: Iterable[int]) -> np.ndarray:
        """For each finding, how strange it is that no case has it with one of these rules and present findings."""
        strangest, others = np.zeros(len(self.findings)), self._has[list(present)]
        for context in contexts if len(others) else ():
            inside = self._within[context]
            has, beside = self._has[:, inside].astype(np.float32), others[:, inside].astype(np.float32)
            by_chance = (1 - has.sum(axis=1) / max(inside.sum(), 1)) ** beside.sum(axis=1, keepdims=True)
            strangest = np.maximum(strangest, ((beside @ has.T == 0) * (1 - by_chance)).max(axis=0))
        return _PAIR_WEIGHT * 2 * strangest**4

    def _case(self, cells: Mapping[str, float]) -> Cases:
        return imagined([cells], self.base.cases.attributes, self.base.derivations)

    def _is_impossible(self, cells: Mapping[str, float]) -> bool:
        if any(j.label is None and j.cells == cells for j in self.base.judgements):
            return True
        if not self.base.impossible:
            return False
        case = self._case(cells)
        return any(combination.holds(case)[0] for combination in self.base.impossible)

    def _read(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        has = np.array([finding.holds(cases) for finding in self.findings], dtype=bool)
        within = np.vstack([self.base.model.fired(cases), np.ones((1, len(cases)), dtype=bool)])
        return has.reshape(len(self.findings), len(cases)), within


def spread_over(cases: Cases, most: int) -> Cases:
    return cases if len(cases) <= most else cases.take(np.linspace(0, len(cases) - 1, most).astype(int))


def _findings(base: RuleBase) -> Iterator[tuple[Condition, float]]:
    """Each category, and each tail of a scale, with the cell that shows it."""
    left_out = {name for name, scope in base.task.forbidden if scope is None} - base.replaced
    left_out |= {derivation.name for derivation in base.derivations}
    for name in sorted(base.cases.attributes.keys() - left_out):
        attribute, column = base.cases.attributes[name], base.cases.columns[name]
        known = column[~np.isnan(column)]
        if attribute.kind != "number":
            yield from ((Condition(name, "=", value), float(p)) for p, value in enumerate(attribute.values))
        elif len(values := np.unique(known)) <= len(_TAILS):
            yield from ((Condition(name, "=", cell), cell) for cell in values.tolist())
        else:
            cells = np.quantile(known, [share for share, _ in _TAILS], method="nearest").tolist()
            tails = zip(_TAILS, cells, strict=True)
            yield from {Condition(name, operator, cell): cell for (_, operator), cell in tails}.items()
