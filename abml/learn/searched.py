"""Rules that are picked for fitting the labels, each with what it must pay for that."""

from typing import NamedTuple

import numpy as np

from abml.learn.argued import with_additions
from abml.learn.columns import Columns, Fold
from abml.learn.constants import Constants
from abml.learn.covering import covering_rules
from abml.learn.statements import Testimony, search_cost
from abml.learn.thresholds import likeliest_bound
from abml.rules.condition import Condition
from abml.rules.rule import Rule
from abml.search.compiled import pack, size
from abml.search.kernels import BY_LIKELIHOOD, likelihood_ratio


class Searched(NamedTuple):
    rule: Rule
    sign: int  # -1 where it is for the other of two classes
    cost: float  # what it must gain in log-likelihood before it is believed


class Searcher:
    """Among one fold's training cases."""

    def __init__(self, columns: Columns, fold: Fold, constants: Constants) -> None:
        self._columns, self._space, self._fold, self._constants = columns, columns.space, fold, constants
        self._among = pack(fold.train[self._space.rows])
        self._locations = self._space.locations + 2 * constants.search_margin

    def found(self, conclusion: int, sign: int) -> list[Searched]:
        """The rules of covering, their beginnings, and each with one condition left out; those worth their cost."""
        space, locations = self._space, self._locations[conclusion]
        name = space.task.outcomes.conclusions[conclusion]
        positive = space.positive_bits[conclusion] & self._among
        found: dict[frozenset[Condition], Searched] = {}

        def stands_out(part: tuple[Condition, ...]) -> bool:
            covered = self._among & pack(self._columns.holds(part)[: len(space.rows)])
            counts = size(covered & positive), size(covered), size(positive), self._fold.real
            return likelihood_ratio(*map(float, counts)) > locations[len(part)]

        for rule in covering_rules(space, self._among, conclusion, self._m(self._fold.real), locations):
            beginnings = [rule[:length] for length in range(1, len(rule) + 1)]
            parts = beginnings + [rule[:left] + rule[left + 1 :] for left in range(len(rule) - 1)]
            if not (worthy := list(filter(stands_out, parts))):
                break  # it only looked good among the cases that the earlier rules left
            for part in worthy:
                found.setdefault(
                    frozenset(part), Searched(Rule(part, name), sign, search_cost(locations[len(part)]))
                )
        return list(found.values())

    def flawless(self, conclusion: int, sign: int) -> Searched | None:
        """The shortest rule that, with exact bounds, covers all the conclusion's cases and no other."""
        space, columns, rows = self._space, self._columns, self._fold.real_rows
        positive = space.positive_bits[conclusion] & self._among
        beams = space.search.by_likelihood(self._among, positive, space.allowed[conclusion], 1)
        for depth in np.flatnonzero(beams.scores[:, 0]).tolist():
            if size(beams.covers[depth, 0] ^ positive) > (depth + 1) * space.grid_step:
                continue  # more mistakes than the grid of thresholds could cause
            has = space.positive[conclusion, rows]
            conditions = with_exact_bounds(
                columns, space.table.decode(beams.rules[depth, 0]), rows, has - 0.5
            )
            if (columns.holds(conditions)[rows] == has).all():
                rule = Rule(conditions, space.task.outcomes.conclusions[conclusion])
                return Searched(rule, sign, search_cost(self._locations[conclusion, depth + 1]))
        return None

    def argued(self, testimony: Testimony, sign: int) -> list[Searched]:
        """The argument's rule and then, if some conditions beat chance among its cases, the rule with those."""
        space, arguer = self._space, testimony.arguer
        plain = Searched(arguer.rule(self._fold.train, BY_LIKELIHOOD), sign, testimony.cost)
        if not arguer.room:
            return [plain]
        among = self._among & pack(self._columns.holds(plain.rule.conditions)[: len(space.rows)])
        positive, locations = space.positive_bits[arguer.conclusion], self._locations[arguer.conclusion]
        covered = size(among)
        beams = space.search.by_quality(
            among, positive, arguer.allowed, self._m(covered), locations, arguer.room
        )
        if not beams.beats(size(among & positive) / covered):
            return [plain]
        added = space.table.decode(beams.rules[beams.best_depth, 0])
        cost = plain.cost + search_cost(locations[len(added)])
        return [plain, Searched(with_additions(plain.rule, added), sign, cost)]

    def _m(self, cases: int) -> float:
        return max(float(self._space.settings.m), self._constants.searching_m * cases)


def with_exact_bounds(
    columns: Columns, conditions: tuple[Condition, ...], rows: np.ndarray, gains: np.ndarray
) -> tuple[Condition, ...]:
    """The search takes its thresholds from a grid. Each moves to where the `rows` covered gain most."""
    for bound in conditions:
        if bound.operator in ("<=", ">"):
            others = columns.holds(tuple(other for other in conditions if other != bound))[rows]
            moved = likeliest_bound(bound, columns.cases, rows[others], gains[others])
            conditions = tuple(moved if other == bound else other for other in conditions)
    return conditions
