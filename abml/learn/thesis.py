"""ABCN2 as Groznik's thesis defines it: argued rules first, then covering, then PILAR's weights."""

from dataclasses import replace

import numpy as np

from abml.learn.argued import Arguer, as_law, distinct, with_additions
from abml.learn.covering import covering_rules
from abml.learn.settings import Settings
from abml.learn.space import Space
from abml.learn.task import Task
from abml.learn.weights import INTERCEPT_RIDGE, Scores, fit_weights, prior_log_odds
from abml.rules.condition import all_hold
from abml.rules.rule import Rule
from abml.search.compiled import pack, size
from abml.search.kernels import corrected_quality

_RIDGE = 0.05
_TOLERANCE = 1e-3  # in log-likelihood
_TURNS = 20  # in which competing classes are weighed against each other


class ThesisMethod:
    def __init__(self, task: Task, settings: Settings) -> None:
        self.space, self.m = Space(task, settings, exhaustive=True), float(settings.m)
        self.arguers = [Arguer(self.space, row, argument) for row, argument in task.arguments]

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task."""
        space, among = self.space, pack(train[self.space.rows])
        rules = distinct(self._argued(arguer, train, among) for arguer in self.arguers if train[arguer.row])
        for conclusion, name in enumerate(space.task.outcomes.conclusions):
            left = among.copy()
            for rule in rules:
                if rule.conclusion == name:
                    left &= ~(self._cover(rule) & space.positive_bits[conclusion])
            found = covering_rules(space, left, conclusion, self.m, space.locations[conclusion])
            rules += [Rule(conditions, name) for conditions in found]
        # Whatever was searched, qualities and weights come from all the training cases.
        cases, positive = space.task.cases, space.task.positive[:, train]
        covers = np.array([rule.covers(cases)[train] for rule in rules], dtype=bool).reshape(
            len(rules), train.sum()
        )
        rules = [
            replace(rule, quality=self._quality(rule, pack(cover), pack(positive), len(cover)))
            for rule, cover in zip(rules, covers, strict=True)
        ]
        scores = Scores(space.task.outcomes, covers.shape[1])
        intercepts = [prior_log_odds(positive[conclusion]) for conclusion in scores.conclusions]
        if space.settings.combine == "pilar":
            weights, intercepts = self._pilar(rules, covers, positive, scores, intercepts)
            weighed = (
                replace(rule, weight=round(weight, 2)) for rule, weight in zip(rules, weights, strict=True)
            )
            rules = [rule for rule in weighed if rule.weight or rule.arguments]
        rules = [as_law(replace(rule, quality=round(rule.quality, 3))) for rule in rules]
        return rules, scores.intercepts(intercepts)

    def _argued(self, arguer: Arguer, train: np.ndarray, among: np.ndarray) -> Rule:
        """The reasons, extended only where the corrected quality rises."""
        space, rule = self.space, arguer.rule(train, self.m)
        if not arguer.room:
            return rule
        beams = space.search.by_quality(
            among,
            space.positive_bits[arguer.conclusion],
            arguer.allowed,
            self.m,
            space.locations[arguer.conclusion],
            arguer.room,
            start=self._cover(rule),
        )
        plain = self._quality(rule, self._cover(rule) & among, space.positive_bits & among, size(among))
        depth = beams.best_depth
        added = space.table.decode(beams.rules[depth, 0]) if beams.beats(plain) else ()
        return with_additions(rule, added)

    def _cover(self, rule: Rule) -> np.ndarray:
        return pack(all_hold(rule.conditions, self.space.cases))

    def _quality(self, rule: Rule, cover: np.ndarray, positive: np.ndarray, total: int) -> float:
        """Only conditions that the learner chose count as searched."""
        conclusion = self.space.task.outcomes.conclusions.index(rule.conclusion)
        location = self.space.locations[conclusion, len(rule.added if rule.arguments else rule.conditions)]
        counts = size(cover & positive[conclusion]), size(cover), size(positive[conclusion]), total
        return corrected_quality(*map(float, counts), self.m, location)

    def _pilar(
        self, rules: list[Rule], covers: np.ndarray, positive: np.ndarray, scores: Scores, start: list[float]
    ) -> tuple[list[float], list[float]]:
        """Weights, and an intercept for each score. A rule pays its optimism for every unit of weight."""
        names = self.space.task.outcomes.conclusions
        concluded = np.array([names.index(rule.conclusion) for rule in rules], dtype=int)
        expected = np.array([rule.quality for rule in rules]) * covers.sum(axis=1)
        optimism = np.maximum((covers & positive[concluded]).sum(axis=1) - expected, 0)
        weights, intercepts = np.zeros(len(rules)), dict(zip(scores.conclusions, start, strict=True))
        for conclusion in scores.conclusions * (_TURNS if scores.compete else 1):
            signs = np.array([scores.sides(conclusion).get(own, 0) for own in concluded.tolist()])
            own = np.flatnonzero(signs)
            columns = np.vstack([np.ones(covers.shape[1]), covers[own] * signs[own, None]])
            fitted = fit_weights(
                columns,
                positive[conclusion].astype(float),
                scores.offset(conclusion),
                np.array([INTERCEPT_RIDGE, *[_RIDGE] * len(own)]),
                np.append(0.0, optimism[own]),
                np.append(intercepts[conclusion], weights[own]),
                _TOLERANCE,
            ).weights
            intercepts[conclusion], weights[own] = fitted[0], fitted[1:]
            scores.set(conclusion, fitted @ columns)
        return weights.tolist(), list(intercepts.values())
