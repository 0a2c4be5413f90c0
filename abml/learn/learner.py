"""ABCN2: argued rules first, then covering, then weights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from abml.data.formulas import Derivation
from abml.learn.argued import ArguedRule, Arguer
from abml.learn.candidates import Pool, gather
from abml.learn.remarks import remarks, with_stand_ins
from abml.learn.selection import select
from abml.learn.settings import Settings
from abml.learn.space import Fold, Space
from abml.learn.task import Task
from abml.learn.weights import Contest, contests
from abml.rules.argument import Argument
from abml.rules.combine import Combiner
from abml.rules.condition import Condition, all_hold
from abml.rules.model import Model, needed_parts
from abml.rules.rule import Rule
from abml.search.compiled import pack, unpack

DECISIVE_QUALITY = 0.95
_WORDS_FOR_THREADS = 5000


class _Draft(NamedTuple):
    """A rule before its conditions are decoded, which a fold never needs."""

    conclusion: str
    weight: float
    quality: float
    decisive: bool
    right: int
    wrong: int
    codes: np.ndarray
    argued: ArguedRule | None
    cover: np.ndarray


def learn(task: Task, settings: Settings, derivations: Sequence[Derivation] = ()) -> Model:
    return Learner(task, settings).model(derivations)


class Learner:
    """Prepares a task once, then learns from all its cases or from any fold."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.space = Space(task, settings)
        self.contests = contests(task.outcomes)
        self._base_rates = dict(
            zip(task.outcomes.conclusions, task.positive.mean(axis=1).round(3).tolist(), strict=True)
        )
        self.arguers = [Arguer(self.space, row, argument) for row, argument in task.arguments]

    def model(self, derivations: Sequence[Derivation] = ()) -> Model:
        drafts, combiner = self._fit(np.ones(len(self.task.cases), dtype=bool))
        order = self.task.outcomes.conclusions.index
        drafts.sort(
            key=lambda draft: (order(draft.conclusion), not draft.argued, -draft.weight, -draft.quality)
        )
        rules = with_stand_ins(self.space, [*map(self._rule, drafts)], [draft.cover for draft in drafts])
        attributes, needed = needed_parts(rules, self.task.cases.attributes, derivations)
        return Model(rules, combiner, attributes, needed, remarks=remarks(self.space, rules))

    def held_out(self, tests: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each mask, its cases' class probabilities from rules learned on the other cases."""
        # On a small table a fit is mostly Python, and threads would only wait for each other.
        if self.space.table.bits.size < _WORDS_FOR_THREADS:
            return [self._held_out(test) for test in tests]
        from joblib import Parallel, delayed

        return Parallel(n_jobs=-1, require="sharedmem")(delayed(self._held_out)(test) for test in tests)

    def _held_out(self, test: np.ndarray) -> np.ndarray:
        drafts, combiner = self._fit(~test)
        covers = np.array([draft.cover for draft in drafts], dtype=np.int64).reshape(
            len(drafts), -(-len(test) // 64)
        )
        columns = np.flatnonzero(test) if self.space.is_sample else self.space.rows.argsort()[test]
        return combiner.probabilities(drafts, unpack(covers, len(test))[:, columns])

    def _fit(self, train: np.ndarray) -> tuple[list[_Draft], Combiner]:
        fold = self.space.fold(train)
        argued = _distinct([arguer.rule(train, fold) for arguer in self.arguers])
        drafts: list[_Draft] = []
        intercepts = [] if self.task.outcomes.components else [0.0]
        for contest in self.contests:
            own = [rule for rule in argued if rule.conclusion in contest.conclusions]
            pool, weights, fitted = self._fit_contest(train, fold, contest, own)
            drafts += self._drafts(pool, weights)
            intercepts += (fitted.round(2) + 0.0).tolist()
        return drafts, Combiner(self.task.outcomes, tuple(intercepts), self.settings.combine)

    def _fit_contest(
        self, train: np.ndarray, fold: Fold, contest: Contest, argued: list[ArguedRule]
    ) -> tuple[Pool, np.ndarray, np.ndarray]:
        """Rules, weights and intercepts. Rules found in a sample are measured and weighed on all cases."""
        space = self.space
        chosen = select(space, fold, contest, argued) if self.settings.combine == "pilar" else None
        pool = chosen.pool if chosen else gather(space, fold, contest.conclusions, argued)
        if space.is_sample:
            fold = space.whole_fold(train)
            pool = pool.remeasured(space, fold, self._whole_covers(pool, len(fold.among)))
        if chosen is None:
            return pool, np.zeros(len(pool.rules)), contest.prior_intercepts(fold)
        weighing = chosen.weighing
        if space.is_sample:
            weighing = contest.weigh(fold, pool, chosen.penalties, 1e-5 * fold.total, weighing)
        return pool, weighing.weights, weighing.intercepts

    def _whole_covers(self, pool: Pool, words: int) -> np.ndarray:
        covers = np.empty((len(pool.rules), words), dtype=np.int64)
        for position, codes in enumerate(pool.rules):
            reasons = pool.argued[position].reasons if position < len(pool.argued) else ()
            covers[position] = pack(all_hold(reasons + self.space.table.decode(codes), self.task.cases))
        return covers

    def _drafts(self, pool: Pool, weights: np.ndarray) -> Iterator[_Draft]:
        """Figures are rounded as they are printed, so that the printed model is the model."""
        right, covered, quality, _ = pool.measures
        names, weighted = self.task.outcomes.conclusions, self.settings.combine == "pilar"
        columns = (
            pool.conclusions,
            weights.round(2),
            quality.round(3),
            right.astype(int),
            (covered - right).astype(int),
        )
        for position, (conclusion, weight, sure, hits, misses) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True)
        ):
            argued = pool.argued[position] if position < len(pool.argued) else None
            if argued or weight > 0 or not weighted:
                decisive = argued is not None and misses == 0 and sure >= DECISIVE_QUALITY
                codes, cover = pool.rules[position], pool.covers[position]
                yield _Draft(names[conclusion], weight, sure, decisive, hits, misses, codes, argued, cover)

    def _rule(self, draft: _Draft) -> Rule:
        learned = self.space.table.decode(draft.codes)
        reasons: tuple[Condition, ...] = draft.argued.reasons if draft.argued else ()
        arguments: tuple[Argument, ...] = draft.argued.arguments if draft.argued else ()
        return Rule(
            reasons + learned,
            draft.conclusion,
            draft.quality,
            draft.weight,
            draft.right,
            draft.wrong,
            arguments,
            learned if arguments else (),
            draft.decisive,
            base_rate=self._base_rates[draft.conclusion],
        )


def _distinct(rules: list[ArguedRule]) -> list[ArguedRule]:
    """Arguments that lead to the same rule share it."""
    distinct: dict[object, ArguedRule] = {}
    for rule in rules:
        first = distinct.setdefault(
            key := (rule.conclusion, frozenset(rule.reasons), frozenset(rule.added)), rule
        )
        if first is not rule:
            distinct[key] = first._replace(arguments=first.arguments + rule.arguments)
    return list(distinct.values())
