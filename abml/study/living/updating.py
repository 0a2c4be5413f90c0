"""Taking a changed table into a study. All of it is worked out first, and then saved in one write."""

import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abml.data.attributes import match, match_value
from abml.data.columns import type_column
from abml.data.reading import read_table
from abml.data.spellings import matched_values
from abml.data.table import Table
from abml.errors import AbmlError, AbmlWarning, listing
from abml.progress import doing
from abml.rules.grounds import UNDECIDED
from abml.study.cohort import Cohort, second_table, study_table, with_table_names
from abml.study.file.document import from_python
from abml.study.file.entries import ids_value, path_value
from abml.study.file.header import Header
from abml.study.living.differences import Differences, check_row_order, from_fingerprint, from_old_table
from abml.study.living.seals import Seals, seals_after
from abml.study.opening import no_longer_holding, open_states
from abml.study.snapshot import Snapshot
from abml.study.state import State, Step
from abml.study.steps import read_step
from abml.study.steps.update import Update
from abml.study.target import diagnosed_rows
from abml.study.text import StudyText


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
    header = with_table_names(replace(stated, data=whole.path or stated.data), whole)
    with warnings.catch_warnings(action="ignore", category=AbmlWarning):  # told when the cohort is read
        rows, old = diagnosed_rows(whole, header), _as_it_was(stated, steps, header.data)
        sealed = pd.Index(
            [] if second_table(header, rows.frame.index) else _as_spelled(header, rows), dtype=str
        )
        differences = _differences(header, rows, sealed, old)
        updates = [step for step in steps if isinstance(step, Update)]
        seals = seals_after(header, rows, differences.earlier, sealed, updates)
        new_values = _new_values(header, rows.take(np.flatnonzero(~rows.frame.index.isin(seals.ids))))
    after = _with_table(before, stated, header, seals, sealed, new_values)
    unchecked = replace(after.parse()[0], fingerprint=None)
    aside = no_longer_holding(unchecked, steps, range(1, len(steps) + 1))
    state = open_states(replace(unchecked, set_aside=tuple(aside)), steps)[-1]
    cohort, earlier = state.cohort, differences.earlier
    if len(unsealed := earlier[earlier.isin(cohort.sealed_ids)]):
        raise AbmlError(
            f"{listing(unsealed)} has been learned from, and so cannot be sealed",
            place=header.place("holdout"),
        )
    is_added = ~cohort.task.cases.ids.isin(earlier)
    foreseen, remarks = _foresight(state, old, is_added)
    entry: dict[str, object] = {
        "update": header.data.name,
        "added": cohort.task.cases.ids[is_added].tolist(),
        "sealed": seals.ids[~seals.ids.isin(sealed)].tolist(),
        "removed": earlier[~earlier.isin(rows.frame.index)].tolist(),
        "removed_sealed": sealed[~sealed.isin(rows.frame.index)].tolist(),
        "corrected": _corrected(differences),
        "share": str(seals.share),
        "foreseen": foreseen,
    }
    step = read_step(from_python(entry := {**entry, **signed}))
    after = (
        after.with_entry(["fingerprint"], cohort.fingerprint().as_value())
        .with_set_aside(aside)
        .with_step(entry)
    )
    after.require([*steps, step])
    with warnings.catch_warnings(action="ignore", category=AbmlWarning):
        open_states(*after.parse())  # so that nothing is saved that would not open
    assert isinstance(step, Update)
    is_needed = (
        bool(step.sealed or step.former_cases) or header.data != stated.data or not _fits(stated, cohort)
    )
    return PendingUpdate(
        step, differences, new_values, state, _remarks(stated, cohort) + remarks, is_needed, before, after
    )


def _as_it_was(header: Header, steps: tuple[Step, ...], new: Path) -> State | None:
    """The study on its old table, if that is still there."""
    if not (header.data.is_file() and new.samefile(header.data)):
        with suppress(AbmlError):
            return open_states(header, steps)[-1]
    return None


def _as_spelled(header: Header, rows: Table) -> list[str]:
    ids = rows.frame.index
    return [case if case in ids else match_value(case, ids.tolist()) or case for case in header.holdout]


def _differences(header: Header, rows: Table, sealed: pd.Index, old: State | None) -> Differences:
    if old:
        differences = from_old_table(old.cohort.table, rows, header.id)
    elif header.fingerprint:
        differences = from_fingerprint(
            header.fingerprint, rows.take(np.flatnonzero(~rows.frame.index.isin(sealed)))
        )
    else:
        cause = "the study has no fingerprint, so nothing tells its old cases from the new"
        raise AbmlError(
            cause, "put the old table back, and name the new one after the study", header.place("data")
        )
    if header.id is None:
        check_row_order(differences, rows)
    if not differences.earlier.isin(rows.frame.index).any():
        cause = "the table has none of the study's cases"
        raise AbmlError(
            cause, "add the new patients to the old ones; to score others, use `abml validate`", rows.source
        )
    return differences


def _new_values(header: Header, learning: Table) -> dict[str, list[str]]:
    """Where one belongs on a scale, only the user can say."""
    found = {}
    for name, stated in header.attributes.items():
        if stated.values and stated.kind in (None, "category"):
            met = type_column(learning, replace(stated, kind="category", values=()))[0].values
            known = matched_values(met, dict.fromkeys(stated.values))
            found[name] = [value for value, old in zip(met, known, strict=True) if old is None]
    return {name: values for name, values in found.items() if values}


def _with_table(
    text: StudyText,
    stated: Header,
    header: Header,
    seals: Seals,
    sealed: pd.Index,
    new_values: Mapping[str, list[str]],
) -> StudyText:
    if header.data != stated.data:
        text = text.with_entry(["data"], path_value(text.path.parent, header.data))
    if set(seals.ids) != set(sealed):
        text = text.with_entry(["holdout"], ids_value(seals.ids))
    for name, values in new_values.items():
        text = text.with_values(name, [*map(str, header.attributes[name].values), *values])
    return text


def _foresight(state: State, old: State | None, is_added: np.ndarray) -> tuple[str, tuple[str, ...]]:
    """How the rules did on the added cases before they learned from them, or else why they could not be asked."""
    cohort, rows = state.cohort, np.flatnonzero(is_added)
    if not len(rows):
        return "", ()
    model = Snapshot.of(old or replace(state, task=state.task.take(np.flatnonzero(~is_added)))).model
    try:
        with warnings.catch_warnings(action="ignore", category=AbmlWarning):
            answers = model.predict(cohort.table.frame.iloc[rows]).to_numpy()
    except AbmlError as error:
        return "", (f"The present rules cannot read the new cases, so check them: {error.cause}.",)
    truth = np.array(cohort.task.outcomes.classes)[cohort.task.labels[rows]]
    said = (
        f"the rules were right on {(answers == truth).sum():,} of the {len(rows):,} before learning from them"
    )
    undecided = int((answers == UNDECIDED).sum())
    return said + (f", and undecided on {undecided:,}" if undecided else ""), ()


def _corrected(differences: Differences) -> list[str]:
    columns: dict[str, list[str]] = {}
    for correction in differences.corrections:
        columns.setdefault(correction.case, []).append(correction.column or "several cells")
    if len(columns) > 1:
        columns.pop("", None)
    return [f"{case or 'some case'} in {listing(names)}" for case, names in columns.items()]


def _fits(header: Header, cohort: Cohort) -> bool:
    now = cohort.fingerprint()
    return header.fingerprint is not None and header.fingerprint == now


def _remarks(header: Header, cohort: Cohort) -> tuple[str, ...]:
    now, remarks = cohort.fingerprint().columns, []
    then = header.fingerprint.columns if header.fingerprint else now
    for what, names, others in (("gained", now, then), ("lost", then, now)):
        if unmatched := [name for name in names if not match(name, others)]:
            remarks.append(f"Columns {what}: {listing(unmatched)}.")
    if cohort.sealed_table.path != cohort.table.path:
        remarks.append("The sealed cases have a table of their own, so all new cases here are learned from.")
    return tuple(remarks)
