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
from abml.learn.searched import Searched
from abml.learn.settings import Settings
from abml.learn.shapes import Shaper
from abml.learn.sides import telling_side
from abml.learn.space import Space
from abml.learn.statements import Testimony, statements
from abml.learn.task import Task
from abml.learn.weights import Scores
from abml.rules.rule import Rule

_FREE, _FIRST = 0.01, 0.999  # shares of a price: next to nothing, and just enough to win a tie
_LEAST_RIDGE = 0.001  # for a rule that has paid for its search, and needs no help from others
_MOST_ANSWERS_KEPT = 2000  # cases times scores, in a fold whose work is kept for the next argument


class Groundwork:
    """All that does not depend on the arguments, and so serves from one argument to the next."""

    def __init__(self, space: Space, constants: Constants) -> None:
        self.columns, self._constants = Columns(space, constants.least_cases), constants
        self._shaper = Shaper(self.columns, constants.waves)
        self._asked: dict[bytes, list[Question]] = {}

    def questions(self, fold: Fold, scores: Scores) -> list[Question]:
        """One for each score."""
        questions = self._asked.get(fold.train.tobytes()) or [
            Question(self.columns, self._shaper, fold, scores.sides(conclusion), self._constants)
            for conclusion in scores.conclusions
        ]
        if len(fold.rows) * len(questions) <= _MOST_ANSWERS_KEPT:
            self._asked[fold.train.tobytes()] = questions
        return questions


class DefaultMethod:
    def __init__(
        self, task: Task, settings: Settings, constants: Constants, earlier: "DefaultMethod | None" = None
    ) -> None:
        """An `earlier` one with the same settings lends its groundwork, if its task differs in arguments alone."""
        lent = earlier._groundwork if earlier and earlier.space.serves(task) else None
        self._groundwork: Groundwork = lent or Groundwork(Space(task, settings), constants)
        self._columns, self._constants = self._groundwork.columns, constants
        self.space: Space = self._columns.space
        arguers = [
            Arguer(self.space, row, argument, constants.most_covered) for row, argument in task.arguments
        ]
        self._testimonies = [Testimony(arguer, self._columns) for arguer in arguers]

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task. Only those to be read get a quality."""
        columns, constants, fold = self._columns, self._constants, self._columns.fold(train)
        heard = [testimony for testimony in self._testimonies if train[testimony.arguer.row]]
        scores = Scores(self.space.task.outcomes, len(fold.rows))
        fits = [ScoreFit(question, heard) for question in self._groundwork.questions(fold, scores)]

        targets = expit([fit.reference.scores for fit in fits])
        targets /= targets.sum(axis=0) if scores.compete else 1
        projections = [
            Projection(f.candidates(), t, constants.patience) for f, t in zip(fits, targets, strict=True)
        ]
        project(projections, scores)

        appraiser = Appraiser(columns, fold, heard, constants)
        rules, intercepts = list[Rule](), list[float]()
        for fit, projection in zip(fits, projections, strict=True):
            own, intercept = fit.rules(projection)
            rules += appraiser.with_qualities(own, fit.conclusion, fit.reference) if to_be_read else own
            intercepts.append(intercept + self.space.sampling_shift(train, fit.conclusion, scores.compete))
        return appraiser.with_decisive(rules), scores.intercepts(intercepts)


class ScoreFit:
    """One score, from its reference model to its rules."""

    def __init__(self, question: Question, heard: Sequence[Testimony]) -> None:
        self._question, self._columns, self._fold = question, question.columns, question.fold
        self.conclusion, sides = question.conclusion, question.sides
        own = [
            (testimony, sides[testimony.arguer.conclusion])
            for testimony in heard
            if testimony.arguer.conclusion in sides
        ]
        versions = [question.searcher.argued(testimony, sign) for testimony, sign in own]
        self.reference = question.reference(
            said=statements(own, question.fold, question.constants) if own else None,
            argued=[
                searched for rules in versions for searched in rules if searched.cost or searched.rule.added
            ],
        )
        self._whole = _whole_rules(versions, self.reference.rules)

    def candidates(self) -> Candidates:
        fold, constants, space = self._fold, self._question.constants, self._columns.space
        signs, rows = self._columns.signs.take(fold.rows), len(fold.rows)
        labels = self._question.labels
        leaning = signs.products(np.append(labels - labels.mean(), np.zeros(rows - fold.real)))
        # A sign that by itself points the other way is hard to believe, and so must gain more.
        singles = np.where([leaning > 1e-9, leaning < -1e-9], 1.0, constants.contrary_price)
        singles[:, ~self._question.allowed] = np.inf
        lengths = [self._length(rule) for rule in self._whole]
        directions = np.array([self._sign(rule) for rule in self._whole])
        prices = np.hstack([np.where([directions > 0, directions < 0], lengths, np.inf), singles])
        # A reader needs the rules of all components at once.
        readings = len(space.task.outcomes.components) or 1
        price = constants.price * readings**2 + constants.noise_price * self.reference.emptiness / fold.real
        prices *= price / space.settings.detail

        ridges = np.full(prices.shape[1], constants.ridge)
        ridges[: len(lengths)] = [constants.ridge if r.arguments else _LEAST_RIDGE for r in self._whole]
        values = np.array([self._columns.of(rule.conditions).values[fold.rows] for rule in self._whole])
        return Candidates(values.reshape(len(lengths), rows), signs, prices * rows, ridges * rows / fold.real)

    def rules(self, projection: Projection) -> tuple[list[Rule], float]:
        """The weighted rules and their intercept, rounded as they are printed: the printed model is the model."""
        columns, weights = self._columns, projection.weights
        found = [
            (r, weights.pop(place, 0.0), columns.of(r.conditions).share)
            for place, r in enumerate(self._whole)
        ]
        real, positive = columns.signs.take(self._fold.real_rows), self._question.labels > 0
        for candidate, weight in weights.items():
            sign = candidate - len(self._whole)
            rule, share = telling_side(columns.space, real, positive, self._question.sides, sign, weight > 0)
            found.append((rule, weight, share))
        rules, intercept = [], projection.intercept
        for rule, weight, share in found:
            weight = round(-abs(weight) if rule.against else abs(weight), 2)
            if weight or rule.arguments:
                rules.append(replace(rule, weight=weight, if_unknown=round(weight * share, 2) + 0.0))
                intercept -= self._sign(rule) * weight * share
        return rules, intercept

    def _length(self, rule: Rule) -> float:
        """A whole rule's price, in conditions."""
        if not rule.arguments:
            return _FIRST * len(rule.conditions)
        values = self._sign(rule) * self._columns.of(rule.conditions).values[self._fold.real_rows]
        labels = self._question.labels
        if values @ (labels - labels.mean()) < 1e-9:  # by itself it points the other way, or nowhere
            return self._question.constants.contrary_price
        # The reader has the expert's rules anyway, so as far as they are trusted they come free.
        return float(np.clip(1 - self.reference.trust, _FREE, _FIRST**2))

    def _sign(self, rule: Rule) -> int:
        return self._question.sides[self._columns.space.task.outcomes.conclusions.index(rule.conclusion)]


def _whole_rules(versions: Sequence[list[Searched]], believed: Sequence[Searched]) -> list[Rule]:
    """Each argument's rule, with the learner's additions only if they are believed; then the learner's own."""
    keys = {searched.rule.key for searched in believed}
    argued = distinct((own[-1] if own[-1].rule.key in keys else own[0]).rule for own in versions)
    keys -= {rule.key for rule in argued}
    return argued + [s.rule for s in believed if not s.rule.arguments and s.rule.key in keys]
