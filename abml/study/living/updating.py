"""Taking a changed table into a study. All of it is worked out first, and then saved in one write."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abml.data.reading import read_table
from abml.errors import listing, quietly
from abml.progress import doing
from abml.study.cohort import check_unseen, second_table, study_table
from abml.study.file.append import flow
from abml.study.file.document import from_python
from abml.study.file.entries import ids_value, path_value
from abml.study.file.header import Header
from abml.study.living.differences import (
    Differences,
)
from abml.study.living.new_table import as_it_was, compared, sealed_before, sides_before, unlisted_values
from abml.study.living.remarks import foresight, remarks_on
from abml.study.opening import no_longer_holding, open_states
from abml.study.state import State, Step
from abml.study.steps import read_step
from abml.study.steps.update import Update
from abml.study.text import StudyText, header_after


@dataclass(frozen=True, eq=False)
class PendingUpdate:
    """Nothing is changed until it is recorded."""

    step: Update
    differences: Differences
    new_values: Mapping[str, list[str]]  # of categories
    state: State  # as it will be
    remarks: tuple[str, ...]
    is_needed: bool
    _before: StudyText
    _after: StudyText

    def record(self) -> None:
        self._after.save_over(self._before)

    def as_json(self) -> dict[str, Any]:
        step, state = self.step, self.state
        return {
            "needed": self.is_needed,
            "added": step.added,
            "sealed": step.sealed,
            "removed": step.former_cases,
            "corrected": [correction._asdict() for correction in self.differences.corrections],
            "new_values": self.new_values,
            "foreseen": step.foreseen,
            "set_aside": [
                {"step": n, "says": str(state.steps[n - 1]), "why": why} for n, why in state.aside.items()
            ],
            "remarks": self.remarks,
        }


@doing("Comparing the tables")
def plan_update(
    study: str | os.PathLike[str], table: str | os.PathLike[str] | None = None, **signed: str
) -> PendingUpdate:
    """For the study's own table as it is now, or for another in its place. `signed` are the step's `by` and `at`."""
    before = StudyText.read(Path(study))
    stated, steps = before.parse()
    whole = study_table(stated) if table is None else read_table(Path(table))
    with quietly():  # all is told when the cohort is read
        old = as_it_was(stated, steps)
        header, rows, differences = compared(stated, steps, whole, old)
        sides = sides_before(header, rows, differences, old, steps)
        sealed = sides.sealed_in(rows, header)
        new_values = unlisted_values(header, rows.take(np.flatnonzero(~rows.frame.index.isin(sealed))))
    text = _with_table(before, stated, header, sealed, new_values)
    entry = {
        "update": header.data.name,
        **_moves(
            differences.earlier,
            sealed_before(header, rows),
            rows.frame.index.difference(sealed, sort=False),
            sealed,
        ),
        "corrected": _corrected(differences),
        "reclassified": [
            c.case for c in differences.corrections if c.case and c.column in ("", header.target)
        ],
        "share": str(sides.share),
    }
    text, state = _reopened(text, (*steps, read_step(from_python(entry))))
    is_added = ~state.task.cases.ids.isin(sides.learning)
    foreseen, doubts = foresight(state, old, is_added)
    entry |= {"foreseen": foreseen, **signed}
    after, step = text.with_step(entry), read_step(from_python(entry))
    assert isinstance(step, Update)
    after.require([*steps, step])
    with quietly():
        open_states(*after.parse())  # so that nothing is saved that would not open
    is_needed = old is None or header.data != stated.data
    remarks = (*remarks_on(stated, state, old, is_added), *doubts)
    return PendingUpdate(step, differences, new_values, state, remarks, is_needed, before, after)


def _reopened(text: StudyText, steps: tuple[Step, ...]) -> tuple[StudyText, State]:
    """On the new table, with its fingerprint, and with the steps that it no longer bears set aside."""
    stated = text.parse()[0]
    header = replace(header_after(stated, steps), fingerprint=None)
    aside = no_longer_holding(header, steps)
    state = open_states(replace(header, set_aside=tuple(aside)), steps)[-1]
    marks = state.cohort.fingerprint().after(stated.fingerprint)
    check_unseen(state.cohort, stated.fingerprint or marks)
    return text.with_entry(["fingerprint"], marks.as_value()).with_set_aside(aside), state


def _moves(
    learned: pd.Index, sealed: pd.Index, learned_now: pd.Index, sealed_now: pd.Index
) -> dict[str, list[str]]:
    sides = {
        "added": (learned_now, learned),
        "sealed": (sealed_now, sealed),
        "removed": (learned, learned_now),
        "removed_sealed": (sealed, sealed_now),
    }
    return {key: some[~some.isin(others)].tolist() for key, (some, others) in sides.items()}


def _with_table(
    text: StudyText, stated: Header, header: Header, sealed: pd.Index, new_values: Mapping[str, list[str]]
) -> StudyText:
    if header.data != stated.data:
        text = text.with_entry(["data"], path_value(text.path.parent, header.data))
    if set(sealed) != set(stated.holdout) and not second_table(stated, sealed):
        text = text.with_entry(["holdout"], ids_value(sealed))
    if header.literal != stated.literal:
        text = text.with_entry(["literal"], " " + flow(sorted(map(str, header.literal))))
    for name, values in new_values.items():
        text = text.with_values(name, [*map(str, header.attributes[name].values), *values])
    return text


def _corrected(differences: Differences) -> list[str]:
    columns: dict[str, list[str]] = {}
    for correction in differences.corrections:
        columns.setdefault(correction.case, []).append(correction.column or "several cells")
    if len(columns) > 1:
        columns.pop("", None)
    return [f"{case or 'some case'} in {listing(names)}" for case, names in columns.items()]
