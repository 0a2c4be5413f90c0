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

# The reference model smooths over steps, and a card is made of steps. So the labels keep a say in its target.
_LABELS_SHARE = 0.3
_SCALE_RIDGE = 1e-3  # on each weight: just enough to keep a flawless card's scale finite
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


def card(
    fold: Fold, fits: Sequence[ScoreFit], chances: np.ndarray, compete: bool, room: int
) -> list[tuple[list[Rule], float]]:
    """Each score's rules and intercept, from its reference's `chances`. The expert's without points are among them."""
    needed = sum(len(rule.conditions) for fit in fits for rule in fit.whole if rule.is_law)
    if needed > room:
        cause = f"the laws have {counted(needed, 'condition')}, and the card has room for {room}"
        raise AbmlError(cause, "raise `points`, or do without a law")
    target = Target(chances.copy(), compete)
    target.chances[:, : fold.real] += _LABELS_SHARE * ([fit.labels for fit in fits] - chances[:, : fold.real])
    draft = Chooser(list(map(_offer, fits, chances)), target, room - needed).best()
    entries = []
    for score, candidate, direction in draft.lines:
        rule = fits[score].rule(candidate, direction > 0)
        column = fold.columns.of(rule.conditions)
        entries.append(
            _Entry(score, rule, fits[score].direction(rule), column.share, column.values[fold.rows])
        )
    points, scale, intercepts = _in_points(entries, target, draft.fit.weights, fold)
    results = []
    for score, intercept in enumerate(intercepts):
        pairs = zip(entries, points, strict=True)
        rules = [_with_points(entry, own, scale) for entry, own in pairs if own and entry.score == score]
        scoring = [rule.arguments for rule in rules]
        idle = [rule for rule in fits[score].whole if rule.arguments and rule.arguments not in scoring]
        results.append((rules + idle, intercept))
    return results


def _offer(fit: ScoreFit, chances: np.ndarray) -> Offer:
    """The expert's rules have a head start: what they tell by themselves, on average, as far as they are trusted.

    Were they simply taken first, long or wrong ones would fill the card.
    """
    candidates, argued = fit.candidates(), sum(bool(rule.arguments) for rule in fit.whole)
    sizes = np.ones(len(candidates.ridges), dtype=int)
    for place, rule in enumerate(fit.whole, 1):
        sizes[place] = 0 if rule.is_law else len(rule.conditions)  # a law has its room already
        if rule.arguments:
            alone = _gain_alone(fit.direction(rule) * candidates.rules[place], chances)
            candidates.prices[:, place] -= fit.reference.trust * alone / argued
    return Offer(candidates, sizes)


def _gain_alone(column: np.ndarray, chances: np.ndarray) -> float:
    """In log-likelihood, about; nothing if the rule points the other way."""
    centred = column - column.mean()
    slope, bend = centred @ chances, centred @ centred * chances.mean() * (1 - chances.mean())
    return float(slope**2 / (2 * bend)) if min(slope, bend) > 0 else 0.0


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
    terms = target.terms(totals, scores, [_SCALE_RIDGE * own**2 for own in points])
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
