"""From a task to a model, or to answers for the cases that a fold leaves out."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from abml.data.formulas import Derivation
from abml.learn.constants import Constants
from abml.learn.default import DefaultMethod
from abml.learn.remarks import left_off_remarks, remarks, with_record, with_stand_ins
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.learn.thesis import ThesisMethod
from abml.rules.combine import Combiner
from abml.rules.condition import TRUE
from abml.rules.model import Model, needed_parts
from abml.rules.privacy import Privacy, rare_values

_WORDS_FOR_THREADS = 5000


def learn(task: Task, settings: Settings, derivations: Sequence[Derivation] = ()) -> Model:
    return Learner(task, settings).model(derivations)


class Learner:
    """Prepares a task once, then learns from all its cases or from any fold."""

    def __init__(self, task: Task, settings: Settings, earlier: "Learner | None" = None) -> None:
        """An `earlier` learner with the same settings saves time, and does not change the result."""
        self.task, self.settings = task, settings
        if not settings.is_default_learner:
            self._method: ThesisMethod | DefaultMethod = ThesisMethod(task, settings)
        else:
            lender = earlier._method if earlier and isinstance(earlier._method, DefaultMethod) else None
            self._method = DefaultMethod(task, settings, Constants(), lender)

    def model(self, derivations: Sequence[Derivation] = ()) -> Model:
        task, order = self.task, self.task.outcomes.conclusions.index
        with one_blas_thread():
            rules, intercepts = self._method.fit(np.ones(len(task.cases), dtype=bool), to_be_read=True)
        rules.sort(
            key=lambda r: (order(r.conclusion), r.against, not r.arguments, -abs(r.weight), -r.quality)
        )
        truths = self._method.space.truths
        counted = [with_record(task, rule, truths.of(rule.conditions)[0]) for rule in rules]
        left_off = tuple(
            rule for rule in counted if self.settings.points and not (rule.points or rule.is_law)
        )
        rules = [rule for rule in counted if rule not in left_off]
        covers = [truths.of(rule.conditions)[0] for rule in rules]
        remarked = with_stand_ins(rules, covers, weighted=self.settings.combine == "pilar")
        attributes, needed = needed_parts(rules, task.cases, derivations)
        combiner = Combiner(task.outcomes, intercepts, self.settings.combine)
        privacy = Privacy(rare=rare_values(task.cases, attributes))
        said = remarks(self._method.space, remarked) + left_off_remarks(left_off)
        return Model(remarked, combiner, attributes, needed, remarks=said, privacy=privacy, left_off=left_off)

    @property
    def is_worth_threads(self) -> bool:
        """On a small table a fit is mostly Python, and threads would only wait for each other."""
        return self._method.space.encoding.words >= _WORDS_FOR_THREADS

    def held_out(self, test: np.ndarray) -> np.ndarray:
        """The masked cases' class probabilities, from rules learned without them and their arguments."""
        rules, intercepts = self._method.fit(~test, to_be_read=False)
        rows = np.flatnonzero(test)
        truth = self._method.space.truths.of_each([rule.conditions for rule in rules], rows)
        for rule, row in zip(rules, truth, strict=True):
            # A reason given to exclude this very case is not credited with doing so.
            if dodged := [case for argument in rule.arguments for case in argument.dodged]:
                lacking = ~self.task.bearing_out(rule)[test]
                row[lacking & [str(case) in dodged for case in self.task.cases.ids[rows].tolist()]] = TRUE
        return Combiner(self.task.outcomes, intercepts, self.settings.combine).probabilities(rules, truth)


def one_blas_thread() -> Any:
    """The matrices are so small that BLAS's threads would only wait for each other."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
