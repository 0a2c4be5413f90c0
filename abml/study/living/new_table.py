"""Reading a changed table as its study read the old one, and finding the old cases in it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from abml.data.attributes import match
from abml.data.columns import type_column
from abml.data.identity import respelled
from abml.data.spellings import matched_values
from abml.data.table import Table
from abml.errors import AbmlError, UnknownName
from abml.study.cohort import second_table, with_table_names
from abml.study.file.header import Header
from abml.study.living.differences import (
    Differences,
    check_row_order,
    from_fingerprint,
    from_old_table,
    renamed,
)
from abml.study.living.seals import Sides
from abml.study.opening import open_states
from abml.study.state import State, Step
from abml.study.steps.update import Update
from abml.study.target import diagnosed_rows


def as_it_was(header: Header, steps: tuple[Step, ...]) -> State | None:
    """The study on its old table, if that is still there."""
    with suppress(AbmlError):
        return open_states(header, steps)[-1]
    return None


def compared(
    stated: Header, steps: tuple[Step, ...], whole: Table, old: State | None
) -> tuple[Header, Table, Differences]:
    """The header for the new table, its rows by id, and how they differ. It is read as the old one was."""
    try:
        header = with_table_names(replace(stated, data=whole.path or stated.data), whole)
    except UnknownName as error:
        if match(error.typed, stated.attributes):
            error.fix = f"{error.fix.rstrip('?')}; if it is gone for good, delete its line from the study"
        raise
    if old and not stated.fingerprint and header.data.samefile(stated.data):
        old = None  # without a fingerprint, a changed table opens as well as the old one
    reading = old or as_it_was(replace(header, fingerprint=None), steps)
    header = replace(header, literal=reading.cohort.header.literal) if reading else header
    try:
        return header, (rows := diagnosed_rows(whole, header)), _differences(header, rows, old)
    except AbmlError as error:
        with suppress(AbmlError):  # a class that now reads as a gap may be among its cases
            header = replace(header, literal=header.literal | {header.target})
            return header, (rows := diagnosed_rows(whole, header)), _differences(header, rows, old)
        raise error from None


def sides_before(
    header: Header, rows: Table, unsealed: Differences, old: State | None, steps: Sequence[Step]
) -> Sides:
    """A row that is another's cell for cell, under a corrected id, stays on that one's side."""
    sealed, learning = sealed_before(header, rows), unsealed.earlier
    if old and not old.cohort.has_second_table:
        among_sealed = from_old_table(old.cohort.sealed_table, rows, header.id)
        if header.id is None:
            check_row_order(among_sealed, rows)
        sealed = sealed.union(renamed(among_sealed, rows).difference(learning), sort=False)
    learning = learning.union(renamed(unsealed, rows).difference(sealed), sort=False)
    return Sides(learning, sealed, [step for step in steps if isinstance(step, Update)])


def sealed_before(header: Header, rows: Table) -> pd.Index:
    """As the table spells them; none, where they have a table of their own."""
    ids = rows.frame.index
    return respelled(() if second_table(header, ids) else header.holdout, ids)


def _differences(header: Header, rows: Table, old: State | None) -> Differences:
    sealed = sealed_before(header, rows)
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


def unlisted_values(header: Header, learning: Table) -> dict[str, list[str]]:
    """Where one belongs on a scale, only the user can say."""
    found = {}
    for name, stated in header.attributes.items():
        if stated.values and stated.kind in (None, "category"):
            met = type_column(learning, replace(stated, kind="category", values=()))[0].values
            known = matched_values(met, dict.fromkeys(stated.values))
            found[name] = [value for value, old in zip(met, known, strict=True) if old is None]
    return {name: values for name, values in found.items() if values}
