"""What one score may choose its rules from, and at what prices."""

import math
from collections.abc import Collection

import numpy as np

from abml.learn.constants import EXPLAINING_BONUS, INTERCEPT_RIDGE, SEARCHED_RIDGE
from abml.learn.logistic import expit, z_scores
from abml.learn.projection.argued import WholeRules
from abml.learn.projection.prices import Prices
from abml.learn.projection.stepwise import Candidates, fill_pulls
from abml.learn.score_task import Belief
from abml.rules.rule import Rule


class Pool:
    """`said` counts the sound arguments on all scores. If this one has any, `familiar` are its attributes without."""

    def __init__(self, belief: Belief, said: float = 0.0, familiar: Collection[str] | None = None) -> None:
        self.belief, self.score, self.reference, self._said = belief, belief.score, belief.reference, said
        self._fold, self._constants = self.score.fold, self.score.fold.constants
        self.whole = WholeRules(belief)
        self._scores = 1 if len(self.score.sides) > 1 else len(self._fold.encoded.concepts)
        self.candidates = self._candidates()
        plain = self._price() * np.hstack([self._whole_multiples(), self.score.singles.multiples])
        first_rule = np.append(np.ones(len(self.candidates.rules)), self._doubt() * self._novelty(familiar))
        carries = np.vstack([np.zeros((1, len(belief.heard)), dtype=bool), self.whole.explains])
        bonuses = np.array(list(map(self._bonus, belief.stated)), dtype=float)
        self.prices = Prices(
            plain,
            first_rule,
            *self._conditions(),
            self._third_cut(),
            carries,
            bonuses,
            np.zeros(len(bonuses), dtype=np.int64),
            self._constants.size_penalty,
        )

    def rule(self, candidate: int, raises: bool) -> tuple[Rule, float]:
        """What a candidate stands for, as yet with no weight; and the share of the known cases that it covers."""
        place = candidate - 1
        if place >= len(self.whole.rules):
            rule, share = self.score.singles.rule(place - len(self.whole.rules), raises)
            if (own := self.whole.reworded(rule, self.whole.rules)) is rule or own.is_law:
                return rule, share
            place = self.whole.rules.index(own)
        return self.whole.with_arguments(place), self.whole.columns[place].share

    def _candidates(self) -> Candidates:
        fold, constants, whole, effects = self._fold, self._constants, self.whole, self.reference.effects
        rules = np.array([np.ones(len(fold.among)), *(column.values for column in whole.columns)])
        loadings = np.zeros((len(rules), len(effects)))
        for row, rule in zip(loadings[1:], whole.rules, strict=True):
            row[[fold.columns.positions[name] for name in rule.attributes]] = len(rule.attributes) ** -0.5
        # On few cases, many sets of rules match the sum by accident. Few of them also match each attribute's effect.
        # Competing classes lean on each other's rules, and so match their own effects less.
        chances = expit(self.reference.scores)
        stiffness = constants.matching * min(constants.matched_cases / fold.size, 1)
        stiffness *= float(chances @ (1 - chances) / len(chances)) ** constants.matching_power
        stiffness /= 1 if fold.encoded.task.outcomes.components else self._scores
        ridges = np.full(len(rules) + len(fold.indicators.shares), constants.ridge)
        ridges[: len(rules)] = INTERCEPT_RIDGE, *np.where(whole.is_believed, SEARCHED_RIDGE, constants.ridge)
        candidates = Candidates(
            rules.take(fold.rows, axis=1),
            loadings,
            fold.indicators.table,
            fold.counts,
            self.score.data.target.astype(np.int64),
            stiffness,
            np.empty(len(ridges)),
            np.append(np.empty(len(rules)), stiffness * self.score.singles.variances),
            ridges,
            constants.least_weight,
        )
        fill_pulls(candidates, effects)
        return candidates

    def _price(self) -> float:
        """Of a condition. It rises with all that the reader has to take in: the scores, and the expert's reasons."""
        constants, settings, size = self._constants, self._fold.encoded.settings, self._fold.size
        price = constants.price + constants.price_a_case * size
        price *= len(self._fold.encoded.task.outcomes.components) ** 2 or math.sqrt(self._scores)
        price += constants.noise_price * self.reference.noise_share**constants.noise_power
        if settings.points:  # its room keeps it short
            return price * constants.card_price / settings.detail
        return (price + self._crowding) / settings.detail

    @property
    def _crowding(self) -> float:
        """Once the expert's rules fill a page, another must be as well founded as a statistical test asks."""
        crowded = _saturation(self._said / self._constants.crowding_arguments, self._constants.crowding_power)
        return crowded * math.log(max(self._fold.size, 1))

    def _whole_multiples(self) -> np.ndarray:
        """Of the price, for weights above 0 and below. A whole rule has one direction, and wins a tie."""
        whole, rules = self.whole, self.candidates.rules
        multiples = np.full((2, len(rules)), np.inf)
        lengths = np.array([0.999 * len(rule.conditions) for rule in whole.rules])
        is_contrary = whole.signs * z_scores(rules[1:], self.score.data) <= 0
        own = lengths * np.where(is_contrary, self._constants.contrary_price, 1)
        multiples[(whole.signs < 0).astype(int), np.arange(1, len(rules))] = own
        return multiples

    def _doubt(self) -> np.ndarray:
        """For each indicator, the multiple of its price for being on an attribute that might be noise.

        On few cases nearly all might be, and they are all that there is. The more the expert has said, the less
        they are needed.
        """
        constants = self._constants
        doubt = expit(constants.doubtful_slope * (constants.doubtful_z - self.score.fitter.additive.z))
        said = _saturation(self._said / constants.doubting_arguments, constants.doubting_power)
        return 1 + constants.doubtful_price * said * doubt

    def _novelty(self, familiar: Collection[str] | None) -> np.ndarray | float:
        """The same for bringing an attribute into the model. An argument should move none that it does not name."""
        if familiar is None:
            return self._constants.attribute_price
        encoding = self._fold.encoded.encoding
        is_familiar = np.array([name in familiar for name in encoding.names], dtype=bool)
        return np.where(
            is_familiar[encoding.owners], self._constants.familiar_price, self._constants.newcomer_price
        )

    def _bonus(self, stated: Rule) -> float:
        """An argued case must be explained. A rule without a case has only a head start, unless it is to stay whole."""
        argument = stated.arguments[0]
        must_stay = argument.case or argument.is_fixed or stated.decisive
        return EXPLAINING_BONUS if must_stay else self._constants.stated_bonus

    def _third_cut(self) -> float:
        """Few cases seldom demand one."""
        constants, fold = self._constants, self._fold
        few = _saturation(constants.third_cut_cases / fold.size, constants.third_cut_power)
        on_few = constants.few_cases_cut_price * few
        return (constants.third_cut_price + on_few + self._crowding) / fold.encoded.settings.detail

    def _conditions(self) -> tuple[np.ndarray, np.ndarray]:
        """`Prices.attributes` and `Prices.cuts`."""
        fold, encoding, rules = self._fold, self._fold.encoded.encoding, self.whole.rules
        shape = len(self.candidates.ridges), max([1, *(len(rule.conditions) for rule in rules)])
        attributes, cuts = np.full(shape, -1), np.zeros(shape, dtype=np.int64)
        attributes[len(rules) + 1 :, 0] = encoding.owners
        cuts[len(rules) + 1 :, 0] = fold.indicator_sizes[1] * encoding.ordered[encoding.owners]
        for place, rule in enumerate(rules, 1):
            for at, condition in enumerate(rule.conditions):
                attributes[place, at] = fold.columns.positions[condition.attribute]
                cuts[place, at] = fold.cases_above(condition)
        return attributes, cuts


def _saturation(ratio: float, power: int) -> float:
    """Rises from 0 towards 1, and is a half at a `ratio` of 1."""
    return 1 - 1 / (1 + ratio**power)
