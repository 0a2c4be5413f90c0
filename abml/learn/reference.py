"""The reference model: the best guess that all the evidence allows, too large for anyone to read.

It is the average of some accounts of a conclusion, each weighted by how well it foresaw the labels: a few
searched rules, or nothing at all; every sign of the table; and, where there are arguments, every sign beside an
expert who names good signs, or beside one whose rules nearly settle a case.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.accounts import HOPELESS, Account, AccountFitter
from abml.learn.columns import Fold
from abml.learn.laplace import Posterior, Prior
from abml.learn.searched import Searched, argued_rules, flawless_rule, found_rules
from abml.learn.singles import Singles
from abml.learn.statements import Statements, Testimony
from abml.learn.weights import INTERCEPT_RIDGE, fit_weights, log_likelihood, prior_log_odds

_INTERCEPT_SCALE = 5.0  # wide enough not to matter
_TOLERANCE = 0.05  # in log-likelihood


class Reference(NamedTuple):
    scores: np.ndarray  # the log-odds of the conclusion, for each of the fold's rows
    left_out: np.ndarray  # the same for each real case, had it not been learned from
    rules: Sequence[Searched]  # those of the likeliest account
    trust: float  # the probability of the expert's accounts together
    emptiness: float  # the probability that the table holds nothing but noise


class Question:
    """Whether a case has a conclusion, as one fold's cases answer it. What needs no expert is worked out once.

    `sides` are the conclusions that share the score, each with its sign.
    """

    def __init__(self, fold: Fold, conclusion: str, sides: dict[str, int]) -> None:
        self.fold, self.conclusion, self.sides, self.constants = fold, conclusion, sides, fold.constants
        columns, concepts = fold.columns, fold.space.concepts
        self.labels = concepts[conclusion].positive[fold.real_rows].astype(float)
        self.singles = Singles(fold, sides, self.labels)
        self._argued: dict[Testimony, list[Searched]] = {}
        self._fitter, ones = AccountFitter(fold, self.labels), np.ones((len(fold.rows), 1))
        self._shapes = columns.shaper.shapes(fold.rows, self.labels, self.singles.allowed)
        self._intercept = Prior.of(1, _INTERCEPT_SCALE, prior_log_odds(self.labels))

        signs = np.hstack([ones, self._shapes.values])
        self._signs = self._fitter.of(signs, self._prior(fold.constants.sign_scale), self._shapes.cost)
        steps = (step for side, sign in sides.items() for step in found_rules(fold, side, sign, fold.among))
        found = [searched for step in steps for searched in step]
        with_signs = self._fitter.with_rules(self._signs, found)
        self._found = [*with_signs.rules, *found]  # those that it took have exact bounds by now
        self._unargued = self._beside(with_signs, self._fitter.of(ones, self._intercept))

    def argued_rules(self, testimony: Testimony) -> list[Searched]:
        if testimony not in self._argued:
            sign = self.sides[testimony.conclusion] * testimony.sign
            self._argued[testimony] = argued_rules(self.fold, testimony, sign)
        return self._argued[testimony]

    def reference(self, said: Statements | None, argued: Sequence[Searched]) -> Reference:
        """`argued` are the rules that were fitted around what the expert `said`."""
        accounts = [*self._unargued, *(self._trusting(said, [*argued, *self._found]) if said else ())]
        evidence = np.array([account.evidence for account in accounts])
        shares = np.exp(evidence - np.logaddexp.reduce(evidence))
        scores = shares @ np.array([account.design @ account.fitted.weights for account in accounts])
        left_out = shares @ np.array([np.multiply(*account.fitted.left_out) for account in accounts])
        shift, factor = self._calibration(left_out)
        return Reference(
            scores=shift + factor * scores,
            left_out=shift + factor * left_out,
            rules=accounts[shares.argmax()].rules,
            trust=float(shares[len(self._unargued) :].sum()),
            emptiness=0.0 if accounts[0].rules else float(shares[0]),
        )

    def _calibration(self, left_out: np.ndarray) -> np.ndarray:
        """With many columns, the likeliest weights are too shy. The cases left out show by how much."""
        ridges = np.array([INTERCEPT_RIDGE, self.constants.calibration_scale**-2])
        columns, unchanged = np.array([np.ones(len(left_out)), left_out]), np.array([0.0, 1.0])
        offset, cost = np.zeros(len(left_out)), -ridges * unchanged
        return fit_weights(columns, self.labels, offset, ridges, cost, unchanged, _TOLERANCE).weights

    def _beside(self, with_signs: Account, nothing: Account) -> list[Account]:
        """The account by rules alone, and that by signs unless rules without a single mistake outdo it."""
        flawless = [
            rule for side, sign in self.sides.items() if (rule := flawless_rule(self.fold, side, sign))
        ]
        if flawless:
            alone = self._fitter.having(nothing, [min(flawless, key=lambda rule: rule.cost)], nothing.fitted)
        else:
            alone = self._rules_alone(nothing, with_signs.evidence)
        if not alone.rules:
            return [nothing, with_signs]
        if self._settles_all(alone, nothing) and -alone.cost > with_signs.evidence:
            # Such rules foresee every label, and so have only their search to pay for.
            return [alone.charged(alone.fitted.evidence)]
        alone = alone.charged(self._odds_against(alone, nothing))
        return [max(nothing, alone, key=lambda account: account.evidence), with_signs]

    def _rules_alone(self, nothing: Account, rival: float) -> Account:
        """While they have a chance against their `rival`, search again among the cases that they leave."""
        fold, earlier = self.fold, nothing
        alone = self._fitter.with_rules(nothing, self._found, rival)
        while alone is not earlier and alone.evidence - self._odds_against(alone, nothing) > rival - HOPELESS:
            left = fold.among & ~np.any([fold.covered(one.rule.conditions) for one in alone.rules], axis=0)
            sides = dict.fromkeys((one.rule.conclusion, one.sign) for one in alone.rules)
            further = [searched for side in sides for searched in next(found_rules(fold, *side, left))]
            earlier, alone = alone, self._fitter.with_rules(nothing, further, rival, alone)
        return alone

    def _odds_against(self, alone: Account, nothing: Account) -> float:
        """Rules that explain most of a large table are likely to be all that there is. Weak ones are not."""
        gain, constants = max(alone.evidence - nothing.evidence, 0), self.constants
        explained = (gain / -nothing.evidence) ** 2 * min(max(gain / constants.convincing - 1, 0), 1)
        return constants.rules_alone_cost * (1 - constants.relief * explained)

    def _settles_all(self, alone: Account, nothing: Account) -> bool:
        """Without a mistake, and on too many cases for that to be luck."""
        searching = alone.cost - self.constants.search_margin * len(alone.rules)
        at_stake = -log_likelihood(self.labels, nothing.fitted.scores)
        is_flawless = bool(((alone.fitted.scores > 0) == self.labels).all())
        return is_flawless and at_stake > max(self.constants.proof * searching, alone.cost)

    def _trusting(self, said: Statements, offered: Sequence[Searched]) -> Iterator[Account]:
        constants, signs = self.constants, self._signs
        design = np.hstack([signs.design, said.values])
        for sign_scale, firmness, log_odds in (
            (constants.sign_scale_beside_expert, 1.0, constants.trust),
            (constants.sign_scale, constants.firmness, constants.firm_trust),
        ):
            prior = self._prior(sign_scale).joined(said.prior.times(firmness))
            plain = self._fitter.of(design, prior, signs.cost - log_odds, signs.fitted)
            account = self._fitter.with_rules(plain, offered)
            weights, offered = account.fitted.weights[signs.design.shape[1] : design.shape[1]], account.rules
            if said.mean_rule_weight(weights) < 0:
                return  # an expert who is wrong on the whole is not followed, not even in reverse
            yield account.charged(self._gain_from(said.own @ weights, account.fitted))
            if said.mean_rule_weight(weights) < constants.rule_weight:
                return  # the cases ask for less weight than a good sign's, so a firmer expert is ruled out

    def _prior(self, sign_scale: float) -> Prior:
        crowding = max(len(self._shapes.attributes) / self.constants.many_signs, 1)
        return self._intercept.joined(Prior.pooling(self._shapes.attributes, sign_scale / np.sqrt(crowding)))

    def _gain_from(self, lent: np.ndarray, fitted: Posterior) -> float:
        """An argument fits its own case whether or not it is right, so what it has `lent` there is no evidence."""
        scores, doubt = fitted.left_out
        with_own, without = (log_likelihood(self.labels, s * doubt) for s in (scores, scores - lent))
        return with_own - without
