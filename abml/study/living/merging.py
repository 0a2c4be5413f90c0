"""One study from two: the first's steps, and then those that only the second has."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from abml.data.attributes import match
from abml.errors import AbmlError, listing, quietly
from abml.files import write_atomically
from abml.progress import doing
from abml.study.cohort import Cohort
from abml.study.file.append import flow, plain
from abml.study.file.document import Part
from abml.study.file.entries import path_value
from abml.study.history import History
from abml.study.living.comparing import Agreement, Stances, advice, arguments, attributes, unshared
from abml.study.living.joining import Joining, fates
from abml.study.opening import no_longer_holding, open_states
from abml.study.starting.creation import check_new
from abml.study.state import State, Step
from abml.study.steps.derive import Derive
from abml.study.steps.note import Note
from abml.study.text import StudyText

_FIX = "`undo` or `edit` one side in `abml refine`, and merge again; nothing was written"


class Merged(NamedTuple):
    """Numbers of steps."""

    shared: int
    first: int
    second: int


@doing("Merging the studies")
def merge_studies(first: History, second: History, out: str | os.PathLike[str]) -> Merged:
    path = Path(out)
    check_new(path)
    _require_one_cohort(first, second)
    joining = Joining(first.state, second.state)
    _refuse(first, second, list(_disagreements(first.state, second.state, joining)))
    parts = StudyText.read(second.path).written()[1]
    entries = [_entry(step, parts[number - 1]) for number, step in joining.added.items()]
    text = reduce(StudyText.with_step, entries, _header(first, second, path))
    header, steps = text.parse()
    # Paths lead from the first's folder, since the new one may not be there yet.
    header = replace(header, data=first.header.data, folder=first.header.folder, holdout=first.header.holdout)
    # A step that its own expert took back, or that was set aside already, is no conflict.
    aside = no_longer_holding(header, steps)
    text = text.with_set_aside(aside)
    text.require(steps)
    with quietly():
        merged = open_states(replace(header, set_aside=tuple(aside)), steps)[-1]
    numbers = {number: number for number in range(1, len(first.steps) + 1)}, joining.numbers
    sides = zip((first, second), numbers, joining.own, strict=True)
    _refuse(first, second, list(dict.fromkeys(harm for side in sides for harm in _harms(*side, merged))))
    check_new(path)
    write_atomically(path, text.content)
    return Merged(len(second.steps) - len(entries), *map(len, joining.own))


def _refuse(first: History, second: History, conflicts: Sequence[str]) -> None:
    if conflicts:
        listed = "".join(f"\n  - {conflict}" for conflict in conflicts)
        raise AbmlError(f"{first.path} and {second.path} conflict:{listed}\n{_FIX}")


def _require_one_cohort(first: History, second: History) -> None:
    facts = _facts(first.cohort), _facts(second.cohort)
    if differing := [what for what, fact in facts[0].items() if facts[1][what] != fact]:
        fix = "make them alike; a copy that is behind must take in the same tables, in the same order, by `abml update`"
        raise AbmlError(f"{first.path} and {second.path} differ in their {listing(differing)}", fix)


def _facts(cohort: Cohort) -> dict[str, object]:
    """All that the steps rest on."""
    header, typed = cohort.header, cohort.task.cases.attributes
    return {
        "sealed cases": set(cohort.sealed_ids),
        "table": cohort.fingerprint(),
        "target": header.target,
        "groups": header.group,
        "components": {name: set(held) for name, held in cohort.task.outcomes.components.items()},
        "kinds of attribute": {name: replace(a, unit="", description="") for name, a in typed.items()},
        "settings": header.settings,
        "costs": cohort.costs,
    }


def _disagreements(first: State, second: State, joining: Joining) -> Iterator[str]:
    """Where the two say opposite things. Another threshold is only one more argument."""
    one, other = arguments(first), arguments(second)
    pairs = [
        (said.text, denied.text)
        for matter in one
        for said, denied in product(unshared(one, other, matter), unshared(other, one, matter))
        if said.side != denied.side
    ]
    pairs += Agreement.of(advice(first), advice(second)).differing
    pairs += Agreement.of(*map(_own_attributes, (first, second), joining.own)).differing
    yield from (f"“{said}”, but “{denied}”" for said, denied in pairs)
    ours = fates(first.steps)
    for number, theirs in fates(second.steps).items():
        if (shared := joining.numbers[number]) in ours and (theirs is None) != (ours[shared] is None):
            yield f"one has edited step {shared} ({first.steps[shared - 1]}), and the other has undone it"


def _own_attributes(state: State, own: set[int]) -> Stances:
    """One expert alone may redefine an attribute that both began with."""
    steps = (step for number, step in state.in_force.items() if number in own and isinstance(step, Derive))
    names = {step.attribute.casefold() for step in steps}
    return {name: stances for name, stances in attributes(state).items() if name in names}


def _entry(step: Step, written: Part) -> dict[str, Any]:
    """As it was written, but for what joining has changed."""
    if isinstance(step, Note):
        return {"note": step.note, "by": step.by, "at": step.at}
    entry = {
        key.casefold(): value for key, value in plain(written).items() if key.casefold() != "fingerprint"
    }
    return entry | ({"retract": step.cancels} if step.cancels else {})


def _header(first: History, second: History, path: Path) -> StudyText:
    """The first's file, as it must read in its new place."""
    text, cohort = StudyText(path, StudyText.read(first.path).content), first.cohort
    text = text.with_entry(["data"], path_value(path.parent, cohort.header.data))
    if cohort.has_second_table and (sealed := cohort.sealed_table.path):
        text = text.with_entry(["holdout"], path_value(path.parent, sealed))
    if cohort.header.public_notes and not second.header.public_notes:
        text = text.with_entry(["notes"], " private")
    impossible = dict.fromkeys([*cohort.header.impossible, *second.header.impossible])
    if len(impossible) > len(cohort.header.impossible):
        text = text.with_entry(["impossible"], " " + flow([list(map(str, entry)) for entry in impossible]))
    return text


def _harms(study: History, numbers: dict[int, int], own: set[int], merged: State) -> Iterator[str]:
    """Each of an expert's steps that would no longer hold, or would no longer mean the same."""
    state, columns = study.state, merged.task.cases.columns
    moved = [
        name
        for name in (derivation.name for derivation in state.derivations)
        if not np.array_equal(
            state.task.cases.columns[name], columns.get(match(name, columns) or "", ()), True
        )
    ]
    for number, step in state.holding.items():
        said = f"step {number} of {study.path.name} ({step})"
        if numbers[number] in merged.aside:
            yield f"{said} would no longer hold: {merged.aside[numbers[number]]}"
        elif number in own and any(
            re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", str(step)) for name in moved
        ):
            yield f"{said} would mean something else, since the other has changed what it rests on"
