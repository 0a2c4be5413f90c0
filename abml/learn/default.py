"""The default method: a reference model that weighs all the evidence, projected on a few rules."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from abml.learn.arguments import Arguer, distinct
from abml.learn.columns import Columns, Fold
from abml.learn.constants import Constants
from abml.learn.projection import Candidates, Projection, project
from abml.learn.quality import with_decisive, with_qualities
from abml.learn.reference import Question
from abml.learn.searched import Searched, argued_rules
from abml.learn.settings import Settings
from abml.learn.space import Space
from abml.learn.statements import Testimony, statements
from abml.learn.task import Task
from abml.learn.weights import LogOdds
from abml.rules.rule import Rule
from abml.search.beam import Contingency
from abml.search.signs import Signs

_FREE, _FIRST = 0.01, 0.999  # shares of a price: next to nothing, and just enough to win a tie
_LEAST_RIDGE = 0.001  # for a rule that has paid for its search, and needs no help from others
_MOST_ANSWERS_KEPT = 2000  # cases times scores, in a fold whose work is kept for the next argument


class DefaultMethod:
    def __init__(
        self, task: Task, settings: Settings, constants: Constants, earlier: "DefaultMethod | None" = None
    ) -> None:
        """An `earlier` one with the same settings lends its work, if its task differs in arguments alone."""
        lender = earlier if earlier and earlier.space.serves(task) else None
        self._columns: Columns = lender._columns if lender else Columns(Space(task, settings), constants)
        self._asked: dict[bytes, list[Question]] = lender._asked if lender else {}  # by training cases
        self.space: Space = self._columns.space
        self._testimonies = [
            Testimony(Arguer(self.space, row, argument, constants.most_covered), self._columns)
            for row, argument in task.arguments
        ]

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task. Only those to be read get a quality."""
        fold = Fold(self._columns, train)
        heard = [testimony for testimony in self._testimonies if train[testimony.arguer.row]]
        odds = LogOdds(self.space.task.outcomes, len(fold.rows))
        fits = {question.conclusion: ScoreFit(question, heard) for question in self._questions(fold, odds)}

        targets = expit([fit.reference.scores for fit in fits.values()])
        targets /= targets.sum(axis=0) if odds.compete else 1
        projections = {
            conclusion: Projection(fit.candidates(), target, fold.constants.patience)
            for (conclusion, fit), target in zip(fits.items(), targets, strict=True)
        }
        project(projections, odds)

        rules, intercepts = list[Rule](), list[float]()
        for conclusion, fit in fits.items():
            own, intercept = fit.rules(projections[conclusion])
            rules += with_qualities(own, fold, conclusion, fit.reference.left_out) if to_be_read else own
            intercepts.append(intercept + self.space.sampling_shift(train, conclusion, odds.compete))
        return with_decisive(rules, fold, heard), odds.intercepts(intercepts)

    def _questions(self, fold: Fold, odds: LogOdds) -> list[Question]:
        """One for each score."""
        key = fold.train.tobytes()
        questions = self._asked.get(key) or [
            Question(fold, name, odds.sides(name)) for name in odds.conclusions
        ]
        if len(fold.rows) * len(questions) <= _MOST_ANSWERS_KEPT:
            self._asked[key] = questions
        return questions


class ScoreFit:
    """One score, from its reference model to its rules."""

    def __init__(self, question: Question, heard: Sequence[Testimony]) -> None:
        fold, sides = question.fold, question.sides
        self._question, self._fold, self._columns, self._sides = question, fold, fold.columns, sides
        own = [(one, sign) for one in heard if (sign := sides.get(one.arguer.argument.conclusion))]
        versions = [argued_rules(fold, testimony, sign) for testimony, sign in own]
        fitted = [
            searched for rules in versions for searched in rules if searched.cost or searched.rule.added
        ]
        self.reference = question.reference(statements(own, fold) if own else None, fitted)
        self._whole = _whole_rules(versions, self.reference.rules)

    def candidates(self) -> Candidates:
        fold, constants, space = self._fold, self._fold.constants, self._fold.space
        signs, rows = self._columns.signs.take(fold.rows), len(fold.rows)
        labels = self._question.labels
        leaning = signs.products(np.append(labels - labels.mean(), np.zeros(rows - fold.real)))
        # A sign that by itself points the other way is hard to believe, and so must gain more.
        singles = np.where([leaning > 1e-9, leaning < -1e-9], 1.0, constants.contrary_price)
        singles[:, ~self._question.allowed] = np.inf
        lengths = [self._length(rule) for rule in self._whole]
        directions = np.array([self._sides[rule.conclusion] for rule in self._whole])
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
        real = columns.signs.take(self._fold.real_rows)
        for candidate, weight in weights.items():
            rule, share = self._telling_side(real, candidate - len(self._whole), weight > 0)
            found.append((rule, weight, share))
        rules, intercept = [], projection.intercept
        for rule, weight, share in found:
            weight = round(-abs(weight) if rule.against else abs(weight), 2)
            if weight or rule.arguments:
                rules.append(replace(rule, weight=weight, if_unknown=round(weight * share, 2) + 0.0))
                intercept -= self._sides[rule.conclusion] * weight * share
        return rules, intercept

    def _telling_side(self, signs: Signs, sign: int, raises: bool) -> tuple[Rule, float]:
        """The rule for the side of a sign that moves the odds most among these cases, and that side's share.

        `x = yes` against a conclusion is `x = no` for it. `raises` says whether its holding raises the score.
        """
        space, sides, positive = self._fold.space, self._sides, self._question.labels > 0
        column, share = signs.column(sign), float(signs.shares[sign])
        open_to = [side for side in sides if signs.among(space.concepts[side].allowed)[sign]]
        may_fail = space.settings.not_equal or not signs.fails_as_not_equal(sign)
        known = Contingency.of(column > 0, positive, column != 0)
        holding = _log_odds(known.right, known.covered)
        failing = _log_odds(known.positives - known.right, known.total - known.covered)
        overall, options = _log_odds(known.positives, known.total), []
        for holds in (True, False) if may_fail else (True,):
            upwards, shift = raises == holds, abs((holding if holds else failing) - overall)
            # Of two classes, a rule against one is better read as a rule for the other.
            conclusion = next((side for side in open_to if (sides[side] > 0) == upwards), open_to[0])
            against = (sides[conclusion] > 0) != upwards
            options.append(((len(sides) == 1 or not against, shift), holds, conclusion, against))
        _, holds, conclusion, against = max(options, key=lambda option: option[0])
        return Rule(
            (signs.condition(sign, holds),), conclusion, against=against
        ), share if holds else 1 - share

    def _length(self, rule: Rule) -> float:
        """A whole rule's price, in conditions."""
        if not rule.arguments:
            return _FIRST * len(rule.conditions)
        values = self._sides[rule.conclusion] * self._columns.of(rule.conditions).values[self._fold.real_rows]
        labels = self._question.labels
        if values @ (labels - labels.mean()) < 1e-9:  # by itself it points the other way, or nowhere
            return self._fold.constants.contrary_price
        # The reader has the expert's rules anyway, so as far as they are trusted they come free.
        return float(np.clip(1 - self.reference.trust, _FREE, _FIRST**2))


def _whole_rules(versions: Sequence[list[Searched]], believed: Sequence[Searched]) -> list[Rule]:
    """Each argument's rule, with the learner's additions only if they are believed; then the learner's own."""
    keys = {searched.rule.key for searched in believed}
    argued = distinct((own[-1] if own[-1].rule.key in keys else own[0]).rule for own in versions)
    keys -= {rule.key for rule in argued}
    return argued + [s.rule for s in believed if not s.rule.arguments and s.rule.key in keys]


def _log_odds(positives: int, total: int) -> float:
    return math.log((positives + 0.5) / (total - positives + 0.5))
