"""A rule base as a circuit: conditions are its inputs, rules its gates, and the answer its output.

After Dolinina and Kuzmin. A test makes one fault visible: the answer changes if a rule fails to fire,
or fires without one of its conditions. Weighted rules often back each other up, so that no fault of a single
one shows. There a joint test serves: the answer changes if the finding does, in all the rules that read it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from abml.audit.blocks import every_choice, make_blocks
from abml.audit.rule_base import RuleBase
from abml.data.cases import Cases
from abml.rules.condition import FALSE, TRUE, Condition, as_truth, truth_of
from abml.rules.model import with_sources
from abml.rules.rule import rule_name
from abml.study.impossible import Combination
from abml.study.judgement import imagined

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


class Found(NamedTuple):
    choices: np.ndarray  # an option of each block (row) for each patient (column), the least strained first
    certain: bool  # if there is none: nothing was left untried


class Circuit:
    def __init__(self, base: RuleBase) -> None:
        self.base, self.model = base, base.model
        self.random = np.random.RandomState(base.settings.seed)
        barred = _bearing_on_rules(base)
        self.derivations = (*base.derivations, *{f.name: f for c in barred for f in c.formulas}.values())
        gates = [rule.conditions for rule in self.model.rules] + [c.conditions for c in barred]
        self.conditions = list(dict.fromkeys(condition for gate in gates for condition in gate))
        self._position = {condition: position for position, condition in enumerate(self.conditions)}
        self._wiring = np.array([self._mask(gate) for gate in gates], dtype=np.float32)
        self._wiring = self._wiring.reshape(len(gates), len(self.conditions))
        real, ordered = self._with_formulas(base.cases), {name for pair in base.orderings for name in pair}
        self.blocks = make_blocks(self.conditions, real, self.derivations, ordered, self.random)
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
        for block, options in zip(self.blocks, choices, strict=True):
            columns |= block.realise(options, self.random)
        rows = np.array(list(columns.values())).reshape(len(columns), choices.shape[1]).T.tolist()
        return [{n: cell for n, cell in zip(columns, row, strict=True) if cell == cell} for row in rows]

    def strain(self, choices: np.ndarray) -> np.ndarray:
        parts = (block.strain[options] for block, options in zip(self.blocks, choices, strict=True))
        return sum(parts, np.zeros(choices.shape[1]))

    def tested_by(self, cases: Cases, targets: Sequence[Target]) -> np.ndarray:
        """Whether each target (row) is met by each case (column)."""
        cases, met = self._with_formulas(cases), np.zeros((len(targets), len(cases)), dtype=bool)
        truth = np.array([truth_of([condition], cases) for condition in self.conditions])
        for row, target in enumerate(targets):
            true, false = self._needs(target)
            poised = (truth[true] == TRUE).all(axis=0) & (truth[false] != TRUE).all(axis=0)
            if poised.any():
                met[row, poised] = self._undecided(truth[:, poised], target) == 0
        return met

    def _with_formulas(self, cases: Cases) -> Cases:
        for formula in self.derivations[len(self.base.derivations) :]:
            cases = formula.extend(cases)
        return cases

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
        allowed = [block.options(true, false) for block in self.blocks]
        sizes = [len(options) for options in allowed]
        if 0 in sizes:
            return Found(np.empty((len(sizes), 0), dtype=int), self.blocks[sizes.index(0)].complete)
        listed = math.prod(sizes) <= MOST_LISTED
        if listed:
            picks = every_choice(sizes)
            choices = np.array(
                [options[pick] for options, pick in zip(allowed, picks, strict=True)], dtype=int
            )
            choices = choices.reshape(picks.shape)[:, self.random.permutation(picks.shape[1])]
        else:
            choices = self._drawn(allowed, _PARENTS * _CHILDREN)
        for _ in range(_GENERATIONS):
            merit = self._merit(choices, deciding)
            best = np.argsort(-merit, kind="stable")[:_PARENTS]
            parents, merit = choices[:, best], merit[best]
            if listed or merit[0] == 1:
                break
            children = parents.repeat(_CHILDREN, axis=1)
            changed = self.random.random_sample(children.shape) < 2.5 / len(sizes)
            choices = np.hstack(
                [parents, np.where(changed, self._drawn(allowed, children.shape[1]), children)]
            )
        # Repeated, since one choice stands for many raw values.
        serving = np.flatnonzero(merit > 0)
        serving = serving.repeat(_PARENTS // max(len(serving), 1))
        return Found(parents[:, serving], listed and all(block.complete for block in self.blocks))

    def _drawn(self, allowed: Sequence[np.ndarray], count: int) -> np.ndarray:
        """Random choices, seldom strained."""
        rows = []
        for block, options, draws in zip(
            self.blocks, allowed, self.random.rand(len(allowed), count), strict=True
        ):
            odds = np.cumsum(1 / (1 + 15 * block.strain[options]))
            rows.append(options[odds.searchsorted(draws * odds[-1])])
        return np.array(rows)

    def _merit(self, choices: np.ndarray, deciding: Target | None) -> np.ndarray:
        """Up to 1 for a patient who serves, and below 0 by how far one is from serving."""
        truth = np.empty((len(self.conditions), choices.shape[1]), dtype=np.uint8)
        for block, options in zip(self.blocks, choices, strict=True):
            truth[block.conditions] = block.truth[:, options]
        shortfall = self._gates(truth)[1] + (self._undecided(truth, deciding) if deciding else 0)
        return np.where(shortfall > 0, -shortfall, 1 / (1 + self.strain(choices)))

    def _gates(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each rule is, and a heavy penalty for each impossible combination."""
        certain, possible = (
            self._wiring @ short.astype(np.float32) == 0 for short in (truth != TRUE, truth == FALSE)
        )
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
            block = next(b for b in self.blocks if self._position[condition] in b.conditions)
            options = block.options(*self._needs(Target(target.rule, None if target.failing else condition)))
            if not len(options):
                continue
            options = options[block.strain[options] == block.strain[options].min()]
            apart = (block.truth[:, options, None] != truth[block.conditions, None]).sum(axis=0)
            ranked = np.argsort(apart, axis=0, kind="stable")[:_TWINS]
            for picks in np.where(
                np.take_along_axis(apart, ranked, 0) == apart.min(axis=0), ranked, ranked[0]
            ):
                twin = truth.copy()
                twin[block.conditions] = block.truth[:, options[picks]]
                yield twin

    def _sameness(self, fired: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """0 where the answers differ; else the more, the less the probabilities move and the safer the answer is."""
        probabilities = self.model.probabilities(np.hstack([fired, otherwise]))
        costs = np.log(np.sort(probabilities @ self.model.cost_matrix(), axis=1) + 1e-12)
        margin = np.minimum(*np.split(costs[:, :2].max(axis=1) - costs[:, 0], 2))
        moved = np.abs(np.subtract(*np.split(probabilities, 2))).max(axis=1)
        changes = np.not_equal(*np.split(self.model.decide(probabilities), 2))
        return np.where(changes, 0, 1 + margin - np.log(moved + 1e-12))


def _bearing_on_rules(base: RuleBase) -> list[Combination]:
    """The impossible combinations that a choice of the rules' attributes could run into, however indirectly."""
    read = with_sources((c.attribute for rule in base.model.rules for c in rule.conditions), base.derivations)
    blank = imagined([{}], base.cases.attributes, base.derivations)
    breaches = [ordering.breach(base.cases.attributes) for ordering in base.orderings]
    rest = {
        combination: with_sources(
            (c.attribute for c in combination.conditions), (*base.derivations, *combination.formulas)
        )
        for combination in (*base.impossible, *breaches)
    }
    bearing: list[Combination] = []
    while touching := [c for c, names in rest.items() if names & read or c.holds(blank)[0]]:
        bearing += touching
        read = read.union(*map(rest.pop, touching))
    return bearing
