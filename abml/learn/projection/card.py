"""A points card: the reference model projected on so many conditions, with whole points for weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abml.errors import AbmlError, counted
from abml.learn.constants import CARD_SCALE_RIDGE, CARD_TOLLS, INTERCEPT_RIDGE, PROJECTION_TOLERANCE
from abml.learn.logistic import Observations, Penalty, fit_logistic, prior_log_odds, z_scores
from abml.learn.projection.pool import Pool
from abml.learn.projection.selection import Selection, select, targets_of
from abml.learn.scores import LogOdds
from abml.rules.rule import MOST_POINTS, Rule


class _Line(NamedTuple):
    score: int
    rule: Rule
    sign: int  # -1 where it lowers the score
    share: float  # of the known cases, those that it covers
    column: np.ndarray  # centred, and 0 where it is unknown

    def if_unknown(self, points: int) -> int:
        """What it scores on average, to the nearest point."""
        return round(points * self.share)

    def scored(self, points: int) -> np.ndarray:
        """What each case adds to its total."""
        known = points * (self.column + self.share)
        return self.sign * np.where(self.column == 0, self.if_unknown(points), known)

    def with_points(self, points: int, scale: float) -> Rule:
        sign = -1 if self.rule.against else 1
        weight, if_unknown = (round(sign * own * scale, 2) + 0.0 for own in (points, self.if_unknown(points)))
        return replace(self.rule, points=sign * points, weight=weight, if_unknown=if_unknown)


def card(pools: Sequence[Pool], odds: LogOdds, room: int) -> list[tuple[list[Rule], float]]:
    """Each score's rules and intercept. Laws take their room first, and have no points."""
    fold, rules = pools[0].score.fold, list(map(_laws, pools))
    if (needed := sum(len(rule.conditions) for own in rules for rule in own)) > room:
        cause = f"the laws have {counted(needed, 'condition')}, and the card has room for {room}"
        raise AbmlError(cause, "raise `points`, or do without a law")
    targets = targets_of(pools, odds, fold.constants.card_labels)
    for pool, target in zip(pools, targets, strict=True):
        _give_head_start(pool, target)
    selections = select(pools, targets, odds, room - needed, [toll * fold.size for toll in CARD_TOLLS])
    lines = [line for score, selection in enumerate(selections) for line in _lines(score, selection)]
    counts, starts = np.tile(fold.counts, len(pools)), np.array(list(map(prior_log_odds, targets)))
    data = Observations(targets.ravel(), counts, classes=len(pools) if odds.compete else 1)
    if lines:
        points, scale, starts = _in_points(lines, data, starts, fold.constants.ridge)
        for line, own in zip(lines, points, strict=True):
            rules[line.score] += [line.with_points(own, scale)] if own else []
    return list(zip(rules, starts.tolist(), strict=True))


def _laws(pool: Pool) -> list[Rule]:
    """They are taken out of the pool."""
    places = [place for place, rule in enumerate(pool.whole.rules) if rule.is_law]
    pool.prices.plain[:, np.array(places, dtype=int) + 1] = np.inf
    return list(map(pool.whole.with_arguments, places))


def _give_head_start(pool: Pool, target: np.ndarray) -> None:
    """An argument's bonus is its share of what its best rule tells by itself, as far as the expert is trusted.

    Were the expert's rules simply taken first, long or wrong ones would fill the card.
    """
    if expert := pool.belief.expert:
        offered, signs = pool.candidates, np.append(0, pool.whole.signs)
        gains = np.maximum(signs * z_scores(offered.rules, Observations(target, offered.counts)), 0) ** 2 / 2
        best = (gains[:, None] * pool.prices.carries).max(axis=0)
        pool.prices.bonuses[:] = best * expert.trust / len(best)


def _lines(score: int, selection: Selection) -> list[_Line]:
    task = selection.pool.score
    return [
        _Line(score, rule, task.sign(rule), share, task.fold.values(rule.conditions))
        for rule, share, _ in selection.listed()
    ]


def _in_points(
    lines: list[_Line], data: Observations, starts: np.ndarray, ridge: float
) -> tuple[list[int], float, np.ndarray]:
    """The lines' points, the weight of one point, and the intercepts. All scores are fitted together."""
    count, scores = len(starts), np.eye(len(starts))
    ones = np.kron(scores, np.ones(len(lines[0].column)))

    def fit(
        columns: list[np.ndarray], ridge: float, data: Observations = data
    ) -> tuple[np.ndarray, np.ndarray]:
        design, least = np.vstack([ones, *columns]), np.full(len(columns), 0.01)  # weights have two decimals
        ridges = np.diag(np.append(np.full(count, INTERCEPT_RIDGE), np.full(len(columns), ridge)))
        prior = Penalty(ridges, lower=np.append(np.full(count, -np.inf), least))
        found = fit_logistic(design, data, prior, np.append(starts, least), PROJECTION_TOLERANCE)
        return found.weights, data.hessian(design, found.chances) + ridges

    weights, hessian = fit([np.kron(scores[line.score], line.sign * line.column) for line in lines], ridge)
    least = np.array([bool(line.rule.arguments) for line in lines], dtype=int)
    # The intercepts need not be whole, and so make up for what they can.
    points = whole_points(weights[count:], np.linalg.inv(hessian)[count:, count:], least).tolist()
    # The scale and the intercepts are fitted to the totals as the card gives them, with its points if unknown.
    pairs = zip(lines, points, strict=True)
    totals = np.sum([np.kron(scores[line.score], line.scored(own)) for line, own in pairs], axis=0)
    scale = round(fit([totals], CARD_SCALE_RIDGE * sum(own**2 for own in points))[0].item(-1), 2)
    return points, scale, fit([], 0, data._replace(offset=scale * totals))[0]


def whole_points(weights: np.ndarray, covariance: np.ndarray, least: np.ndarray) -> np.ndarray:
    """The points, each from its `least` up, that lose least against these weights. Many scales are tried."""
    wanted = np.outer(np.arange(1, 2 * MOST_POINTS, 0.25), weights / weights.max())
    points, hessian = np.zeros(wanted.shape, dtype=int), np.linalg.inv(covariance)
    # The heaviest is rounded first, and those that are left make up for its error.
    for term in np.argsort(-weights.round(6), kind="stable").tolist():
        points[:, term] = wanted[:, term].round(6).round().clip(least[term], MOST_POINTS)
        shifts = covariance[term] / covariance[term, term]
        wanted = wanted + np.outer(points[:, term] - wanted[:, term], shifts)
        covariance = covariance - np.outer(covariance[term], shifts)
    # With its best scale, a row of points takes so much off the loss.
    gains = (points @ hessian @ weights) ** 2 / (2 * np.einsum("st,tu,su->s", points, hessian, points))
    return points[gains.round(6).argmax()]  # of equal rows, the lowest
