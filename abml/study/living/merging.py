"""One study from two: the steps that they share, then the first's own, then the second's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from abml.errors import AbmlError, listing, quietly
from abml.files import write_atomically
from abml.progress import doing
from abml.study.cohort import Cohort
from abml.study.file.append import flow, plain
from abml.study.file.entries import path_value
from abml.study.history import History
from abml.study.living.comparing import Agreement, Stances, advice, arguments, attributes
from abml.study.opening import no_longer_holding, open_states
from abml.study.starting.creation import check_new
from abml.study.state import State, Step, steps_in_force
from abml.study.steps.derive import Derive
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
    pairs = zip(first.steps, second.steps, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    _refuse(first, second, list(_disagreements(first.state, second.state, shared)))
    numbers, entries = _second_steps(first, second, shared)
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
    own = ((first, {n: n for n in range(1, len(first.steps) + 1)}), (second, numbers))
    _refuse(first, second, list(dict.fromkeys(c for s, n in own for c in _harms(s, n, merged, shared))))
    check_new(path)
    write_atomically(path, text.content)
    return Merged(shared, len(first.steps) - shared, len(entries))


def _refuse(first: History, second: History, conflicts: Sequence[str]) -> None:
    if conflicts:
        listed = "".join(f"\n  - {conflict}" for conflict in conflicts)
        raise AbmlError(f"{first.path} and {second.path} conflict:{listed}\n{_FIX}")


def _require_one_cohort(first: History, second: History) -> None:
    facts = _facts(first.cohort), _facts(second.cohort)
    if differing := [what for what, fact in facts[0].items() if facts[1][what] != fact]:
        fix = "make them alike, with `abml update` for a changed table; nothing was written"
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


def _disagreements(first: State, second: State, shared: int) -> Iterator[str]:
    """Where the two say opposite things. Another threshold is only one more argument."""
    one, other = arguments(first), arguments(second)
    opposed = [m for m in one if m in other and one[m].against != other[m].against]
    pairs = [(one[matter].text, other[matter].text) for matter in opposed]
    pairs += Agreement.of(advice(first), advice(second)).differing
    pairs += Agreement.of(_own_attributes(first, shared), _own_attributes(second, shared)).differing
    yield from (f"“{said}”, but “{denied}”" for said, denied in pairs)


def _own_attributes(state: State, shared: int) -> Stances:
    """One expert alone may redefine an attribute that both began with."""
    steps = (step for number, step in state.in_force.items() if number > shared and isinstance(step, Derive))
    names = {step.attribute.casefold() for step in steps}
    return {name: stance for name, stance in attributes(state).items() if name in names}


def _second_steps(
    first: History, second: History, shared: int
) -> tuple[dict[int, int], list[dict[str, Any]]]:
    """The new number of each of the second's steps, and its own ones as they are to be written.

    What cannot be done twice becomes a note of agreement, under its author's name.
    """
    numbers = {
        n: n if n <= shared else n - shared + len(first.steps) for n in range(1, len(second.steps) + 1)
    }
    done = {_deed(step, first.state): n for n, step in first.state.in_force.items() if n > shared}
    done.pop(None, None)
    entries, parts = [], StudyText.read(second.path).written()[1]
    for number, step in list(enumerate(second.steps, 1))[shared:]:
        entry = {key.casefold(): value for key, value in plain(parts[number - 1]).items()}
        entry.pop("fingerprint", None)
        if step.cancels:
            entry["retract"] = numbers[step.cancels]
        is_own_retraction = (step.cancels or 0) > shared
        if (
            number in second.state.in_force
            and not is_own_retraction
            and (twin := done.get(_deed(step, second.state)))
        ):
            entry = {"note": f"Agrees with step {twin}. {step.note}".strip(), "by": step.by, "at": step.at}
        entries.append(entry)
    return numbers, entries


def _deed(step: Step, state: State) -> object:
    """What a step does, if it cannot be done twice."""
    if isinstance(step, Derive):
        made = attributes(state).get(step.attribute.casefold())
        return made and (step.attribute.casefold(), made.position, frozenset(step.replaces))
    return step.cancels or (replace(step, note="", by="", at="") if step.is_final else None)


def _header(first: History, second: History, path: Path) -> StudyText:
    """The first's file, as it must read in its new place."""
    text, cohort = StudyText(path, StudyText.read(first.path).content), first.cohort
    text = text.with_entry(["data"], path_value(path.parent, cohort.header.data))
    if (sealed := cohort.sealed_table.path) and sealed != cohort.table.path:
        text = text.with_entry(["holdout"], path_value(path.parent, sealed))
    if cohort.header.public_notes and not second.header.public_notes:
        text = text.with_entry(["notes"], " private")
    impossible = dict.fromkeys([*cohort.header.impossible, *second.header.impossible])
    if len(impossible) > len(cohort.header.impossible):
        text = text.with_entry(["impossible"], " " + flow([list(map(str, entry)) for entry in impossible]))
    return text


def _harms(study: History, numbers: dict[int, int], merged: State, shared: int) -> Iterator[str]:
    """Each of an expert's steps that would no longer hold, or would no longer mean the same."""
    state, in_force = study.state, steps_in_force(merged.steps)
    for number, step in state.holding.items():
        said = f"step {number} of {study.path.name} ({step})"
        if numbers[number] in merged.aside:
            yield f"{said} would no longer hold: {merged.aside[numbers[number]]}"
        elif number > shared and numbers[number] in in_force and _meaning_moves(step, number, state, merged):
            yield f"{said} would mean something else, since the other has changed what it rests on"


def _meaning_moves(step: Step, number: int, own: State, merged: State) -> bool:
    before, after = own.task.cases, merged.task.cases
    if isinstance(step, Derive):
        columns = before.columns[step.attribute], after.columns[merged.find_attribute(step.attribute)]
        return not np.array_equal(*columns, equal_nan=True)
    reasons = [
        reason for _, argument in own.task.arguments if argument.step == number for reason in argument.because
    ]
    names = {name for reason in reasons for name in reason.attributes}
    return any(not np.array_equal(before.columns[n], after.columns.get(n, ()), equal_nan=True) for n in names)
