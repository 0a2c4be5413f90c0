"""Giving a table's columns their types."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, as_number, cell_text, in_order
from abml.data.cases import Cases
from abml.data.distinct import Texts, distinct_texts, empty_cells
from abml.data.missing_codes import coded_categories, placeholders
from abml.data.numeric import LONG, clean_numbers, numbers_among_words, with_evident_gaps, with_stated_gaps
from abml.data.spellings import is_tick, literal_keys, matched_values, value_keys
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify, suggestion
from abml.progress import tracked

Typed = tuple[Attribute, np.ndarray]
_DIGIT = re.compile("[0-9]")
_PLAIN_TYPES = frozenset({np.dtype(float), np.dtype(np.int64)})


def infer_cases(
    table: Table,
    declared: Mapping[str, Attribute] = {},
    without: Iterable[str] = (),
    literal: Container[str] = (),
) -> Cases:
    """Type every column but those in `without`; what is not declared is inferred."""
    left_out, frame = set(without), table.frame
    attributes, columns, plain = {}, {}, _plain_numbers(frame)
    for name in tracked(frame.columns.tolist(), "Typing the columns"):
        given = declared.get(name) or table.declared.get(name)
        if name in left_out or (given and given.kind == "ignore"):
            continue
        stated = given or Attribute(name, "number" if name in plain else None)
        if name in literal:
            stated = replace(stated, literal=True)
        if given is None and name in plain:
            attributes[name], columns[name] = _number(table, stated, plain[name], not stated.literal)
        else:
            attributes[name], columns[name] = type_column(table, stated)
        report_gaps(table, stated, attributes[name])
    return Cases(attributes, columns, frame.index)


def _plain_numbers(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The finite numeric columns of a short table in one step, since pandas is slow to hand out each."""
    if len(frame) >= LONG:
        return {}
    dtypes = enumerate(frame.dtypes.tolist())
    positions = [at for at, dtype in dtypes if dtype.kind in "fi" and dtype in _PLAIN_TYPES]
    if len(positions) < (4 if len(positions) == frame.shape[1] else 10):  # picking some out has its own cost
        return {}
    block = frame if len(positions) == frame.shape[1] else frame.take(positions, axis=1)
    numbers = np.ascontiguousarray(block.to_numpy(float).T)
    return {} if np.isinf(numbers).any() else dict(zip(block.columns.tolist(), numbers, strict=True))


def type_column(table: Table, stated: Attribute) -> Typed:
    """Unless it is literal, the reading allows for missing codes, bounds, units, tick boxes and spellings."""
    cells = table.frame[stated.name]
    if stated.kind is None and (stated.values or isinstance(cells.dtype, pd.CategoricalDtype)):
        stated = _as_categories(cells, stated)
    may_be_number, seek_gaps = stated.kind in (None, "number"), not stated.literal and stated.missing is None
    if may_be_number and (numbers := clean_numbers(table, cells)) is not None:
        return _number(table, stated, numbers, seek_gaps)
    column = distinct_texts(cells, stated)
    if seek_gaps:
        stated, column = _without(stated, column, placeholders(column.texts))
    if stated.kind == "number" or not column.texts or _DIGIT.search("".join(column.texts)):
        if may_be_number and (found := numbers_among_words(table, stated, column)):
            return _number(table, *found, seek_gaps)
        if seek_gaps:
            stated, column = _without(stated, column, coded_categories(column.texts))
    only_ticks = column.texts and all(map(is_tick, [*column.texts, *stated.values]))
    if only_ticks and not stated.literal and stated.empty is None and empty_cells(cells).any():
        blank = "0" if as_number(column.texts[0]) is not None else "no"
        stated = replace(stated, empty=blank, values=stated.values and (blank, *stated.values))
    column = with_empty_filled(cells, stated, column)
    if stated.values:
        return stated, _listed_positions(table, stated, column)
    return _categories(table, stated, column)


def evident_missing(cells: pd.Series, stated: Attribute) -> Attribute:
    """With the missing codes of a column of categories, unless they are stated."""
    if stated.missing is not None:
        return stated
    column = distinct_texts(cells, stated)
    stated, column = _without(stated, column, placeholders(column.texts))
    return _without(stated, column, coded_categories(column.texts))[0]


def with_empty_filled(cells: pd.Series, stated: Attribute, column: Texts) -> Texts:
    if stated.empty is None or stated.empty in UNKNOWN_TEXTS:
        return column
    return column.filled(empty_cells(cells), stated.empty)


def report_gaps(table: Table, stated: Attribute, inferred: Attribute) -> None:
    place = table.column_place(stated.name)
    if inferred.missing != stated.missing:
        codes = listing(f"`{code}`" for code in inferred.missing or ())
        notify(f"{place}: {codes} counts as a missing code; in a study, `missing: []` undoes that")
    if inferred.empty != stated.empty:
        notify(f"{place}: a tick box, so an empty cell is a no; in a study, `empty: '?'` undoes that")


def _number(table: Table, stated: Attribute, numbers: np.ndarray, seek_gaps: bool) -> Typed:
    if seek_gaps:
        stated = with_evident_gaps(table, stated, numbers)
    attribute = stated if stated.kind == "number" else replace(stated, kind="number")
    return attribute, with_stated_gaps(table, stated.name, stated, numbers)


def _without(stated: Attribute, column: Texts, codes: list[str]) -> tuple[Attribute, Texts]:
    codes = [code for code in codes if code not in stated.values]
    if not codes:
        return stated, column
    return replace(stated, missing=(*(stated.missing or ()), *codes)), column.without(codes)


def _as_categories(cells: pd.Series, stated: Attribute) -> Attribute:
    if stated.values or not cells.dtype.ordered:
        return replace(stated, kind="category")
    return replace(stated, kind="ordinal", values=tuple(map(cell_text, cells.dtype.categories)))


def _categories(table: Table, stated: Attribute, column: Texts) -> Typed:
    """The column's categories in order, each under its commonest spelling."""
    codes, texts = column
    keys = literal_keys(texts) if stated.literal else value_keys(texts)
    spellings = defaultdict(list)
    for position, key in enumerate(keys):
        spellings[key].append(position)
    for key, positions in spellings.items():
        if len(positions) > 1:
            positions.sort(key=lambda position: (-np.count_nonzero(codes == position), texts[position]))
            if len(forms := dict.fromkeys(f"`{texts[position]}`" for position in positions)) > 1:
                fix = "to keep them apart, list them under the attribute's `values`"
                notify(f"{table.column_place(stated.name)}: {listing(forms)} count as one value; {fix}")
        if key.endswith(".") and (twin := spellings.get(key[:-1])):
            place = table.place(int(np.argmax(codes == positions[0])), stated.name)
            notify(f"{place}: `{texts[positions[0]]}` and `{texts[twin[0]]}` count as two values")
    values = in_order([texts[positions[0]] for positions in spellings.values()])
    if stated.kind == "ordinal" and any(as_number(value) is None for value in values):
        raise AbmlError(f"the order of `{stated.name}` is not known", "list its `values`, lowest first")
    attribute = replace(stated, kind=stated.kind or "category", values=values)
    return attribute, as_positions(codes, [texts[spellings[key][0]] for key in keys], attribute)


def _listed_positions(table: Table, attribute: Attribute, column: Texts) -> np.ndarray:
    found = matched_values(column.texts, dict.fromkeys(attribute.values))
    if None in found:
        row = int(np.argmax(column.codes == found.index(None)))
        word = column.texts[found.index(None)]
        fix = suggestion(word, attribute.values).rstrip("?") + ", or add it to the attribute's `values`"
        raise AbmlError(f"`{word}` is not among the listed values", fix, table.place(row, attribute.name))
    return as_positions(column.codes, found, attribute)


def as_positions(codes: np.ndarray, values: Iterable[str | None], attribute: Attribute) -> np.ndarray:
    """The typed column, given the value that each code stands for."""
    position_of: dict[str | None, int] = {value: at for at, value in enumerate(attribute.values)}
    return np.array([*(position_of.get(value, np.nan) for value in values), np.nan], dtype=np.float32)[codes]
