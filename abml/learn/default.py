"""The default method: a reference model that weighs all the evidence, projected on a few rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.arguments import Arguer, as_law
from abml.learn.candidates import ScoreFit
from abml.learn.card.making import card
from abml.learn.columns import Columns, Fold
from abml.learn.constants import Constants
from abml.learn.overlooked import SecondSearch
from abml.learn.projection import Projection, project
from abml.learn.quality import with_decisive, with_qualities
from abml.learn.reference import Question
from abml.learn.settings import Settings
from abml.learn.space import Space
from abml.learn.statements import Testimony
from abml.learn.task import Task
from abml.learn.weights import LogOdds, expit
from abml.rules.rule import Rule

_MOST_ANSWERS_KEPT = 2000  # cases times scores, in a fold whose work is kept for the next argument


class Learned(NamedTuple):
    """For one score."""

    heard: Sequence[Testimony]  # all that had a bearing on it
    rules: list[Rule]
    intercept: float


class DefaultMethod:
    def __init__(
        self, task: Task, settings: Settings, constants: Constants, earlier: "DefaultMethod | None" = None
    ) -> None:
        """An `earlier` one with the same settings lends its work, if its task differs in arguments alone."""
        lender = earlier if earlier and earlier.space.serves(task) else None
        self._columns: Columns = lender._columns if lender else Columns(Space(task, settings), constants)
        self._asked: dict[bytes, list[Question]] = lender._asked if lender else {}  # by training cases
        self._learned: dict[tuple[Question, bool], Learned] = lender._learned if lender else {}  # the latest
        self.space: Space = self._columns.space
        # An argument that is kept from step to step is the same object.
        lent = {id(one.arguer.argument): one for one in lender._testimonies} if lender else {}
        self._testimonies: list[Testimony] = [
            lent.get(id(argument))
            or Testimony(Arguer(self.space, row, argument, constants.most_covered), self._columns)
            for row, argument in task.arguments
        ]

    def fit(self, train: np.ndarray, to_be_read: bool) -> tuple[list[Rule], tuple[float, ...]]:
        """Rules and intercepts from the `train` cases of the task. Only those to be read get a quality."""
        odds, key = LogOdds(self.space.task.outcomes), train.tobytes()
        questions = self._asked.get(key) or self._questions(train, odds)
        is_kept = len(questions[0].fold.rows) * len(questions) <= _MOST_ANSWERS_KEPT
        latest = self._learned if is_kept else {}
        if is_kept:
            self._asked[key] = questions

        heard = [testimony for testimony in self._testimonies if testimony.arguer.is_heard(train)]
        # Classes are weighed against each other. A component is not, and so needs no work for another's argument.
        # On a card, all scores vie for its room.
        is_card = self.space.settings.points is not None
        for rivals in [questions] if odds.compete or is_card else [[question] for question in questions]:
            own = [one for one in heard if any(one.conclusion in question.sides for question in rivals)]
            if (last := latest.get((rivals[0], to_be_read))) is None or last.heard != own:
                learned = self._learn(rivals, own, odds, to_be_read)
                latest.update({(q, to_be_read): one for q, one in zip(rivals, learned, strict=True)})
        scores = [latest[question, to_be_read] for question in questions]
        rules = [rule for score in scores for rule in score.rules]
        intercepts = odds.intercepts([score.intercept for score in scores])
        if is_card:  # nothing but a law may overrule its totals
            return list(map(as_law, rules)), intercepts
        if self.space.is_sample and len(self.space.task.outcomes.classes) > 1:
            rules = SecondSearch(self.space, self._columns.constants, train, rules, intercepts).amended()
        return with_decisive(rules, questions[0].fold, heard), intercepts

    def _questions(self, train: np.ndarray, odds: LogOdds) -> list[Question]:
        """One for each score."""
        fold = Fold(self._columns, train)
        return [Question(fold, name, odds.sides(name)) for name in odds.conclusions]

    def _learn(
        self, questions: list[Question], heard: list[Testimony], odds: LogOdds, to_be_read: bool
    ) -> list[Learned]:
        fold, fits = questions[0].fold, {q.conclusion: ScoreFit(q, heard) for q in questions}
        targets = np.array([expit(fit.reference.scores) for fit in fits.values()])
        targets /= targets.sum(axis=0) if odds.compete else 1
        if room := self.space.settings.points:
            projected = card(fold, list(fits.values()), targets, odds.compete, room)
        else:
            projected = _projected(fits, targets, odds)
        learned = []
        for (conclusion, fit), (rules, intercept) in zip(fits.items(), projected, strict=True):
            if to_be_read:
                rules = with_qualities(rules, fold, conclusion, fit.reference.left_out)
            intercept += self.space.sampling_shift(fold.train, conclusion, odds.compete)
            learned.append(Learned(heard, rules, intercept))
        return learned


def _projected(
    fits: dict[str, ScoreFit], targets: np.ndarray, odds: LogOdds
) -> list[tuple[list[Rule], float]]:
    """Each score's rules and intercept."""
    projections = {
        conclusion: Projection(fit.candidates(), target)
        for (conclusion, fit), target in zip(fits.items(), targets, strict=True)
    }
    project(projections, odds)
    return [fit.rules(projections[conclusion].weights) for conclusion, fit in fits.items()]
