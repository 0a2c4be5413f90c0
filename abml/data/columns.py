"""Giving a table's columns their types."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from abml.data.attributes import (
    UNKNOWN_TEXTS,
    Attribute,
    as_number,
    cell_text,
    in_order,
    match,
    match_value,
    text_key,
)
from abml.data.cases import Cases
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify, suggestion

STRAY_SHARE = 0.2  # a column of numbers may hold this share of words, or a single one
_MOST_GRADES = 10  # with more distinct numbers than this, a column is no list of codes
_GRADE = re.compile(r"none|\d[a-d+]", re.I)
_WHOLE = re.compile(r"(-?\d+)\.0+")
_PLAIN_TYPES = frozenset({np.dtype(float), np.dtype(np.int64)})
_LONG = 2000  # rows from which a column is first tried as clean numbers


def infer_cases(table: Table, declared: Mapping[str, Attribute] = {}, without: Iterable[str] = ()) -> Cases:
    """Type every column but those in `without`; what is not declared is inferred."""
    left_out, frame = set(without), table.frame
    attributes, columns, plain = {}, {}, _plain_numbers(frame)
    for name in frame.columns.tolist():
        stated = declared.get(name) or table.declared.get(name)
        if name in left_out or (stated and stated.kind == "ignore"):
            continue
        if stated is None and name in plain:
            attributes[name], columns[name] = Attribute(name, "number"), plain[name]
        else:
            attributes[name], columns[name] = type_column(table, frame[name], stated or Attribute(name))
    return Cases(attributes, columns, frame.index)


def _plain_numbers(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The finite numeric columns of a short table in one step, since pandas is slow to hand out each."""
    if len(frame) >= _LONG:
        return {}
    positions = [at for at, dtype in enumerate(frame.dtypes.tolist()) if dtype in _PLAIN_TYPES]
    if len(positions) < 4:
        return {}
    block = frame if len(positions) == frame.shape[1] else frame.take(positions, axis=1)
    numbers = np.ascontiguousarray(block.to_numpy(float).T)
    return {} if np.isinf(numbers).any() else dict(zip(block.columns.tolist(), numbers, strict=True))


def conform_cases(table: Table, attributes: Iterable[Attribute]) -> Cases:
    """Type new cases as known attributes. Columns are found by name; an unseen category is unknown."""
    wanted = {attribute.name: attribute for attribute in attributes}
    found = {name: match(name, table.frame.columns) for name in wanted}
    if absent := [name for name, column in found.items() if column is None]:
        hint = suggestion(absent[0], [c for c in table.frame.columns if c not in found.values()])
        raise AbmlError(
            f"no column {listing(f'`{name}`' for name in absent)}, which the rules need",
            hint if hint.startswith("did") else "add it, with empty cells where it is unknown",
            table.source,
        )
    columns = {
        name: type_column(table, table.frame[found[name]], attribute, new_cases=True)[1]
        for name, attribute in wanted.items()
    }
    return Cases(wanted, columns, table.frame.index)


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the distinct known texts (-1 where unknown), and those texts."""
    try:
        codes, uniques = cells.array.factorize()
    except TypeError:  # cells such as lists cannot be hashed
        codes, uniques = cells.map(str, na_action="ignore").array.factorize()
    texts = [cell_text(cell) for cell in np.asarray(uniques).tolist()]
    if not UNKNOWN_TEXTS.isdisjoint(texts):
        known = np.array([text not in UNKNOWN_TEXTS for text in texts])
        codes = np.append(np.where(known, known.cumsum() - 1, -1), -1)[codes]
        texts = [text for text in texts if text not in UNKNOWN_TEXTS]
    return codes, texts


def type_column(
    table: Table, cells: pd.Series, stated: Attribute, new_cases: bool = False
) -> tuple[Attribute, np.ndarray]:
    if stated.kind is None and (stated.values or isinstance(cells.dtype, pd.CategoricalDtype)):
        stated = _as_categories(cells, stated)
    may_be_number = stated.kind in (None, "number")
    if may_be_number and (numbers := _clean_numbers(table, cells)) is not None:
        return replace(stated, kind="number"), numbers
    codes, texts = distinct_texts(cells)
    if may_be_number:
        numbers = _numbers_among_words(table, stated, codes, texts)
        if numbers is not None:
            return replace(stated, kind="number"), numbers
    if not (stated.values or new_cases):
        stated = replace(stated, kind=stated.kind or "category", values=_values(table, stated, codes, texts))
    return stated, _positions(table, stated, codes, texts, new_cases)


def _as_categories(cells: pd.Series, stated: Attribute) -> Attribute:
    if stated.values or not cells.dtype.ordered:
        return replace(stated, kind="category")
    return replace(stated, kind="ordinal", values=tuple(map(cell_text, cells.dtype.categories)))


def _clean_numbers(table: Table, cells: pd.Series) -> np.ndarray | None:
    """The column as floats where that needs no look at single cells."""
    if cells.dtype.kind in "fiu":
        plain = isinstance(cells.dtype, np.dtype)
        numbers = np.asarray(cells.values, float) if plain else cells.to_numpy(float, na_value=np.nan)
        if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
            numbers = _as_written(numbers)
        if np.isinf(numbers).any():
            place = table.place(int(np.isinf(numbers).argmax()), str(cells.name))
            raise AbmlError("the number is infinite", "correct it, or leave it unknown", place)
        return numbers
    if len(cells) < _LONG or not isinstance(cells.dtype, pd.StringDtype):
        return None
    try:
        cells.iloc[:50].astype("float64[pyarrow]")  # a failing cast costs as much as a whole one
        numbers = cells.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _as_written(numbers: np.ndarray) -> np.ndarray:
    """Single-precision 30.3 is 30.299999237060547 as a double; rules should see what the user sees."""
    return pa.array(numbers.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()


def _numbers_among_words(
    table: Table, stated: Attribute, codes: np.ndarray, texts: list[str]
) -> np.ndarray | None:
    """The column as floats, with stray words reported and unknown; None if it holds categories."""
    parsed = [as_number(text) for text in texts]
    if stated.kind is None and parsed and parsed.count(None) == len(parsed):
        return None
    numbers = np.array([*parsed, None], dtype=float)[codes]
    if None not in parsed:
        return numbers
    strays = np.flatnonzero(np.isnan(numbers) & (codes >= 0))
    words = [text for text, number in zip(texts, parsed, strict=True) if number is None]
    known, numerals = int(np.count_nonzero(codes >= 0)), len(texts) - len(words)
    if stated.kind is None and not _are_strays(words, len(strays), numerals, known):
        return None
    place, word = table.place(strays[0], stated.name), texts[codes[strays[0]]]
    if len(strays) * 2 > known and len(words) > numerals:
        raise AbmlError(f"`{word}` is not a number", "correct the cells, or the attribute's kind", place)
    others = [f"`{texts[codes[row]]}` in {table.place(row).rpartition(', ')[2]}" for row in strays[1:6]]
    also = f", as do {listing(others)}" if others else ""
    more = f" and {len(strays) - 6} more" if len(strays) > 6 else ""
    notify(f"{place}: `{word}` is not a number, so it counts as unknown{also}{more}")
    return numbers


def _are_strays(words: list[str], cells: int, numerals: int, known: int) -> bool:
    """Whether the words, which fill so many cells, are slips among numbers and not categories like them."""
    if numerals > _MOST_GRADES:  # a measurement, however often it says `not done`
        return cells <= STRAY_SHARE * known or len(words) * 2 <= numerals
    if all(map(_GRADE.fullmatch, words)) and (cells > 1 or words[0].isalpha()):
        return False
    return cells <= max(1, STRAY_SHARE * known) and cells * 2 < known


def _values(table: Table, stated: Attribute, codes: np.ndarray, texts: list[str]) -> tuple[str, ...]:
    """The column's categories in order, each under its commonest spelling."""
    spellings = defaultdict(list)
    for position, text in enumerate(texts):
        whole = text.endswith("0") and _WHOLE.fullmatch(text)
        spellings[whole[1] if whole else text_key(text)].append(position)
    values = []
    for positions in spellings.values():
        if len(positions) > 1:
            positions.sort(key=lambda position: (-np.count_nonzero(codes == position), texts[position]))
            if len(forms := dict.fromkeys(f"`{texts[position]}`" for position in positions)) > 1:
                notify(
                    f"{table.source}, column `{stated.name}`: {listing(forms)} count as one value; "
                    "to keep them apart, list them under the attribute's `values`"
                )
        values.append(texts[positions[0]])
    for key, positions in spellings.items():
        if key.endswith(".") and (twin := spellings.get(key[:-1])):
            place = table.place(int(np.argmax(codes == positions[0])), stated.name)
            notify(f"{place}: `{texts[positions[0]]}` and `{texts[twin[0]]}` count as two values")
    if stated.kind == "ordinal" and any(as_number(value) is None for value in values):
        raise AbmlError(f"the order of `{stated.name}` is not known", "list its `values`, lowest first")
    return in_order(values)


def _positions(
    table: Table, attribute: Attribute, codes: np.ndarray, texts: list[str], new_cases: bool
) -> np.ndarray:
    position_of = {value: position for position, value in enumerate(attribute.values)}
    found = [match_value(text, position_of) for text in texts]
    if unseen := [position for position, value in enumerate(found) if value is None]:
        rows = np.flatnonzero(np.isin(codes, unseen))
        place, word = table.place(rows[0], attribute.name), texts[codes[rows[0]]]
        if not new_cases:
            fix = suggestion(word, attribute.values).rstrip("?") + ", or add it to the attribute's `values`"
            raise AbmlError(f"`{word}` is not among the listed values", fix, place)
        words = listing(f"`{texts[position]}`" for position in unseen)
        notify(
            f"{place}: {words} was not seen in learning, so it counts as unknown (rows affected: {len(rows)})"
        )
    positions = [np.nan if value is None else position_of[value] for value in found]
    return np.array([*positions, np.nan], dtype=np.float32)[codes]
