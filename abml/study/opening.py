"""From what a study file says to its states. No step is ever lost to a better way of reading the table."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import pandas as pd

from abml.data.attributes import text_key
from abml.data.table import Table
from abml.data.text import CODE_PAGES
from abml.errors import AbmlError, AbmlWarning, listing, located_at, notify, quietly
from abml.progress import doing
from abml.study.cohort import read_cohort, study_table
from abml.study.file.header import Header
from abml.study.impossible import Combination
from abml.study.state import State
from abml.study.steps import Step


@doing("Opening the study")
def open_states(header: Header, steps: Sequence[Step]) -> list[State]:
    """The state before any step, then after each."""
    table, states = study_table(header), list[State]()
    try:
        with warnings.catch_warnings(record=True) as notes:  # they hold only if this reading does
            warnings.simplefilter("always", AbmlWarning)
            _fold(header, steps, table, states)
    except AbmlError:
        has_past = steps or header.fingerprint or header.holdout
        if not (has_past and (reading := _earlier_reading(header, steps, table, len(states)))):
            raise
        (header, table), states = reading, []
        _fold(header, steps, table, states)
    else:
        for note in notes:
            warnings.warn(note.message, stacklevel=2)
    return states


def no_longer_holding(header: Header, steps: Sequence[Step]) -> set[int]:
    """The numbers of the steps that must be set aside at some point of the history for the study to open."""
    with quietly():
        with suppress(AbmlError):
            open_states(replace(header, set_aside=()), steps)
            return set()
        states = open_states(replace(header, set_aside=tuple(range(1, len(steps) + 1))), steps)
    return {number for state in states for number in state.aside}


def _fold(header: Header, steps: Sequence[Step], table: Table, states: list[State]) -> None:
    """Add to `states` as far as the study holds."""
    cohort = read_cohort(header, table)
    cohort.costs  # noqa: B018 - a mistake in them is reported on opening
    states.append(State.start(cohort))
    for step in steps:
        states.append(states[-1].after(step))
    states[-1].require_whole()
    for declared in header.impossible:
        _check_impossible(declared, states)


def _check_impossible(declared: Sequence[str], states: Sequence[State]) -> None:
    """It must make sense at some step, if only before a retraction."""
    for state in {state.derivations: state for state in states}.values():
        try:
            with located_at(declared[0]):
                Combination.parse(declared, state.task.cases.attributes)
            return
        except AbmlError as error:
            last = state.explained(error)
    raise last


def _reach(header: Header, steps: Sequence[Step], table: Table) -> float:
    """How many states there are before a mistake."""
    states: list[State] = []
    try:
        with quietly():
            _fold(header, steps, table, states)
    except AbmlError:
        return len(states)
    return math.inf


def _earlier_reading(
    header: Header, steps: Sequence[Step], table: Table, reached: int
) -> tuple[Header, Table] | None:
    """A reading under which the study gets further, as the one that it was made with may have been.

    A step may rest on a column read to the letter, as `crp is missing` does where the cell says `>100`; as few
    columns as will do are read so. And the study may spell the table's words in the wrong code page.
    """
    said = text_key(" ".join(map(repr, (*steps, *header.impossible, header.target))))
    for reading in [table] if reached else [table, *_in_other_code_pages(table)]:
        literal = header.literal.union(name for name in reading.frame.columns if text_key(name) in said)
        if (furthest := _reach(replace(header, literal=literal), steps, reading)) <= reached:
            continue
        for name in sorted(literal - header.literal):
            if (without := _reach(replace(header, literal=literal - {name}), steps, reading)) >= furthest:
                literal, furthest = literal - {name}, without
        source = table.source
        if literal:
            notify(f"{source}: the study rests on {listing(sorted(literal))} read to the letter, so it is")
        if reading is not table:
            notify(f"{source}: the study misspells the table's accents; `abml init` starts one that does not")
        return replace(header, literal=literal), reading
    return None


def _in_other_code_pages(table: Table) -> Iterator[Table]:
    frame, high = table.frame, bytes(range(128, 256))
    texts = [name for name in frame if isinstance(frame[name].dtype, pd.StringDtype)]
    accented = [name for name in texts if not (name.isascii() and frame[name].fillna("").str.isascii().all())]
    for right, wrong in permutations(CODE_PAGES, 2) if accented else ():
        letters = str.maketrans(high.decode(right, "replace"), high.decode(wrong, "replace"))
        recoded = frame.assign(**{name: frame[name].str.translate(letters) for name in accented})
        yield replace(table, frame=recoded.set_axis([name.translate(letters) for name in frame], axis=1))
