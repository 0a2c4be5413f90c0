"""From a task to a model, or to answers for the cases that a fold leaves out."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from abml.data.formulas import Derivation
from abml.learn.constants import WORDS_FOR_THREADS, Constants
from abml.learn.default import DefaultMethod
from abml.learn.records import Records, remarks
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.learn.thesis.abcn2 import ThesisMethod
from abml.rules.combine import Combiner
from abml.rules.condition import TRUE
from abml.rules.model import Model, needed_parts
from abml.rules.privacy import Privacy, rare_values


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
        task, encoded = self.task, self._method.encoded
        with one_blas_thread():
            learned = self._method.fit(np.ones(len(task.cases), dtype=bool), to_be_read=True)
        records, order = Records(task, encoded), task.outcomes.conclusions.index
        rules = sorted(
            map(records.of, learned.rules),
            key=lambda r: (order(r.conclusion), r.against, not r.arguments, -abs(r.weight), -r.quality),
        )
        stated = records.stated(learned.stated, rules)
        attributes, needed = needed_parts([*rules, *stated], task.cases, derivations)
        combiner = Combiner(task.outcomes, learned.intercepts, self.settings.combine)
        privacy, said = Privacy(rare=rare_values(task.cases, attributes)), remarks(encoded, rules, stated)
        return Model(tuple(rules), combiner, attributes, needed, remarks=said, privacy=privacy, stated=stated)

    @property
    def is_worth_threads(self) -> bool:
        """On a small table a fit is mostly Python, and threads would only wait for each other."""
        return self._method.encoded.encoding.words >= WORDS_FOR_THREADS

    def held_out(self, test: np.ndarray) -> np.ndarray:
        """The masked cases' class probabilities, from rules learned without them and their arguments."""
        rules, intercepts, _ = self._method.fit(~test, to_be_read=False)
        rows = np.flatnonzero(test)
        truth = self._method.encoded.truths.of_each([rule.conditions for rule in rules], rows)
        for rule, row in zip(rules, truth, strict=True):
            # A reason given to exclude this very case is not credited with doing so, unless others gave it too.
            if rule.arguments and (dodged := set.intersection(*(set(one.dodged) for one in rule.arguments))):
                lacking = ~self.task.bearing_out(rule)[test]
                row[lacking & [str(case) in dodged for case in self.task.cases.ids[rows].tolist()]] = TRUE
        return Combiner(self.task.outcomes, intercepts, self.settings.combine).probabilities(rules, truth)


def one_blas_thread() -> Any:
    """The matrices are so small that BLAS's threads would only wait for each other."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
