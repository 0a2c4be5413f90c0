"""From the scores' reference models to the rules of their card."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abml.errors import AbmlError, counted
from abml.learn.candidates import ScoreFit
from abml.learn.card.choosing import Chooser, Offer
from abml.learn.card.fitting import Target
from abml.learn.card.rounding import whole_points
from abml.learn.columns import Fold
from abml.rules.rule import Rule

_LEAST_SCALE = 0.01  # weights are written with two decimals


class _Entry(NamedTuple):
    score: int
    rule: Rule
    direction: int  # -1 where it lowers the score
    share: float  # of the known cases, those that it covers
    column: np.ndarray  # centred, and 0 where it is unknown

    def if_unknown(self, points: int) -> int:
        """What it scores on average, to the nearest point."""
        return round(points * self.share)

    def scored(self, points: int) -> np.ndarray:
        """What each case adds to its total."""
        known = points * (self.column + self.share)
        return self.direction * np.where(self.column == 0, self.if_unknown(points), known)


def card(fold: Fold, fits: Sequence[ScoreFit], target: Target, room: int) -> list[tuple[list[Rule], float]]:
    """Each score's rules and intercept. The expert's rules that get no points are among them."""
    needed = sum(len(rule.conditions) for fit in fits for rule in fit.whole if rule.is_law)
    if needed > room:
        cause = f"the laws have {counted(needed, 'condition')}, and the card has room for {room}"
        raise AbmlError(cause, "raise `points`, or retract a law")
    draft = Chooser([_offer(fold, fit) for fit in fits], target, room - needed).lines()
    entries = []
    for score, candidate, direction in draft.lines:
        rule = fits[score].rule(candidate, direction > 0)
        column = fold.columns.of(rule.conditions)
        way = fits[score].direction(rule)
        entries.append(_Entry(score, rule, way, column.share, column.values[fold.rows]))
    points, scale, intercepts = _in_points(entries, target, draft.fit.weights, fold)
    results = []
    for score, intercept in enumerate(intercepts):
        pairs = zip(entries, points, strict=True)
        rules = [_with_points(entry, own, scale) for entry, own in pairs if own and entry.score == score]
        scoring = [rule.arguments for rule in rules]
        idle = [rule for rule in fits[score].whole if rule.arguments and rule.arguments not in scoring]
        results.append((rules + idle, intercept))
    return results


def _offer(fold: Fold, fit: ScoreFit) -> Offer:
    candidates, whole = fit.candidates(), slice(1, len(fit.whole) + 1)
    sizes, first = np.ones(len(candidates.ridges), dtype=int), np.zeros(len(candidates.ridges), dtype=bool)
    sizes[whole] = [0 if rule.is_law else len(rule.conditions) for rule in fit.whole]  # a law has its room
    first[whole] = [rule.is_law or (bool(rule.arguments) and fit.reference.trust > 0.5) for rule in fit.whole]
    return Offer(candidates, sizes, first)


def _in_points(
    entries: list[_Entry], target: Target, weights: np.ndarray, fold: Fold
) -> tuple[list[int], float, list[float]]:
    """The entries' points, the weight of one point, and the intercepts."""
    count, scores = len(target.chances), [entry.score for entry in entries]
    if not entries:
        return [], 0.0, weights.tolist()
    ridges = [fold.constants.ridge * len(fold.rows) / fold.real] * len(entries)
    terms = target.terms([entry.direction * entry.column for entry in entries], scores, ridges)
    least = np.array([bool(entry.rule.arguments) for entry in entries], dtype=int)
    points = whole_points(target, terms, target.fit(terms, weights), least).tolist()

    # The scale and the intercepts are fitted to the totals as the card gives them, with its points if unknown.
    totals = [entry.scored(own) for entry, own in zip(entries, points, strict=True)]
    terms = target.terms(totals, scores, [1e-3 * own**2 + 1e-9 for own in points])
    starts = np.eye(count, count + len(entries))
    tied = np.vstack([starts, 1 - starts.sum(axis=0)])
    scale = max(round(float(target.fit(terms, target.starts @ starts, tied).weights[-1]), 2), _LEAST_SCALE)
    return (
        points,
        scale,
        target.fit(terms, np.append(target.starts, scale) @ tied, starts).weights[:count].tolist(),
    )


def _with_points(entry: _Entry, points: int, scale: float) -> Rule:
    sign = -1 if entry.rule.against else 1
    weight, if_unknown = (round(sign * own * scale, 2) + 0.0 for own in (points, entry.if_unknown(points)))
    return replace(entry.rule, points=sign * points, weight=weight, if_unknown=if_unknown)
