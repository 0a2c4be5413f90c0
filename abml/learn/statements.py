"""What the expert has said, apart from what the table lent to it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.arguments import Arguer
from abml.learn.columns import Column, Columns, Fold
from abml.learn.evc import search_cost
from abml.learn.laplace import Prior
from abml.rules.condition import Condition, Reason, Tendency


class Testimony:
    """One argument as evidence. A hinted reason is no part of it, and an open threshold stays open."""

    def __init__(self, arguer: Arguer, columns: Columns) -> None:
        self.arguer, argument = arguer, arguer.argument
        self.conclusion, self.sign = argument.conclusion, -1 if argument.against else 1
        own = [reason for reason in argument.because if reason not in argument.hinted]
        self.stated = frozenset(own)
        self.statements = {frozenset([reason]): self._column([reason], columns) for reason in own}
        if len(own) > 1:
            self.statements[self.stated] = self._column(own, columns)
        # The log of the number of rules that the argument's rule was picked from.
        self.cost = sum(math.log(bound.choices) for bound in arguer.reasons.bounds.values())
        self.cost += search_cost(arguer.concept.locations[1]) * len(argument.hinted)

    def _column(self, reasons: Sequence[Reason], columns: Columns) -> Column:
        fixed = columns.of(tuple(reason for reason in reasons if isinstance(reason, Condition)))
        if not (bounds := [self.arguer.reasons.bounds[r] for r in reasons if isinstance(r, Tendency)]):
            return fixed
        parts = [bound.passed(columns.cases) for bound in bounds]
        parts.append(np.where(fixed.holds, 1, np.where(fixed.values < 0, 0, np.nan)))
        return columns.graded(np.where((np.array(parts) == 0).any(axis=0), 0, np.prod(parts, axis=0)))


class Statements(NamedTuple):
    values: np.ndarray  # a fold's rows by columns
    prior: Prior
    # The real cases' rows of `values`, kept only where the case is one that the statement was made of.
    own: np.ndarray

    def mean_rule_weight(self, weights: np.ndarray) -> float:
        return float(weights[-2])


def statements(testimonies: Sequence[tuple[Testimony, int]], fold: Fold) -> Statements:
    """A column for each rule and for each reason by itself, then the sum of either kind.

    The weight of a sum is the mean weight of its kind: how far the table trusts the expert. Each testimony
    comes with its sign, which is -1 where it lowers the score.
    """
    values: dict[object, np.ndarray] = {}
    own: dict[object, np.ndarray] = {}
    rules = {(testimony.stated, sign) for testimony, sign in testimonies}
    for testimony, sign in testimonies:
        for reasons, column in testimony.statements.items():
            key, places = (reasons, sign), testimony.arguer.places
            if key not in values:
                values[key], own[key] = sign * column.values, np.zeros(len(column.values))
            own[key][places] = values[key][places]
    is_rule = np.array([key in rules for key in values], dtype=bool)
    kinds = np.column_stack([is_rule, ~is_rule]).astype(float)

    def with_sums(columns: dict[object, np.ndarray], rows: np.ndarray) -> np.ndarray:
        each = np.array([column[rows] for column in columns.values()]).reshape(len(columns), len(rows)).T
        return np.hstack([each, each @ kinds])

    means = np.append(np.zeros(len(values)), [fold.constants.rule_weight, 0.0])
    prior = Prior.of(len(means), fold.constants.statement_scale, means)
    return Statements(with_sums(values, fold.rows), prior, with_sums(own, fold.real_rows))
