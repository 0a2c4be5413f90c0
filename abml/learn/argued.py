"""From an argument to its rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.space import Fold, Space
from abml.rules.argument import HIGH, Argument, Tendency
from abml.rules.condition import Condition, all_hold
from abml.search.compiled import pack, size
from abml.search.encoding import Codes, codes_of, shortest_between


class ArguedRule(NamedTuple):
    arguments: tuple[Argument, ...]
    conclusion: int
    reasons: tuple[Condition, ...]  # with their thresholds settled
    added: Codes  # the learner's conditions
    cover: np.ndarray


class Arguer:
    """One argument, with all that does not depend on the fold worked out once."""

    def __init__(self, space: Space, row: int, argument: Argument) -> None:
        self.space, self.argument = space, argument
        task = space.task
        self.conclusion = task.outcomes.conclusions.index(argument.conclusion)
        self.reasons = tuple(reason for reason in argument.because if isinstance(reason, Condition))
        self.fixed = all_hold(self.reasons, task.cases)
        self.cover = pack(self.fixed[space.rows])
        self.bounds = [_Bound(r, space, row) for r in argument.because if isinstance(r, Tendency)]
        self.room = 0 if argument.exactly else max(0, space.settings.max_conditions - len(argument.because))
        # The learner keeps off what the expert has spoken of, so that the reasons stand as they were given.
        spoken_of = space.table.about(reason.attribute for reason in argument.because + argument.despite)
        true_of_case = space.table.true_of(int(np.argmax(space.rows == row)))
        self.allowed = space.allowed[self.conclusion] & true_of_case & ~spoken_of

    def rule(self, train: np.ndarray, fold: Fold) -> ArguedRule:
        """`train` masks the task's cases, and `fold` is the same over the searched rows."""
        reasons, cover = self.reasons, self.cover
        if self.bounds:
            cuts = self._best_cuts(train)
            settled = (bound.condition(cut) for bound, cut in zip(self.bounds, cuts, strict=True))
            reasons = tuple(next(settled) if isinstance(r, Tendency) else r for r in self.argument.because)
            cover = pack(self._within(cuts)[self.space.rows])
        rule = ArguedRule((self.argument,), self.conclusion, reasons, (), cover)
        return self._extended(rule, fold) if self.room else rule

    def _extended(self, rule: ArguedRule, fold: Fold) -> ArguedRule:
        """An addition must beat chance among the cases that the reasons cover, and raise the corrected quality.

        By the second test alone, the reasons' own evidence would pay for any condition that happens to shed a
        counter-example.
        """
        space, positive, among = self.space, fold.positive[self.conclusion], rule.cover & fold.among
        covered, right = size(among), size(among & positive)
        if right == covered:
            return rule
        m, locations = space.searching_m(covered), space.locations[self.conclusion]
        beams = space.search.by_quality(among, positive, self.allowed, m, locations, self.room)
        if beams.scores[depth := beams.best_depth, 0] <= right / covered:
            return rule
        added = codes_of(beams.rules[depth, 0])
        covers = np.array([rule.cover, rule.cover & space.table.covers(beams.rules[depth, :1])[0]])
        before, after = space.measure(
            fold, covers, np.full(2, self.conclusion), np.array([0, len(added)])
        ).quality
        return rule._replace(added=added, cover=covers[1]) if after > before else rule

    def _best_cuts(self, train: np.ndarray) -> list[int]:
        """Choose each open threshold in turn, given the others, until none moves."""
        positive, total = self.space.task.positive[self.conclusion], int(np.count_nonzero(train))
        m = self.space.searching_m(total)
        bonus = m * np.count_nonzero(positive & train) / total
        cuts = [bound.choices - 1 for bound in self.bounds]
        for _ in range(1 if len(cuts) == 1 else 3):
            before = list(cuts)
            for position, bound in enumerate(self.bounds):
                cuts[position] = bound.best_cut(self._within(cuts, position) & train, positive, bonus, m)
            if cuts == before:
                break
        return cuts

    def _within(self, cuts: Sequence[int], but: int = -1) -> np.ndarray:
        covered = self.fixed
        for position, (bound, cut) in enumerate(zip(self.bounds, cuts, strict=True)):
            if position != but:
                covered = covered & (bound.ranks <= cut)
        return covered


class _Bound:
    """The thresholds open to `is high` or `is low`: cut 0 just keeps the argued case, and later ones are looser."""

    def __init__(self, reason: Tendency, space: Space, row: int) -> None:
        cases = space.task.cases
        self.attribute, self.high = cases.attributes[reason.attribute], reason.operator == HIGH
        column = cases.columns[reason.attribute] * (-1.0 if self.high else 1.0)
        levels = np.unique(column[column >= column[row]])
        self.ranks = np.searchsorted(levels, column)  # unknown values sort last
        if len(levels) == 1:  # nothing lies beyond the case among these cases, so keep to its own value
            levels = np.append(levels, np.inf)
        self.levels, self.choices = levels * (-1.0 if self.high else 1.0), len(levels) - 1

    def best_cut(self, among: np.ndarray, positive: np.ndarray, bonus: float, m: float) -> int:
        covered = np.bincount(self.ranks[among], minlength=self.choices)[: self.choices].cumsum()
        right = np.bincount(self.ranks[among & positive], minlength=self.choices)[: self.choices].cumsum()
        quality = (right + bonus) / (covered + m)
        best = np.flatnonzero(quality == quality.max())
        same_cover = best[covered[best] == covered[best[-1]]]
        return int(same_cover[len(same_cover) // 2])

    def condition(self, cut: int) -> Condition:
        attribute, inside, outside = self.attribute, float(self.levels[cut]), float(self.levels[cut + 1])
        if attribute.kind == "ordinal":
            return Condition(attribute.name, ">=" if self.high else "<=", attribute.values[int(inside)])
        if np.isinf(outside):
            return Condition(attribute.name, ">=" if self.high else "<=", inside)
        return Condition(
            attribute.name, ">" if self.high else "<=", shortest_between(*sorted((inside, outside)))
        )
