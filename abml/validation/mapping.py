"""A map from another hospital's columns, values and units to a model's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abml.data.attributes import (
    Attribute,
    as_number,
    cell_text,
    find,
    find_value,
    match,
    match_value,
    number_text,
)
from abml.data.distinct import distinct_texts, factorized
from abml.data.numeric import clean_numbers, with_evident_gaps, with_stated_gaps
from abml.data.quantities import read_quantities
from abml.data.table import Table
from abml.data.text import read_text
from abml.errors import AbmlError, did_you_mean, located, located_at, notify
from abml.rules.model import Model
from abml.study.file.document import MAX_STUDY_BYTES, Fields, Part, Text, from_python, parse_document
from abml.study.file.keys import converted, key, pairs, read

GAP = "?"
_MIRRORED = str.maketrans("<>≤≥", "><≥≤")


def _number(part: Part) -> float:
    """Such as 0.4536 or 5/9."""
    above, _, below = converted(part, str, "the number").replace("−", "-").partition("/")
    top, bottom = as_number(above.strip()), as_number(below.strip() or "1")
    if top is None or not bottom:
        raise AbmlError(f"`{part}` is not a number", "write it as 0.45 or 5/9")
    return top / bottom


def _values(part: Part) -> dict[str, str]:
    return {theirs: converted(ours, str, theirs) for theirs, ours in pairs(part, "values").items()}


@dataclass(frozen=True)
class Source:
    """Where a table keeps one of the model's columns, and how it writes it."""

    column: str = key("from", default="")
    values: Mapping[str, str] = key(reader=_values, default_factory=dict)  # the table's to the model's
    times: float = key(reader=_number, default=1.0)
    plus: float = key(reader=_number, default=0.0)
    absent: bool = field(default=False)  # it was not recorded

    @property
    def converts(self) -> bool:
        return (self.times, self.plus) != (1, 0)

    def conversion(self, numbers: np.ndarray) -> np.ndarray:
        """To twelve digits, or 0.1 × 3 would pass a threshold of 0.3."""
        exact = numbers * self.times + self.plus
        size = np.nan_to_num(np.abs(numbers * self.times) + abs(self.plus)).clip(1e-200, 1e200)
        scale = 10.0 ** (11 - np.floor(np.log10(size)))
        return np.round(exact * scale) / scale


ColumnMap = dict[str, Source]  # by the model's name
MapLike = str | os.PathLike[str] | Mapping[str, Any]


def wanted_columns(model: Model) -> dict[str, Attribute]:
    """The classes, and the findings that the rules need."""
    return {model.target: Attribute(model.target, "category", model.classes)} | {
        a.name: a for a in model.inputs
    }


def read_map(given: MapLike | None, model: Model) -> ColumnMap:
    """From a YAML file, or from a mapping of the same shape."""
    if given is None or isinstance(given, Mapping):
        document = from_python(given or {})
    else:
        text = read_text(Path(given), MAX_STUDY_BYTES)
        if not any(line.partition("#")[0].strip() for line in text.splitlines()):
            raise AbmlError("the map is empty", "start one with --write-map", str(given))
        document = parse_document(text, str(given))
    if not isinstance(document, Fields):
        raise AbmlError("this is not a map", "write lines such as `age: {from: Alter}`", document.place)
    wanted, found = wanted_columns(model), ColumnMap()
    for typed, part in document.items():
        with located(typed.place):
            source = Source(part) if isinstance(part, Text) else read(Source, part, f"`{typed}`")
            if (name := match(typed, wanted)) is None:
                hint = did_you_mean(typed, wanted, "the model's name comes first, and the table's after it")
                notify(
                    f"{typed.place or 'the map'}: the rules do not read `{typed}`, so it is skipped; {hint}"
                )
            elif name in found:
                raise AbmlError(f"{name} is mapped twice", "keep one")
            else:
                found[name] = _checked(source, wanted[name])
    return found


def _checked(source: Source, attribute: Attribute) -> Source:
    if source.absent and source != Source(absent=True):
        raise AbmlError(
            f"{attribute.name} is `absent`, and yet has a column or values", "keep one or the other"
        )
    if source.converts and (attribute.kind != "number" or not source.times):
        raise AbmlError("`times` and `plus` are for numbers, and `times` cannot be 0", "use `values`")
    values = {}
    for theirs, ours in source.values.items():
        with located_at(theirs):
            if not ours:
                fix = f"give the model's value, '{GAP}' for unknown, or `{theirs}` again to keep it"
                raise AbmlError(f"`{theirs}` is mapped to nothing", fix)
            if attribute.kind == "number" and ours != GAP and as_number(ours) is None:
                raise AbmlError(f"`{ours}` is not a number", f"give one, or '{GAP}' for unknown")
            is_free = attribute.kind == "number" or match(ours, (GAP, theirs))
            values[theirs] = ours if is_free else find_value(ours, attribute)
    return replace(source, values=values)


def mapped(table: Table, columns: ColumnMap) -> Table:
    """With each mapped column under the model's name, in its values and units. The others stay."""
    made = {
        name: _column(table, source) for name, source in columns.items() if source.column or source.absent
    }
    hidden = [column for column in table.frame.columns if match(column, made)]
    frame = pd.concat([table.frame.drop(columns=hidden), pd.DataFrame(made, table.frame.index)], axis=1)
    return replace(table, frame=frame)


def with_columns(columns: ColumnMap, table: Table) -> ColumnMap:
    """With each column named as the table has it."""
    found = {}
    for name, source in columns.items():
        with located(table.source), located_at(source.column):
            column = find(source.column, table.frame.columns, "column") if source.column else None
        found[name] = replace(
            source, column=column or ("" if source.absent else match(name, table.frame.columns) or "")
        )
    return found


def _column(table: Table, source: Source) -> pd.Series:
    if source.absent:
        return pd.Series(GAP, table.frame.index)
    cells = table.frame[source.column]
    if source.values:
        codes, uniques = factorized(cells)
        texts = [*map(cell_text, uniques), ""]
        renamed = [
            text if (at := match_value(text, source.values)) is None else source.values[at] for text in texts
        ]
        cells = pd.Series(np.array(renamed, dtype=object)[codes], cells.index, "str", cells.name)
    return _converted(table, cells, source) if source.converts else cells


def _converted(table: Table, cells: pd.Series, source: Source) -> pd.Series:
    """A missing code is found before it is multiplied. A bound keeps its sign, and a word stays to be doubted."""
    numbers, others = clean_numbers(table, cells), None
    if numbers is None:
        codes, texts = column = distinct_texts(cells)
        parsed = np.array([*read_quantities(texts, column.counts)[0], None], dtype=float)
        numbers, words = parsed[codes], []
        for text, number in zip(texts, source.conversion(parsed), strict=False):
            bound = text[0] if text[0] in "<>≤≥" else ""
            bound = bound.translate(_MIRRORED) if source.times < 0 else bound
            words.append(text if np.isnan(number) else bound + number_text(number))
        others = np.array([*words, None], dtype=object)[codes]
    stated = Attribute(source.column, "number", empty=GAP)
    inferred = with_evident_gaps(table, stated, numbers)
    known = with_stated_gaps(table, source.column, inferred, numbers)
    if inferred.missing:
        notify(
            f"{table.column_place(source.column)}: `{'`, `'.join(inferred.missing)}` counts as a missing code"
        )
    if others is None:
        return pd.Series(source.conversion(known), cells.index)
    return pd.Series(np.where(np.isnan(known) & ~np.isnan(numbers), GAP, others), cells.index, "str")
