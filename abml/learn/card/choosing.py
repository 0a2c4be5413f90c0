"""Which rules get a card's few conditions: forward selection, and then exchanges for as long as they help."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.card.fitting import Fit, Target, Terms
from abml.learn.projection import Candidates
from abml.search.signs import add_up, fill_column

_TRIED = 2  # of the candidates that look best, so many are fitted
_ROUNDS = 3  # of exchanges, at most
_CLEARLY = 1e-6  # so that rounding errors, which differ between machines, decide nothing


class Offer(NamedTuple):
    """One score's candidates."""

    candidates: Candidates
    sizes: np.ndarray  # the conditions that each takes up
    first: np.ndarray  # masks those that come before all others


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

    def lines(self) -> Draft:
        empty = self._fitted((), self._target.starts)
        start = self._exchanged(self._filled(empty, only_first=True), 0, only_first=True)
        # Long rules may be worth more together than the signs that would be taken before them.
        drafts = {draft.lines: draft for draft in (self._filled(start), self._filled(start, longest=True))}
        kept = len(start.lines)
        return min(
            (self._exchanged(draft, kept) for draft in drafts.values()), key=lambda d: round(d.cost, 6)
        )

    def _exchanged(self, draft: Draft, kept: int, only_first: bool = False) -> Draft:
        """Each line but the `kept` first is taken off in turn, and its room is filled anew."""
        settled: set[Line] = set()
        for _ in range(_ROUNDS * len(draft.lines)):
            line = next((line for line in draft.lines[kept:] if line not in settled), None)
            if line is None:
                break
            place = draft.lines.index(line)
            weights = np.delete(draft.fit.weights, len(self._offers) + place)
            without = self._fitted(draft.lines[:place] + draft.lines[place + 1 :], weights)
            other = self._filled(without, only_first, barred=line)
            if other.cost < draft.cost - _CLEARLY:
                draft, settled = other, set()
            else:
                settled.add(line)
        return draft

    def _filled(
        self, draft: Draft, only_first: bool = False, longest: bool = False, barred: Line | None = None
    ) -> Draft:
        """Add what gains most for each condition, or else in all, while anything fits and is worth its price."""
        while draft.cost < np.inf:
            best, most = draft, 0.0
            for _, line in sorted(self._promising(draft, only_first, longest, barred))[:_TRIED]:
                longer = self._fitted((*draft.lines, line), np.append(draft.fit.weights, 0))
                gain = (draft.cost - longer.cost) / (1 if longest else max(self._size(line), 1))
                if gain > most + _CLEARLY:
                    best, most = longer, gain
            if best is draft:
                break
            draft = best
        return draft

    def _promising(
        self, draft: Draft, only_first: bool, longest: bool, barred: Line | None
    ) -> Iterator[tuple[float, Line]]:
        """Each score's best candidates, after what they would add to the cost."""
        room = self._room - sum(map(self._size, draft.lines))
        for score, (candidates, sizes, first) in enumerate(self._offers):
            is_open = (sizes <= room) & (first | (not only_first))
            if barred and barred.score == score:
                is_open[barred.candidate] = False
            if not is_open.any():
                continue
            slopes, bends = self._quadratic(draft, score)
            gains = slopes**2 / (2 * bends) - np.where(slopes > 0, *candidates.prices)
            gains = np.where(is_open, gains if longest else gains / np.maximum(sizes, 1), 0).round(6)
            for candidate in np.argsort(-gains, kind="stable")[:_TRIED].tolist():
                if gains[candidate] > 0:
                    yield -gains[candidate], Line(score, candidate, 1 if slopes[candidate] > 0 else -1)

    def _quadratic(self, draft: Draft, score: int) -> tuple[np.ndarray, np.ndarray]:
        """The likelihood's derivatives by each candidate's weight, beyond what the score's lines explain."""
        candidates, chances = self._offers[score].candidates, draft.fit.chances[score]
        own = np.array(
            [candidates.rules[0], *(self._column(one) for one in draft.lines if one.score == score)]
        )
        variances, residuals = chances * (1 - chances), self._target.chances[score] - chances
        shared = np.array([_products(candidates, column) for column in own * variances])
        explained = np.linalg.inv(own * variances @ own.T + _CLEARLY * np.eye(len(own))) @ shared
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

    def _size(self, line: Line) -> int:
        return int(self._offers[line.score].sizes[line.candidate])

    def _column(self, line: Line) -> np.ndarray:
        if line not in self._columns:
            rules, signs = self._offers[line.score].candidates[:2]
            if line.candidate < len(rules):
                column = rules[line.candidate]
            else:
                fill_column(signs, line.candidate - len(rules), column := np.empty(rules.shape[1]))
            self._columns[line] = line.direction * column
        return self._columns[line]


def _products(candidates: Candidates, values: np.ndarray, power: int = 1) -> np.ndarray:
    """For each candidate, the sum over the cases of its column, or its square, times their value."""
    sums = np.empty(len(candidates.signs.shares) + 1)
    add_up(candidates.signs, values, power, sums)
    return np.append(candidates.rules**power @ values, sums[:-1])
