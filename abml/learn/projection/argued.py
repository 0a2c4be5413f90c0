"""The rules that can be made of the expert's reasons, and which arguments each of them would carry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from abml.learn.expert.features import ArgumentFeatures
from abml.learn.score_task import Belief
from abml.rules.argument import Argument
from abml.rules.condition import Condition, Reason
from abml.rules.rule import Rule
from abml.search.kernels import BY_LIKELIHOOD


class WholeRules:
    """One score's candidates besides the indicators: the expert's, then the searched rules of the reference model.

    `carries` is rules by arguments: the rule is made of the argument's reasons, and covers its case. `explains` is
    the part of that which the model must provide, with one rule for each argument that has any.
    """

    def __init__(self, belief: Belief) -> None:
        self._belief, score, fold = belief, belief.score, belief.score.fold
        parts = [rule for features, _ in belief.heard for rule in self._parts(features)]
        believed = [self.reworded(one.rule, [*belief.stated, *parts]) for one in belief.reference.rules]
        keys = {rule.key for rule in believed}
        whole = [rule for rule in belief.stated if _stays_whole(rule) or rule.key in keys]
        whole.sort(key=lambda rule: (-rule.decisive * rule.quality, len(rule.added)))
        distinct: dict[object, Rule] = {}
        for rule in (*whole, *parts, *believed):
            distinct.setdefault((rule.key[0], score.sign(rule)), rule)
        self.rules, self._places = list(distinct.values()), {key: place for place, key in enumerate(distinct)}
        self.is_believed = [rule.key in keys for rule in self.rules]  # by the reference model
        self.signs = np.array([score.sign(rule) for rule in self.rules], dtype=int)
        self.columns = [fold.columns.of(rule.conditions) for rule in self.rules]
        self.carries, self.explains = np.zeros((2, len(self.rules), len(belief.heard)), dtype=bool)
        if belief.heard:
            self._match()

    def with_arguments(self, place: int) -> Rule:
        """A rule, with all the arguments that it carries."""
        heard, carried = self._belief.heard, np.flatnonzero(self.carries[place]).tolist()
        return replace(self.rules[place], arguments=tuple(heard[at][0].argument for at in carried))

    def reworded(self, rule: Rule, argued: Sequence[Rule]) -> Rule:
        """In the expert's words, if one of their rules does just the same."""
        score, names = self._belief.score, set(rule.attributes)

        def column(one: Rule) -> np.ndarray:
            return score.sign(one) * score.fold.values(one.conditions)

        alike = (other for other in argued if set(other.attributes) == names)
        return next((other for other in alike if np.abs(column(other) - column(rule)).max() < 1e-9), rule)

    def _parts(self, features: ArgumentFeatures) -> Iterator[Rule]:
        """Each reason by itself, and their conjunction. `is high` and `is low` take round thresholds."""
        if not features.argument.is_fixed:
            fold, task = self._belief.score.fold, self._belief.score.fold.encoded.task
            yield from features.single_rules
            if len(features.argument.because) > 1:
                conditions = features.rounded.settled(
                    fold.train, task.bearing_out(features.argument), BY_LIKELIHOOD
                )
                yield features.encoded.rule_of(conditions)

    def _match(self) -> None:
        belief = self._belief
        given = {reason for features, _ in belief.heard for reason in features.argument.because}
        holds, made_of = np.array([column.holds for column in self.columns]), dict[object, np.ndarray]()
        is_plain = np.array([not rule.added for rule in self.rules])
        is_decisive = np.array([rule.decisive for rule in self.rules])
        is_supported = self._is_supported(holds)
        for at, ((features, sign), stated) in enumerate(zip(belief.heard, belief.stated, strict=True)):
            argument, own = features.argument, self._places.get((stated.key[0], sign))
            if not argument.is_fixed:
                if argument.because not in made_of:
                    made_of[argument.because] = np.array(
                        [_is_made_of(r, argument, given) for r in self.rules]
                    )
                covers = holds[:, features.cases].all(axis=1)
                self.carries[:, at] = made_of[argument.because] & is_plain & covers & (self.signs == sign)
            if own is not None:
                self.carries[own, at] = True
            is_sound = argument.is_fixed | is_supported[int(bool(argument.case))]
            self.explains[:, at] = self.carries[:, at] & (is_decisive if stated.decisive else is_sound)

    def _is_supported(self, holds: np.ndarray) -> np.ndarray:
        """Whether each rule is right more often than chance, or meets no case: as it is, and less one right case."""
        rows, has = self._belief.score.fold.rows, self._belief.score.data.target > 0
        is_right = has == (self.signs[:, None] > 0)
        masks = holds[:, rows], np.array([column.known for column in self.columns])[:, rows]
        counts = np.array([[(mask & is_right).sum(axis=1), mask.sum(axis=1)] for mask in masks])
        (right, covered), (positives, known) = counts[:, :, None] - np.array([[0], [1]])
        return (covered == 0) | (right * known > covered * positives)


def _stays_whole(rule: Rule) -> bool:
    return rule.decisive or rule.arguments[0].is_fixed


def _is_made_of(rule: Rule, argument: Argument, given: set[Reason]) -> bool:
    return all(_stands_for(argument.because, condition, given) for condition in rule.conditions)


def _stands_for(reasons: Sequence[Reason], condition: Condition, given: set[Reason]) -> bool:
    """A bound may also be met at another threshold that the expert has `given`, which saves a rule."""
    return any(
        reason.stands_for(condition) or (reason.shape == condition.shape and condition in given)
        for reason in reasons
        if reason.attribute == condition.attribute
    )
