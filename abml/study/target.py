"""A study's column of classes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, as_number, cell_text, find, in_order, match_value
from abml.data.columns import Typed, evident_missing, report_gaps, type_column
from abml.data.distinct import Texts, distinct_texts
from abml.data.identity import case_ids, natural_order
from abml.data.screening import MEASURE_NAME, name_words
from abml.data.table import Table
from abml.errors import AbmlError, located, notify
from abml.rules.combine import Outcomes
from abml.study.file.header import Header

MAX_CLASSES = 200
_FEW_CLASSES = 20  # up to so many values, a column is taken for classes whatever they look like


def named_column(table: Table, typed: str) -> pd.Series:
    with located(table.source):
        return table.frame[find(typed, table.frame.columns, "column")]


def diagnosed_rows(table: Table, header: Header, prefix: str = "") -> Table:
    """The rows that have a class, indexed by id, in the order of their ids: sorting a sheet changes nothing."""
    codes = class_texts(table, header).codes
    rows = np.flatnonzero(codes >= 0)
    if not len(rows):
        raise AbmlError(f"no row has a {header.target}", "check the target column", table.source)
    if len(rows) < len(codes):
        report_gaps(table, _stated(header), _with_missing(table, header))
        first, count = table.place(int(codes.argmin())), len(codes) - len(rows)
        notify(f"{first}: no {header.target}; {count} such row{'s are' if count > 1 else ' is'} left out")
        table = table.take(rows)
    if header.id is None:
        ids = prefix + pd.Index(rows + 1).astype(str)
    else:
        ids = case_ids(table, str(named_column(table, header.id).name))
        if (order := natural_order(ids)) is not None:
            table, ids = table.take(order), ids[order]
    return replace(table, frame=table.frame.set_axis(ids))


def class_texts(table: Table, header: Header) -> Texts:
    cells = named_column(table, header.target)
    return distinct_texts(cells, None if header.target in header.literal else _with_missing(table, header))


def typed_classes(table: Table, header: Header) -> Typed:
    """Of rows that all have a class. A measurement is refused, unless the study calls it a category."""
    stated, literal = _stated(header), header.target in header.literal
    values = stated.values or _spelled_as_gaps(table, header)
    known = replace(stated, kind="category", missing=(), values=values, literal=literal)
    target, column = type_column(table, known)
    count, fix = len(target.values), "choose a column of classes, such as diagnoses, as the target"
    if not (stated.kind or literal) and _is_measurement(target, len(column)):
        cause = f"{header.target} has {count} different values in {len(column)} cases"
        raise AbmlError(cause, fix, table.source)
    if count > MAX_CLASSES:
        cause = f"{header.target} has {count} values, and there may be at most {MAX_CLASSES} classes"
        raise AbmlError(cause, fix, header.place("target"))
    return target, column


def labels_and_outcomes(table: Table, sealed: Table, header: Header) -> tuple[np.ndarray, Outcomes]:
    target, column = typed_classes(table, header)
    classes = list(target.values)
    # A component may name a class whose few cases are all sealed.
    for typed in dict.fromkeys(typed for members in header.components.values() for typed in members):
        if not match_value(typed, classes) and match_value(typed, class_texts(sealed, header).texts):
            classes.append(cell_text(typed))
    with located(header.place("components")):
        return column.astype(np.intp), Outcomes.checked(classes, header.components)


def _stated(header: Header) -> Attribute:
    return header.attributes.get(header.target, Attribute(header.target))


def _with_missing(table: Table, header: Header) -> Attribute:
    stated = _stated(header)
    values = stated.values or table.declared.get(header.target, stated).values
    return evident_missing(named_column(table, header.target), replace(stated, values=values))


def _spelled_as_gaps(table: Table, header: Header) -> tuple[str, ...]:
    """The classes that the table's own header lists, if one of those that occur reads like `NA`."""
    texts = class_texts(table, header).texts
    return () if UNKNOWN_TEXTS.isdisjoint(texts) else in_order(texts)


def _is_measurement(target: Attribute, cases: int) -> bool:
    count, numbers = len(target.values), [as_number(value) for value in target.values]
    if count <= _FEW_CLASSES or None in numbers:
        return count > max(_FEW_CLASSES, cases / 2)
    has_fractions = any((number or 0) % 1 for number in numbers)
    return has_fractions or count > cases / 10 or bool(MEASURE_NAME.search(name_words(target.name)))
