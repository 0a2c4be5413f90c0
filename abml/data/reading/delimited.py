"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from abml.data.reading.grid import Grid, grid_of, table_of
from abml.data.reading.layout import HEAD_ROWS, Row, SheetHeader, find_header
from abml.data.reading.numbers import TEXT
from abml.data.reading.orange import orange_header
from abml.data.table import Table, check_size
from abml.errors import AbmlError, counted, listing, notify

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_QUOTED = re.compile(r'(?<![^\n\t;|, ])"(?:[^"]|"")*+"')
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_SAMPLE = 20_000  # characters from which the separator is judged


def read_delimited(text: str, path: Path) -> Table:
    line_count = text.count("\n") + (0 if text.endswith("\n") else 1)
    check_size(line_count, 1)
    head_lines = list(islice(_lines(text), HEAD_ROWS))
    if stated := _SEPARATOR_LINE.match(text):
        head_lines[0] = "\n"
    separator = stated[1] if stated else _separator("".join(head_lines)[:_SAMPLE])
    head = list(_rows(head_lines, separator, path, strict=False))
    check_size(1, max((len(row.cells) for row in head), default=0))
    header = orange_header(head) or find_header(head, path)
    skipped = next((row.line - 1 for row in head if row.line > header.last_line), len(head_lines))
    if line_count > skipped == len(head_lines):
        raise AbmlError("no case follows the column names", "look for a quote mark that is never closed")
    start, width = sum(map(len, islice(_lines(text), skipped))), len(header.names)
    check_size(line_count - skipped, width)
    grid = _regular_grid(text, start, separator, width, np.arange(skipped, line_count) + 1)
    if grid is None:
        rows = _rows(_lines(text, start), separator, path, skipped)
        grid = grid_of(_even(rows, header, separator, path), width)
    return table_of(grid, header, path, separator)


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
            if strict and after > line + 1 and max(c.count(separator) for c in cells) >= len(cells) - 1 > 0:
                notify(f"{path}, row {line}: quote marks join lines {line} to {after - 1} into one case")
            yield Row(line, cells)
            line = after
    except csv.Error as error:
        fix = 'close it where its cell ends, or write one inside a cell as ""'
        cause = f"a quote mark is not closed, or a cell is too long ({error})"
        raise AbmlError(cause, fix, f"{path}, row {line}") from None


def _separator(head: str) -> str:
    """The sniffer is slow to load, so it is asked only where there is a choice."""
    lines = [line for line in _QUOTED.sub("x", head).split("\n") if line.strip()]
    marks = [mark for mark in "\t;|," if sum(mark in line for line in lines) * 2 >= len(lines)]
    if not marks:
        return " " if all(" " in line.strip() for line in lines) else ","
    if len(marks) == 1:
        return marks[0]
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(lines).replace("\0", ""), marks)
    return (dialect and dialect.delimiter) or marks[0]


def _regular_grid(text: str, start: int, separator: str, width: int, lines: np.ndarray) -> Grid | None:
    """The quick way, for a file in which each line is one whole row or blank; None for any other."""
    quoted, last_line = '"' in text, text[text.rfind("\n", 0, -1) + 1 :]
    # Arrow would keep the quotes in `a, "b"`, and would close one that the last line leaves open.
    loose_quotes = quoted and (f'{separator} "' in text or last_line.count('"') % 2 == 1)
    if separator == " " or not separator.isascii() or loose_quotes:
        return None
    names, block = [str(at) for at in range(width)], max(1 << 20, width << 12)
    content = pa.py_buffer(text.encode())[len(text[:start].encode()) :]
    reading = arrow_csv.ReadOptions(column_names=names, block_size=block, use_threads=len(text) > block)
    parsing = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted)
    converting = arrow_csv.ConvertOptions(null_values=[""], strings_can_be_null=True, check_utf8=False)
    converting.column_types = dict.fromkeys(names, TEXT)
    try:
        cells = arrow_csv.read_csv(content, reading, parsing, converting)
    except pa.ArrowInvalid:
        return None
    if len(cells) < len(lines):
        lines = lines[[line != b"\n" for line in io.BytesIO(content)]]
    return (cells.columns, lines) if len(cells) == len(lines) else None


def _even(rows: Iterable[Row], header: SheetHeader, separator: str, path: Path) -> Iterator[Row]:
    """Rows as wide as the header. One whose cells may have shifted is a mistake."""
    # A row may stop short of last columns that have no name, or that Orange marks as notes.
    used = [a.kind != "ignore" for a in header.described] or list(map(bool, header.names))
    width, needed = len(used), max((at for at, is_used in enumerate(used, 1) if is_used), default=1)
    notes: list[Row] = []
    overlong: list[int] = []
    count = 0
    for row in rows:
        length = len(row.cells)
        if length != width and not row.filled:
            if length > 1:
                yield Row(row.line, [""] * width)
            continue
        if length < needed and (length == 1 or row.cells[0].startswith("#")):
            notes.append(row)
            continue
        if notes and row.filled and (wrong := [n for n in notes if not n.cells[0].startswith("#")]):
            raise _uneven(wrong[0], width, separator, path)
        if length < needed or (length > width and any(row.texts[width:])):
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
        notify(f"{path}, row {listing(overlong)}: more cells than column names; the extra ones are empty")


def _uneven(row: Row, width: int, separator: str, path: Path) -> AbmlError:
    mark = {"\t": "a tab", " ": "a space"}.get(separator, f"`{separator}`")
    more, fewer = f"put quotes around a cell that holds {mark}", f"add {mark} for each empty cell"
    cause = f"the header has {counted(width, 'cell')} and this row has {len(row.cells)}"
    return AbmlError(cause, more if len(row.cells) > width else fewer, f"{path}, row {row.line}")
