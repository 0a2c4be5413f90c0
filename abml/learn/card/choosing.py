"""Which rules get a card's few conditions: forward selection, and then exchanges for as long as they help."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.card.fitting import Fit, Target, Terms
from abml.learn.projection import Candidates
from abml.search.signs import add_up, fill_column

_ROUNDS = 3  # exchanges that are tried, for each line
_MOST_MISTAKEN = 3  # lines that promised a gain and brought none, before the filling stops
_PLACES = 6  # that count, so that rounding errors, which differ between machines, decide nothing


class Offer(NamedTuple):
    """One score's candidates."""

    candidates: Candidates
    sizes: np.ndarray  # the conditions that each takes up


class Line(NamedTuple):
    score: int
    candidate: int
    direction: int  # 1 or -1


class Draft(NamedTuple):
    lines: tuple[Line, ...]
    fit: Fit
    cost: float  # the loss, and the lines' prices


class Chooser:
    def __init__(self, offers: Sequence[Offer], target: Target, room: int) -> None:
        self._offers, self._target, self._room = offers, target, room
        self._columns: dict[Line, np.ndarray] = {}

    def best(self) -> Draft:
        empty = self._fitted((), self._target.starts)
        # A long rule may be worth more than the signs that would take its room before it.
        starts = {draft.lines: draft for draft in (self._filled(empty), self._filled(empty, whole=True))}
        return min(map(self._exchanged, starts.values()), key=lambda draft: round(draft.cost, _PLACES))

    def _exchanged(self, draft: Draft) -> Draft:
        """Each line is taken off in turn, and its room is filled anew."""
        place = 0
        for _ in range(_ROUNDS * len(draft.lines)):
            if place == len(draft.lines):
                break
            weights = np.delete(draft.fit.weights, len(self._offers) + place)
            without = self._fitted(draft.lines[:place] + draft.lines[place + 1 :], weights)
            other = self._filled(without, barred=draft.lines[place : place + 1])
            draft, place = (other, 0) if _is_better(other, draft) else (draft, place + 1)
        return draft

    def _filled(self, draft: Draft, whole: bool = False, barred: tuple[Line, ...] = ()) -> Draft:
        """Add what gains most for each condition, or as a `whole`, while anything fits and is worth its price."""
        mistaken = 0
        while draft.cost < np.inf and mistaken < _MOST_MISTAKEN:
            if not (line := self._promising(draft, whole, barred)):
                break
            longer = self._fitted((*draft.lines, line), np.append(draft.fit.weights, 0))
            if _is_better(longer, draft):
                draft = longer
            else:
                barred, mistaken = (*barred, line), mistaken + 1
        return draft

    def _promising(self, draft: Draft, whole: bool, barred: tuple[Line, ...]) -> Line | None:
        """The best line to add, were the likelihood a quadratic."""
        room = self._room - sum(self._offers[line.score].sizes[line.candidate] for line in draft.lines)
        best, most = None, 0.0
        for score, (candidates, sizes) in enumerate(self._offers):
            is_open = sizes <= room
            is_open[[line.candidate for line in (*draft.lines, *barred) if line.score == score]] = False
            if not is_open.any():
                continue
            slopes, bends = self._quadratic(draft, score)
            gains = slopes**2 / (2 * bends) - np.where(slopes > 0, *candidates.prices)
            gains = np.where(is_open, gains if whole else gains / np.maximum(sizes, 1), 0).round(_PLACES)
            if gains[candidate := int(gains.argmax())] > most:
                best, most = Line(score, candidate, 1 if slopes[candidate] > 0 else -1), gains[candidate]
        return best

    def _quadratic(self, draft: Draft, score: int) -> tuple[np.ndarray, np.ndarray]:
        """The likelihood's derivatives by each candidate's weight, beyond what the score's lines explain."""
        candidates, chances = self._offers[score].candidates, draft.fit.chances[score]
        own = np.array(
            [candidates.rules[0], *(self._column(one) for one in draft.lines if one.score == score)]
        )
        variances, residuals = chances * (1 - chances), self._target.chances[score] - chances
        shared = np.array([_products(candidates, column) for column in own * variances])
        explained = np.linalg.inv(own * variances @ own.T + 10.0**-_PLACES * np.eye(len(own))) @ shared
        slopes = _products(candidates, residuals) - own @ residuals @ explained
        bends = _products(candidates, variances, power=2) - (shared * explained).sum(axis=0)
        return slopes, np.maximum(bends, 0) + candidates.ridges

    def _fitted(self, lines: tuple[Line, ...], start: np.ndarray) -> Draft:
        """A line whose weight turns against its direction might break a trend, so no such draft is taken."""
        fit = self._target.fit(self._terms(lines), start)
        prices = (self._offers[s].candidates.prices[int(way < 0), candidate] for s, candidate, way in lines)
        is_sound = (fit.weights[len(self._offers) :] > 0).all()
        return Draft(lines, fit, fit.loss + sum(prices) if is_sound else np.inf)

    def _terms(self, lines: Sequence[Line]) -> Terms:
        ridges = [self._offers[line.score].candidates.ridges[line.candidate] for line in lines]
        return self._target.terms(list(map(self._column, lines)), [line.score for line in lines], ridges)

    def _column(self, line: Line) -> np.ndarray:
        if line not in self._columns:
            rules, signs = self._offers[line.score].candidates[:2]
            if line.candidate < len(rules):
                column = rules[line.candidate]
            else:
                fill_column(signs, line.candidate - len(rules), column := np.empty(rules.shape[1]))
            self._columns[line] = line.direction * column
        return self._columns[line]


def _is_better(draft: Draft, other: Draft) -> bool:
    return round(other.cost - draft.cost, _PLACES) > 0


def _products(candidates: Candidates, values: np.ndarray, power: int = 1) -> np.ndarray:
    """For each candidate, the sum over the cases of its column, or its square, times their value."""
    sums = np.empty(len(candidates.signs.shares) + 1)
    add_up(candidates.signs, values, power, sums)
    return np.append(candidates.rules**power @ values, sums[:-1])
