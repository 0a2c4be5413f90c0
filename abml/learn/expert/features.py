"""Arguments as columns of the reference model, and how far the table trusts each."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.constants import Constants
from abml.learn.expert.arguments import EncodedArgument
from abml.learn.expert.thresholds import OpenReasons
from abml.learn.fold import Column, Columns, Fold
from abml.learn.logistic import Observations, score_test
from abml.rules.argument import Argument
from abml.rules.condition import Condition, Reason, Tendency, attributes_of


class ArgumentFeatures:
    """One argument as evidence: a column for each reason, and one for their conjunction.

    A hinted reason came from the table, and so is no evidence. An open threshold stays open.
    """

    def __init__(self, columns: Columns, row: int | None, argument: Argument) -> None:
        task, most_covered = columns.encoded, columns.encoded.constants.most_covered
        self.argument, self.encoded = argument, EncodedArgument(task, row, argument, most_covered)
        self.rounded = OpenReasons(argument.because, task.task.cases, row, most_covered, task.cuts)
        own = tuple(reason for reason in argument.because if reason not in argument.hinted)
        parts = [*((reason,) for reason in own), *([own] if len(own) > 1 else [])]
        self.own_reasons = frozenset(own)
        self.columns = {frozenset(reasons): self._column(reasons, columns).values for reasons in parts}
        options: dict[Reason, list[Condition]] = {
            r: [r] for r in argument.because if isinstance(r, Condition)
        }
        options |= {
            r: list(map(bound.condition, range(bound.choices))) for r, bound in self.rounded.bounds.items()
        }
        # It is the learner that splits an argument, and so a veto on one of its reasons alone is heeded.
        self.single_rules = [
            self.encoded.rule_of((condition,))
            for reason in argument.because
            for condition in options[reason]
            if len(options) == 1 or task.task.bans.allow([condition], argument.conclusion, argument.against)
        ]
        # What a rule must cover to carry it: its case or, for a stated rule, all that its narrowest form covers.
        narrowest = columns.of(tuple(options[reason][0] for reason in argument.because))
        self.cases = np.flatnonzero(narrowest.holds) if row is None else self.encoded.places
        # The log of the number of rules that the argument's rule was picked from.
        self.cost = sum(math.log(bound.choices) for bound in self.encoded.reasons.bounds.values())
        self.cost += task.search_cost(argument.conclusion) * len(argument.hinted)

    def _column(self, reasons: Sequence[Reason], columns: Columns) -> Column:
        fixed = columns.of(tuple(reason for reason in reasons if isinstance(reason, Condition)))
        if not (bounds := [self.rounded.bounds[r] for r in reasons if isinstance(r, Tendency)]):
            return fixed
        parts = [bound.passed(columns.encoded.cases) for bound in bounds]
        parts.append(np.where(fixed.known, fixed.holds, np.nan))
        met = np.where((np.array(parts) == 0).any(axis=0), 0, np.prod(parts, axis=0))
        return Column.of(np.nan_to_num(met), ~np.isnan(met))


Heard = Sequence[tuple[ArgumentFeatures, int]]  # each with its sign, which is -1 where it lowers the score


class ExpertFeatures(NamedTuple):
    """All that the expert has said of one score, with a column for each distinct reason."""

    columns: np.ndarray  # as rows, each turned so that the expert expects a weight above 0
    attributes: list[tuple[str, ...]]
    shares: np.ndarray  # from 0 to 1: the trust in each. An attribute that is named twice counts once
    trust: np.ndarray  # in each argument, as a whole
    sound_arguments: float  # how many distinct ones there are, each counted as far as it is trusted


def expert_features(heard: Heard, fold: Fold, data: Observations) -> ExpertFeatures:
    versions: dict[tuple[frozenset[Reason], int], list[ArgumentFeatures]] = {}
    for features, sign in heard:
        for reasons in features.columns:
            versions.setdefault((reasons, sign), []).append(features)
    columns, others = np.zeros((2, len(versions), len(fold.among)))
    for place, ((reasons, sign), own) in enumerate(versions.items()):
        # `is high` means a little more for one case than for another.
        columns[place] = others[place] = sum(one.columns[reasons] for one in own) * (sign / len(own))
        others[place, own[0].encoded.places] = 0  # any reason is true of the case that it was first given for
    attributes = [attributes_of(reasons) if len(reasons) == 1 else () for reasons, _ in versions]
    named = Counter(attributes)
    shares = np.array([1 / named[names] if names else 0.0 for names in attributes])
    trust = _trust(others[:, fold.rows], shares, data, fold.constants)
    wholes, by_key = [(one.own_reasons, sign) for one, sign in heard], dict(zip(versions, trust, strict=True))
    return ExpertFeatures(
        columns[shares > 0][:, fold.rows],
        list(filter(None, attributes)),
        (trust * shares)[shares > 0],
        np.array([by_key.get(key, 0.0) for key in wholes]),
        sum(by_key.get(key, 0.0) for key in dict.fromkeys(wholes)),
    )


def _trust(columns: np.ndarray, shares: np.ndarray, data: Observations, constants: Constants) -> np.ndarray:
    """Each reason is sound or arbitrary. Its own record says which, and so does that of the expert's others.

    It is a heuristic: it takes the records for independent, and the reference model then sees the labels again.
    """
    (gradients, variances), mean = score_test(columns, data), constants.sound_effect
    log_factors = mean * (gradients - mean * variances / 2) / (1 + variances * constants.effect_scale**2)
    priors = np.array(constants.sound_shares)[:, None]
    if_sound = np.log(priors) + log_factors
    either = np.logaddexp(if_sound, np.log1p(-priors))
    evidence = either @ shares
    return np.exp(evidence - np.logaddexp.reduce(evidence)) @ np.exp(if_sound - either)
