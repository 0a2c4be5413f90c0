"""A new study from a table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from abml.data.attributes import Attribute
from abml.data.leaks import duplicated_rows, leak_remarks
from abml.data.reading import read_table
from abml.data.scales import with_evident_scales
from abml.data.screening import kept_out
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify, quietly
from abml.files import STUDY_SUFFIXES, write_atomically
from abml.learn.settings import Settings
from abml.progress import doing
from abml.study.cohort import Cohort, read_cohort, with_table_names
from abml.study.file.document import MAX_STUDY_BYTES
from abml.study.file.header import Header
from abml.study.groups import group_names, with_group
from abml.study.starting.new_study import NewStudy
from abml.study.starting.orange_arguments import argument_column, history_of, written_arguments
from abml.study.starting.sealing import LEAST_TO_LEARN_FROM, choose_sealed, too_few_sealed
from abml.study.target import diagnosed_rows, typed_classes

MAX_SEALED_SHARE = 0.9


@doing("Starting the study")
def create_study(
    data: Path,
    out: Path,
    target: str,
    id_column: str | None = None,
    group: str | None = None,
    components: Mapping[str, Sequence[str]] = {},
    holdout: float = 0.25,
    seed: int = 0,
) -> NewStudy:
    """Seal a share of the cases, infer all else from the others, and write the study file."""
    if not 0 <= holdout <= MAX_SEALED_SHARE:
        fix = f"give 0 to {MAX_SEALED_SHARE}, such as 0.25"
        raise AbmlError(f"the share to seal cannot be {holdout:g}", fix)
    check_new(out)
    table = read_table(data)
    held = {name: tuple(classes) for name, classes in components.items()}
    header = Header(data, target, id_column, group, components=held, settings=Settings(seed=seed))
    header = with_group(with_table_names(header, table), table)
    arguments = argument_column(table)
    header, unsealed = _with_sealed(header, table, holdout, arguments)
    reasons = kept_out(unsealed, [name for name in table.frame.columns if name not in header.roles])
    if arguments:
        reasons[arguments] = "its arguments are now the history"
    cohort = _typed_cohort(header, table, reasons)
    history = history_of(cohort.table, arguments, cohort.task)
    draft = NewStudy(cohort, reasons, history, _remarks(cohort, holdout))
    text = draft.text(out)
    if len(text.encode()) > MAX_STUDY_BYTES // 2:
        cause = f"{len(header.holdout):,} sealed ids are too many for a study file"
        raise AbmlError(cause, "seal a smaller share")
    check_new(out)
    write_atomically(out, text)
    return draft


def check_new(out: Path) -> None:
    if os.path.lexists(out):
        cause = "this file exists, and a new study never overwrites one"
        raise AbmlError(cause, "choose another name", str(out))
    if out.suffix.lower() not in STUDY_SUFFIXES:
        raise AbmlError("a study's name ends in .yaml", f"call it {out.stem}.yaml", str(out))


def _with_sealed(header: Header, table: Table, share: float, arguments: str | None) -> tuple[Header, Table]:
    with quietly():  # told when the cohort is read
        cases = diagnosed_rows(table, header)
        classes = typed_classes(cases, header)[1]
    argued = written_arguments(cases, arguments)
    if lost := len(written_arguments(table, arguments)) - len(argued):
        cause = f"{lost} of the argued rows have no {header.target}"
        notify(f"{table.source}: {cause}; their arguments are left out")
    needed = np.isin(np.arange(len(classes)), list(argued))
    groups = group_names(cases, header)
    sealed = choose_sealed(classes.astype(np.intp), share, header.settings.seed, groups, needed)
    return replace(header, holdout=tuple(cases.frame.index[sealed])), cases.take(np.flatnonzero(~sealed))


@doing("Checking the table")
def bare_cohort(header: Header) -> Cohort:
    """The cases of a table that has no study, read as a new study would read them. Nothing is sealed."""
    cohort = read_cohort(header, read_table(header.data))
    for remark in leak_remarks(cohort.task.cases, cohort.task.labels, cohort.header.target):
        notify(remark)
    return _with_scales(cohort)


def _typed_cohort(header: Header, table: Table, reasons: Mapping[str, str]) -> Cohort:
    ignored = {name: Attribute(name, "ignore") for name in reasons}
    cohort = read_cohort(replace(header, attributes=ignored), table)
    if not cohort.task.cases.attributes:
        why = f": {listing(f'{name} ({reason})' for name, reason in reasons.items())}" if reasons else ""
        raise AbmlError(f"no column is left for rules to use{why}", "add the cases' attributes", table.source)
    return _with_scales(cohort)


def _with_scales(cohort: Cohort) -> Cohort:
    return replace(cohort, task=replace(cohort.task, cases=with_evident_scales(cohort.task.cases)))


def _remarks(cohort: Cohort, share: float) -> list[str]:
    """What deserves a look before any rule is believed."""
    task, header = cohort.task, cohort.header
    remarks = leak_remarks(task.cases, task.labels, header.target)
    if twins := duplicated_rows(task.cases):
        named = ", ".join(" = ".join(task.cases.ids[rows[:4]]) for rows in twins[:3])
        unlike = sum(len(set(task.labels[rows].tolist())) > 1 for rows in twins)
        remarks.append(
            f"Duplicated rows: {sum(map(len, twins)) - len(twins)}, equal to an earlier case in every attribute "
            f"(such as cases {named})"
            + (f"; sets of them that differ in {header.target}: {unlike}." if unlike else ".")
        )
    sizes = dict(zip(task.outcomes.classes, np.bincount(task.labels).tolist(), strict=False))
    if len(sizes) == 1:
        remarks.append(f"Every case is {task.label(0)}, so there is nothing for rules to tell apart.")
    elif rare := [name for name, size in sizes.items() if size < LEAST_TO_LEARN_FROM]:
        remarks.append(f"Too few cases to learn a rule from, or a slip of the keys: {listing(rare)}.")
    if share and not header.holdout:
        remarks.append("The classes or groups are too few to seal any case.")
    elif share:
        remarks += too_few_sealed(cohort)
    return remarks
