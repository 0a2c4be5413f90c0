"""A study: a table, what its attributes mean, and every step that the expert took."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from abml.data.text import decode, read_bytes
from abml.errors import AbmlError
from abml.files import clear_drafts, write_atomically
from abml.rules.model import Model
from abml.study.append import plain, saved_with_step
from abml.study.cohort import Cohort
from abml.study.critical import CriticalCase, critical_cases
from abml.study.document import MAX_STUDY_BYTES, from_python
from abml.study.file import Header, parse_study
from abml.study.opening import open_states
from abml.study.replay import Change
from abml.study.review import Review
from abml.study.snapshot import Snapshot
from abml.study.state import State, next_state
from abml.study.steps import Argue, Retract, Step, parse_step

_SNAPSHOTS_KEPT = 4


class Study:
    """Open one with `Study.open`. Steps are given as mappings, with the keys of the study file."""

    cohort: Cohort
    steps: tuple[Step, ...]
    _states: list[State]  # before any step, then after each
    _content: bytes
    _typed_header: Header

    def __init__(self, path: Path) -> None:
        self.path = path
        self._home = path.absolute()  # the working folder may change before the next step
        self._snapshots: dict[State, Snapshot] = {}
        clear_drafts(path)
        self._load(read_bytes(path, MAX_STUDY_BYTES))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Study":
        return cls(Path(path))

    @property
    def header(self) -> Header:
        return self.cohort.header

    @property
    def state(self) -> State:
        return self._states[-1]

    @property
    def cases(self) -> pd.DataFrame:
        """The unsealed cases by id, with their derived attributes and their present class."""
        task = self.state.task
        frame = task.cases.frame()
        frame[self.header.target] = [task.outcomes.classes[label] for label in task.labels]
        return frame

    @property
    def model(self) -> Model:
        return self.at().model

    def at(self, number: int | None = None) -> Snapshot:
        """The study after so many steps; by default, all of them."""
        if number is not None and not 0 <= number <= len(self.steps):
            raise AbmlError(
                f"there is no step {number}", f"the history has {len(self.steps)}", str(self.path)
            )
        return self._snapshot(self._states[-1 if number is None else number])

    def critical_cases(self, most: int | None = None) -> list[CriticalCase]:
        """The cases most worth arguing, worst first; none when nothing is left to argue."""
        return critical_cases(self.at(), most)

    def preview(self, step: Mapping[str, Any]) -> Snapshot:
        """The study as it would be after any step. Records nothing."""
        return self._snapshot(next_state(self._states, [*self.steps, parse_step(from_python(step), "")]))

    def review(self, step: Mapping[str, Any]) -> Review:
        """An argument's rule, counter-examples and hints. Records nothing."""
        if not isinstance(parse_step(from_python(step), ""), Argue):
            raise AbmlError("only an argument can be reviewed", "give a step with `argue` and `because`")
        return Review(self.preview(step))

    def record(self, step: Mapping[str, Any]) -> None:
        """Check a step, then append it to the file. Edits made to the file meanwhile are taken in first."""
        from filelock import FileLock

        part = from_python(step)
        parsed, known = parse_step(part, ""), self.steps
        entry = {key: value for key, value in plain(part).items() if value not in ("", [])}
        with FileLock(self._home.resolve().with_name(f".{self.path.name}.write.lock")):
            self.refresh()
            if isinstance(parsed, Retract) and self.steps != known:
                cause = "the history was changed meanwhile, so that number may mean another step"
                raise AbmlError(cause, "look at it again", str(self.path))
            state = next_state(self._states, [*self.steps, parsed])
            if self._typed_header.fingerprint is None:
                entry["fingerprint"] = self.cohort.fingerprint().as_mapping()
            content, text = saved_with_step(self._content, entry, str(self.path))
            header, steps = self._check_appended(text, len(content), parsed)
            write_atomically(self._home, content)
        self._content, self._typed_header, self.steps = content, header, steps
        self._states.append(state)

    def refresh(self) -> bool:
        """Take in edits made to the file since it was read, and say whether there were any."""
        content = read_bytes(self._home, MAX_STUDY_BYTES)
        changed = content != self._content
        if changed:
            self._load(content)
        return changed

    def replay(self, until: int | None = None) -> Iterator[Change]:
        """The start, then what each step changed."""
        self.at(until)
        return map(self.change, range(len(self.steps) + 1 if until is None else until + 1))

    def change(self, number: int) -> Change:
        """What one step changed."""
        if not number:
            return Change(0, None, (), self.at(0).model, self.at(0).score, None)
        before, after = self.at(number - 1), self.at(number)
        return Change(
            number, self.steps[number - 1], before.model.rules, after.model, after.score, before.score
        )

    def _parse(self, text: str) -> tuple[Header, tuple[Step, ...]]:
        return parse_study(text, self.path if self.path.absolute() == self._home else self._home)

    def _load(self, content: bytes) -> None:
        header, steps = self._parse(decode(content, self.path))
        states = open_states(header, steps)
        self._content, self._typed_header, self._states = content, header, states
        self.cohort, self.steps = states[0].cohort, steps

    def _check_appended(self, text: str, size: int, step: Step) -> tuple[Header, tuple[Step, ...]]:
        """Nothing is written unless it reads back as the old history and this step."""
        try:
            header, steps = self._parse(text)
            if steps == (*self.steps, step) and size <= MAX_STUDY_BYTES:
                return header, steps
        except (AbmlError, UnicodeError):
            pass
        fix = "end the file with `history:` and its steps, each starting with `- `"
        raise AbmlError("the step cannot be added to this file as it is laid out", fix, str(self.path))

    def _snapshot(self, state: State) -> Snapshot:
        # A skip, a note or a probe leaves the task as it was, and with it all that was learned.
        alike = next((s for other, s in reversed(self._snapshots.items()) if other.task is state.task), None)
        earlier = next(
            (s for other, s in reversed(self._snapshots.items()) if other.task.cases is state.task.cases),
            None,
        )
        snapshot = self._snapshots.pop(state, None) or (
            alike.shared_with(state) if alike else Snapshot(state, earlier)
        )
        self._snapshots[state] = snapshot
        if len(self._snapshots) > _SNAPSHOTS_KEPT:
            # Drafts must not push out the present state, whose score the next step is judged against.
            del self._snapshots[next(old for old in self._snapshots if old is not self.state)]
        return snapshot
