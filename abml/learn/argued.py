"""From an argument to its rule."""

from typing import NamedTuple

import numpy as np

from abml.learn.space import Fold, Space
from abml.learn.threshold_kernels import best_cuts
from abml.rules.argument import HIGH, Argument, Tendency
from abml.rules.condition import Condition, all_hold
from abml.search.compiled import pack, size
from abml.search.encoding import Codes, codes_of, shortest_between
from abml.search.kernels import GUMBEL_MEDIAN, likelihood_ratio

_MOST_COVERED = 0.8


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
        self.ranks = np.array([bound.ranks for bound in self.bounds], dtype=np.int64)
        self.choices = np.array([len(bound.levels) - 1 for bound in self.bounds], dtype=np.int64)
        self._settled: dict[bytes, tuple[tuple[Condition, ...], np.ndarray]] = {}
        self.room = 0 if argument.exactly else max(0, space.settings.max_conditions - len(argument.because))
        # The learner keeps off what the expert has spoken of, so that the reasons stand as they were given.
        spoken_of = space.table.about(reason.attribute for reason in argument.because + argument.despite)
        true_of_case = space.table.true_of(int(np.argmax(space.rows == row)))
        self.allowed = space.allowed[self.conclusion] & true_of_case & ~spoken_of

    def rule(self, train: np.ndarray, fold: Fold) -> ArguedRule:
        """`train` masks the task's cases, and `fold` is the same over the searched rows."""
        reasons, cover, task = self.reasons, self.cover, self.space.task
        if self.bounds:
            cuts, covered = np.empty(len(self.bounds), dtype=np.int64), np.empty(len(train), dtype=bool)
            m = self.space.searching_m(int(np.count_nonzero(train)))
            best_cuts(
                self.ranks, self.choices, self.fixed, train, task.positive[self.conclusion], m, cuts, covered
            )
            if (key := cuts.tobytes()) not in self._settled:  # folds mostly agree
                settled = map(_Bound.condition, self.bounds, cuts.tolist())
                reasons = tuple(
                    next(settled) if isinstance(r, Tendency) else r for r in self.argument.because
                )
                self._settled[key] = reasons, pack(covered[self.space.rows])
            reasons, cover = self._settled[key]
        rule = ArguedRule((self.argument,), self.conclusion, reasons, (), cover)
        return self._extended(rule, fold) if self.room else rule

    def _extended(self, rule: ArguedRule, fold: Fold) -> ArguedRule:
        """An addition must beat chance among the cases that the reasons cover, and raise the corrected quality.

        By the second test alone, the reasons' own evidence would pay for any condition that happens to shed a
        counter-example.
        """
        space, positive, among = self.space, fold.positive[self.conclusion], rule.cover & fold.among
        covered, right = size(among), size(among & positive)
        m, locations = space.searching_m(covered), space.locations[self.conclusion]
        if likelihood_ratio(float(right), float(right), float(right), float(covered)) <= max(
            0, locations[1] + GUMBEL_MEDIAN
        ):
            return rule  # not even a condition that shed every counter-example would beat chance
        beams = space.search.by_quality(among, positive, self.allowed, m, locations, self.room)
        if beams.scores[depth := beams.best_depth, 0] <= right / covered:
            return rule
        added = codes_of(beams.rules[depth, 0])
        covers = np.array([rule.cover, rule.cover & space.table.covers(beams.rules[depth, :1])[0]])
        before, after = space.measure(
            fold, covers, np.full(2, self.conclusion), np.array([0, len(added)])
        ).quality
        return rule._replace(added=added, cover=covers[1]) if after > before else rule


class _Bound:
    """The thresholds open to `is high` or `is low`: cut 0 just keeps the argued case, and later ones are looser."""

    def __init__(self, reason: Tendency, space: Space, row: int) -> None:
        cases = space.task.cases
        self.attribute, self.high = cases.attributes[reason.attribute], reason.operator == HIGH
        column = cases.columns[reason.attribute] * (-1.0 if self.high else 1.0)
        levels = np.unique(column[column >= column[row]])
        # True of nearly everyone, a value would be neither high nor low.
        known = np.sort(column[~np.isnan(column)])
        loosest = known[min(int(_MOST_COVERED * len(known)), len(known) - 1)]
        levels = levels[: max(2, np.searchsorted(levels, loosest) + 1)]
        self.ranks = np.searchsorted(levels, column)  # unknown values sort last
        if len(levels) == 1:  # nothing lies beyond the case among these cases, so keep to its own value
            levels = np.append(levels, np.inf)
        self.levels = levels * (-1.0 if self.high else 1.0)

    def condition(self, cut: int) -> Condition:
        attribute, inside, outside = self.attribute, float(self.levels[cut]), float(self.levels[cut + 1])
        if attribute.kind == "ordinal":
            return Condition(attribute.name, ">=" if self.high else "<=", attribute.values[int(inside)])
        if np.isinf(outside):
            return Condition(attribute.name, ">=" if self.high else "<=", inside)
        return Condition(
            attribute.name, ">" if self.high else "<=", shortest_between(*sorted((inside, outside)))
        )
