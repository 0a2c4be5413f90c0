"""The table's indicators as rules of one condition, for one score."""

import math

import numpy as np

from abml.learn.fold import Fold
from abml.learn.logistic import Observations
from abml.rules.rule import Rule


class Singles:
    """`sides` are the conclusions that share the score, each with its sign."""

    def __init__(self, fold: Fold, sides: dict[str, int], data: Observations) -> None:
        self._fold, self._sides, indicators = fold, sides, fold.indicators
        self._open_to = {side: indicators.among(fold.encoded.open_to[side]) for side in sides}
        self.allowed = np.any(list(self._open_to.values()), axis=0)
        self._positives = indicators.totals(data.target)
        self._rules: dict[tuple[int, bool], tuple[Rule, float]] = {}

        squares, by_class = indicators.products(fold.counts, 2), fold.counts * [1 - data.target, data.target]
        sums, sizes = np.array(list(map(indicators.products, by_class))), by_class.sum(axis=1) + 1e-9
        self.variances = np.maximum(squares - 1 / sizes @ sums**2, 0)  # within the classes
        leaning = (sizes[0] * sums[1] - sizes[1] * sums[0]) / sizes.sum()
        z = leaning / np.sqrt(squares * sizes.prod() / sizes.sum() ** 2 + 1e-9)
        # Multiples of the price, for weights above 0 and below.
        constants = fold.constants
        self.multiples = np.where(
            [z > constants.contrary_z, z < -constants.contrary_z], 1.0, constants.contrary_price
        )
        is_rare = np.minimum(*fold.indicator_sizes) < fold.encoded.min_cases
        self.multiples[:, ~self.allowed | is_rare] = np.inf
        if fold.encoded.task.bans.attributes:
            self._heed_bans(leaning)

    def _heed_bans(self, leaning: np.ndarray) -> None:
        encoded, owners = self._fold.encoded, self._fold.encoded.encoding.owners
        # An indicator's two candidates, in a rule for the score, are its weights above 0 and below.
        banned = encoded.banned(encoded.encoding, max(self._sides, key=self._sides.__getitem__), False)
        self.multiples[banned.reshape(-1, 2).T] = np.inf
        # Left in the reference model, a banned leaning would come back as rules on whatever goes with it.
        whole = np.where(encoded.encoding.ordered[owners], np.bincount(owners, leaning)[owners], leaning)
        self.allowed &= ~np.where(whole > 0, banned[::2], banned[1::2])

    def rule(self, indicator: int, raises: bool) -> tuple[Rule, float]:
        """The rule for the side of an indicator that moves the odds most, and that side's share of the cases.

        `x = yes` against a conclusion is `x = no` for it. `raises` says whether its holding raises the score.
        """
        if (indicator, raises) not in self._rules:
            self._rules[indicator, raises] = self._stronger_side(indicator, raises)
        return self._rules[indicator, raises]

    def _stronger_side(self, indicator: int, raises: bool) -> tuple[Rule, float]:
        indicators, sides = self._fold.indicators, self._sides
        positives = [side.item(indicator) for side in self._positives]
        sizes = [side.item(indicator) for side in self._fold.indicator_sizes]
        open_to = [side for side in sides if self._open_to[side][indicator]]
        may_fail = self._fold.encoded.settings.not_equal or not indicators.fails_as_not_equal(indicator)
        overall, options = _log_odds(sum(positives), sum(sizes)), []
        for holds, having, size in zip(
            (True, False) if may_fail else (True,), positives, sizes, strict=False
        ):
            upwards, shift = raises == holds, abs(_log_odds(having, size) - overall)
            # Of two classes, a rule against one is better read as a rule for the other.
            conclusion = next((side for side in open_to if (sides[side] > 0) == upwards), open_to[0])
            against = (sides[conclusion] > 0) != upwards
            options.append(((len(sides) == 1 or not against, shift), holds, conclusion, against))
        _, holds, conclusion, against = max(options, key=lambda option: option[0])
        rule = Rule((indicators.condition(indicator, holds),), conclusion, against=against)
        share = indicators.shares.item(indicator)
        return rule, share if holds else 1 - share


def _log_odds(positives: float, total: float) -> float:
    return math.log((positives + 0.5) / (total - positives + 0.5))
