"""Marking where in a series an attribute got its value (Groznik's thesis, chapter 5).

The *contribution* of a set of points is how far the attribute falls when they take their neutral values.
Its *cost* favours a few long runs over many short ones. The set to mark has the best ratio of the two.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from abml.errors import AbmlError, suggestion
from abml.series.fluctuations import runs

_POWERS = {"rmse": 2, "mean": 1}
_MOST_MOVES = 40  # in polishing, which has only the ends of runs left to settle


@dataclass(frozen=True, eq=False)
class Marking:
    marked: np.ndarray  # true or false for each point
    contribution: float
    cost: float
    order: tuple[int, ...] = ()  # in which the points joined, after a greedy search

    @property
    def ratio(self) -> float:
        return self.contribution / self.cost if self.cost else 0.0

    @property
    def stretches(self) -> list[tuple[int, int]]:
        """The start and the end (one past) of each run."""
        return [(start, end) for start, end in runs(self.marked).tolist()]


def mark(
    series: ArrayLike,
    neutral: ArrayLike = 0.0,
    attribute: str | Callable[[np.ndarray], float] = "rmse",
    omega: float = 0.5,
    share: float = 0.25,
    greedy: bool = False,
) -> Marking:
    """Choose the points of a series that best account for an attribute.

    `attribute` is the "rmse" or the "mean" of the distances from `neutral`, or any function of a series.
    A lower `omega` gives longer stretches. As in the thesis, marking ends with the point that passes `share`.
    `greedy` asks for the thesis's search, a point at a time, which a function always gets.
    """
    values, neutrals = np.asarray(series, dtype=float), np.asarray(neutral, dtype=float)
    if values.ndim != 1 or not len(values) or neutrals.shape not in ((), values.shape):
        raise AbmlError("expected one series of numbers, and one neutral value or one for each point")
    if not (np.isfinite(values).all() and np.isfinite(neutrals).all()):
        raise AbmlError("the series has an unknown or infinite value", "drop or fill it first")
    if not (0 <= omega <= 1 and 0 <= share <= 1):
        raise AbmlError("`omega` and `share` lie between 0 and 1")
    most = min(int(share * len(values) + 1e-9) + 1, len(values)) if share else 0
    if callable(attribute):
        whole = attribute(values)

        def contribution(marked: np.ndarray) -> float:
            return whole - attribute(np.where(marked, neutrals, values))

        return _grow(_Problem(len(values), omega, contribution), most)
    if attribute not in _POWERS:
        raise AbmlError(f"no attribute `{attribute}`", suggestion(attribute, _POWERS))
    problem = _SumProblem(np.abs(values - neutrals) ** _POWERS[attribute], _POWERS[attribute], omega)
    return _grow(problem, most) if greedy else _search(problem, most)


class _Problem:
    """The contribution and the cost of any set of a series' points."""

    def __init__(self, size: int, omega: float, contribution: Callable[[np.ndarray], float]) -> None:
        self.size, self.contribution = size, contribution
        lengths = np.arange(size + 1)
        self.run_cost = omega * lengths + (1 - omega) * np.log2(1 + lengths)

    def flipped_contributions(self, marked: np.ndarray) -> np.ndarray:
        """The contribution if each point in turn joined or left."""
        return np.array([self.contribution(marked ^ (np.arange(self.size) == at)) for at in range(self.size)])

    def cost(self, marked: np.ndarray) -> float:
        return float(self.run_cost[np.diff(runs(marked))].sum())

    def marking(self, marked: np.ndarray, order: tuple[int, ...] = ()) -> Marking:
        return Marking(marked, float(self.contribution(marked)), self.cost(marked), order)

    def flipped_ratios(self, marked: np.ndarray) -> np.ndarray:
        before, after = _marked_just_before(marked), _marked_just_before(marked[::-1])[::-1]
        joining = self.run_cost[before + after + 1] - self.run_cost[before] - self.run_cost[after]
        costs = self.cost(marked) + np.where(marked, -joining, joining)
        return self.flipped_contributions(marked) / np.where(costs > 0.5, costs, np.inf)


class _SumProblem(_Problem):
    """An attribute that is a root of the mean of its points' terms."""

    def __init__(self, terms: np.ndarray, power: int, omega: float) -> None:
        super().__init__(len(terms), omega, lambda marked: float(self.fall(terms[marked].sum())))
        self.terms, self.power, self.total = terms, power, terms.sum()
        self.sums = np.append(0, np.cumsum(terms))  # of the terms before each point

    def fall(self, removed: np.ndarray) -> np.ndarray:
        left = np.maximum(self.total - removed, 0)
        return (self.total / self.size) ** (1 / self.power) - (left / self.size) ** (1 / self.power)

    def flipped_contributions(self, marked: np.ndarray) -> np.ndarray:
        return self.fall(self.terms[marked].sum() + np.where(marked, -self.terms, self.terms))


def _marked_just_before(marked: np.ndarray) -> np.ndarray:
    """For each point, the length of the run that ends at its left neighbour."""
    places = np.arange(len(marked))
    return np.append(0, (places - np.maximum.accumulate(np.where(marked, -1, places)))[:-1])


def _grow(problem: _Problem, most: int) -> Marking:
    """The thesis's algorithm 1. Of equal points, the earliest joins."""
    marked, ratio = np.zeros(problem.size, dtype=bool), 0.0
    order: list[int] = []
    while len(order) < most:
        ratios = np.where(marked, -np.inf, problem.flipped_ratios(marked))
        if ratios.max() <= ratio * (1 + 1e-12):
            break
        ratio = ratios.max()
        order.append(int(np.argmax(ratios >= ratio * (1 - 1e-12))))
        marked[order[-1]] = True
    return problem.marking(marked, tuple(order))


def _search(problem: _SumProblem, most: int) -> Marking:
    """Whole runs at a time, since a good run may begin with a poor point; then polish point by point."""
    if not (most and problem.total):
        return problem.marking(np.zeros(problem.size, dtype=bool))
    places = np.arange(problem.size)
    single, lengths = _best_runs(problem, most)
    starts = [single, *_fillings(problem, lengths, most), places == problem.terms.argmax()]
    distinct = {start.tobytes(): start for start in starts}.values()
    return max((_polish(problem, start, most) for start in distinct), key=lambda marking: marking.ratio)


def _best_runs(problem: _SumProblem, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The best single run, and for each point the length of the densest run that starts there."""
    densities, lengths = np.zeros(problem.size), np.ones(problem.size, dtype=np.intp)
    best = (0.0, 0, 1)
    for length in np.unique(np.geomspace(1, most, 120).round().astype(int)).tolist():
        removed = problem.sums[length:] - problem.sums[:-length]
        start = int(removed.argmax())
        best = max(best, (float(problem.fall(removed[start]) / problem.run_cost[length]), start, length))
        density = removed / problem.run_cost[length]
        lengths[: len(density)][density > densities[: len(density)]] = length
        np.maximum(densities[: len(density)], density, out=densities[: len(density)])
    single = np.zeros(problem.size, dtype=bool)
    single[best[1] : best[1] + best[2]] = True
    return single, lengths


def _fillings(problem: _SumProblem, lengths: np.ndarray, most: int) -> list[np.ndarray]:
    """Separate runs, the densest first: as many as give the best ratio, and as many as there is room for."""
    removed = problem.sums[np.arange(problem.size) + lengths] - problem.sums[:-1]
    costs = problem.run_cost[lengths]
    taken, chosen, room = bytearray(problem.size + 1), [], most
    ranked = np.argsort(-removed / costs, kind="stable")
    for start, length in zip(ranked.tolist(), lengths[ranked].tolist(), strict=True):
        if length <= room and taken.find(1, max(start - 1, 0), start + length + 1) < 0:
            taken[start : start + length] = b"\x01" * length
            chosen.append(start)
            room -= length
    full = np.frombuffer(taken, dtype=bool)[:-1].copy()
    best = full.copy()
    enough = np.argmax(problem.fall(removed[chosen].cumsum()) / costs[chosen].cumsum()) + 1
    for start in chosen[enough:]:
        best[start : start + lengths[start]] = False
    return [best, full]


def _polish(problem: _SumProblem, marked: np.ndarray, most: int) -> Marking:
    marked, ratio = marked.copy(), problem.marking(marked).ratio
    for _ in range(_MOST_MOVES):
        ratios = problem.flipped_ratios(marked)
        if np.count_nonzero(marked) == most:
            ratios[~marked] = 0
        if ratios.max() <= ratio * (1 + 1e-12):
            break
        ratio = ratios.max()
        marked[ratios.argmax()] ^= True
    return problem.marking(marked)
