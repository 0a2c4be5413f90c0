"""Choosing the few rules that give the reference model's probabilities.

They are fitted to those more than to the labels, so choosing among many candidates adds little noise.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.constants import FEW_MOVES, LONGEST_STEP, MOST_RULES, PROJECTION_TOLERANCE, ROUNDS
from abml.learn.logistic import Observations, Penalty, expit, fit_logistic, prior_log_odds
from abml.learn.projection.pool import Pool
from abml.learn.projection.prices import Usage
from abml.learn.projection.stepwise import Chosen, choose, stepwise
from abml.learn.scores import LogOdds
from abml.rules.rule import Rule


class Selection:
    """The rules that one score has so far."""

    def __init__(self, pool: Pool, target: np.ndarray, usage: Usage) -> None:
        self.pool, self.target, self._usage, self._count = pool, target, usage, 1
        size = len(pool.candidates.ridges)
        room = min(len(pool.prices.bonuses) + MOST_RULES, size)
        columns, couplings = np.empty((room, len(target))), np.empty((room, size))
        self._all = Chosen(np.zeros(room, np.int64), np.ones(room), np.zeros(room), columns, couplings)
        choose(pool.candidates, self._all, 0, 0, 1.0, True)
        self._clear_weights()

    def _clear_weights(self) -> None:
        self._all.weights[:] = 0
        self._all.weights[0] = prior_log_odds(self.target)

    @property
    def chosen(self) -> Chosen:
        return Chosen(*(part[: self._count] for part in self._all))

    @property
    def scores(self) -> np.ndarray:
        return self._all.weights[: self._count] @ self._all.columns[: self._count]

    def refit(self, offset: np.ndarray) -> np.ndarray:
        """Gives the cases' probabilities."""
        offered, (candidates, directions, weights, columns, couplings) = self.pool.candidates, self.chosen
        quadratic = couplings[:, candidates] + np.diag(offered.ridges[candidates])
        lower = np.where(candidates > 0, offered.least_weight, -np.inf)
        prior = Penalty(
            quadratic * np.outer(directions, directions), -directions * offered.pulls[candidates], lower
        )
        data = Observations(self.target, offered.counts, offset)
        start = np.maximum(directions * weights, lower)
        fit = fit_logistic(directions[:, None] * columns, data, prior, start, PROJECTION_TOLERANCE)
        weights[:] = directions * fit.weights
        return fit.chances

    def improve(self, offset: np.ndarray, toll: float) -> int:
        """Add, drop and exchange rules, after a refit. Gives the number of moves."""
        chances, pool = self.refit(offset), self.pool
        before = self.scores
        self._count, moves = stepwise(
            pool.candidates, pool.prices, self._usage, self._all, self._count, self.target, chances, toll
        )
        # Where cases were all but ruled out, the quadratic overshoots, and competing classes would build on that.
        if np.abs(self.scores - before).max() > 2 * LONGEST_STEP:
            self._clear_weights()
            self.refit(offset)
        return moves

    def listed(self) -> list[tuple[Rule, float, float]]:
        """Each rule, the share of the known cases that it covers, and the size of its weight."""
        # An indicator may turn out to be one of the expert's rules, and then they are one.
        found: dict[Rule, tuple[float, float]] = {}
        candidates, _, weights, *_ = self.chosen
        for candidate, weight in zip(candidates[1:].tolist(), weights[1:].tolist(), strict=True):
            rule, share = self.pool.rule(candidate, weight > 0)
            found[rule] = share, abs(weight) + found.get(rule, (0, 0))[1]
        return [(rule, *figures) for rule, figures in found.items()]

    def rules(self) -> tuple[list[Rule], float]:
        """With the intercept. They are rounded as they are printed, for that is the model."""
        rules, intercept = [], self._all.weights.item(0)
        for rule, share, size in self.listed():
            weight = round(-size if rule.against else size, 2)
            rules.append(replace(rule, weight=weight, if_unknown=round(weight * share, 2) + 0.0))
            intercept -= self.pool.score.sides[rule.conclusion] * weight * share
        return rules, intercept


def targets_of(pools: Sequence[Pool], odds: LogOdds, least_share: float = 0.0) -> np.ndarray:
    """Scores by cases: the reference model's probabilities, moved some of the way to the labels.

    An additive model smooths over steps, and rules are made of steps. The more cases, the safer it is to follow them.
    """
    targets, fold = np.array([expit(pool.reference.scores) for pool in pools]) + 1e-12, pools[0].score.fold
    targets /= targets.sum(axis=0) if odds.compete else 1 + 2e-12
    share = fold.constants.labels_share / (1 + (fold.constants.labels_cases / fold.size) ** 2)
    share *= sum(pool.reference.additive_share for pool in pools) / len(pools)
    return targets + max(share, least_share) * ([pool.score.data.target for pool in pools] - targets)


def select(
    pools: Sequence[Pool],
    targets: np.ndarray,
    odds: LogOdds,
    room: float = math.inf,
    tolls: Sequence[float] = (),
) -> list[Selection]:
    """Rules of at most `room` conditions in all. Falling `tolls` on each let the most useful take that room first.

    Classes take turns, so that each needs rules only for what the others' leave open.
    """
    usage = Usage.empty(len(pools[0].reference.effects), targets.shape[1], room)
    selections = {
        pool.score.conclusion: Selection(pool, target, usage)
        for pool, target in zip(pools, targets, strict=True)
    }
    odds.start({conclusion: selection.scores for conclusion, selection in selections.items()})
    unsettled = dict(selections)
    for toll in [*tolls, *[0.0] * ROUNDS]:
        for conclusion, selection in list(unsettled.items()):
            # After so few moves, the quadratic was near enough for another round to find nothing.
            if selection.improve(odds.offset(conclusion), toll) <= FEW_MOVES and not toll:
                del unsettled[conclusion]
            odds.set(conclusion, selection.scores)
    for conclusion, selection in list(selections.items()) * (2 if odds.compete else 1):
        selection.refit(odds.offset(conclusion))
        odds.set(conclusion, selection.scores)
    return list(selections.values())
