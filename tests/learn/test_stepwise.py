"""The compiled selection, against solving each set of rules by itself."""

from collections import defaultdict

import numpy as np
import pytest

from abml.learn.constants import Constants
from abml.learn.encoded import EncodedTask
from abml.learn.expert.by_row import Rows
from abml.learn.expert.features import ArgumentFeatures
from abml.learn.fold import Columns, Fold
from abml.learn.logistic import expit
from abml.learn.projection.pool import Pool
from abml.learn.projection.prices import Usage
from abml.learn.projection.selection import Selection
from abml.learn.score_task import ScoreTask
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.combine import Outcomes
from tests.made import cases_of, mixed_table


def pool_of(seed):
    table, labels = mixed_table(seed, 90)
    task = Task(cases_of(table), (labels == "b").to_numpy().astype(int), Outcomes(("a", "b")))
    task = Rows(90, table.index, None, False).with_arguments(
        task, [{"rule": "flag = true, size > 50", "for": "b"}]
    )
    columns = Columns(EncodedTask(task, Settings(), Constants()))
    score = ScoreTask(Fold(columns, np.ones(90, dtype=bool)), "b", {"a": -1, "b": 1})
    return Pool(score.belief([ArgumentFeatures(columns, *task.arguments[0])]))


class Naive:
    """The loss as a quadratic about the intercept alone, with every candidate as a stored column."""

    def __init__(self, pool, target):
        fold, offered, whole = pool.score.fold, pool.candidates, len(pool.candidates.rules)
        self.pool, self.usable = pool, np.flatnonzero(np.isfinite(pool.prices.plain).any(axis=0))
        columns, loadings = np.zeros((len(offered.ridges), 90)), np.zeros((len(offered.ridges), 6))
        columns[:whole], loadings[:whole] = offered.rules, offered.loadings
        for candidate in self.usable[self.usable >= whole]:
            condition = fold.indicators.condition(candidate - whole, True)
            columns[candidate] = fold.values((condition,))
            loadings[candidate, fold.columns.positions[condition.attribute]] = 1
        is_ill, share = offered.labels == 1, target.mean()
        within = columns - np.where(
            is_ill, *(columns[:, side].mean(axis=1)[:, None] for side in (is_ill, ~is_ill))
        )
        matching = offered.stiffness * (within @ within.T) * (loadings @ loadings.T)
        self.hessian = share * (1 - share) * columns @ columns.T + matching + np.diag(offered.ridges)
        pulls = offered.stiffness * (within * (loadings @ pool.reference.effects)).sum(axis=1)
        self.gradient = columns @ (target - share) + pulls

    def weights(self, chosen):
        return np.linalg.solve(self.hessian[np.ix_([0, *chosen], [0, *chosen])], self.gradient[[0, *chosen]])

    def worth(self, chosen):
        """The gain, less the prices."""
        weights, prices, cuts = self.weights(chosen), self.pool.prices, defaultdict(set)
        for candidate in chosen:
            for attribute, cut in zip(prices.attributes[candidate], prices.cuts[candidate], strict=True):
                cuts[attribute] |= {cut} - {0}
        cost = prices.plain[(weights[1:] < 0).astype(int), chosen].sum()
        cost += prices.third_cut * sum(max(len(own) - 2, 0) for own in cuts.values())
        return (
            weights @ self.gradient[[0, *chosen]] / 2
            - cost
            + prices.bonuses
            @ prices.carries[[candidate for candidate in chosen if candidate < len(prices.carries)]].any(
                axis=0
            )
        )


@pytest.mark.parametrize("seed", range(6))
def test_no_rule_is_worth_adding_dropping_or_exchanging(seed):
    pool = pool_of(seed)
    prices = pool.prices
    pool.prices = prices._replace(
        plain=prices.plain * 3, first_rule=np.ones(len(prices.first_rule)), size_penalty=0.0
    )
    target = expit(pool.reference.scores)
    selection, naive = Selection(pool, target, Usage.empty(6, 90, np.inf)), Naive(pool, target)
    selection.improve(np.zeros(90), 0.0)
    chosen = selection.chosen.candidates[1:].tolist()
    assert len(chosen) > 2 and selection.chosen.weights[1:] == pytest.approx(
        naive.weights(chosen)[1:], abs=1e-3
    )
    kept = [chosen, *([one for one in chosen if one != gone] for gone in chosen)]
    others = [*kept, *([*some, new] for some in kept for new in set(naive.usable) - set(chosen))]
    assert naive.worth(chosen) > max(map(naive.worth, others)) - 1e-3
