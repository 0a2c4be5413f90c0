"""What the learner makes of one state. Each part is worked out when first asked for."""

import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from abml.evaluate.folds import repeated_folds
from abml.learn.learner import Learner
from abml.rules.model import Model, overruled
from abml.study.judgement import Retest, retests, with_exceptions
from abml.study.score import Score
from abml.study.state import State

FOLDS, MOST_REPEATS, THESIS_REPEATS = 5, 2, 4
_ANSWERS_WANTED = 450  # a larger cohort gets fewer repeats, so that the expert does not wait
_UNTOUCHED_BY_EXCEPTIONS = ("state", "_lender", "_learner", "_learned", "_held_out")


class Snapshot:
    def __init__(self, state: State, earlier: "Snapshot | None" = None) -> None:
        """An `earlier` one of the same cohort may lend what it has worked out."""
        self.state = state
        self._lender: Learner | None = (earlier._learner or earlier._lender) if earlier else None
        self._learner: Learner | None = None

    def shared_with(self, state: State) -> "Snapshot":
        """For a state with the same task."""
        twin = copy.copy(self)
        twin.state = state
        if state.exceptions != self.state.exceptions:
            twin.__dict__ = {k: v for k, v in vars(twin).items() if k in _UNTOUCHED_BY_EXCEPTIONS}
        return twin

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            self._learner = Learner(self.state.task, self.state.cohort.header.settings, earlier=self._lender)
            self._lender = None
        return self._learner

    @cached_property
    def model(self) -> Model:
        return with_exceptions(self._learned, self.state.exceptions, self.state.task, self.state.derivations)

    @cached_property
    def _learned(self) -> Model:
        cohort, model = self.state.cohort, self.learner.model(self.state.derivations)
        header = cohort.header
        # The description travels with the model, since it may say that the cases are simulated.
        remarks = (*model.remarks, *filter(None, [header.description.strip()]))
        model = replace(model, remarks=remarks, privacy=cohort.privacy)
        return replace(model, target=header.target, id_column=header.id, costs=cohort.costs)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each case's mean class probabilities when left out of learning; NaN where no fold can be made."""
        return self._repeats.mean(axis=0)

    @cached_property
    def _repeats(self) -> np.ndarray:
        task, exceptions = self.state.task, self.state.exceptions
        fired = [rule.covers(task.cases) & ~np.isnan(self._held_out[0, :, 0]) for rule in exceptions]
        return np.array(
            [overruled(once, task.outcomes.classes, exceptions, fired) for once in self._held_out]
        )

    @cached_property
    def _held_out(self) -> np.ndarray:
        """Repeats by cases by classes. The folds are the same at every step, and test argued cases too."""
        task, cohort = self.state.task, self.state.cohort
        settings, none = cohort.header.settings, np.zeros(len(task.cases), dtype=bool)
        needed = min(max(_ANSWERS_WANTED // len(task.cases), 1), MOST_REPEATS)
        repeats = THESIS_REPEATS if settings.method == "thesis" else needed
        tests = list(repeated_folds(cohort.task.labels, cohort.groups, none, FOLDS, repeats, settings.seed))
        found = np.full((repeats, len(task.cases), len(task.outcomes.classes)), np.nan)
        times = np.zeros(len(task.cases), dtype=np.intp)
        for test, probabilities in zip(tests, self.learner.held_out(tests), strict=True):
            found[times[test], test] = probabilities
            times[test] += 1
        return found

    @cached_property
    def errors(self) -> np.ndarray:
        labels = self.state.task.labels
        return 1 - self.held_out[np.arange(len(labels)), labels]

    @cached_property
    def answers(self) -> np.ndarray:
        """Each case's answer when left out of learning."""
        return self._decide(self.held_out)

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        # Without costs the answer is the likeliest class, and no model need be learned to say so.
        return self.model.decide(probabilities) if self.state.cohort.costs else probabilities.argmax(axis=1)

    @cached_property
    def misclassified(self) -> np.ndarray:
        return ~np.isnan(self.errors) & (self.answers != self.state.task.labels)

    @property
    def retests(self) -> list[Retest]:
        state = self.state
        return retests(state.judgements, self.model, state.task.cases.attributes, state.derivations)

    @cached_property
    def score(self) -> Score | None:
        """Against the classes in the table, or a relabelling would raise it by decree."""
        if np.isnan(self.errors).any():
            return None
        cohort, answers = self.state.cohort, np.array([self._decide(repeat) for repeat in self._repeats])
        return Score.of(self._repeats, answers, cohort.task.labels, cohort.groups)
