"""A rule base as a circuit: conditions are its inputs, rules its gates, and the answer its output.

After Dolinina and Kuzmin. A test makes one fault visible: the answer changes if a rule fails to fire,
or fires without one of its conditions. Weighted rules often back each other up, so that no fault of a single
one shows. There a joint test serves: the answer changes if the finding does, in all the rules that read it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.audit.constraints import Constraints
from abml.audit.truth_tables import truth_tables
from abml.data.cases import Cases
from abml.data.formulas import extended
from abml.rules.condition import FALSE, TRUE, Condition, as_truth, truth_of_each
from abml.rules.rule import rule_name
from abml.rules.supposing import every_choice
from abml.study.snapshot import Snapshot

MOST_LISTED = 4096
_TWINS = 3
_PARENTS, _CHILDREN, _GENERATIONS = 32, 12, 25


class Target(NamedTuple):
    """A rule that decides by firing or, with `failing`, by lacking that condition alone."""

    rule: int
    failing: Condition | None = None
    jointly: bool = False

    def __str__(self) -> str:
        name = rule_name(self.rule)
        return f"{name} would fire if {self.failing}" if self.failing else f"{name} fires"


@dataclass(frozen=True, eq=False)
class Found:
    choices: np.ndarray  # an option of each truth table (row) for each patient (column), least strained first
    certain: bool  # if there is none: nothing was left untried

    def __bool__(self) -> bool:
        return self.choices.shape[1] > 0


class Circuit:
    def __init__(self, snapshot: Snapshot) -> None:
        state = snapshot.state
        self.model, self.constraints = snapshot.model, Constraints(state)
        self.random = np.random.RandomState(state.cohort.header.settings.seed)
        barred = self.constraints.bearing_on(self.model.used)
        self._formulas = tuple({formula.name: formula for c in barred for formula in c.formulas}.values())
        gates = [rule.conditions for rule in self.model.rules] + [c.conditions for c in barred]
        self.conditions = list(dict.fromkeys(condition for gate in gates for condition in gate))
        self._position = {condition: position for position, condition in enumerate(self.conditions)}
        self._wiring = np.array([self._mask(gate) for gate in gates], dtype=np.float32)
        self._wiring = self._wiring.reshape(len(gates), len(self.conditions))
        real, derivations = extended(state.task.cases, self._formulas), state.derivations + self._formulas
        ordered = {name for pair in self.constraints.orderings for name in pair}
        self.tables = truth_tables(self.conditions, real, derivations, ordered, self.random)
        self.targets = [
            Target(position, failing)
            for position, rule in enumerate(self.model.rules)
            for failing in (None, *dict.fromkeys(rule.conditions))
        ]

    def possible(self, true: Iterable[Condition], false: Iterable[Condition] = ()) -> Found:
        """Patients for whom these conditions hold, and those do not."""
        return self._search(self._mask(true), self._mask(false), None)

    def reaching(self, target: Target, deciding: bool = True) -> Found:
        return self._search(*self._needs(target), target if deciding else None)

    def realise(self, choices: np.ndarray) -> list[dict[str, float]]:
        """Raw cells for each patient."""
        columns: dict[str, np.ndarray] = {}
        for table, options in zip(self.tables, choices, strict=True):
            columns |= table.realise(options, self.random)
        rows = np.array(list(columns.values())).reshape(len(columns), choices.shape[1]).T.tolist()
        patients = (zip(columns, row, strict=True) for row in rows)
        return [{name: cell for name, cell in cells if not math.isnan(cell)} for cells in patients]

    def strain(self, choices: np.ndarray) -> np.ndarray:
        parts = (table.strain[options] for table, options in zip(self.tables, choices, strict=True))
        return sum(parts, np.zeros(choices.shape[1]))

    def tested_by(self, cases: Cases, targets: Sequence[Target]) -> np.ndarray:
        """Whether each target (row) is met by each case (column)."""
        cases, met = extended(cases, self._formulas), np.zeros((len(targets), len(cases)), dtype=bool)
        truth = truth_of_each(([condition] for condition in self.conditions), cases)
        for row, target in enumerate(targets):
            true, false = self._needs(target)
            poised = (truth[true] == TRUE).all(axis=0) & (truth[false] != TRUE).all(axis=0)
            if poised.any():
                met[row, poised] = self._undecided(truth[:, poised], target) == 0
        return met

    def _needs(self, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """The conditions that must hold, and those that must not."""
        false = self._mask([target.failing] if target.failing else [])
        return self._mask(self.model.rules[target.rule].conditions) & ~false, false

    def _mask(self, conditions: Iterable[Condition]) -> np.ndarray:
        mask = np.zeros(len(self.conditions), dtype=bool)
        mask[[self._position[condition] for condition in conditions]] = True
        return mask

    def _search(self, true: np.ndarray, false: np.ndarray, deciding: Target | None) -> Found:
        """Try every choice where they are few; otherwise breed from the most promising."""
        allowed = [table.options(true, false) for table in self.tables]
        sizes = [len(options) for options in allowed]
        if 0 in sizes:
            return Found(np.empty((len(sizes), 0), dtype=int), self.tables[sizes.index(0)].complete)
        listed = math.prod(sizes) <= MOST_LISTED
        if listed:
            choices = every_choice(allowed)[:, self.random.permutation(math.prod(sizes))]
        else:
            choices = self._drawn(allowed, _PARENTS * _CHILDREN)
        for _ in range(_GENERATIONS):
            merit = self._merit(choices, deciding)
            best = np.argsort(-merit, kind="stable")[:_PARENTS]
            parents, merit = choices[:, best], merit[best]
            if listed or merit[0] == 1:
                break
            copies = parents.repeat(_CHILDREN, axis=1)
            changed = self.random.random_sample(copies.shape) < 2.5 / len(sizes)
            children = np.where(changed, self._drawn(allowed, copies.shape[1]), copies)
            choices = np.hstack([parents, children])
        # Repeated, since one choice stands for many raw values.
        serving = np.flatnonzero(merit > 0)
        serving = serving.repeat(_PARENTS // max(len(serving), 1))
        return Found(parents[:, serving], listed and all(table.complete for table in self.tables))

    def _drawn(self, allowed: Sequence[np.ndarray], count: int) -> np.ndarray:
        """Random choices, seldom strained."""
        rows = []
        for table, options in zip(self.tables, allowed, strict=True):
            odds = np.cumsum(1 / (1 + 15 * table.strain[options]))
            rows.append(options[odds.searchsorted(self.random.rand(count) * odds[-1])])
        return np.array(rows)

    def _merit(self, choices: np.ndarray, deciding: Target | None) -> np.ndarray:
        """Up to 1 for a patient who serves, and below 0 by how far one is from serving."""
        truth = np.empty((len(self.conditions), choices.shape[1]), dtype=np.uint8)
        for table, options in zip(self.tables, choices, strict=True):
            truth[table.conditions] = table.truth[:, options]
        shortfall = self._gates(truth)[1] + (self._undecided(truth, deciding) if deciding else 0)
        return np.where(shortfall > 0, -shortfall, 1 / (1 + self.strain(choices)))

    def _gates(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each rule is, and a heavy penalty for each impossible combination."""
        certain = self._wiring @ (truth != TRUE).astype(np.float32) == 0
        possible = self._wiring @ (truth == FALSE).astype(np.float32) == 0
        count = len(self.model.rules)
        return as_truth(certain[:count], possible[:count]), 100.0 * certain[count:].sum(axis=0)

    def _undecided(self, truth: np.ndarray, target: Target) -> np.ndarray:
        """0 for the patients whose answer turns on the target, and more the further it is from that."""
        fired = self._gates(truth)[0]
        if not target.jointly:
            faulty = fired.copy()
            faulty[target.rule] = target.failing is not None
            return self._sameness(fired, faulty)
        least = np.full(truth.shape[1], 1e6)
        for twin, penalty in map(self._gates, self._twins(truth, target)):
            least = np.minimum(least, self._sameness(fired, twin) + penalty)
        return least

    def _twins(self, truth: np.ndarray, target: Target) -> Iterator[np.ndarray]:
        """The same patients with one condition of the rule turned round, and as little else as can be."""
        for condition in [target.failing] if target.failing else self.model.rules[target.rule].conditions:
            table = next(t for t in self.tables if self._position[condition] in t.conditions)
            options = table.options(*self._needs(Target(target.rule, None if target.failing else condition)))
            if not len(options):
                continue
            options = options[table.strain[options] == table.strain[options].min()]
            apart = (table.truth[:, options, None] != truth[table.conditions, None]).sum(axis=0)
            ranked = np.argsort(apart, axis=0, kind="stable")[:_TWINS]
            is_nearest = np.take_along_axis(apart, ranked, 0) == apart.min(axis=0)
            for picks in np.where(is_nearest, ranked, ranked[0]):
                twin = truth.copy()
                twin[table.conditions] = table.truth[:, options[picks]]
                yield twin

    def _sameness(self, fired: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """0 where the answers differ; else the more, the less the probabilities move and the safer the answer is."""
        probabilities = self.model.probabilities(np.hstack([fired, otherwise]))
        costs = np.log(np.sort(probabilities @ self.model.cost_matrix(), axis=1) + 1e-12)
        margin = np.minimum(*np.split(costs[:, :2].max(axis=1) - costs[:, 0], 2))
        moved = np.abs(np.subtract(*np.split(probabilities, 2))).max(axis=1)
        changes = np.not_equal(*np.split(self.model.decide(probabilities), 2))
        return np.where(changes, 0, 1 + margin - np.log(moved + 1e-12))
