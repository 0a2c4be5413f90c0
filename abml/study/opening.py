"""From what a study file says to its states."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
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
    ever lost, so the columns that the steps name are then read that way.
    """
    table = study_table(header)
    try:
        return _states(header, steps, table)
    except AbmlError:
        if not (steps or header.fingerprint or header.holdout):
            raise
        said = text_key(" ".join(map(repr, (*steps, *header.impossible, header.target))))
        literal = frozenset(name for name in table.frame.columns if text_key(name) in said)
        with suppress(AbmlError):
            with warnings.catch_warnings(action="ignore", category=AbmlWarning):
                states = _states(replace(header, literal=literal), steps, table)
            notify(
                f"{table.source}: the study holds only if {listing(sorted(literal))} are read to the letter, with "
                "no allowance for missing codes, bounds, units or tick boxes, so they are"
            )
            return states
        raise


def _states(header: Header, steps: Sequence[Step], table: Table) -> list[State]:
    cohort = read_cohort(header, table)
    cohort.costs  # noqa: B018 - a mistake in them is reported on opening
    states = [State(cohort, cohort.task)]
    for number in range(1, len(steps) + 1):
        states.append(next_state(states, steps[:number]))
    check_impossible(states)
    return states
