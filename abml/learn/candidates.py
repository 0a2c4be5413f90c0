"""The rules that compete for weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from abml.learn.argued import ArguedRule
from abml.learn.chance import MOST_SINGLES
from abml.learn.covering import covering_rules, separating_rule
from abml.learn.space import Fold, Measures, Space
from abml.search.encoding import Codes
from abml.search.encoding_kernels import NO_CONDITION

_MOST_FALSE_RATE = 0.5


@dataclass(frozen=True, eq=False)
class Pool:
    """Parallel arrays with a row for each rule. The argued rules come first, and always stay."""

    argued: Sequence[ArguedRule]
    rules: np.ndarray  # the conditions that the learner chose
    conclusions: np.ndarray
    lengths: np.ndarray
    covers: np.ndarray
    measures: Measures

    @classmethod
    def of(
        cls,
        space: Space,
        fold: Fold,
        argued: Sequence[ArguedRule],
        rules: np.ndarray,
        conclusions: np.ndarray,
    ) -> "Pool":
        covers = space.table.covers(rules)
        for position, rule in enumerate(argued):
            covers[position] = rule.cover
        lengths = (rules != NO_CONDITION).sum(axis=1)
        return cls(
            argued, rules, conclusions, lengths, covers, space.measure(fold, covers, conclusions, lengths)
        )

    def take(self, rows: np.ndarray) -> "Pool":
        measures = Measures(*(column[rows] for column in self.measures))
        return Pool(
            self.argued,
            self.rules[rows],
            self.conclusions[rows],
            self.lengths[rows],
            self.covers[rows],
            measures,
        )

    def remeasured(self, space: Space, fold: Fold, covers: np.ndarray) -> "Pool":
        return replace(
            self, covers=covers, measures=space.measure(fold, covers, self.conclusions, self.lengths)
        )


class Singles(NamedTuple):
    """A conclusion's best single conditions, one for each attribute and direction, best first."""

    conclusion: int
    codes: list[int]
    statistics: np.ndarray
    false_rates: np.ndarray


def best_singles(space: Space, fold: Fold, conclusion: int) -> Singles:
    beams = space.search.by_likelihood(
        fold.among, fold.positive[conclusion], space.allowed[conclusion], MOST_SINGLES
    )
    statistics = beams.scores[0, beams.scores[0] > 0]
    rates = space.chances[conclusion].false_discovery_rates(statistics)
    return Singles(conclusion, beams.rules[0, : len(statistics), 0].tolist(), statistics, rates)


def gather(
    space: Space,
    fold: Fold,
    conclusions: range,
    argued: Sequence[ArguedRule],
    singles: Sequence[Singles] = (),
) -> Pool:
    """The argued rules and those that covering finds. With `singles`, also those and the found rules' parts."""
    found: list[tuple[int, Codes]] = [(rule.conclusion, rule.added) for rule in argued]
    for position, conclusion in enumerate(conclusions):
        rules = _learned(space, fold, conclusion, argued, singles[position] if singles else None)
        found += [(conclusion, rule) for rule in rules]
    padding = (NO_CONDITION,) * space.settings.max_conditions
    codes = [code for _, rule in found for code in rule + padding[len(rule) :]]
    matrix = np.array(codes, dtype=np.int64).reshape(-1, len(padding))
    pool = Pool.of(
        space, fold, argued, matrix, np.array([conclusion for conclusion, _ in found], dtype=np.int64)
    )
    # A rule that is worse than chance could still mend its neighbours' sum, but no reader would believe it.
    sound = pool.measures.right > space.priors(fold)[pool.conclusions] * pool.measures.covered
    sound[: len(argued)] = True
    return pool if sound.all() else pool.take(sound)


def _learned(
    space: Space, fold: Fold, conclusion: int, argued: Sequence[ArguedRule], singles: Singles | None
) -> list[Codes]:
    explained = np.zeros(len(fold.among), dtype=np.int64)
    for own in argued:
        if own.conclusion == conclusion:
            explained |= own.cover
    rules = covering_rules(space, fold, conclusion, explained)
    leading = [code >> 32 for rule in rules[:1] for code in rule[:1]]
    if singles:
        rules = sorted({part for rule in rules for part in _parts(rule)} | _signs(space, singles))
        leading = [code >> 32 for code in singles.codes[:1]]
    if leading and (exact := separating_rule(space, fold, conclusion, leading[0])):
        return [exact, *(rule for rule in rules if all(code >> 32 != leading[0] for code in rule))]
    return rules


def _parts(rule: Codes) -> set[Codes]:
    """The rule, its beginnings, its single conditions, and itself with one left out."""
    ordered = tuple(sorted(rule))
    parts = {ordered, *((code,) for code in rule)}
    if len(rule) > 2:
        parts.update(ordered[:left] + ordered[left + 1 :] for left in range(len(rule)))
        parts.update(tuple(sorted(rule[:length])) for length in range(2, len(rule) - 1))
    return parts


def _signs(space: Space, singles: Singles) -> set[Codes]:
    """Single conditions that are likely real, with steps at the quartiles for an effect that grows gradually."""
    likely = singles.codes[: np.count_nonzero(singles.false_rates <= _MOST_FALSE_RATE)]
    return {(code,) for best in likely for code in (best, *space.table.quartile_bounds(best))}
