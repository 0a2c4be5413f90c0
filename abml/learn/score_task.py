"""One score of one fold, and its reference model with and without the expert."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from abml.learn.candidates.searched import Searched, argued_rules
from abml.learn.expert.features import ArgumentFeatures, ExpertFeatures, Heard, expert_features
from abml.learn.fold import Fold
from abml.learn.logistic import Observations
from abml.learn.projection.singles import Singles
from abml.learn.reference.averaging import Reference, ReferenceFitter
from abml.rules.rule import Rule


class Belief(NamedTuple):
    """What the cases and some arguments say of one score."""

    score: "ScoreTask"
    reference: Reference
    heard: Heard = ()
    expert: ExpertFeatures | None = None
    stated: Sequence[
        Rule
    ] = ()  # each argument's whole rule, with the learner's additions if they are believed


class ScoreTask:
    """`sides` are the conclusions that share the score, each with its sign."""

    def __init__(self, fold: Fold, conclusion: str, sides: dict[str, int]) -> None:
        self.fold, self.conclusion, self.sides = fold, conclusion, sides
        self.data = Observations(
            fold.encoded.concepts[conclusion].positive[fold.rows].astype(float), fold.counts
        )
        self.singles = Singles(fold, sides, self.data)
        self.fitter = ReferenceFitter(fold, self.data, sides, self.singles.allowed)
        self._argued: dict[ArgumentFeatures, list[Searched]] = {}
        self._latest: Belief | None = None  # an argument on another conclusion leaves it as it was

    def sign(self, rule: Rule) -> int:
        """1 if the rule raises the score, and -1 if it lowers it."""
        return self.sides[rule.conclusion] * (-1 if rule.against else 1)

    @cached_property
    def unargued(self) -> Belief:
        return Belief(self, self.fitter.reference())

    def belief(self, arguments: Sequence[ArgumentFeatures]) -> Belief:
        heard = [
            (one, self.sides[one.argument.conclusion] * (-1 if one.argument.against else 1))
            for one in arguments
            if one.argument.conclusion in self.sides
        ]
        if not heard:
            return self.unargued
        if self._latest is None or self._latest.heard != heard:
            self._latest = self._argued_belief(heard)
        return self._latest

    def _argued_belief(self, heard: Heard) -> Belief:
        for features, sign in heard:
            if features not in self._argued:
                self._argued[features] = argued_rules(self.fold, features, sign)
        versions = [self._argued[features] for features, _ in heard]
        # Of equal rules, the cheapest is enough.
        offered = {one.rule.key: one for one in sorted(sum(versions, []), key=lambda one: -one.cost)}
        expert = expert_features(heard, self.fold, self.data)
        reference = self.fitter.reference(expert, list(offered.values()))
        believed = {searched.rule.key for searched in reference.rules}
        stated = [own[-1].rule if own[-1].rule.key in believed else own[0].rule for own in versions]
        return Belief(self, reference, heard, expert, stated)
