"""One candidate for the reference model: some columns, and the searched rules that tell more than those."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.learn.candidates.polishing import gains_of
from abml.learn.candidates.searched import Searched, searched_rule
from abml.learn.constants import HOPELESS_EVIDENCE, ROUNDS, SATURATED_WEIGHT
from abml.learn.fold import Fold
from abml.learn.logistic import Observations
from abml.learn.reference.laplace import Posterior, StudentPrior, posterior
from abml.rules.rule import Rule


class CandidateModel(NamedTuple):
    columns: np.ndarray  # as rows; the last are those of `rules`
    prior: StudentPrior
    fitted: Posterior
    cost: float  # in log-likelihood, of all that was picked for it
    rules: Sequence[Searched] = ()

    @property
    def evidence(self) -> float:
        return self.fitted.evidence - self.cost

    @property
    def rule_weights(self) -> np.ndarray:
        return self.fitted.weights[len(self.columns) - len(self.rules) :]

    def charged(self, cost: float) -> "CandidateModel":
        return self._replace(cost=self.cost + cost)


@dataclass(frozen=True, eq=False)
class ModelFitter:
    fold: Fold
    data: Observations

    def of(
        self, columns: np.ndarray, prior: StudentPrior, cost: float = 0.0, start: Posterior | None = None
    ) -> CandidateModel:
        fitted = posterior(columns, self.data, prior, self.fold.constants.tails, start)
        return CandidateModel(columns, prior, fitted, cost)

    def having(self, plain: CandidateModel, rules: Sequence[Searched], start: Posterior) -> CandidateModel:
        """A model without rules, with these."""
        columns = np.vstack([plain.columns, *map(self._column, rules)])
        prior = plain.prior.joined(StudentPrior.of(len(rules), self.fold.constants.rule_scale))
        return self.of(columns, prior, plain.cost + sum(r.cost for r in rules), start)._replace(rules=rules)

    def with_rules(
        self,
        plain: CandidateModel,
        offered: Sequence[Searched],
        rival: float = -np.inf,
        start: CandidateModel | None = None,
    ) -> CandidateModel:
        """With any of the `offered` rules that gain more than they cost. `rival` is the evidence to beat."""
        best = start or plain
        if not offered:
            return best
        columns, costs = np.array(list(map(self._column, offered))), np.array([one.cost for one in offered])
        for _ in range(ROUNDS):
            if not (taken := self._worth_their_cost(best.fitted, columns, costs)):
                break
            costs[taken] = np.inf
            model = self.having(plain, [*best.rules, *(offered[place] for place in taken)], best.fitted)
            if model.evidence > rival - HOPELESS_EVIDENCE:
                model = self._polished(plain, model)
            if model.evidence <= best.evidence:
                break
            best = model
        return best

    def _column(self, searched: Searched) -> np.ndarray:
        return searched.sign * self.fold.values(searched.rule.conditions)

    def _worth_their_cost(self, fitted: Posterior, columns: np.ndarray, costs: np.ndarray) -> list[int]:
        """Forward selection, were the likelihood a quadratic: each time, the largest gain for its cost."""
        variance, taken = self.fold.constants.rule_scale**2, list[int]()
        gradient = columns @ fitted.residuals
        hessian = fitted.hessian.unexplained(columns) + np.eye(len(columns)) / variance
        costs = costs + np.log(hessian.diagonal() * variance) / 2 + 1e-9
        while True:
            worth = (gradient * np.abs(gradient) / (2 * hessian.diagonal().clip(1e-9) * costs)).round(6)
            if worth[best := int(worth.argmax())] <= 1:
                return taken
            taken.append(best)
            shared = hessian[best] / hessian[best, best]
            gradient, hessian = gradient - gradient[best] * shared, hessian - np.outer(shared, hessian[best])

    def _polished(self, plain: CandidateModel, model: CandidateModel) -> CandidateModel:
        """With exact thresholds, and without the rules that later ones have made needless."""
        if (exact := self._with_exact_bounds(model)) != model.rules:
            model = self.having(plain, exact, model.fitted)
        while len(model.rules) > 1 and model.rule_weights.min() < SATURATED_WEIGHT:
            weakest = int(model.rule_weights.argmin())
            start = model.fitted.without(weakest - len(model.rules))
            fewer = self.having(plain, [*model.rules[:weakest], *model.rules[weakest + 1 :]], start)
            if fewer.evidence < model.evidence:
                break
            model = fewer
        return model

    def _with_exact_bounds(self, model: CandidateModel) -> list[Searched]:
        """Its rules, with each of the learner's thresholds at its likeliest place, given all else."""
        fold, constants, scores, exact = self.fold, self.fold.constants, model.fitted.scores, []

        def met(rule: Rule) -> np.ndarray:
            return fold.values(rule.conditions) + fold.columns.of(rule.conditions).share

        for searched, weight in zip(model.rules, model.rule_weights.tolist(), strict=True):
            rule, shift = searched.rule, weight * searched.sign
            if weight > 0 and not rule.arguments:
                outside = scores - shift * met(rule)
                gains = fold.counts * gains_of(self.data.target, outside, shift, constants.case_influence)
                price = constants.spare_cost * fold.encoded.search_cost(rule.conclusion)
                moved = Rule(fold.polisher.polished(rule.conditions, gains, price), rule.conclusion)
                if moved.conditions != rule.conditions and fold.encoded.allows(moved):
                    searched = searched_rule(fold, moved.conditions, rule.conclusion, searched.sign)
                    scores = outside + shift * met(moved)
            exact.append(searched)
        return exact
