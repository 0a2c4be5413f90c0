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
        self._fitter, self._nothing, self._rival, self._constants = (
            fitter,
            nothing,
            rival,
            fitter.fold.constants,
        )
        if flawless := [
            rule for side, sign in sides.items() if (rule := flawless_rule(fitter.fold, side, sign))
        ]:
            self._unargued = fitter.having(
                nothing, [min(flawless, key=lambda rule: rule.cost)], nothing.fitted
            )
        else:
            self._unargued = self._searched(found)

    def model(self, argued: Sequence[Searched], rival: float) -> CandidateModel:
        """With any of the `argued` rules that pay, and with its prior odds against a `rival` of this evidence."""
        models = [self._unargued]
        if argued:  # they cost less than the same rules searched for, and so may take their place
            models.append(self._fitter.with_rules(self._nothing, [*argued, *self._unargued.rules], rival))
        return max(
            self._nothing,
            *(self._with_prior_odds(one, rival) for one in models),
            key=lambda one: one.evidence,
        )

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
        """Rules that explain most of a table are likely to be all that there is, and so is one strong rule.

        Conjunctions that the expert gave are as likely as their parts from the start.
        """
        constants, nothing = self._constants, self._nothing
        if not model.rules:
            return model
        if self._settles_all(model):
            return model.charged(model.evidence - rival - HOPELESS_EVIDENCE)
        gain = max(model.evidence - nothing.evidence, 0)
        explained = (gain / nothing.evidence) ** 2 * _ramp(gain / constants.convincing_gain)
        # Other effects would show only among the cases that the rule leaves in doubt.
        single = _ramp(min(gain, -model.evidence) / constants.one_rule_gain) / len(model.rules) ** 2
        discount = max(constants.explained_discount * explained, constants.one_rule_discount * single)
        is_argued = all(one.rule.arguments and len(one.rule.conditions) > 1 for one in model.rules)
        return model.charged((0 if is_argued else constants.rules_alone_cost) - discount)

    def _settles_all(self, model: CandidateModel) -> bool:
        """Without a mistake, and on too many cases for that to be luck."""
        data = self._fitter.data
        if -model.cost <= self._rival or ((model.fitted.scores > 0) != data.target).any():
            return False
        searching = model.cost - self._constants.search_margin * len(model.rules)
        at_stake = -log_likelihood(data, self._nothing.fitted.scores)
        return at_stake > max(self._constants.flawless_evidence * searching, model.cost)


def _ramp(ratio: float) -> float:
    """0 up to a `ratio` of 1, and 1 from a ratio of 2."""
    return min(max(ratio - 1, 0), 1)
