"""Numbers with decimal commas or thousands marks, rewritten with a decimal point alone."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import pyarrow as pa

from abml.data.table import Table
from abml.errors import AbmlError, notify

TEXT = pa.large_string()

_GAPS = " '’\xa0\u202f\u2009"
_PLAIN = {".": str.maketrans("−", "-", f"{_GAPS},"), ",": str.maketrans("−,", "-.", f"{_GAPS}.")}
_UNIT = r"[ \xa0\u202f]?[A-Za-zµμА-я%‰°/]+[²³]?(?:/[^\s,]+)?"
_SAMPLE = 2000  # rows from which a table's decimal mark is judged


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    """A number, perhaps with a bound before it and a unit after it."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+(?:[{decimal}]\d+)?"
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"([<>≤≥]=? ?|)([+−-]?(?:{plain}|{grouped}))({_UNIT}|)")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
Columns = dict[str, pa.ChunkedArray]
# A text with a decimal point alone, by each decimal mark under which it is a number.
Readings = dict[str, str]


def holds_any(column: pa.ChunkedArray, marks: str) -> bool:
    """Whether one of these may be anywhere in the column: far quicker than a look at each cell."""
    contents = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(mark.encode()[:1] in content for content in contents for mark in marks)


def plain_numbers(columns: Columns, table: Table, separator: str) -> Columns:
    """`1,234` and `1.234` can be read two ways: the column decides, or else the rest of the table."""

    @cache
    def table_marks() -> set[str]:
        samples = (column[:_SAMPLE] for column in columns.values() if holds_any(column, ".,"))
        return _marks(_readings(text) for cells in samples for text in cells.drop_null().unique().to_pylist())

    has_commas = separator != "," and any(holds_any(column, ",") for column in columns.values())
    points_in_doubt = (separator == ";" or has_commas) and "." not in table_marks()
    rewritten = dict(columns)
    for name, cells in columns.items():
        is_marked = holds_any(cells, f",−{_GAPS}." if points_in_doubt else f",−{_GAPS}")
        if not (is_marked and any(map(_readings, cells.drop_null()[:30].to_pylist()))):
            continue
        encoded = cells.combine_chunks().dictionary_encode()
        readings = {text: _readings(text) for text in encoded.dictionary.to_pylist()}
        if not _holds_numbers(readings, cells):
            continue
        texts = {text: next(iter(found.values()), text) for text, found in readings.items()}
        if either := [text for text, found in readings.items() if len(set(found.values())) > 1]:
            first = next((text for text in either if "," in text), either[0])
            place = table.place(cells.index(first).as_py(), name)
            marks = _marks(readings.values()) or table_marks()
            mark = _decimal_mark(first, readings, marks, separator, place)
            texts |= {text: readings[text][mark or ("," if "," in text else ".")] for text in either}
        rewritten[name] = pa.chunked_array([pa.array(texts.values(), TEXT).take(encoded.indices)])
    return rewritten


def _readings(text: str) -> Readings:
    found = {mark: pattern.fullmatch(text) for mark, pattern in _PATTERNS.items()}
    return {mark: m[1] + m[2].translate(_PLAIN[mark]) + m[3] for mark, m in found.items() if m}


def _marks(readings: Iterable[Readings]) -> set[str]:
    """The decimal marks of the numbers that can be read only one way."""
    return {mark for found in readings if len(found) == 1 for mark in found}


def _holds_numbers(readings: Mapping[str, Readings], cells: pa.ChunkedArray) -> bool:
    """Not so for words, or for lists of codes such as `1,2` beside `1,2,4`."""
    words = {text for text, found in readings.items() if not found and re.search(r"\d|[^\W\d_]{5}", text)}
    if any(re.fullmatch(r"\d+(,\d+){2,}", word) for word in words):
        return False
    sample = cells.drop_null()[:_SAMPLE].to_pylist()
    return sum(bool(readings[text]) for text in sample) > sum(text in words for text in sample)


def _decimal_mark(
    text: str, readings: Mapping[str, Readings], marks: set[str], separator: str, place: str
) -> str:
    """For `text` and others that can be read either way; empty where each one's own mark is a decimal one."""
    grouped = any(found and re.search("[.,].*[.,]", other) for other, found in readings.items())
    if len(marks) == 1:
        (mark,) = marks
        if mark not in text and not grouped:
            number, name = readings[text][mark], "point" if mark == "." else "comma"
            notify(f"{place}: `{text}` is read as {number}, since other numbers have a decimal {name}")
        return mark
    hundreds = separator == ";" and any(re.fullmatch(r"-?[1-9]\d\d", other) for other in readings)
    is_by_hand = bool(_marks(readings.values()))  # now one mark, and now the other
    if not grouped and (is_by_hand or not ("," in text or hundreds)):
        return ""
    small, large = sorted(readings[text].values(), key=len, reverse=True)
    cause = f"`{text}` may be {small.rstrip('0').rstrip('.')} or {large}, and the table does not show which"
    fix = "save it with decimal points and no thousands marks, or as an Excel workbook"
    raise AbmlError(cause, fix, place)
