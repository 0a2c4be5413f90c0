"""The reference model: the best guess that all the evidence allows, too large for anyone to read.

It is the average of three accounts of a conclusion, each weighted by how well it foresaw the labels:
a few searched rules and nothing else; every sign of the table; and every sign beside a trusted expert.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from abml.learn.columns import Columns, Fold, Shapes
from abml.learn.constants import Constants
from abml.learn.forward import best_bargains
from abml.learn.laplace import Posterior, Prior, log_likelihood, posterior
from abml.learn.searched import Searched
from abml.learn.statements import Statements
from abml.learn.thresholds import likeliest_bound
from abml.learn.weights import prior_log_odds

_INTERCEPT_SCALE = 5.0  # wide enough not to matter
_ROUNDS = 3  # of taking in searched rules
_HOPELESS = 10.0  # so far behind in evidence, an account is not worth polishing


class Account(NamedTuple):
    design: np.ndarray  # a fold's rows by columns; the last columns are those of `rules`
    prior: Prior
    fitted: Posterior
    rules: list[Searched]
    evidence: float


class Reference(NamedTuple):
    accounts: list[Account]
    shares: np.ndarray  # each account's probability
    trust: float  # that of the expert's account

    @property
    def scores(self) -> np.ndarray:
        """The log-odds of the conclusion for each of the fold's rows."""
        return self.shares @ np.array([account.design @ account.fitted.weights for account in self.accounts])

    @property
    def rules(self) -> list[Searched]:
        """Those of the likeliest account."""
        return self.accounts[self.shares.argmax()].rules

    @property
    def emptiness(self) -> float:
        """The probability that the table holds nothing but noise."""
        return 0.0 if self.accounts[0].rules else float(self.shares[0])

    def left_out(self) -> np.ndarray:
        """The log-odds for each real case, had it not been learned from."""
        return self.shares @ np.array([np.multiply(*account.fitted.left_out()) for account in self.accounts])


@dataclass(frozen=True, eq=False)
class Question:
    """Whether a case has one conclusion, as a fold's cases answer it."""

    columns: Columns
    fold: Fold
    labels: np.ndarray  # of the real cases, 0 or 1
    constants: Constants

    def reference(
        self, shapes: Shapes, found: Sequence[Searched], said: Statements | None, argued: Sequence[Searched]
    ) -> Reference:
        """`found` are the learner's own rules, and `argued` those that it fitted around the expert's reasons."""
        ones, intercept = np.ones((len(self.fold.rows), 1)), Prior.of(1, _INTERCEPT_SCALE, prior_log_odds(self.labels))
        count, signs = len(shapes.attributes), np.hstack([ones, shapes.values])

        def with_signs(scale: float) -> Prior:
            return intercept.joined(Prior(np.zeros(count), np.full(count, scale), shapes.attributes, np.ones(count, bool)))

        plain = self._account(signs, with_signs(self.constants.sign_scale), shapes.cost)
        accounts = [self._with_rules(plain, found)]
        found = [*accounts[0].rules, *found]  # those that it took have exact bounds by now
        if said:
            prior = with_signs(self.constants.sign_scale_beside_expert).joined(said.prior)
            trusting = self._account(np.hstack([signs, said.values]), prior, shapes.cost, plain.fitted)
            trusting = self._with_rules(trusting, [*argued, *found])
            lent = said.picked @ trusting.fitted.weights[1 + count : len(prior.means)]
            accounts.append(trusting._replace(evidence=trusting.evidence - self._gain_from(lent, trusting.fitted)))
        rival = max(account.evidence for account in accounts)
        accounts.insert(0, self._with_rules(self._account(ones, intercept, 0.0), found, self.constants.rules_alone_cost, rival))
        shares = softmax([account.evidence for account in accounts])
        return Reference(accounts, shares, float(shares[2:].sum()))

    def _gain_from(self, lent: np.ndarray, fitted: Posterior) -> float:
        """An argument fits the cases that shaped it whether or not it is right, so they are no evidence for it."""
        scores, doubt = fitted.left_out()
        return log_likelihood(self.labels, scores * doubt) - log_likelihood(self.labels, (scores - lent) * doubt)

    def _account(self, design: np.ndarray, prior: Prior, cost: float, start: Posterior | None = None) -> Account:
        fitted = posterior(design[: self.fold.real], self.labels, prior, self.constants.tails, start)
        return Account(design, prior, fitted, [], fitted.evidence - cost)

    def _with_rules(
        self, plain: Account, offered: Sequence[Searched], cost: float = 0.0, rival: float = -np.inf
    ) -> Account:
        """The account with any of the `offered` rules that tell more than it does by more than their cost."""
        cost += plain.fitted.evidence - plain.evidence

        def having(rules: list[Searched], start: Posterior) -> Account:
            design = np.column_stack([plain.design, *(self._values(rule)[self.fold.rows] for rule in rules)])
            prior = plain.prior.joined(Prior.of(len(rules), self.constants.rule_scale))
            return self._account(design, prior, cost + sum(rule.cost for rule in rules), start)._replace(rules=rules)

        best = plain
        values = self.columns.of_each([searched.rule.conditions for searched in offered])[0][:, self.fold.real_rows]
        prices = np.array([(s.cost, np.inf) if s.sign > 0 else (np.inf, s.cost) for s in offered]).T
        for _ in range(_ROUNDS if offered else 0):
            if not (taken := self._worth_their_cost(best.fitted, values, prices)):
                break
            prices[:, taken] = np.inf
            account = having(best.rules + [offered[position] for position in taken], best.fitted)
            if account.evidence > rival - _HOPELESS and (exact := self._with_exact_bounds(account)) != account.rules:
                account = having(exact, account.fitted)
            if account.evidence <= best.evidence:
                break
            best = account
        return best

    def _worth_their_cost(self, fitted: Posterior, values: np.ndarray, costs: np.ndarray) -> list[int]:
        products = fitted.curvature.unexplained(values * fitted.deviations)
        variance = self.constants.rule_scale**2
        bends = np.maximum(products.diagonal(), 0) + 1 / variance
        prices = np.ascontiguousarray(costs + np.log(bends * variance) / 2 + 1e-9)
        bargains = best_bargains(values @ fitted.residuals, bends, prices, products.__getitem__)
        return [bargain.column for bargain in takewhile(lambda bargain: bargain.worth > 1, bargains)]

    def _values(self, searched: Searched) -> np.ndarray:
        return searched.sign * self.columns.of(searched.rule.conditions).values

    def _with_exact_bounds(self, account: Account) -> list[Searched]:
        """The search takes its thresholds from a grid; each moves to its likeliest place, given all else."""
        rows, rules, scores, exact = self.fold.real_rows, account.rules, account.fitted.scores, []
        weights = account.fitted.weights[-len(rules) :]
        for searched, weight in zip(rules, np.maximum(weights, 0).tolist(), strict=True):
            rule, share = searched.rule, self.columns.of(searched.rule.conditions).share
            outside = scores - weight * (self._values(searched)[rows] + searched.sign * share)
            inside = outside + weight * searched.sign
            gains = self.labels * (inside - outside) - np.logaddexp(0, inside) + np.logaddexp(0, outside)
            for bound in () if rule.arguments else rule.conditions:
                if weight and bound.operator in ("<=", ">"):
                    others = self.columns.of(tuple(c for c in rule.conditions if c != bound)).holds[rows]
                    moved = likeliest_bound(bound, self.columns.cases, rows[others], gains[others])
                    rule = replace(rule, conditions=tuple(moved if c == bound else c for c in rule.conditions))
            exact.append(searched._replace(rule=rule))
            scores = scores + weight * (self._values(exact[-1]) - self._values(searched))[rows]
        return exact
