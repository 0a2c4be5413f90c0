"""The table's signs as rules of one condition, for one score."""

import math

import numpy as np

from abml.learn.columns import Fold
from abml.rules.rule import Rule


class Singles:
    """`sides` are the conclusions that share the score, each with its sign; `labels` are the real cases'."""

    def __init__(self, fold: Fold, sides: dict[str, int], labels: np.ndarray) -> None:
        self._fold, self._sides, signs = fold, sides, fold.signs
        self._open_to = {side: signs.among(fold.space.open_to[side]) for side in sides}
        self.allowed = np.any(list(self._open_to.values()), axis=0)
        self._positives = signs.totals(labels)
        self._rules: dict[tuple[int, bool], tuple[Rule, float]] = {}
        # Prices in conditions, for weights above 0 and below. A sign that by itself points the other way is hard
        # to believe, and so must gain more.
        leaning = signs.products(labels - labels.mean())
        self.lengths = np.where([leaning > 1e-9, leaning < -1e-9], 1.0, fold.constants.contrary_price)
        self.lengths[:, ~self.allowed | (np.minimum(*fold.sign_counts) < fold.space.min_cases)] = np.inf
        if fold.space.task.bans.attributes:
            self._heed_bans(leaning)

    def _heed_bans(self, leaning: np.ndarray) -> None:
        space, owners = self._fold.space, self._fold.space.encoding.owners
        # A sign's two candidates, in a rule for the score, are its weights above 0 and below.
        banned = space.banned(space.encoding, max(self._sides, key=self._sides.__getitem__), False)
        self.lengths[banned.reshape(-1, 2).T] = np.inf
        # Left in the reference model, a banned leaning would come back as rules on whatever goes with it.
        whole = np.where(space.encoding.ordered[owners], np.bincount(owners, leaning)[owners], leaning)
        self.allowed &= ~np.where(whole > 0, banned[::2], banned[1::2])

    def rule(self, sign: int, raises: bool) -> tuple[Rule, float]:
        """The rule for the side of a sign that moves the odds most, and that side's share of the cases.

        `x = yes` against a conclusion is `x = no` for it. `raises` says whether its holding raises the score.
        """
        if (sign, raises) not in self._rules:
            self._rules[sign, raises] = self._telling_side(sign, raises)
        return self._rules[sign, raises]

    def _telling_side(self, sign: int, raises: bool) -> tuple[Rule, float]:
        signs, sides = self._fold.signs, self._sides
        positives = [side.item(sign) for side in self._positives]
        counts = [side.item(sign) for side in self._fold.sign_counts]
        open_to = [side for side in sides if self._open_to[side][sign]]
        may_fail = self._fold.space.settings.not_equal or not signs.fails_as_not_equal(sign)
        overall, options = _log_odds(sum(positives), sum(counts)), []
        for holds, having, count in zip(
            (True, False) if may_fail else (True,), positives, counts, strict=False
        ):
            upwards, shift = raises == holds, abs(_log_odds(having, count) - overall)
            # Of two classes, a rule against one is better read as a rule for the other.
            conclusion = next((side for side in open_to if (sides[side] > 0) == upwards), open_to[0])
            against = (sides[conclusion] > 0) != upwards
            options.append(((len(sides) == 1 or not against, shift), holds, conclusion, against))
        _, holds, conclusion, against = max(options, key=lambda option: option[0])
        share = signs.shares.item(sign)
        return Rule(
            (signs.condition(sign, holds),), conclusion, against=against
        ), share if holds else 1 - share


def _log_odds(positives: float, total: float) -> float:
    return math.log((positives + 0.5) / (total - positives + 0.5))
