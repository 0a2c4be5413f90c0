"""CSV and its kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from abml.data.reading import orange
from abml.data.reading.grid import Grid, grid_of, table_of, with_declared
from abml.data.reading.layout import BLANKS, HEAD_ROWS, Row, find_header
from abml.data.reading.limits import check_size
from abml.data.reading.numbers import TEXT
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify

_SEPARATORS = "\t;|,"  # the comma last, since it also stands inside numbers and names
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)


def read_delimited(text: str, path: Path) -> Table:
    check_size(line_count := text.count("\n") + (not text.endswith("\n")), 1)
    stated = _SEPARATOR_LINE.match(text)
    head_lines = list(islice(_lines(text), HEAD_ROWS))
    if stated:
        head_lines[0] = "\n"
    separator = stated[1] if stated else _separator(head_lines, path)
    head = list(_rows(head_lines, separator, path, strict=False))
    check_size(1, max((len(row.cells) for row in head), default=0))
    described = orange.described_columns(head)
    header, last = (head[0], head[2].line) if described else find_header(head, path)
    following = [row for row in head if row.line > last]
    skipped = following[0].line - 1 if following else len(head_lines)
    if not following and line_count > skipped:
        raise AbmlError("no case follows the column names", "look for a quote mark that is never closed")
    start = sum(map(len, islice(_lines(text), skipped)))
    names = list(header.cells)
    check_size(line_count - skipped, len(names))
    grid = _regular_grid(text, start, separator, len(names), range(skipped + 1, line_count + 1))
    if grid is None:
        needed = orange.needed_cells(described) if described else len(names)
        rows = _rows(_lines(text, start), separator, path, skipped)
        grid = grid_of(_even(rows, names, needed, separator, path), len(names))
    return with_declared(table_of(grid, names, path, separator), described)


def _lines(text: str, start: int = 0) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text, start))


def _rows(
    lines: Iterable[str], separator: str, path: Path, skipped: int = 0, strict: bool = True
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            after = skipped + reader.line_num + 1
            if strict and after > line + 1 and _swallows_rows(cells, separator):
                notify(f"{path}, row {line}: quote marks join lines {line} to {after - 1} into one case")
            yield Row(line, cells)
            line = after
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
        else:
            cause = "a quote mark is not closed where its cell ends"
        fix = 'close the quote mark, or write one inside a cell as ""'
        raise AbmlError(cause, fix, f"{path}, row {line}") from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    return any("\n" in cell and cell.count(separator) >= max(len(cells) - 1, 1) for cell in cells)


def _separator(lines: list[str], path: Path) -> str:
    """The one under which the largest share of rows have the same number of cells."""

    def agreement(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0
        widths = Counter(len(row.cells) for row in _rows(lines, separator, path, strict=False) if row.cells)
        return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.5 and agreement(" ") == 1:
        return " "
    return best if scores[best] else ","


def _regular_grid(text: str, start: int, separator: str, width: int, lines: range) -> Grid | None:
    """The quick way, for a file in which each line is one whole row; None for any other."""
    quoted = '"' in text
    if separator == " " or not separator.isascii() or (quoted and _has_loose_quotes(text, separator)):
        return None
    names, block = [str(at) for at in range(width)], max(1 << 20, width << 12)
    content = pa.py_buffer(text.encode())[len(text[:start].encode()) :]
    try:
        cells = arrow_csv.read_csv(
            content,
            arrow_csv.ReadOptions(column_names=names, block_size=block, use_threads=len(text) > block),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return (cells.columns, np.arange(lines.start, lines.stop)) if len(cells) == len(lines) else None


def _has_loose_quotes(text: str, separator: str) -> bool:
    """Arrow would keep the quotes in `a, "b"`, and would close one that the last line leaves open."""
    return f'{separator} "' in text or text[text.rfind("\n", 0, -1) + 1 :].count('"') % 2 == 1


def _even(rows: Iterable[Row], names: list[str], needed: int, separator: str, path: Path) -> Iterator[Row]:
    """Rows as wide as the header. One whose cells may have shifted is a mistake."""
    width = len(names)
    while needed > 1 and not names[needed - 1].strip(BLANKS):
        needed -= 1
    notes: list[Row] = []
    overlong: list[int] = []
    count = 0
    for row in rows:
        length = len(row.cells)
        if length != width and not row.filled:
            continue
        if length < needed and (length == 1 or row.cells[0].startswith("#")):
            notes.append(row)
            continue
        if notes and row.filled and (wrong := [n for n in notes if not n.cells[0].startswith("#")]):
            raise _uneven(wrong[0], width, separator, path)
        if length < needed or (length > width and Row(0, row.cells[width:]).filled):
            raise _uneven(row, width, separator, path)
        if length > width:
            overlong.append(row.line)
        count += 1
        yield row if length == width else Row(row.line, [*row.cells, *[""] * (width - length)][:width])
    if notes and not count:
        raise _uneven(notes[0], width, separator, path)
    if notes:
        notify(f"{path}, row {listing(note.line for note in notes)}: a note, not a case, so it is left out")
    if 0 < len(overlong) < count:
        notify(
            f"{path}, row {listing(overlong)}: more cells than column names; the extra ones are empty and "
            "are left out, so check that the others stand in the right columns"
        )


def _uneven(row: Row, width: int, separator: str, path: Path) -> AbmlError:
    mark = {"\t": "a tab", " ": "a space"}.get(separator, f"`{separator}`")
    fix = (
        f"put quotes around a cell that holds {mark}, or name the extra column"
        if len(row.cells) > width
        else f"add {mark} for each empty cell"
    )
    cause = f"the header has {width} cell{'s' * (width != 1)} and this row has {len(row.cells)}"
    return AbmlError(cause, fix, f"{path}, row {row.line}")
