"""What the learner makes of one state. Each part is worked out when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from abml.evaluate.folds import Folds
from abml.evaluate.running import Runner
from abml.learn.learner import Learner, one_blas_thread
from abml.learn.task import Task
from abml.progress import doing
from abml.rules.model import Model, overruled
from abml.rules.supposing import imagined
from abml.study.judgement import Retest, with_exceptions
from abml.study.score import Score
from abml.study.state import State
from abml.study.suggested import Swap, swap_for

FOLDS, MOST_REPEATS, THESIS_REPEATS = 5, 2, 4
_ANSWERS_WANTED = 450  # a larger cohort gets fewer repeats, so that the expert does not wait


class Fit:
    """All that rests on a state's task alone, and so outlasts a skip, a note or a probe."""

    def __init__(self, state: State, earlier: "Fit | None" = None) -> None:
        """An `earlier` one of the same cases may lend what its learner has worked out."""
        self._state, self._settings = state, state.cohort.header.settings
        self._lender: Learner | None = earlier._lender if earlier else None
        self._swapped: dict[Swap, Learner] = dict(earlier._swapped) if earlier else {}  # the latest of each
        self._own: set[Swap] = set()  # those that are of this task

    @cached_property
    @doing("Preparing the cases")
    def learner(self) -> Learner:
        self._lender = Learner(self._state.task, self._settings, earlier=self._lender)
        return self._lender

    @cached_property
    @doing("Learning the rules")
    def model(self) -> Model:
        cohort, model = self._state.cohort, self.learner.model(self._state.derivations)
        header = cohort.header
        model = replace(model, target=header.target, id_column=header.id, costs=cohort.costs)
        # The description travels with the model, since it may say that the cases are simulated.
        remarks = (*model.remarks, *filter(None, [header.description.strip()]))
        return replace(model, remarks=remarks, privacy=cohort.privacy)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Repeats by cases by classes; NaN where no fold can be made. The folds are the same at every step."""
        cohort, labels = self._state.cohort, self._state.cohort.task.labels
        needed = min(max(_ANSWERS_WANTED // len(labels), 1), MOST_REPEATS)
        repeats = THESIS_REPEATS if self._settings.method == "thesis" else needed
        folds = Folds.deal(labels, cohort.groups, FOLDS, repeats, self._settings.seed)
        if not folds.tests:
            return np.full((1, len(labels), len(cohort.task.outcomes.classes)), np.nan)
        runner = Runner(-1 if self.learner.is_worth_threads else 1, threads=True)
        learners = {test.tobytes(): self._learner_for(swap_for(self._state, ~test)) for test in folds.tests}
        with one_blas_thread():
            parts = folds.run([lambda test: learners[test.tobytes()].held_out(test)], runner, "Scoring")
        return folds.by_repeat(parts[0])

    def _learner_for(self, swap: Swap) -> Learner:
        if not swap.withdrawn:
            return self.learner
        if swap not in self._own:
            task, earlier = swap.applied(self._state.task), self._swapped.get(swap)
            task = (
                replace(task, cases=earlier.task.cases) if earlier else task
            )  # so that it can lend its work
            self._swapped[swap] = Learner(task, self._settings, earlier)
            self._own.add(swap)
        return self._swapped[swap]


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: State
    fit: Fit

    @classmethod
    def of(cls, state: State) -> "Snapshot":
        return cls(state, Fit(state))

    @property
    def task(self) -> Task:
        return self.state.task

    @cached_property
    def model(self) -> Model:
        model = with_exceptions(self.fit.model, self.state.exceptions, self.task, self.state.derivations)
        return model.with_summary(self.task.cases, self.task.labels, self.state.cohort.groups)

    @cached_property
    def truth(self) -> np.ndarray:
        """What each rule is of each learning case."""
        return self.model.truth(self.task.cases)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each case's mean class probabilities when left out of learning."""
        return self._repeats.mean(axis=0)

    @cached_property
    def answers(self) -> np.ndarray:
        """Each case's answer when left out of learning."""
        return self._decide(self.held_out)

    @cached_property
    def errors(self) -> np.ndarray:
        return 1 - self.held_out[np.arange(len(self.task.labels)), self.task.labels]

    @cached_property
    def misclassified(self) -> np.ndarray:
        return ~np.isnan(self.errors) & (self.answers != self.task.labels)

    @cached_property
    def score(self) -> Score | None:
        """Against the classes in the table, or a relabelling would raise it by decree."""
        if np.isnan(self.errors).any():
            return None
        cohort, answers = self.state.cohort, np.array([self._decide(repeat) for repeat in self._repeats])
        return Score.of(self._repeats, answers, cohort.task.labels, cohort.groups)

    @property
    def retests(self) -> list[Retest]:
        """The probes judged right or wrong, as regression tests."""
        tests = [judgement for judgement in self.state.judgements if judgement.label]
        probes = imagined([test.cells for test in tests], self.task.cases.attributes, self.state.derivations)
        answers = self.model.answers(self.model.truth(probes))
        return [Retest(test, self.model.classes[answer]) for test, answer in zip(tests, answers, strict=True)]

    @cached_property
    def _repeats(self) -> np.ndarray:
        repeats, exceptions = self.fit.held_out, self.state.exceptions
        fired = [rule.covers(self.task.cases) & ~np.isnan(repeats[0, :, 0]) for rule in exceptions]
        return np.array([overruled(once, self.task.outcomes.classes, exceptions, fired) for once in repeats])

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        # Without costs the answer is the likeliest class, and no model need be learned to say so.
        return self.model.decide(probabilities) if self.state.cohort.costs else probabilities.argmax(axis=1)
