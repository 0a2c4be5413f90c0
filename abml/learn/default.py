"""The default learner: a reference model that weighs all the evidence, projected on a few rules."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from abml.learn.candidates.second_search import SecondSearch
from abml.learn.constants import MOST_ANSWERS_KEPT, Constants
from abml.learn.encoded import EncodedTask
from abml.learn.expert.features import ArgumentFeatures
from abml.learn.fold import Columns, Fold
from abml.learn.projection.card import card
from abml.learn.projection.pool import Pool
from abml.learn.projection.quality import appraised, with_decisive, with_qualities
from abml.learn.projection.selection import select, targets_of
from abml.learn.records import Learned
from abml.learn.score_task import Belief, ScoreTask
from abml.learn.scores import LogOdds
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.rule import Rule

Projected = list[tuple[list[Rule], float]]  # each score's rules and intercept


class FoldLearner:
    """Learns from one fold's cases, with any arguments. It keeps what does not depend on those."""

    def __init__(self, fold: Fold) -> None:
        self._fold, self._odds = fold, LogOdds(fold.encoded.task.outcomes)
        self.scores = [ScoreTask(fold, name, self._odds.sides(name)) for name in self._odds.conclusions]

    def fit(self, arguments: Sequence[ArgumentFeatures], to_be_read: bool) -> Learned:
        """Only rules that are to be read get a quality."""
        beliefs = with_decisive([score.belief(arguments) for score in self.scores])
        projected = self._project(beliefs) if arguments else self._unargued
        learned = self._assembled(beliefs, projected, to_be_read)
        return self._searched_again(learned)

    @cached_property
    def _unargued(self) -> Projected:
        return self._project([score.unargued for score in self.scores])

    def _familiar(self, position: int) -> set[str]:
        """The attributes of a score's rules without arguments."""
        return {name for rule in self._unargued[position][0] for name in rule.attributes}

    def _project(self, beliefs: Sequence[Belief]) -> Projected:
        said = sum(belief.expert.sound_arguments for belief in beliefs if belief.expert)
        pools = [Pool(one, said, self._familiar(at) if one.heard else None) for at, one in enumerate(beliefs)]
        if room := self._fold.encoded.settings.points:
            return card(pools, self._odds, room)
        return [selection.rules() for selection in select(pools, targets_of(pools, self._odds), self._odds)]

    def _assembled(self, beliefs: Sequence[Belief], projected: Projected, to_be_read: bool) -> Learned:
        fold, rules, stated, intercepts = self._fold, list[Rule](), list[Rule](), list[float]()
        for belief, (own, intercept) in zip(beliefs, projected, strict=True):
            rules += appraised(own, belief) if to_be_read else own
            stated += with_qualities(belief.stated, belief) if to_be_read and belief.stated else ()
            shift = fold.encoded.sampling_shift(fold.train, belief.score.conclusion, self._odds.compete)
            intercepts.append(intercept + shift)
        return Learned(rules, self._odds.intercepts(intercepts), stated)

    def _searched_again(self, learned: Learned) -> Learned:
        """For what the sample of a long table hid. A card has no room for that."""
        encoded = self._fold.encoded
        if not encoded.is_sample or encoded.settings.points or len(encoded.task.outcomes.classes) < 2:
            return learned
        search = SecondSearch(encoded, self._fold.train, learned.rules, learned.intercepts)
        return learned._replace(rules=search.amended())


class DefaultMethod:
    """Keeps the work on each fold and each argument, and hands it on to the learner of a study's next step."""

    def __init__(
        self, task: Task, settings: Settings, constants: Constants, earlier: "DefaultMethod | None"
    ) -> None:
        lender = earlier if earlier and earlier.encoded.serves(task) else None
        self._columns: Columns = (
            lender._columns if lender else Columns(EncodedTask(task, settings, constants))
        )
        self._folds: dict[bytes, FoldLearner] = lender._folds if lender else {}
        self._arguments: dict[object, ArgumentFeatures] = {}
        self.encoded: EncodedTask = self._columns.encoded
        for row, argument in task.arguments:
            key = row, argument, argument.provenance
            kept = lender._arguments.get(key) if lender else None
            self._arguments[key] = kept or ArgumentFeatures(self._columns, row, argument)

    def fit(self, train: np.ndarray, to_be_read: bool) -> Learned:
        """From the `train` cases of the task, and their arguments."""
        learner = self._folds.get(train.tobytes()) or FoldLearner(Fold(self._columns, train))
        if np.count_nonzero(train) * len(learner.scores) <= MOST_ANSWERS_KEPT:
            self._folds[train.tobytes()] = learner
        heard = [one for one in self._arguments.values() if one.encoded.is_heard(train)]
        return learner.fit(heard, to_be_read)
