"""How a table differs from the one that a study knows: by the old table if it is still there, or by its marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import cell_text, match
from abml.data.identity import respelled
from abml.data.table import Table
from abml.errors import AbmlError
from abml.study.file.fingerprint import Fingerprint, ids_mark
from abml.study.file.rows import cell_marks, changed_place, read_marks, row_marks

_OLD_TABLE = "put the old table back, and name the new one, as in `abml update STUDY NEW_TABLE`"


class Correction(NamedTuple):
    case: str  # empty where only the column is known
    column: str  # empty where several cells of the case differ
    before: str | None = None  # None where the old table is gone
    after: str = ""


@dataclass(frozen=True)
class Differences:
    """Among the unsealed cases."""

    earlier: pd.Index  # their ids
    corrections: tuple[Correction, ...]
    marks: Mapping[str, int]  # of the earlier rows, as far as they can be compared
    columns: tuple[str, ...]  # that the marks are of


def from_old_table(old: Table, new: Table, id_column: str | None) -> Differences:
    """Both are indexed by id."""
    spelled = {name: match(name, new.frame.columns) for name in old.frame}
    frame = old.frame.rename(columns=lambda name: spelled[name] or name)
    old = replace(old, frame=frame.set_axis(respelled(frame.index, new.frame.index)))
    names = [name for name in spelled.values() if name and name != id_column]
    kept = old.frame.index[old.frame.index.isin(new.frame.index)]
    then, now = (_rows(table, kept) for table in (old, new))
    corrections = tuple(
        Correction(kept[row], names[place], *(_shown(table, row, names[place]) for table in (then, now)))
        for row, place in np.argwhere(cell_marks(then, names) != cell_marks(now, names)).tolist()
    )
    return Differences(old.frame.index, corrections, row_marks(old, names), tuple(names))


def from_fingerprint(fingerprint: Fingerprint, unsealed: Table) -> Differences:
    """`unsealed` holds the new table's rows by id, but for those that were sealed."""
    found = [match(name, unsealed.frame.columns) for name in fingerprint.columns]
    names, marks = list(filter(None, found)), read_marks(fingerprint.rows)
    earlier = respelled(marks, unsealed.frame.index) if marks else _unmarked_ids(fingerprint, unsealed)
    now = _rows(unsealed, earlier[earlier.isin(unsealed.frame.index)])
    changed = fingerprint.changed(now, names) if len(now.frame) == len(earlier) else None
    if not marks or None in found:
        return Differences(earlier, tuple(Correction("", name) for name in changed or ()), {}, tuple(names))
    corrections, marks = [], dict(zip(earlier.tolist(), marks.values(), strict=True))
    for row, (case, mark) in enumerate(row_marks(now, names).items()):
        if mark != marks[case]:
            place = changed_place(marks[case], mark, len(names))
            name = "" if place is None else names[place]
            corrections.append(Correction(case, name, None, name and _shown(now, row, name)))
    if not all(correction.column for correction in corrections):
        located = {correction.column for correction in corrections}
        corrections += [Correction("", name) for name in changed or () if name not in located]
    return Differences(earlier, tuple(corrections), marks, tuple(names))


def renamed(differences: Differences, new: Table) -> pd.Index:
    """The rows that are, cell for cell, one that has gone. Only their id was corrected."""
    gone = {mark for case, mark in differences.marks.items() if case not in new.frame.index}
    marks = row_marks(new, differences.columns) if gone else {}
    return pd.Index([case for case, mark in marks.items() if mark in gone], dtype=str)


def check_row_order(differences: Differences, new: Table) -> None:
    """Without ids, steps and seals name rows by number, so no row may have moved."""
    changed = [correction for correction in differences.corrections if correction.case]
    cases, marks = {correction.case for correction in changed}, differences.marks
    now = row_marks(new, differences.columns) if marks else {}
    vacated = {marks[case] for case in marks if now.get(case) != marks[case]}
    has_moved = any(mark in vacated for case, mark in now.items() if marks.get(case) != mark)
    is_unclear = not marks and differences.corrections
    if has_moved or is_unclear or len(cases) > max(len(marks) / 2, 2):
        what = (
            "whether rows have moved cannot be told"
            if is_unclear
            else "rows have been moved, inserted or deleted"
        )
        fix = "keep each old row in its place, and add new ones at the end; to drop a case, empty its class"
        cause = f"the study has no `id`, so it knows cases by their row, and {what}"
        raise AbmlError(cause, _OLD_TABLE if is_unclear else fix, new.source)


def _unmarked_ids(fingerprint: Fingerprint, unsealed: Table) -> pd.Index:
    """A fingerprint without rows can only confirm a guess: that the new cases come last, by row or by id."""
    ids, count = unsealed.frame.index, fingerprint.cases
    for first in (np.sort(np.argsort(unsealed.numbers)[:count]), np.arange(min(count, len(ids)))):
        if ids_mark(ids[first]) == fingerprint.ids:
            return ids[first]
    cause = "this study has no record of its single cases, and they are not the table's first rows"
    raise AbmlError(cause, _OLD_TABLE, fingerprint.place)


def _rows(table: Table, ids: Sequence[str] | pd.Index) -> Table:
    return table.take(table.frame.index.get_indexer(ids))


def _shown(table: Table, row: int, name: str) -> str:
    cell = table.frame[name].iloc[row]
    return "" if pd.isna(cell) else cell_text(cell)
