"""The reference model of one score: a mean of candidate models, by how well each foresaw the labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.candidates.searched import Searched, found_rules
from abml.learn.constants import INTERCEPT_RIDGE, INTERCEPT_SCALE, PROJECTION_TOLERANCE
from abml.learn.expert.features import ExpertFeatures
from abml.learn.fold import Fold
from abml.learn.logistic import Observations, Penalty, expit, fit_logistic, prior_log_odds
from abml.learn.reference.additive import Additive
from abml.learn.reference.laplace import StudentPrior
from abml.learn.reference.models import CandidateModel, ModelFitter
from abml.learn.reference.rules_alone import RulesAlone


class Reference(NamedTuple):
    scores: np.ndarray  # the log-odds of the conclusion, for each of the fold's cases
    left_out: np.ndarray  # the same, had each case not been learned from
    effects: np.ndarray  # attributes by cases: what each adds to the scores
    rules: Sequence[Searched]  # those of the likelier side
    additive_share: float  # the rest is that of a few rules alone
    noise_share: float  # or of no rule at all


class ReferenceFitter:
    """What needs no expert is worked out once. `sides` are the conclusions that share the score, with their signs."""

    def __init__(self, fold: Fold, data: Observations, sides: dict[str, int], allowed: np.ndarray) -> None:
        self._fold, self._data, self._fitter = fold, data, ModelFitter(fold, data)
        intercept = StudentPrior.of(1, INTERCEPT_SCALE, prior_log_odds(data.target))
        nothing = self._fitter.of(np.ones((1, len(fold.rows))), intercept)
        self.additive = Additive(self._fitter, nothing, allowed)
        searches = [found_rules(fold, side, sign, fold.among) for side, sign in sides.items()]
        found = [searched for search in searches for searched in next(search)]
        self._with_rules = self._fitter.with_rules(self.additive.unargued, found)
        # Covering goes on only where its first rules show something that the attributes alone do not.
        if self._with_rules.rules or self.additive.is_wide:
            found += (searched for search in searches for step in search for searched in step)
            self._with_rules = self._fitter.with_rules(self.additive.unargued, found, start=self._with_rules)
        self._found = [*self._with_rules.rules, *found]  # those that it took have exact bounds by now
        self._alone = RulesAlone(self._fitter, nothing, sides, self._found, self._with_rules.evidence)

    def reference(self, expert: ExpertFeatures | None = None, argued: Sequence[Searched] = ()) -> Reference:
        """`argued` are the arguments' whole rules."""
        plain = self.additive.with_expert(expert) if expert else self.additive.unargued
        with_rules = self._fitter.with_rules(plain, [*argued, *self._found]) if expert else self._with_rules
        alone = self._alone.model(argued, with_rules.evidence)
        # Searched rules look better than they are, so the additive model without them keeps some say.
        leads = with_rules.evidence - np.array([alone.evidence, plain.evidence])
        is_searched = not any(one.rule.arguments for one in with_rules.rules)
        additive, ruled = expit(leads / [1, self._fold.constants.tempering if is_searched else 1]).tolist()
        models = (plain, with_rules, alone)
        shares = np.array([additive * (1 - ruled), additive * ruled, 1 - additive])
        left_out = shares @ [np.multiply(*model.fitted.left_out) for model in models]
        shift, factor = self._calibration(left_out)
        return Reference(
            scores=shift + factor * shares @ [model.fitted.scores for model in models],
            left_out=shift + factor * left_out,
            effects=self._effects(models, factor * shares, expert),
            rules=(with_rules if additive > 0.5 else alone).rules,
            additive_share=additive,
            noise_share=0.0 if alone.rules else 1 - additive,
        )

    def _calibration(self, left_out: np.ndarray) -> tuple[float, float]:
        """With many columns, the likeliest weights are too shy. The cases left out show by how much."""
        ridges = np.diag([INTERCEPT_RIDGE, self._fold.constants.calibration_scale**-2])
        columns, unchanged = np.array([np.ones(len(left_out)), left_out]), np.array([0.0, 1.0])
        prior = Penalty(ridges, -ridges @ unchanged, np.array([-np.inf, 0]))
        shift, factor = fit_logistic(columns, self._data, prior, unchanged, PROJECTION_TOLERANCE).weights
        return shift, factor

    def _effects(
        self, models: Sequence[CandidateModel], shares: np.ndarray, expert: ExpertFeatures | None
    ) -> np.ndarray:
        """The attributes of a conjunction share its variance."""
        weights = shares[:2] @ [model.fitted.weights[: len(models[0].columns)] for model in models[:2]]
        effects = self.additive.effects(weights)
        terms = list(self.additive.expert_terms(weights, expert) if expert else ())
        for model, share in zip(models, shares, strict=True):
            own = share * model.rule_weights[:, None] * model.columns[len(model.columns) - len(model.rules) :]
            terms += zip((searched.rule.attributes for searched in model.rules), own, strict=True)
        for names, term in terms:
            for name in names:
                effects[self._fold.columns.positions[name]] += term / len(names) ** 0.5
        return effects
