"""What the learner makes of one state. Each part is worked out when first asked for."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from abml.evaluate.folds import repeated_folds
from abml.learn.learner import Learner
from abml.rules.model import Model, overruled
from abml.study.judgement import Retest, retests, with_exceptions
from abml.study.state import State

FOLDS, REPEATS = 5, 4
_UNTOUCHED_BY_EXCEPTIONS = ("state", "learner", "_learned", "_held_out")


@dataclass(frozen=True)
class Score:
    """Cross-validated on the cases not argued. It guides the loop, and flatters: the expert saw these cases."""

    cases: int
    misclassified: int
    error: float  # the mean of 1 - P(the case's class)

    @property
    def accuracy(self) -> float:
        return 1 - self.misclassified / self.cases


class Snapshot:
    def __init__(self, state: State) -> None:
        self.state = state

    def shared_with(self, state: State) -> "Snapshot":
        """For a state with the same task."""
        twin = copy.copy(self)
        twin.state = state
        if state.exceptions != self.state.exceptions:
            twin.__dict__ = {k: v for k, v in vars(twin).items() if k in _UNTOUCHED_BY_EXCEPTIONS}
        return twin

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.state.task, self.state.cohort.header.settings)

    @cached_property
    def model(self) -> Model:
        return with_exceptions(self._learned, self.state.exceptions, self.state.task, self.state.derivations)

    @cached_property
    def _learned(self) -> Model:
        cohort, model = self.state.cohort, self.learner.model(self.state.derivations)
        header = cohort.header
        # The description travels with the model, since it may say that the cases are simulated.
        remarks = (*model.remarks, *filter(None, [header.description.strip()]))
        return replace(model, target=header.target, id_column=header.id, costs=cohort.costs, remarks=remarks)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each case's mean class probabilities when left out of learning; NaN where it never is."""
        task, exceptions = self.state.task, self.state.exceptions
        fired = [rule.covers(task.cases) & ~np.isnan(self._held_out[:, 0]) for rule in exceptions]
        return overruled(self._held_out, task.outcomes.classes, exceptions, fired)

    @cached_property
    def _held_out(self) -> np.ndarray:
        task, cohort = self.state.task, self.state.cohort
        # Dealt by the original labels, so that a relabelling does not reshuffle the score.
        seed = cohort.header.settings.seed
        tests = list(repeated_folds(cohort.task.labels, cohort.groups, task.argued, FOLDS, REPEATS, seed))
        total, times = np.zeros((len(task.cases), len(task.outcomes.classes))), np.zeros((len(task.cases), 1))
        for test, probabilities in zip(tests, self.learner.held_out(tests), strict=True):
            total[test] += probabilities
            times[test] += 1
        return total / np.where(times > 0, times, np.nan)

    @cached_property
    def errors(self) -> np.ndarray:
        labels = self.state.task.labels
        return 1 - self.held_out[np.arange(len(labels)), labels]

    @cached_property
    def misclassified(self) -> np.ndarray:
        return ~np.isnan(self.errors) & (self.held_out.argmax(axis=1) != self.state.task.labels)

    @property
    def retests(self) -> list[Retest]:
        state = self.state
        return retests(state.judgements, self.model, state.task.cases.attributes, state.derivations)

    @cached_property
    def score(self) -> Score | None:
        scored = self.errors[~np.isnan(self.errors)]
        return (
            Score(len(scored), int(self.misclassified.sum()), float(scored.mean())) if len(scored) else None
        )
