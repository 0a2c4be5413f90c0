"""A study's cases, with the sealed ones set apart before anything looks at them."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, cell_text, find, match, match_value
from abml.data.cases import Cases
from abml.data.columns import conform_cases, distinct_texts, infer_cases, type_column
from abml.data.identity import case_ids, find_case, natural_order
from abml.data.reading import read_table
from abml.data.table import Table
from abml.errors import AbmlError, AbmlWarning, located, notify
from abml.learn.task import Task
from abml.rules.combine import Outcomes
from abml.rules.model import Costs
from abml.study.file import Header, relative_path
from abml.study.fingerprint import Fingerprint, column_mark, ids_mark

MAX_CLASSES = 200


class Sealed(NamedTuple):
    cases: Cases  # raw attributes only
    labels: np.ndarray  # as text, since a class may occur only here
    groups: np.ndarray | None  # as text


@dataclass(frozen=True, eq=False)
class Cohort:
    header: Header  # with its column names as the table has them
    task: Task  # the unsealed cases, before any step
    groups: np.ndarray | None  # each unsealed case's group, as text
    table: Table  # their rows, indexed by id
    sealed_table: Table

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
        codes, texts = distinct_texts(_column(table, self.header.target))
        labels = np.array([match_value(text, classes) or text for text in texts], dtype=object)[codes]
        return Sealed(
            conform_cases(table, self.task.cases.attributes.values()), labels, group_names(table, self.header)
        )

    @cached_property
    def costs(self) -> Costs:
        named = self.task.outcomes.find_class
        with located(self.header.place("costs")):
            return {
                named(true): {named(a): cost for a, cost in row.items()}
                for true, row in self.header.costs.items()
            }

    def row_of(self, typed: str) -> int:
        if typed not in self.task.cases.ids and match(typed, self.sealed_ids):
            raise AbmlError(
                f"{typed} is sealed for evaluation, so the loop may not use it", "choose another case"
            )
        return find_case(typed, self.task.cases.ids)

    def fingerprint(self, ignored_too: bool = True) -> Fingerprint:
        cases, header = self.task.cases, self.header
        marks = {
            name: column_mark(attribute, cases.columns[name]) for name, attribute in cases.attributes.items()
        }
        classes = Attribute(header.target, "category", self.task.outcomes.classes)
        marks[header.target] = column_mark(classes, self.task.labels.astype(float))
        others = [name for name in self.table.frame.columns if name not in marks and name != header.id]
        with warnings.catch_warnings(action="ignore", category=AbmlWarning):
            for name in others if ignored_too else [name for name in others if name == header.group]:
                marks[name] = column_mark(
                    *type_column(self.table, self.table.frame[name], Attribute(name, "category"))
                )
        return Fingerprint(len(cases), ids_mark(cases.ids.tolist()), marks)


def read_cohort(header: Header, table: Table | None = None) -> Cohort:
    """`table` spares reading the file again."""
    if table is None:
        if not header.data.is_file():
            raise AbmlError(
                f"no table at {header.data}", "give its path from the study's folder", header.place("data")
            )
        table = read_table(header.data)
    header = with_table_names(header, table)
    table, sealed_table = _seal(diagnosed_rows(table, header), header)
    if not len(table.frame):
        raise AbmlError("no case is left to learn from", "seal fewer cases", header.place("holdout"))
    declared = {name: _declaration(table, header, name) for name in header.attributes}
    cases = infer_cases(table, declared, without=filter(None, (header.target, header.id, header.group)))
    task = Task(cases, *_labels(table, sealed_table, header, declared))
    cohort = Cohort(header, task, group_names(table, header), table, sealed_table)
    _check_groups(cohort)
    if header.fingerprint:
        header.fingerprint.check(cohort.fingerprint(ignored_too=False), table.frame.columns, header.data.name)
    return cohort


def diagnosed_rows(table: Table, header: Header, prefix: str = "") -> Table:
    """The rows that have a class, indexed by id, in the order of their ids: sorting a sheet changes nothing."""
    codes, _ = distinct_texts(_column(table, header.target))
    rows = np.flatnonzero(codes >= 0)
    if not len(rows):
        raise AbmlError(f"no row has a {header.target}", "check the target column", table.source)
    if len(rows) < len(codes):
        first, count = table.place(int(codes.argmin())), len(codes) - len(rows)
        notify(f"{first}: no {header.target}; {count} such row{'s are' if count > 1 else ' is'} left out")
        table = table.take(rows)
    if header.id is None:
        ids = prefix + pd.Index(rows + 1).astype(str)
    else:
        ids = case_ids(table, str(_column(table, header.id).name))
        if (order := natural_order(ids)) is not None:
            table, ids = table.take(order), ids[order]
    return replace(table, frame=table.frame.set_axis(ids))


def _column(table: Table, typed: str) -> pd.Series:
    with located(table.source):
        return table.frame[find(typed, table.frame.columns, "column")]


def with_table_names(header: Header, table: Table) -> Header:
    columns = dict.fromkeys(table.frame.columns)

    def named(typed: str, key: str) -> str:
        with located(header.place(key)):
            return find(typed, columns, "column")

    attributes, places = {}, dict(header.places)
    for typed, attribute in header.attributes.items():
        name = named(typed, f"attributes.{typed}")
        if name in attributes:
            raise AbmlError(f"{name} is described twice", "keep one", header.place(f"attributes.{typed}"))
        attributes[name], places[f"attributes.{name}"] = (
            replace(attribute, name=name),
            header.place(f"attributes.{typed}"),
        )
    target = named(header.target, "target")
    id_column, group = header.id and named(header.id, "id"), header.group and named(header.group, "group")
    if target in (id_column, group):
        raise AbmlError(
            f"{target} cannot be the target and also name cases or groups", "", header.place("target")
        )
    return replace(header, target=target, id=id_column, group=group, attributes=attributes, places=places)


def _declaration(table: Table, header: Header, name: str) -> Attribute:
    """What the study leaves open, the table's own header may still say."""
    stated, own = header.attributes[name], table.declared.get(name, Attribute(name))
    kind = stated.kind or own.kind
    values = stated.values or (own.values if kind != "number" else ())
    if stated.values and stated.kind is None and kind != "ordinal":
        kind = "category"
    return Attribute(name, kind, values, stated.unit or own.unit, stated.description or own.description)


def _seal(table: Table, header: Header) -> tuple[Table, Table]:
    ids = table.frame.index
    only = header.holdout[0] if len(header.holdout) == 1 and header.holdout[0] not in ids else ""
    if only and (path := relative_path(header.folder, only)).suffix and not match(only, ids):
        if not path.is_file():
            fix = "list the ids of the sealed cases, or give a second table's path"
            raise AbmlError(f"`{only}` is neither a case nor a table", fix, header.place("holdout"))
        second = diagnosed_rows(read_table(path), header, prefix="sealed-")
        in_both = ids.isin(second.frame.index)
        if in_both.any() or path.samefile(header.data):
            cause = f"{ids[in_both.argmax()]} is in both tables"
            raise AbmlError(cause, "keep a sealed case out of the first table", header.place("holdout"))
        return table, second
    sealed = np.zeros(len(ids), dtype=bool)
    with located(header.place("holdout")):
        sealed[[find_case(typed, ids) for typed in header.holdout]] = True
    return table.take(np.flatnonzero(~sealed)) if sealed.any() else table, table.take(np.flatnonzero(sealed))


def _labels(
    table: Table, sealed: Table, header: Header, declared: Mapping[str, Attribute]
) -> tuple[np.ndarray, Outcomes]:
    stated = declared.get(header.target, Attribute(header.target))
    target, column = type_column(table, table.frame[header.target], replace(stated, kind="category"))
    classes = list(target.values)
    if len(classes) > MAX_CLASSES:
        cause = f"{header.target} has {len(classes)} values, and there may be at most {MAX_CLASSES} classes"
        raise AbmlError(cause, "choose a column of diagnoses as the target", header.place("target"))
    # A component may name a class whose few cases are all sealed.
    for typed in dict.fromkeys(typed for members in header.components.values() for typed in members):
        if not match_value(typed, classes) and match_value(
            typed, distinct_texts(_column(sealed, header.target))[1]
        ):
            classes.append(cell_text(typed))
    with located(header.place("components")):
        return column.astype(np.intp), Outcomes.checked(classes, header.components)


def group_names(table: Table, header: Header) -> np.ndarray | None:
    """A case without a group is a group of its own."""
    if header.group is None:
        return None
    codes, texts = distinct_texts(_column(table, header.group))
    groups = np.array([*map(str.casefold, texts), ""], dtype=object)[codes]
    groups[codes < 0] = [f"case {case}" for case in table.frame.index[codes < 0]]
    return groups


def _check_groups(cohort: Cohort) -> None:
    sealed = group_names(cohort.sealed_table, cohort.header)
    if sealed is not None and cohort.groups is not None and (shared := set(sealed) & set(cohort.groups)):
        cause = f"{cohort.header.group} {min(shared)} has both sealed and unsealed cases"
        raise AbmlError(cause, "seal all of them or none", cohort.header.place("holdout"))
