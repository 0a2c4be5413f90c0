"""A study file's history: its state after each step, and adding a step to it."""

import os
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import pandas as pd

from abml.data.text import read_bytes
from abml.display import Displayed
from abml.errors import AbmlError
from abml.files import write_atomically
from abml.progress import tracked
from abml.rules.model import Model
from abml.study.change import Change
from abml.study.cohort import Cohort
from abml.study.file.append import plain
from abml.study.file.document import MAX_STUDY_BYTES, from_python
from abml.study.file.header import Header
from abml.study.opening import open_states
from abml.study.snapshot import Fit, Snapshot
from abml.study.state import State, Step
from abml.study.steps import read_step
from abml.study.text import StudyText, writing

_SNAPSHOTS_KEPT = 4


class History(Displayed):
    """Steps are given as mappings, with the keys of the study file."""

    _states: list[State]  # before any step, then after each
    _content: bytes
    _has_fingerprint: bool

    def __init__(self, path: Path) -> None:
        self.path = path
        self._home = path.absolute()  # the working folder may change before the next step
        self._snapshots: dict[State, Snapshot] = {}
        self._load(StudyText.read(path).content)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path))

    @property
    def state(self) -> State:
        return self._states[-1]

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.state.steps

    @property
    def cohort(self) -> Cohort:
        return self.state.cohort

    @property
    def header(self) -> Header:
        return self.cohort.header

    @property
    def model(self) -> Model:
        return self.at().model

    @property
    def cases(self) -> pd.DataFrame:
        """The unsealed cases by id, with their derived attributes and their present class."""
        task = self.state.task
        frame = task.cases.frame()
        frame[self.header.target] = [task.outcomes.classes[label] for label in task.labels]
        return frame

    def at(self, number: int | None = None) -> Snapshot:
        """The study after so many steps; by default, all of them."""
        if number is not None and not 0 <= number <= len(self.steps):
            fix = f"the history has {len(self.steps)}"
            raise AbmlError(f"there is no step {number}", fix, str(self.path))
        return self._snapshot(self._states[-1 if number is None else number])

    def preview(self, step: Mapping[str, Any], in_place_of: int | None = None) -> Snapshot:
        """The study as it would be after any step. Records nothing."""
        steps = (read_step(from_python(one)) for one in _as_edit(step, in_place_of))
        return self._snapshot(reduce(State.after, steps, self.state))

    def record(self, step: Mapping[str, Any], in_place_of: int | None = None) -> None:
        """Check a step, then append it to the file. Edits made to the file meanwhile are taken in first.

        `in_place_of` an earlier one, it is saved after that one's retraction, and what rested on that stays.
        """
        parts, known = list(map(from_python, _as_edit(step, in_place_of))), self.steps
        steps, entries = list(map(read_step, parts)), list(map(plain, parts))
        with writing(self._home):
            self.refresh()
            if steps[0].cancels and self.steps != known:
                cause = "the history was changed meanwhile, so that number may mean another step"
                raise AbmlError(cause, "look at it again", str(self.path))
            states = list(accumulate(steps, State.after, initial=self.state))[1:]
            states[-1].require_whole()
            if not self._has_fingerprint:
                entries[0]["fingerprint"] = self.cohort.fingerprint().as_mapping()
            text = reduce(StudyText.with_step, entries, self._text(self._content))
            text.require(states[-1].steps)
            write_atomically(self._home, text.content)
        self._content, self._has_fingerprint = text.content, True
        self._states += states

    def refresh(self) -> bool:
        """Take in edits made to the file since it was read, and say whether there were any."""
        content = read_bytes(self._home, MAX_STUDY_BYTES)
        if changed := content != self._content:
            self._load(content)
        return changed

    def replay(self, until: int | None = None) -> Iterator[Change]:
        """The start, then what each step changed."""
        return map(self.change, tracked(range(len(self.at(until).state.steps) + 1), "Replaying"))

    def change(self, number: int) -> Change:
        """What one step changed."""
        if not number:
            return Change(0, None, (), self.at(0).model, self.at(0).score, None)
        before, after = self.at(number - 1), self.at(number)
        step = self.steps[number - 1]
        return Change(number, step, before.model.rules, after.model, after.score, before.score)

    def _text(self, content: bytes) -> StudyText:
        return StudyText(self.path if self.path.absolute() == self._home else self._home, content)

    def _load(self, content: bytes) -> None:
        header, steps = self._text(content).parse()
        self._states = open_states(header, steps)
        self._content, self._has_fingerprint = content, header.fingerprint is not None

    def _snapshot(self, state: State) -> Snapshot:
        snapshot = self._snapshots.pop(state, None) or Snapshot(state, self._fit(state))
        self._snapshots[state] = snapshot
        if len(self._snapshots) > _SNAPSHOTS_KEPT:
            # Drafts must not push out the present state, whose score the next step is judged against.
            del self._snapshots[next(old for old in self._snapshots if old is not self.state)]
        return snapshot

    def _fit(self, state: State) -> Fit:
        alike = [kept for kept in reversed(self._snapshots.values()) if kept.task.cases is state.task.cases]
        same = next((kept.fit for kept in alike if kept.task is state.task), None)
        return same or Fit(state, alike[0].fit if alike else None)


def _as_edit(step: Mapping[str, Any], number: int | None) -> list[Mapping[str, Any]]:
    if number is None:
        return [step]
    return [{"retract": number, "edit": True} | {key: step[key] for key in ("by", "at") if key in step}, step]
