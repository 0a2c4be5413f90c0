"""One way of accounting for the labels: some columns, and the searched rules that tell more than those."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.learn.columns import Fold
from abml.learn.forward import SATURATING, Quadratic, bargains
from abml.learn.laplace import Posterior, Prior, posterior
from abml.learn.polishing import gains_of
from abml.learn.searched import Searched, searched_rule
from abml.rules.rule import Rule

_ROUNDS = 3  # of taking in searched rules
HOPELESS = 20.0  # so far behind in evidence, an account is not worth polishing


class Account(NamedTuple):
    design: np.ndarray  # a fold's rows by columns; the last columns are those of `rules`
    prior: Prior
    fitted: Posterior
    cost: float  # in log-likelihood, of all that was picked for it
    rules: Sequence[Searched] = ()

    @property
    def evidence(self) -> float:
        return self.fitted.evidence - self.cost

    @property
    def rule_weights(self) -> np.ndarray:
        return self.fitted.weights[self.design.shape[1] - len(self.rules) :]

    def charged(self, cost: float) -> "Account":
        return self._replace(cost=self.cost + cost)


@dataclass(frozen=True, eq=False)
class AccountFitter:
    fold: Fold
    labels: np.ndarray  # of the real cases, 0 or 1

    def of(
        self, design: np.ndarray, prior: Prior, cost: float = 0.0, start: Posterior | None = None
    ) -> Account:
        fitted = posterior(design[: self.fold.real], self.labels, prior, self.fold.constants.tails, start)
        return Account(design, prior, fitted, cost)

    def having(self, plain: Account, rules: Sequence[Searched], start: Posterior) -> Account:
        """An account without rules, with these."""
        columns, rows = self.fold.columns, self.fold.rows
        values = (searched.sign * columns.of(searched.rule.conditions).values[rows] for searched in rules)
        prior = plain.prior.joined(Prior.of(len(rules), self.fold.constants.rule_scale))
        cost = plain.cost + sum(rule.cost for rule in rules)
        return self.of(np.column_stack([plain.design, *values]), prior, cost, start)._replace(rules=rules)

    def with_rules(
        self,
        plain: Account,
        offered: Sequence[Searched],
        rival: float = -np.inf,
        start: Account | None = None,
    ) -> Account:
        """With any of the `offered` rules that gain more than they cost. `rival` is the evidence to beat."""
        best = start or plain
        if not offered:
            return best
        values = np.empty((len(offered), self.fold.real), dtype=np.float32)
        for row, searched in zip(values, offered, strict=True):
            row[:] = self.fold.columns.of(searched.rule.conditions).values[self.fold.real_rows]
        costs = np.array([(s.cost, np.inf) if s.sign > 0 else (np.inf, s.cost) for s in offered]).T
        for _ in range(_ROUNDS):
            if not (taken := self._worth_their_cost(best.fitted, values, costs)):
                break
            costs[:, taken] = np.inf
            account = self.having(plain, [*best.rules, *(offered[place] for place in taken)], best.fitted)
            if account.evidence > rival - HOPELESS:
                account = self._polished(plain, account)
            if account.evidence <= best.evidence:
                break
            best = account
        return best

    def _worth_their_cost(self, fitted: Posterior, values: np.ndarray, costs: np.ndarray) -> list[int]:
        products = fitted.curvature.unexplained(values)
        variance = self.fold.constants.rule_scale**2
        bends = np.maximum(products.diagonal(), 0) + 1 / variance
        prices = np.ascontiguousarray(costs + np.log(bends * variance) / 2 + 1e-9)
        quadratic = Quadratic(values @ fitted.residuals, bends, prices, np.empty(products.shape))
        taken = np.empty(len(values), dtype=np.int64)
        return taken[: bargains(quadratic, products, taken)].tolist()

    def _polished(self, plain: Account, account: Account) -> Account:
        """With exact thresholds, and without the rules that later ones have made needless."""
        if (exact := self._with_exact_bounds(account)) != account.rules:
            account = self.having(plain, exact, account.fitted)
        while len(account.rules) > 1 and account.rule_weights.min() < SATURATING:
            weakest = int(account.rule_weights.argmin())
            start = account.fitted.without(weakest - len(account.rules))
            fewer = self.having(plain, [*account.rules[:weakest], *account.rules[weakest + 1 :]], start)
            if fewer.evidence < account.evidence:
                break
            account = fewer
        return account

    def _with_exact_bounds(self, account: Account) -> list[Searched]:
        """Its rules, with each of the learner's thresholds at its likeliest place, given all else."""
        columns, rows, scores, exact = self.fold.columns, self.fold.real_rows, account.fitted.scores, []
        for searched, weight in zip(account.rules, account.rule_weights.tolist(), strict=True):
            rule, shift = searched.rule, weight * searched.sign
            if weight > 0 and not rule.arguments:
                column = columns.of(rule.conditions)
                outside = scores - shift * (column.values[rows] + column.share)
                price = self.fold.constants.spare_cost * self.fold.space.condition_cost(rule.conclusion)
                conditions = self.fold.polisher.polished(
                    rule.conditions, gains_of(self.labels, outside, shift), price
                )
                if conditions != rule.conditions and self.fold.space.allows(
                    Rule(conditions, rule.conclusion)
                ):
                    searched = searched_rule(self.fold, conditions, rule.conclusion, searched.sign)
                    moved = columns.of(conditions)
                    scores = outside + shift * (moved.values[rows] + moved.share)
            exact.append(searched)
        return exact
