"""Numbers with decimal commas or thousands marks, rewritten with a decimal point alone."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abml.data.table import Table
from abml.errors import AbmlError, notify

TEXT = pa.large_string()

_GAPS = " '’\xa0\u202f\u2009"
_MARK_BYTES = (b",", b" ", b"'", b"\xc2", b"\xe2")
_NUMBER_FIRST = re.compile(r"[<>≤≥= ]*[+−-]?[.,]?\d")
_UNIT = r"[ \xa0\x{202f}]?[A-Za-zµμА-я%‰°/]+[²³]?(?:/[^\s,]+)?"
_MEASURE = rf"(?s)^(?P<bound>[<>≤≥]=? ?)?(?P<number>.*?\d|.*)(?P<unit>{_UNIT})?$"
_SAMPLE = 2000  # rows from which a table's decimal mark is judged


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{thousands}{_GAPS}]\d{{3}})+([{decimal}]\d+)?"
    return rf"^[+−-]?((\d+([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?|{grouped})$"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")


def holds_any(column: pa.ChunkedArray, marks: Sequence[bytes]) -> bool:
    """Whether one of these bytes is anywhere in the column: far quicker than a look at each cell."""
    contents = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(mark in content for content in contents for mark in marks)


def plain_numbers(
    columns: Mapping[str, pa.ChunkedArray], table: Table, separator: str, with_points: Container[str]
) -> dict[str, pa.ChunkedArray]:
    """`1,234` and `1.234` can be read two ways: the column decides, or else the rest of the table."""

    @cache
    def table_marks() -> str:
        chunks = [chunk for column in columns.values() for chunk in column[:_SAMPLE].chunks]
        return _Column(pa.chunked_array(chunks, TEXT)).marks

    marked = {name for name, c in columns.items() if holds_any(c, _MARK_BYTES) and _may_be_numbers(c)}
    points_in_doubt = (separator == ";" or (bool(marked) and separator != ",")) and "." not in table_marks()
    rewritten = dict(columns)
    for name, cells in columns.items():
        if name in marked or (points_in_doubt and holds_any(cells, [b"."]) and _may_be_numbers(cells)):
            column = _Column(cells)
            if column.holds_numbers():
                if name in with_points:
                    column.trust_points()
                in_doubt = column.either.any()
                marks = column.marks or (table_marks() if in_doubt else "")
                decimal = _decimal_marks(column, marks, table, name, separator) if in_doubt else ""
                rewritten[name] = column.rewritten(decimal)
    return rewritten


def _may_be_numbers(column: pa.ChunkedArray) -> bool:
    known = column[:_SAMPLE].drop_null() or column.drop_null()
    return any(map(_NUMBER_FIRST.match, known[:30].to_pylist()))


class _Column:
    """A column's distinct texts, sorted by the decimal mark under which each is a number.

    A bound or a unit, as in `<0,5` or `2,5 mg`, is set aside and put back.
    """

    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.encoded = cells.combine_chunks().dictionary_encode()
        self.bounds, self.texts, self.units = pc.extract_regex(self.encoded.dictionary, _MEASURE).flatten()
        self.point, self.comma = self.matching(_WITH_POINT), self.matching(_WITH_COMMA)
        both = self.point & self.comma
        self.either = both & self.matching("[.,]") if both.any() else both
        self.marks = "." * bool((self.point & ~both).any()) + "," * bool((self.comma & ~both).any())

    def matching(self, pattern: str) -> np.ndarray:
        return pc.match_substring_regex(self.texts, pattern).to_numpy(zero_copy_only=False)

    def holds_numbers(self) -> bool:
        """Not so for words, or for lists of codes such as `1,2` beside `1,2,4`."""
        numbers = self.point | self.comma
        if numbers.all():
            return True
        if (~numbers & self.matching(r"^\d+(,\d+){2,}$")).any():
            return False
        words = ~numbers & self.matching(r"\d|\pL{5}")
        counts = np.bincount(self.encoded.indices.drop_null().to_numpy(), minlength=len(numbers))
        return counts[numbers].sum() > counts[words].sum()

    def trust_points(self) -> None:
        settled = self.either & ~self.matching(",")
        self.comma, self.either = self.comma & ~settled, self.either & ~settled

    def first(self, chosen: np.ndarray) -> tuple[int, str]:
        position = int(chosen.argmax())
        return pc.index(self.encoded.indices, position).as_py(), self.texts[position].as_py()

    def rewritten(self, decimal: str) -> pa.ChunkedArray:
        """`decimal` holds the marks that are decimal ones in a cell that can be read either way."""
        by_comma = self.comma & ~self.point
        if decimal:
            by_comma |= self.either & (self.matching(",") if decimal == ".," else decimal == ",")
        bare = pc.replace_substring(pc.replace_substring_regex(self.texts, f"[{_GAPS}]", ""), "−", "-")
        texts = pc.if_else(self.point, pc.replace_substring(bare, ",", ""), self.texts)
        texts = pc.if_else(
            by_comma, pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", "."), texts
        )
        texts = pc.binary_join_element_wise(self.bounds, texts, self.units, pa.scalar("", TEXT))
        return pa.chunked_array([texts.take(self.encoded.indices)])


def _decimal_marks(column: _Column, marks: str, table: Table, name: str, separator: str) -> str:
    """Settle the cells that can be read either way, given the decimal marks seen elsewhere."""
    commas = column.either & column.matching(",")
    grouped = ((column.point | column.comma) & column.matching("[.,].*[.,]")).any()
    if len(marks) == 1:
        thousands = commas if marks == "." else column.either & ~commas
        if thousands.any() and not grouped:
            row, text = column.first(thousands)
            notify(
                f"{table.place(row, name)}: `{text}` is read as {text.replace(',', '').replace('.', '')}, "
                f"since other numbers have a decimal {'point' if marks == '.' else 'comma'}"
            )
        return marks
    if column.marks and not grouped:
        return ".,"  # typed by hand, now one way and now the other
    hundreds = separator == ";" and column.matching(r"^-?[1-9]\d\d$").any()
    if not (commas.any() or grouped or hundreds):
        return "."
    row, text = column.first(commas if commas.any() else column.either)
    raise AbmlError(
        f"`{text}` may be {text.replace(',', '.').rstrip('0').rstrip('.')} or "
        f"{text.replace(',', '').replace('.', '')}, and the table does not show which",
        "save it with decimal points and no thousands marks, or as an Excel workbook",
        table.place(row, name),
    )
