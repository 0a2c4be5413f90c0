"""A study's cases, with the sealed ones set apart before anything looks at them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, find, match
from abml.data.cases import Cases
from abml.data.columns import infer_cases
from abml.data.identity import find_case
from abml.data.new_cases import read_new_cases
from abml.data.ranges import with_range
from abml.data.reading import read_table
from abml.data.screening import is_id_name, kept_out
from abml.data.spellings import matched_values
from abml.data.table import Table
from abml.errors import AbmlError, located, located_at, notify
from abml.learn.task import Task
from abml.rules.model import Costs
from abml.rules.privacy import Privacy, rare_values
from abml.study.file.fingerprint import Fingerprint
from abml.study.file.header import Header, relative_path
from abml.study.groups import group_names, person_marks, undeclared, with_group
from abml.study.target import class_texts, diagnosed_rows, labels_and_outcomes


class Sealed(NamedTuple):
    cases: Cases  # raw attributes only
    labels: np.ndarray  # as text, since a class may occur only here
    groups: np.ndarray | None  # as text


@dataclass(frozen=True, eq=False)
class Cohort:
    header: Header  # with its column names as the table has them
    task: Task  # the unsealed cases, before any step
    table: Table  # their rows, indexed by id
    sealed_table: Table
    unlabelled: int = 0  # rows left out for want of a class

    @property
    def groups(self) -> np.ndarray | None:
        """Each unsealed case's group, as text."""
        return self.task.groups

    @property
    def sealed_ids(self) -> pd.Index:
        return self.sealed_table.frame.index

    @property
    def sources(self) -> list[Path]:
        return [table.path for table in (self.table, self.sealed_table) if table.path]

    @cached_property
    def sealed(self) -> Sealed:
        """For evaluation alone: nothing in the loop may read this."""
        table, classes = self.sealed_table, self.task.outcomes.classes
        codes, texts = class_texts(table, self.header)
        names = [found or text for found, text in zip(matched_values(texts, classes), texts, strict=True)]
        learned = self.task.cases
        attributes = [with_range(a, learned.columns[name]) for name, a in learned.attributes.items()]
        cases = replace(read_new_cases(table, attributes).cases, attributes=learned.attributes)
        return Sealed(cases, np.array(names, dtype=object)[codes], group_names(table, self.header))

    @cached_property
    def straddling(self) -> set[str]:
        """The groups that have both sealed and unsealed cases."""
        sealed = group_names(self.sealed_table, self.header)
        return set() if sealed is None or self.groups is None else set(sealed) & set(self.groups)

    @property
    def independent_rows(self) -> np.ndarray:
        """One of each group: a test of significance would take a patient's several rows for as many patients."""
        if self.groups is None:
            return np.arange(len(self.task.cases))
        order = np.random.RandomState(self.header.settings.seed).permutation(len(self.groups))
        return np.sort(order[np.unique(self.groups[order], return_index=True)[1]])

    @cached_property
    def privacy(self) -> Privacy:
        header, cases = self.header, self.task.cases
        naming = [header.group, *filter(is_id_name, header.ignored)]
        ids: list[Collection[str]] = [header.former]
        for frame in (self.table.frame, self.sealed_table.frame):
            ids += [frame.index, *(frame[name].dropna() for name in frame if name in naming)]
        return Privacy(ids, rare_values(cases, cases.attributes, self.groups), header.public_notes)

    @cached_property
    def costs(self) -> Costs:
        """A mistake that is not listed costs as much as the dearest one listed for its true class, and at least 1.

        Left at 1, it would make its answer the cheapest way out of every doubt.
        """
        outcomes, costs = self.task.outcomes, {}
        with located(self.header.place("costs")):
            for typed, row in self.header.costs.items():
                true, listed = outcomes.find_class(typed), {outcomes.find_class(a): c for a, c in row.items()}
                dearest = max([1.0, *(cost for answer, cost in listed.items() if answer != true)])
                costs[true] = {answer: dearest for answer in outcomes.classes if answer != true} | listed
        return costs

    def row_of(self, typed: str) -> int:
        typed = typed.strip()
        if typed not in self.task.cases.ids and match(typed, self.sealed_ids):
            cause = f"{typed} is sealed for evaluation, so the loop may not use it"
            raise AbmlError(cause, "choose another case")
        return find_case(typed, self.task.cases.ids)

    def rows_of(self, ids: pd.Index) -> Table:
        """For evaluation alone, since they may be sealed."""
        return Table(pd.concat([self.table.frame, self.sealed_table.frame]).loc[ids], self.table.path)

    def has(self, typed: str) -> bool:
        """Whether a case is among those to learn from. An update may have removed it."""
        try:
            return self.row_of(typed) >= 0
        except AbmlError:
            return False

    def fingerprint(self) -> Fingerprint:
        marks = Fingerprint.of(self.table, [name for name in self.table.frame if name != self.header.id])
        if not marks.rows or (self.groups is None and not self.has_second_table):
            return marks
        sides = (
            " ".join(sorted(set(person_marks(table, self.header)) - {""}))
            for table in (self.table, self.sealed_table)
        )
        return replace(marks, learned=next(sides), sealed=next(sides))

    @property
    def has_second_table(self) -> bool:
        return self.sealed_table.path != self.table.path


def study_table(header: Header) -> Table:
    if not header.data.is_file():
        fix = "give its path from the study's folder"
        raise AbmlError(f"no table at {header.data}", fix, header.place("data"))
    return read_table(header.data)


def read_cohort(header: Header, table: Table) -> Cohort:
    try:
        return _cohort(header, table)
    except AbmlError as error:
        # A changed table may trip over a new value or a missing sealed case before its fingerprint is checked.
        if header.fingerprint and error.place != header.fingerprint.place:
            error.fix += " (if the table has changed, run `abml update`)"
        raise


def _cohort(header: Header, table: Table) -> Cohort:
    stated = header = with_table_names(header, table)
    rows = len(table.frame)
    table, sealed_table, second_rows = _seal(diagnosed_rows(table, header), header)
    unlabelled = rows + second_rows - len(table.frame) - len(sealed_table.frame)
    if not len(table.frame):
        raise AbmlError("no case is left to learn from", "seal fewer cases", header.place("holdout"))
    header = _with_columns_kept_out(with_group(header, table), table)
    declared = {name: _declaration(table, header, name) for name in header.attributes}
    cases = infer_cases(table, declared, without=header.roles, literal=header.literal)
    task = Task(cases, *labels_and_outcomes(table, sealed_table, header), groups=group_names(table, header))
    cohort = Cohort(header, task, table, sealed_table, unlabelled)
    if stated.group and not stated.by_stem and cohort.straddling:
        cause = f"{header.group} {min(cohort.straddling)} has both sealed and unsealed cases"
        raise AbmlError(cause, "seal all of them or none", header.place("holdout"))
    if header.fingerprint:
        in_use = [*cases.attributes, *filter(None, (header.target, stated.group))]
        header.fingerprint.check(table, in_use, has_ids=header.id is not None)
        check_unseen(cohort, header.fingerprint)
    return cohort


def _with_columns_kept_out(header: Header, table: Table) -> Header:
    reasons = kept_out(table, undeclared(header, table), idle_too=False)
    for name, reason in reasons.items():
        cause = f"`{name}` is kept out of the rules ({reason})"
        notify(f"{table.source}: {cause}; in a study, a `kind` undoes that")
    return replace(header, attributes={**header.attributes, **{n: Attribute(n, "ignore") for n in reasons}})


def with_table_names(header: Header, table: Table) -> Header:
    def named(typed: str) -> str:
        with located(table.source), located_at(typed):
            return find(typed, table.frame.columns, "column")

    attributes = {}
    for typed, attribute in header.attributes.items():
        if (name := named(typed)) in attributes:
            raise AbmlError(f"{name} is described twice", "keep one", header.place("attributes"))
        attributes[name] = replace(attribute, name=name)
    target = named(header.target)
    id_column, group = header.id and named(header.id), header.group and named(header.group)
    if target in (id_column, group):
        cause = f"{target} cannot be the target and also name cases or groups"
        raise AbmlError(cause, place=header.place("target"))
    return replace(header, target=target, id=id_column, group=group, attributes=attributes)


def _declaration(table: Table, header: Header, name: str) -> Attribute:
    """What the study leaves open, the table's own header may still say."""
    stated, own = header.attributes[name], table.declared.get(name, Attribute(name))
    kind = stated.kind or own.kind
    values = stated.values or (own.values if kind != "number" else ())
    if stated.values and stated.kind is None and kind != "ordinal":
        kind = "category"
    unit, description = stated.unit or own.unit, stated.description or own.description
    missing = own.missing if stated.missing is None else stated.missing
    return replace(stated, kind=kind, values=values, unit=unit, description=description, missing=missing)


def second_table(header: Header, ids: pd.Index) -> Path | None:
    """That of the sealed cases, if `holdout` names one and not a case."""
    only = header.holdout[0] if len(header.holdout) == 1 and header.holdout[0] not in ids else ""
    path = relative_path(header.folder, only)
    return path if only and path.suffix and not match(only, ids) else None


def _seal(table: Table, header: Header) -> tuple[Table, Table, int]:
    """The learning rows, the sealed ones, and how many rows a second table had."""
    ids = table.frame.index
    if path := second_table(header, ids):
        if not path.is_file():
            fix = "list the ids of the sealed cases, or give a second table's path"
            raise AbmlError(
                f"`{header.holdout[0]}` is neither a case nor a table", fix, header.place("holdout")
            )
        whole = read_table(path)
        second = diagnosed_rows(whole, header, prefix="sealed-")
        in_both = ids.isin(second.frame.index)
        if in_both.any() or path.samefile(header.data):
            cause = f"{ids[in_both.argmax()]} is in both tables"
            raise AbmlError(cause, "keep a sealed case out of the first table", header.place("holdout"))
        return table, second, len(whole.frame)
    sealed = np.zeros(len(ids), dtype=bool)
    with located(header.place("holdout")):
        sealed[[find_case(typed, ids) for typed in header.holdout]] = True
    learning = table.take(np.flatnonzero(~sealed)) if sealed.any() else table
    return learning, table.take(np.flatnonzero(sealed)), 0


def check_unseen(cohort: Cohort, marks: Fingerprint) -> None:
    """A second table may change freely, but it cannot take in a person who has been learned from."""
    if cohort.has_second_table and marks.learned:
        table, learned = cohort.sealed_table, set(marks.learned.split()) - set(marks.sealed.split())
        for row, mark in enumerate(person_marks(table, cohort.header)):
            if mark in learned:
                cause = f"{table.frame.index[row]} has been learned from, and so cannot be sealed"
                raise AbmlError(cause, "take that row out", table.place(row))
