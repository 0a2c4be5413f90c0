"""Taking a changed table into a study. All of it is worked out first, and then saved in one write."""

import os
from collections.abc import Iterator, Mapping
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
from abml.errors import AbmlError, counted, listing, quietly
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
    with quietly():  # all is told when the cohort is read
        rows, old = diagnosed_rows(whole, header), _as_it_was(stated, steps, header.data)
        sealed = _sealed_before(header, rows)
        differences = _differences(header, rows, sealed, old)
        updates = [step for step in steps if isinstance(step, Update)]
        seals = seals_after(header, rows, differences.earlier, sealed, updates)
        new_values = _new_values(header, rows.take(np.flatnonzero(~rows.frame.index.isin(seals.ids))))
    text, state = _reopened(
        _with_table(before, stated, header, seals, sealed, new_values), differences.earlier
    )
    is_added = ~state.task.cases.ids.isin(differences.earlier)
    foreseen, doubts = _foresight(state, old, is_added)
    entry = {
        "update": header.data.name,
        **_moves(differences.earlier, sealed, state.task.cases.ids, seals.ids),
        "corrected": _corrected(differences),
        "share": str(seals.share),
        "foreseen": foreseen,
        **signed,
    }
    after, step = text.with_step(entry), read_step(from_python(entry))
    assert isinstance(step, Update)
    after.require([*steps, step])
    with quietly():
        open_states(*after.parse())  # so that nothing is saved that would not open
    is_same = header.data == stated.data and stated.fingerprint == state.cohort.fingerprint()
    is_needed = bool(step.sealed or step.former_cases) or not is_same
    remarks = (*_remarks(stated, state.cohort, old, is_added), *doubts)
    return PendingUpdate(step, differences, new_values, state, remarks, is_needed, before, after)


def _reopened(text: StudyText, learned: pd.Index) -> tuple[StudyText, State]:
    """On the new table, with its fingerprint, and with the steps that it no longer bears set aside."""
    header, steps = text.parse()
    header = replace(header, fingerprint=None)
    aside = no_longer_holding(header, steps)
    state = open_states(replace(header, set_aside=tuple(aside)), steps)[-1]
    if len(seen := learned[learned.isin(state.cohort.sealed_ids)]):
        cause = f"{listing(seen)} has been learned from, and so cannot be sealed"
        raise AbmlError(cause, "put it back among the others", header.place("holdout"))
    return text.with_entry(["fingerprint"], state.cohort.fingerprint().as_value()).with_set_aside(
        aside
    ), state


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


def _as_it_was(header: Header, steps: tuple[Step, ...], new: Path) -> State | None:
    """The study on its old table, if that is still there."""
    if not (header.data.is_file() and new.samefile(header.data)):
        with suppress(AbmlError):
            return open_states(header, steps)[-1]
    return None


def _sealed_before(header: Header, rows: Table) -> pd.Index:
    """As the table spells them; none, where they have a table of their own."""
    ids = rows.frame.index
    listed = () if second_table(header, ids) else header.holdout
    return pd.Index(
        [case if case in ids else match_value(case, ids.tolist()) or case for case in listed], dtype=str
    )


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
        with quietly():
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


def _remarks(header: Header, cohort: Cohort, old: State | None, is_added: np.ndarray) -> Iterator[str]:
    now, task = cohort.fingerprint().columns, cohort.task
    then = header.fingerprint.columns if header.fingerprint else now
    for what, names, others in (("gained", now, then), ("lost", then, now)):
        if unmatched := [name for name in names if not match(name, others)]:
            yield f"Columns {what}: {listing(unmatched)}."
    if len(new := np.setdiff1d(task.labels[is_added], task.labels[~is_added])):
        yield f"New classes, or slips of the keys: {listing(task.outcomes.classes[label] for label in new)}."
    if cohort.sealed_table.path != cohort.table.path:
        yield "The sealed cases have a table of their own, so all new cases here are learned from."
    elif old and (
        cells := from_old_table(old.cohort.sealed_table, cohort.sealed_table, header.id).corrections
    ):
        yield f"Among the sealed cases, which are not shown: {counted(len(cells), 'cell')} corrected."
