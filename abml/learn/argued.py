"""From an argument to its rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.space import Space
from abml.rules.argument import HIGH, Argument, Tendency
from abml.rules.condition import Condition, all_hold
from abml.search.encoding import shortest_between
from abml.search.encoding_kernels import NO_CONDITION


class ArguedRule(NamedTuple):
    argument: Argument
    conclusion: int
    reasons: tuple[Condition, ...]  # with their thresholds settled
    added: tuple[int, ...]  # the learner's conditions, encoded
    cover: np.ndarray


class Arguer:
    """One argument, with all that does not depend on the fold worked out once."""

    def __init__(self, space: Space, row: int, argument: Argument) -> None:
        self.space, self.argument = space, argument
        task = space.task
        self.conclusion = task.outcomes.conclusions.index(argument.conclusion)
        self.fixed = all_hold([r for r in argument.because if isinstance(r, Condition)], task.cases)
        self.bounds = [_Bound(r, space, row) for r in argument.because if isinstance(r, Tendency)]
        self.room = 0 if argument.exactly else max(0, space.settings.max_conditions - len(argument.because))
        # The learner keeps off what the expert has spoken of, so that the reasons stand as they were given.
        spoken_of = space.table.about(reason.attribute for reason in argument.because + argument.despite)
        true_of_case = space.table.true_of(int(np.argmax(space.rows == row)))
        self.allowed = space.allowed[self.conclusion] & true_of_case & ~spoken_of

    def rule(self, train: np.ndarray, among: np.ndarray) -> ArguedRule:
        """`train` masks the task's cases; `among` is the same as a bitset."""
        space, total = self.space, np.count_nonzero(train)
        covered, settled = self._settle(train, space.searching_m(total))
        reasons = tuple(next(settled) if isinstance(r, Tendency) else r for r in self.argument.because)
        cover = space.narrow(covered)
        positive = space.positive[self.conclusion]
        added: tuple[int, ...] = ()
        if self.room and (cover & among & ~positive).any():
            m = space.searching_m(min(total, len(space.rows)))
            beams = space.search.run(
                among, positive, self.allowed, m, space.locations[self.conclusion], cover & among, self.room
            )
            depth = beams.best_depth
            if beams.scores[depth, 0] > 0:
                codes = beams.rules[depth, :1]
                extension = tuple(code for code in codes[0].tolist() if code != NO_CONDITION)
                covers = np.array([cover, cover & space.table.covers(codes)[0]])
                quality = space.measure(
                    covers, np.full(2, self.conclusion), np.array([0, len(extension)]), among
                ).quality
                if quality[1] > quality[0]:
                    added, cover = extension, covers[1]
        return ArguedRule(self.argument, self.conclusion, reasons, added, cover)

    def _settle(self, train: np.ndarray, m: float):  # type: ignore[no-untyped-def]
        """Choose each open threshold in turn, given the others, until none moves."""
        if not self.bounds:
            return self.fixed, iter(())
        positive = self.space.task.positive[self.conclusion]
        bonus = m * positive[train].mean()
        cuts = [len(bound.limits) - 1 for bound in self.bounds]
        for _ in range(1 if len(cuts) == 1 else 3):
            before = list(cuts)
            for position, bound in enumerate(self.bounds):
                others = self._within(cuts, position) & train
                cuts[position] = bound.best_cut(others, positive, bonus, m)
            if cuts == before:
                break
        return self._within(cuts), (
            bound.condition(cut) for bound, cut in zip(self.bounds, cuts, strict=True)
        )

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
        self.levels, self.limits = levels * (-1.0 if self.high else 1.0), levels[:-1]

    def best_cut(self, among: np.ndarray, positive: np.ndarray, bonus: float, m: float) -> int:
        size = len(self.limits)
        covered = np.bincount(self.ranks[among], minlength=size)[:size].cumsum()
        right = np.bincount(self.ranks[among & positive], minlength=size)[:size].cumsum()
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
