"""The candidate for the reference model that has only a few searched rules, or nothing at all."""

from collections.abc import Sequence

import numpy as np

from abml.learn.candidates.searched import Searched, flawless_rule, found_rules
from abml.learn.constants import HOPELESS_EVIDENCE
from abml.learn.logistic import log_likelihood
from abml.learn.reference.models import CandidateModel, ModelFitter


class RulesAlone:
    """`rival` is the evidence of the additive model, before the expert is heard."""

    def __init__(
        self,
        fitter: ModelFitter,
        nothing: CandidateModel,
        sides: dict[str, int],
        found: Sequence[Searched],
        rival: float,
    ) -> None:
        self._fitter, self._nothing, self._rival = fitter, nothing, rival
        self._constants = fitter.fold.constants
        flawless = filter(None, (flawless_rule(fitter.fold, side, sign) for side, sign in sides.items()))
        if cheapest := min(flawless, key=lambda rule: rule.cost, default=None):
            self._unargued = fitter.having(nothing, [cheapest], nothing.fitted)
        else:
            self._unargued = self._searched(found)

    def model(self, argued: Sequence[Searched], rival: float) -> CandidateModel:
        """With any of the `argued` rules that pay, and with its prior odds against a `rival` of this evidence."""
        models = [self._unargued]
        if argued:  # they cost less than the same rules searched for, and so may take their place
            models.append(self._fitter.with_rules(self._nothing, [*argued, *self._unargued.rules], rival))
        judged = (self._with_prior_odds(model, rival) for model in models)
        return max(self._nothing, *judged, key=lambda model: model.evidence)

    def _searched(self, found: Sequence[Searched]) -> CandidateModel:
        """While they have a chance against their rival, search again among the cases that they leave."""
        fold, nothing, rival = self._fitter.fold, self._nothing, self._rival
        earlier, model = nothing, self._fitter.with_rules(nothing, found, rival)
        while (
            model is not earlier and self._with_prior_odds(model, rival).evidence > rival - HOPELESS_EVIDENCE
        ):
            left = fold.among & ~np.any([fold.covered(one.rule.conditions) for one in model.rules], axis=0)
            sides = dict.fromkeys((one.rule.conclusion, one.sign) for one in model.rules)
            further = [searched for side in sides for searched in next(found_rules(fold, *side, left))]
            earlier, model = model, self._fitter.with_rules(nothing, further, rival, model)
        return model

    def _with_prior_odds(self, model: CandidateModel, rival: float) -> CandidateModel:
        """A few rules are seldom all that there is, unless they are one strong rule or the expert's conjunctions."""
        constants, nothing = self._constants, self._nothing
        if not model.rules:
            return model
        if self._settles_all(model):
            return model.charged(model.evidence - rival - HOPELESS_EVIDENCE)
        # Other effects would show only among the cases that the rules leave in doubt.
        amounts = np.array([model.evidence - nothing.evidence, -model.evidence])
        strong, tested = np.clip(amounts / constants.one_rule_gain - 1, 0, 1).tolist()
        is_argued = all(len(one.rule.conditions) > 1 and not one.rule.learners_part for one in model.rules)
        discount = min(strong, tested) * constants.one_rule_discount / len(model.rules) ** 2
        return model.charged(constants.rules_alone_cost * (1 - is_argued * tested) - discount)

    def _settles_all(self, model: CandidateModel) -> bool:
        """Without a mistake, and on too many cases for that to be luck."""
        data = self._fitter.data
        if -model.cost <= self._rival or ((model.fitted.scores > 0) != data.target).any():
            return False
        searching = model.cost - self._constants.search_margin * len(model.rules)
        at_stake = -log_likelihood(data, self._nothing.fitted.scores)
        return at_stake > max(self._constants.flawless_evidence * searching, model.cost)
