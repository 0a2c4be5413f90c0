"""The learner's answer to an argument."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abml.data.likeness import distances
from abml.display import Displayed
from abml.errors import listing
from abml.rules.condition import Reason, all_hold
from abml.rules.rule import Rule
from abml.study.snapshot import Snapshot


@dataclass(frozen=True)
class Hint:
    action: str  # "add" or "drop"
    reason: str  # as it would be typed
    attribute: str
    excludes: tuple[str, ...] = ()  # counter-examples that adding it would exclude
    loses: int = 0  # rightly covered cases that would go with them

    def __str__(self) -> str:
        if self.action == "drop":
            return f"{self.reason} adds nothing: without it there is no further counter-example."
        excluded = listing(self.excludes, 5)
        return f"{self.reason} would exclude {excluded}, and lose {self.loses} rightly covered."


class Review(Displayed):
    """Of the last argument in `snapshot`, which is the study as it would be with that argument recorded."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._task = snapshot, snapshot.state.task
        row, self.argument = max(self._task.arguments, key=lambda entry: entry[1].step)
        self.statement = next(one for one in snapshot.model.statements if one.step == self.argument.step)
        self.rule: Rule = self.statement.whole
        self._positive, self._covered = self._task.bearing_out(self.rule), self.rule.covers(self._task.cases)
        self._own = all_hold([c for c in self.rule.conditions if c not in self.rule.added], self._task.cases)
        self._row = self._typical() if row is None else row
        self.case: str = self._task.cases.ids[[self._row]].item()  # to set the counter-examples beside
        self._counter_rows = self._nearest_first(self._covered & ~self._positive)
        self.counter_examples: list[str] = self._task.cases.ids[self._counter_rows].tolist()

    def __repr__(self) -> str:
        return f"Review(rule={str(self.rule)!r}, counter_examples={self.counter_examples})"

    @property
    def reasons(self) -> list[Reason]:
        """As they are numbered: the expert's, the learner's, and those under `despite`."""
        return [*self.argument.because, *self.rule.added, *self.argument.despite]

    def nearest(self, count: int) -> list[str]:
        """The rule's own counter-examples, or else those that the learner's additions hide."""
        return (self.counter_examples or self.hidden)[:count]

    def answered(self, met: Iterable[str]) -> list[str]:
        """Of the cases that the expert met, the counter-examples that were then excluded or relabelled."""
        task, cohort = self._task, self.snapshot.state.cohort
        suspects = set(task.cases.ids[~self._positive | (task.labels != cohort.task.labels)])
        return [case for case in met if case in suspects - {*self.counter_examples, *self.hidden}]

    @cached_property
    def hidden(self) -> list[str]:
        """Counter-examples to the expert's own reasons that only the learner's additions exclude, nearest first."""
        rows = self._nearest_first(self._own & ~self._covered & ~self._positive)
        return self._task.cases.ids[rows].tolist()

    @cached_property
    def hints(self) -> list[Hint]:
        """The reason that would exclude the most counter-examples, the best bargains, then any that add nothing."""
        return [*self._additions(), *self._idle_reasons()]

    def _typical(self) -> int:
        """Of the cases that bear a stated rule out, the one that the model is surest of."""
        model = self.snapshot.model
        sureness = model.probabilities(self.snapshot.truth) @ model.supports(self.rule)
        return int(np.lexsort([sureness, self._covered, self._positive])[-1])

    def _nearest_first(self, mask: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(mask)
        cases = self._task.cases
        apart = distances(cases.take([self._row]), cases, self.snapshot.state.attributes)[0]
        return rows[np.argsort(apart[rows], kind="stable")]

    def _additions(self) -> Iterator[Hint]:
        """For the expert's own reasons, whatever the learner added."""
        cases, counter_rows = self._task.cases, self._nearest_first(self._own & ~self._positive)
        if not self._own[self._row]:
            return
        for condition in self._task.hints(self._row, self.argument).offered(self._own):
            fails = ~condition.holds(cases)
            excluded = tuple(cases.ids[counter_rows[fails[counter_rows]]])
            lost = int((self._own & self._positive & fails).sum())
            yield Hint("add", str(condition), condition.attribute, excluded, lost)

    def _idle_reasons(self) -> Iterator[Hint]:
        because = self.argument.because
        for reason in because if len(because) > 1 else ():
            rest = [condition for condition in self.rule.conditions if not reason.stands_for(condition)]
            if (all_hold(rest, self._task.cases) & ~self._positive).sum() == len(self._counter_rows):
                yield Hint("drop", str(reason), reason.attribute)
