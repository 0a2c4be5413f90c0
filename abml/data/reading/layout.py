"""Where the cases are in a sheet: titles, the header, units and totals."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from abml.data.attributes import UNKNOWN_TEXTS, cell_text
from abml.errors import AbmlError, notify

HEAD_ROWS = 50  # the header is looked for among these
BLANKS = " \t\n\0\xa0\u2007\u202f\u3000\u200b\ufeff\x1a"

_NUMERIC = re.compile(r"[+−-]?[.,]?\d[\d.,' \xa0\u202f]*([eE][+-]?\d+)?")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|count|skupaj|summe|gesamt):?", re.I)
_BRACKETED = re.compile(r"[(\[].*[)\]]|-")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip(BLANKS))]


def is_numeric(text: str) -> bool:
    return _NUMERIC.fullmatch(text) is not None


def find_header(head: list[Row], path: Path) -> tuple[Row, int]:
    """The row of column names, and the line of the last row that is not yet a case."""
    rows = [row for row in head if any(cell.strip(BLANKS) for cell in row.cells)]
    if not rows:
        raise AbmlError("the file is empty", "it needs a row of column names, then a row for each case")
    widths = sorted(len(row.filled) for row in rows[-20:])
    width, at = widths[len(widths) * 3 // 4], 0
    while at + 1 < len(rows) and _is_above_header(rows[at], rows[at + 1 :], width):
        at += 1
    header, below = rows[at], rows[at + 1 :]
    if at:
        notify(f"{path}: the column names are taken from row {header.line}; what is above it is left out")
    if below and _holds_units(below[0], below[1:]):
        notify(f"{path}, row {below[0].line}: this looks like a row of units, not a case, so it is left out")
        return header, below[0].line
    return header, header.line


def _is_above_header(row: Row, below: list[Row], width: int) -> bool:
    """A title, a comment, or the names of groups of columns."""
    filled = row.filled
    if len(filled) >= width:
        return (
            filled[0].startswith("#") and len(row.cells) != len(below[-1].cells) and _names(below[0], width)
        )
    if len(filled) == 1 and row.cells[0].strip(BLANKS):
        return True
    sparse = len(filled) * 2 <= width > 2 or filled[0].startswith("#")
    if sparse and any(_names(other, width - 1) for other in below):
        return True
    return _names(below[0], width) and _words_over_numbers(below[0], below[1:]) and "" in row.cells[1:]


def _names(row: Row, least: int) -> bool:
    filled = row.filled
    return len(set(filled)) >= max(least, len(filled) - 1) and sum(map(is_numeric, filled)) * 4 < len(filled)


def _number_columns(rows: list[Row]) -> set[int]:
    columns = zip(*(row.cells for row in rows[:10]), strict=False)
    known = (
        [text for cell in cells if (text := cell.strip(BLANKS)) not in UNKNOWN_TEXTS] for cells in columns
    )
    return {at for at, texts in enumerate(known) if texts and all(map(is_numeric, texts))}


def _words_over_numbers(row: Row, below: list[Row]) -> bool:
    if any(map(is_numeric, row.filled)):
        return False
    return any(
        row.cells[at].strip(BLANKS) not in UNKNOWN_TEXTS
        for at in _number_columns(below)
        if at < len(row.cells)
    )


def _holds_units(row: Row, below: list[Row]) -> bool:
    """Words over the columns of numbers, and next to nothing over the others."""
    if len(row.cells) < 2 or not _words_over_numbers(row, below):
        return False
    numbers = _number_columns(below)
    others = [cell.strip(BLANKS) for at, cell in enumerate(row.cells) if at not in numbers]
    return all(not text or _BRACKETED.fullmatch(text) for text in others)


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
            headless = "; is the row of column names missing?" if is_numeric(name) else ""
            raise AbmlError(
                f"columns {places[name]} and {place} are both called `{name}`",
                f"rename one of them{headless}",
            )
    for place, name in enumerate(names, 1):
        if not name:
            made = f"column_{place}"
            while made in places:
                made += "_"
            names[place - 1] = made
    return names
