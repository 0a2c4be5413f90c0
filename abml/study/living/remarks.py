"""What a user should hear of an update, besides its cases and cells."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from abml.data.attributes import match
from abml.errors import AbmlError, counted, listing, quietly
from abml.learn.learner import learn
from abml.rules.grounds import UNDECIDED
from abml.study.file.header import Header
from abml.study.judgement import with_exceptions
from abml.study.living.differences import (
    from_old_table,
)
from abml.study.state import State


def foresight(state: State, old: State | None, is_added: np.ndarray) -> tuple[str, tuple[str, ...]]:
    """How the rules did on the added cases before they learned from them, or else why they could not be asked."""
    cohort, rows = state.cohort, np.flatnonzero(is_added)
    if not len(rows):
        return "", ()
    task, derivations = (
        old.task if old else state.task.take(np.flatnonzero(~is_added)),
        (old or state).derivations,
    )
    learned = replace(learn(task, cohort.header.settings, derivations), costs=cohort.costs)
    model = with_exceptions(learned, (old or state).exceptions, task, derivations)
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


def remarks_on(header: Header, state: State, old: State | None, is_added: np.ndarray) -> Iterator[str]:
    cohort = state.cohort
    now, task = cohort.fingerprint().columns, cohort.task
    for number, step in state.holding.items():
        if number in header.set_aside:
            yield f"Step {number} holds again, and so counts again: {step}."
    then = header.fingerprint.columns if header.fingerprint else now
    for what, names, others in (("gained", now, then), ("lost", then, now)):
        if unmatched := [name for name in names if not match(name, others)]:
            yield f"Columns {what}: {listing(unmatched)}."
    if len(new := np.setdiff1d(task.labels[is_added], task.labels[~is_added])):
        yield f"New classes, or slips of the keys: {listing(task.outcomes.classes[label] for label in new)}."
    if cohort.has_second_table:
        yield "The sealed cases have a table of their own, so all new cases here are learned from."
    elif old and (
        cells := from_old_table(old.cohort.sealed_table, cohort.sealed_table, header.id).corrections
    ):
        yield f"Among the sealed cases, which are not shown: {counted(len(cells), 'cell')} corrected."
