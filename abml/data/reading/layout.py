"""Where the cases are in a sheet: titles, the header, units and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import NamedTuple

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, cell_text
from abml.errors import AbmlError, notify

HEAD_ROWS = 50  # the header is looked for among these
BLANKS = " \t\n\0\xa0\u2007\u202f\u3000\u200b\ufeff\x1a"

_FEW_CASES = 5  # among fewer, a word that stands only once may well be a value
_NUMERIC = re.compile(r"[+−-]?[.,]?\d[\d.,' \xa0\u202f]*([eE][+-]?\d+)?")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|count|skupaj|summe|gesamt):?", re.I)
_BRACKETED = re.compile(r"[(\[].*[)\]]|-")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def texts(self) -> list[str]:
        return [cell.strip(BLANKS) for cell in self.cells]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))


class SheetHeader(NamedTuple):
    names: Sequence[str]
    last_line: int  # of the last row that is not yet a case
    described: Sequence[Attribute] = ()  # by Orange


def is_numeric(text: str) -> bool:
    return _NUMERIC.fullmatch(text) is not None


def find_header(head: list[Row], path: Path) -> SheetHeader:
    rows = [row for row in head if row.filled]
    if not rows:
        raise AbmlError("the file is empty", "it needs a row of column names, then a row for each case")
    widths = sorted(len(row.filled) for row in rows[-20:])
    width, header, below = widths[len(widths) * 3 // 4], rows[0], rows[1:]
    names, source = header.texts, ""
    while below and _is_above_header(Row(header.line, names), below, width):
        above, header, below = header, below[0], below[1:]
        grouped = above.line + 1 == header.line and any(above.texts[1:])
        names = _completed(header.texts, above.texts) if grouped else header.texts
        source = f"row {header.line}" if names == header.texts else f"rows {above.line} and {header.line}"
    if source:
        notify(f"{path}: the column names are taken from {source}; what is above is left out")
    if below and _holds_units(below[0], below[1:]):
        notify(f"{path}, row {below[0].line}: this looks like a row of units, not a case, so it is left out")
        return SheetHeader(names, below[0].line)
    return SheetHeader(names, header.line)


def _completed(names: list[str], above: list[str]) -> list[str]:
    """A missing name is the one above it, and a repeated name is led by that of its group."""
    completed, group, counts = [], "", Counter(names)
    for name, upper in zip(names, chain(above, repeat("")), strict=False):
        group = upper or group
        completed.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or upper)
    return completed


def _is_above_header(row: Row, below: list[Row], width: int) -> bool:
    """A title, a comment, or the names of groups of columns."""
    filled, comment = row.filled, row.filled[0].startswith("#")
    if _groups_columns(row, below[0], below[1:]):
        return True
    if len(filled) >= width:
        return comment and len(row.cells) != len(below[-1].cells) and _names(below[0], width)
    if len(filled) == 1 and row.texts[0]:
        return True
    return (len(filled) * 2 <= width > 2 or comment) and any(_names(other, width - 1) for other in below)


def _groups_columns(row: Row, under: Row, below: list[Row]) -> bool:
    """Whether a cell spans columns that the next row names, with words that no case has."""
    neighbours = zip(pairwise(row.texts), under.texts[1:], strict=False)
    spanned = [name for (left, cell), name in neighbours if cell in ("", left)]
    if not any(spanned) or any(map(is_numeric, under.filled)):
        return False
    cases = [case.texts for case in below if case.cells != under.cells]
    if any(name and name == cell for case in cases for name, cell in zip(under.texts, case, strict=False)):
        return False
    return len(cases) >= _FEW_CASES or _words_over_numbers(under, below)


def _names(row: Row, least: int) -> bool:
    filled = row.filled
    return len(set(filled)) >= max(least, len(filled) - 1) and sum(map(is_numeric, filled)) * 4 < len(filled)


def _number_columns(rows: list[Row]) -> set[int]:
    columns = (set(texts) - UNKNOWN_TEXTS for texts in zip(*(row.texts for row in rows[:10]), strict=False))
    return {at for at, texts in enumerate(columns) if texts and all(map(is_numeric, texts))}


def _words_over_numbers(row: Row, below: list[Row]) -> bool:
    known = {at for at, text in enumerate(row.texts) if text not in UNKNOWN_TEXTS}
    return not any(map(is_numeric, row.filled)) and bool(known & _number_columns(below))


def _holds_units(row: Row, below: list[Row]) -> bool:
    """Words over the columns of numbers, and next to nothing over the others."""
    if len(row.cells) < 2 or not _words_over_numbers(row, below):
        return False
    numbers = _number_columns(below)
    return all(at in numbers or not text or _BRACKETED.fullmatch(text) for at, text in enumerate(row.texts))


def is_summary(row: Row) -> bool:
    """`Total` or the like, then only numbers and gaps."""
    label, *rest = row.filled
    gaps = len(rest) + 1 < len(row.cells) or label.lower().startswith(("total", "grand"))
    return bool(_SUMMARY.fullmatch(label)) and gaps and all(map(is_numeric, rest))


def column_names(header: Sequence[str]) -> list[str]:
    """Trimmed and unique; a column without a name is called after its place."""
    names = [cell_text(cell.strip(BLANKS)) for cell in header]
    places: dict[str, int] = {}
    for place, name in enumerate(names, 1):
        if name and places.setdefault(name, place) != place:
            fix = "is the row of column names missing?" if is_numeric(name) else "rename one of them"
            raise AbmlError(f"columns {places[name]} and {place} are both called `{name}`", fix)
    made = (f"column_{place}" for place in range(1, len(names) + 1))
    return [name or (f"{own}_" if own in places else own) for name, own in zip(names, made, strict=True)]
