"""From what a study file says to its states."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

from abml.data.attributes import text_key
from abml.data.table import Table
from abml.errors import AbmlError, AbmlWarning, listing, notify
from abml.study.cohort import read_cohort, study_table
from abml.study.file import Header
from abml.study.state import State, check_impossible, next_state
from abml.study.steps import Step


def open_states(header: Header, steps: Sequence[Step]) -> list[State]:
    """The state before any step, then after each.

    A step may rest on a column read to the letter, as `crp is missing` does where the cell says `>100`. No step is
    ever lost, so such a column is read that way.
    """
    table, states = study_table(header), list[State]()
    try:
        with warnings.catch_warnings(record=True) as notes:  # they hold only if this reading does
            warnings.simplefilter("always", AbmlWarning)
            _fold(header, steps, table, states)
    except AbmlError:
        has_history = steps or header.fingerprint or header.holdout
        if not (has_history and (literal := _literal_columns(header, steps, table, len(states)))):
            raise
        _fold(replace(header, literal=literal), steps, table, states := [])
        notify(
            f"{table.source}: the study holds only with {listing(sorted(literal))} read to the letter, so missing "
            "codes, bounds, units and tick boxes are not allowed for there"
        )
    else:
        for note in notes:
            warnings.warn(note.message, stacklevel=2)
    return states


def _fold(header: Header, steps: Sequence[Step], table: Table, states: list[State]) -> None:
    """Add to `states` as far as the study holds."""
    cohort = read_cohort(header, table)
    cohort.costs  # noqa: B018 - a mistake in them is reported on opening
    states.append(State(cohort, cohort.task))
    for number in range(1, len(steps) + 1):
        states.append(next_state(states, steps[:number]))
    check_impossible(states)


def _literal_columns(header: Header, steps: Sequence[Step], table: Table, reached: int) -> frozenset[str]:
    """The fewest columns to read to the letter for the study to get furthest; none if that gains nothing."""

    def reach(literal: frozenset[str]) -> float:
        states: list[State] = []
        try:
            with warnings.catch_warnings(action="ignore", category=AbmlWarning):
                _fold(replace(header, literal=literal), steps, table, states)
        except AbmlError:
            return len(states)
        return float("inf")

    said = text_key(" ".join(map(repr, (*steps, *header.impossible, header.target))))
    literal = frozenset(name for name in table.frame.columns if text_key(name) in said)
    if (furthest := reach(literal)) <= reached:
        return frozenset()
    for name in sorted(literal):
        if (without := reach(literal - {name})) >= furthest:
            literal, furthest = literal - {name}, without
    return literal
