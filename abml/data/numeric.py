"""A column as numbers."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from abml.data.attributes import Attribute, as_number
from abml.data.distinct import Texts, empty_cells
from abml.data.missing_codes import coded_numbers
from abml.data.quantities import read_quantities
from abml.data.ranges import ends
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify

LONG = 2000  # rows from which a column is first tried as clean numbers
_STRAY_SHARE = 0.2  # a column of numbers may hold this share of words, or a single one
_MOST_GRADES = 10  # with more distinct numbers than this, a column is no list of codes
_GRADE = re.compile(r"none|\d[a-d+]", re.I)


def clean_numbers(table: Table, cells: pd.Series) -> np.ndarray | None:
    """The column as floats where that needs no look at single cells."""
    if cells.dtype.kind in "fiu":
        plain = isinstance(cells.dtype, np.dtype)
        numbers = np.asarray(cells.values, float) if plain else cells.to_numpy(float, na_value=np.nan)
        if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
            numbers = _as_shown(numbers)
        if np.isinf(numbers).any():
            place = table.place(int(np.isinf(numbers).argmax()), str(cells.name))
            raise AbmlError("the number is infinite", "correct it, or leave it unknown", place)
        return numbers
    if len(cells) < LONG or not isinstance(cells.dtype, pd.StringDtype):
        return None
    try:
        cells.iloc[:50].astype("float64[pyarrow]")  # a failing cast costs as much as a whole one
        numbers = cells.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _as_shown(numbers: np.ndarray) -> np.ndarray:
    """Single-precision 30.3 is 30.299999237060547 as a double; rules should see what the user sees."""
    return pa.array(numbers.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()


def numbers_among_words(
    table: Table, stated: Attribute, column: Texts
) -> tuple[Attribute, np.ndarray] | None:
    """The column as floats, with stray words reported and unknown; None if it holds categories."""
    codes, texts = column
    plain = parsed = [as_number(text) for text in texts]
    if None in plain and not stated.literal:
        parsed, suffix = read_quantities(texts, column.counts)
        stated = replace(stated, unit=stated.unit or suffix, suffix=suffix)
    numbers = np.array([*parsed, None], dtype=float)[codes]
    if None in parsed:
        strays = np.flatnonzero(np.isnan(numbers) & (codes >= 0))
        words = [text for text, number in zip(texts, parsed, strict=True) if number is None]
        known, numerals = int(np.count_nonzero(codes >= 0)), len(texts) - len(words)
        if stated.kind is None and not (numerals and _are_strays(words, len(strays), numerals, known)):
            return None
        if len(strays) * 2 > known and len(words) > numerals:
            place, word = table.place(strays[0], stated.name), texts[codes[strays[0]]]
            raise AbmlError(f"`{word}` is not a number", "correct the cells, or the attribute's kind", place)
        report_strays(table, stated.name, column, strays)
    if stated.kind is None and parsed != plain:
        text, number = next((t, new) for t, old, new in zip(texts, plain, parsed, strict=True) if old != new)
        notify(f"{table.column_place(stated.name)}: cells such as `{text}` are read as numbers ({number:g})")
    return stated, numbers


def report_strays(table: Table, name: str, column: Texts, strays: np.ndarray) -> None:
    codes, texts = column
    others = [f"`{texts[codes[row]]}` in {table.place(row).rpartition(', ')[2]}" for row in strays[1:6]]
    also = f", as do {listing(others)}" if others else ""
    more = f" and {len(strays) - 6} more" if len(strays) > 6 else ""
    word = texts[codes[strays[0]]]
    notify(f"{table.place(strays[0], name)}: `{word}` is not a number, so it counts as unknown{also}{more}")


def _are_strays(words: list[str], cells: int, numerals: int, known: int) -> bool:
    """Whether the words, which fill so many cells, are slips among numbers and not categories like them."""
    if numerals > _MOST_GRADES:  # a measurement, however often it says `not done`
        return cells <= _STRAY_SHARE * known or len(words) * 2 <= numerals
    if all(map(_GRADE.fullmatch, words)) and (cells > 1 or words[0].isalpha()):
        return False
    return cells <= max(1, _STRAY_SHARE * known) and cells * 2 < known


def with_evident_gaps(table: Table, stated: Attribute, numbers: np.ndarray) -> Attribute:
    """Add to what is stated: codes such as 999, and that a box is 0 where it is not 1."""
    lowest_and_highest = ends(numbers)
    if stated.empty is None and lowest_and_highest == (1, 1) and empty_cells(table.frame[stated.name]).any():
        return replace(stated, empty="0")
    if codes := coded_numbers(numbers, lowest_and_highest):
        return replace(stated, missing=(*(stated.missing or ()), *codes))
    return stated


def with_stated_gaps(table: Table, column: str, stated: Attribute, numbers: np.ndarray) -> np.ndarray:
    """Unknown where a missing code stands, and filled where an empty cell has a meaning."""
    if codes := [number for text in stated.missing or () if (number := as_number(text)) is not None]:
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
    if stated.empty and (filling := as_number(stated.empty)) is not None:
        numbers = np.where(empty_cells(table.frame[column]), filling, numbers)
    return numbers
