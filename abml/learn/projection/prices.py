"""What a rule must gain to be worth reading, given the rules that the model has already."""

import math
from typing import NamedTuple

import numpy as np

from abml.search.compiled import kernel


class Prices(NamedTuple):
    """Of one score's candidates, in log-likelihood."""

    plain: np.ndarray  # a row for weights above 0, and one for those below
    first_rule: np.ndarray  # the multiple that each pays, unless its attribute has a threshold already
    attributes: np.ndarray  # candidates by conditions: the position of each one's attribute, or -1
    cuts: np.ndarray  # and for a threshold, the number of cases above it; otherwise 0
    third_cut: float  # for each threshold on an attribute beyond the second
    carries: np.ndarray  # whole rules by arguments
    bonuses: np.ndarray  # by argument: for the first rule that carries it
    carriers: np.ndarray  # by argument: how many chosen rules do
    size_penalty: float


class Usage(NamedTuple):
    """What the chosen rules of all scores take up together."""

    cuts: np.ndarray  # attributes by thresholds: how many rules have each
    distinct_cuts: np.ndarray  # by attribute
    room: np.ndarray  # one number: the conditions that may still be added

    @classmethod
    def empty(cls, attributes: int, cases: int, room: float) -> "Usage":
        return cls(
            np.zeros((attributes, cases + 1), np.int16),
            np.zeros(attributes, np.int64),
            np.full(1, room, float),
        )


@kernel
def price_of(
    prices: Prices, usage: Usage, candidate: int, direction: float, rules: int, toll: float
) -> float:
    """For a candidate that is not in use, beside so many `rules` of its score."""
    price = prices.plain[0 if direction > 0 else 1, candidate] * (1 + prices.size_penalty * rules * rules)
    if not (prices.cuts[candidate, 0] and usage.distinct_cuts[prices.attributes[candidate, 0]]):
        price *= prices.first_rule[candidate]
    for length, attribute in enumerate(prices.attributes[candidate]):
        if attribute < 0:
            break
        cut = prices.cuts[candidate, length]
        price += toll if length < usage.room[0] else math.inf
        if cut and not usage.cuts[attribute, cut] and usage.distinct_cuts[attribute] >= 2:
            price += prices.third_cut
    for argument in range(len(prices.bonuses) if candidate < len(prices.carries) else 0):
        if prices.carries[candidate, argument] and not prices.carriers[argument]:
            price -= prices.bonuses[argument]
    return price


@kernel
def count_use(prices: Prices, usage: Usage, candidate: int, change: int) -> None:
    """Note that a candidate is taken into use, with a `change` of 1, or out of it, with -1."""
    for length, attribute in enumerate(prices.attributes[candidate]):
        cut = prices.cuts[candidate, length]
        usage.room[0] -= change * (attribute >= 0)
        if cut:
            usage.distinct_cuts[attribute] -= usage.cuts[attribute, cut] > 0
            usage.cuts[attribute, cut] += change
            usage.distinct_cuts[attribute] += usage.cuts[attribute, cut] > 0
    for argument in range(len(prices.bonuses) if candidate < len(prices.carries) else 0):
        prices.carriers[argument] += change * prices.carries[candidate, argument]
