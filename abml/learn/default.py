"""The default method: a reference model that weighs all the evidence, projected on a few rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from abml.learn.argued import Arguer, distinct
from abml.learn.columns import Columns, Fold
from abml.learn.constants import Constants
from abml.learn.projection import Candidates, Projection, project
from abml.learn.quality import Appraiser
from abml.learn.reference import Question
from abml.learn.searched import Searched, Searcher
from abml.learn.settings import Settings
from abml.learn.sides import plain_side, telling_side
from abml.learn.space import Space
from abml.learn.statements import Testimony, statements
from abml.learn.task import Task
from abml.learn.weights import Scores
from abml.rules.rule import Rule

_FREE, _FIRST = 0.01, 0.999  # shares of a price: next to nothing, and just enough to win a tie
_LEAST_RIDGE = 0.01


class DefaultMethod:
    def __init__(self, task: Task, settings: Settings, constants: Constants) -> None:
        self.space, self._constants = Space(task, settings), constants
        self._columns = Columns(self.space, constants)
        arguers = [Arguer(self.space, row, argument, constants.most_covered) for row, argument in task.arguments]
        self._testimonies = [Testimony(arguer, self._columns) for arguer in arguers]

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task. Only those to be read get wording and quality."""
        columns, constants, fold = self._columns, self._constants, self._columns.fold(train)
        heard = [testimony for testimony in self._testimonies if train[testimony.arguer.row]]
        scores = Scores(self.space.task.outcomes, len(fold.rows))
        fits = [ScoreFit(columns, fold, scores.sides(c), heard, constants) for c in scores.conclusions]

        targets = expit([fit.reference.scores for fit in fits])
        targets /= targets.sum(axis=0) if scores.compete else 1
        projections = [Projection(f.candidates(), t, constants.patience) for f, t in zip(fits, targets, strict=True)]
        project(projections, scores)

        appraiser = Appraiser(columns, fold, heard, constants)
        rules, intercepts = list[Rule](), list[float]()
        for fit, projection in zip(fits, projections, strict=True):
            own, intercept = fit.rules(projection, to_be_read)
            rules += appraiser.with_qualities(own, fit.conclusion, fit.reference) if to_be_read else own
            intercepts.append(intercept + self.space.sampling_shift(train, fit.conclusion, scores.compete))
        return appraiser.with_decisive(rules), scores.intercepts(intercepts)


class ScoreFit:
    """One score, from its reference model to its rules. `sides` are the conclusions that share it, with signs."""

    def __init__(
        self, columns: Columns, fold: Fold, sides: dict[int, int], heard: Sequence[Testimony], constants: Constants
    ) -> None:
        space, searcher = columns.space, Searcher(columns, fold, constants)
        self._columns, self._fold, self._sides, self._constants = columns, fold, sides, constants
        self.conclusion = max(sides)
        self._labels = space.positive[self.conclusion, fold.real_rows].astype(float)
        self._allowed = np.any([space.allowed[side][::2] for side in sides], axis=0)

        own = [(t, sides[t.arguer.conclusion]) for t in heard if t.arguer.conclusion in sides]
        versions = [searcher.argued(testimony, sign) for testimony, sign in own]
        self.reference = Question(columns, fold, self._labels, constants).reference(
            shapes=columns.shapes(fold, self._labels, self._allowed),
            found=[searched for side, sign in sides.items() for searched in searcher.found(side, sign)],
            said=statements(own, fold, constants) if own else None,
            argued=[searched for rules in versions for searched in rules if searched.cost or searched.rule.added],
        )
        self._whole = _whole_rules(versions, self.reference.rules)

    def candidates(self) -> Candidates:
        fold, constants, space = self._fold, self._constants, self._columns.space
        signs, rows = self._columns.signs.take(fold.rows), len(fold.rows)
        leaning = signs.products(np.append(self._labels - self._labels.mean(), np.zeros(rows - fold.real)))
        # A sign that by itself points the other way is hard to believe, and so must gain more.
        singles = np.where([leaning > 1e-9, leaning < -1e-9], 1.0, constants.contrary_price)
        singles[:, ~self._allowed] = np.inf
        # The reader has the expert's rules anyway, so as far as they are trusted they come free.
        argued = np.clip(1 - self.reference.trust, _FREE, _FIRST**2)
        lengths = [argued if rule.arguments else _FIRST * len(rule.conditions) for rule in self._whole]
        directions = np.array([self._sign(rule) for rule in self._whole])
        prices = np.hstack([np.where([directions > 0, directions < 0], lengths, np.inf), singles])
        prices *= constants.price * (1 + constants.noise_price * self.reference.emptiness) / space.settings.detail
        prices *= len(space.task.outcomes.components) or 1  # every component's rules are read for every case

        ridges = np.full(prices.shape[1], constants.ridge)
        ridges[: len(lengths)] = [constants.argued_ridge if r.arguments else _LEAST_RIDGE for r in self._whole]
        values = np.array([self._columns.of(rule.conditions).values[fold.rows] for rule in self._whole])
        return Candidates(values.reshape(len(lengths), rows), signs, prices * rows, ridges * rows / fold.real)

    def rules(self, projection: Projection, to_be_read: bool) -> tuple[list[Rule], float]:
        """The weighted rules and their intercept, rounded as they are printed: the printed model is the model."""
        columns, weights = self._columns, projection.weights
        found = [(r, weights.pop(place, 0.0), columns.of(r.conditions).share) for place, r in enumerate(self._whole)]
        for candidate, weight in weights.items():
            sign = candidate - len(self._whole)
            if to_be_read:
                rule = telling_side(columns, self._fold.real_rows, self._sides, sign, weight > 0)
                found.append((rule, weight, columns.of(rule.conditions).share))
            else:
                found.append((plain_side(columns, self.conclusion, sign, weight > 0), weight, columns.signs.shares[sign]))
        rules, intercept = [], projection.intercept
        for rule, weight, share in found:
            weight = round(-abs(weight) if rule.against else abs(weight), 2)
            if weight or rule.arguments:
                rules.append(replace(rule, weight=weight, if_unknown=round(weight * float(share), 2) + 0.0))
                intercept -= self._sign(rule) * weight * share
        return rules, intercept

    def _sign(self, rule: Rule) -> int:
        return self._sides[self._columns.space.task.outcomes.conclusions.index(rule.conclusion)]


def _whole_rules(versions: Sequence[list[Searched]], believed: Sequence[Searched]) -> list[Rule]:
    """Each argument's rule, with the learner's additions only if they are believed; then the learner's own."""
    keys = {searched.rule.key for searched in believed}
    argued = distinct((own[-1] if own[-1].rule.key in keys else own[0]).rule for own in versions)
    keys -= {rule.key for rule in argued}
    return argued + [s.rule for s in believed if not s.rule.arguments and s.rule.key in keys]
