"""From cells of text to a table: what CSV, Excel, ARFF and .tab share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from abml.data.attributes import Attribute, in_order, match_value
from abml.data.columns import distinct_texts
from abml.data.reading.layout import BLANKS, Row, column_names, is_summary
from abml.data.reading.numbers import TEXT, holds_any, plain_numbers
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify

_BLANK_BYTES = tuple({blank.encode()[:1] for blank in BLANKS})
_DTYPE = pd.StringDtype("pyarrow")
_BATCH_CELLS = 200_000

Grid = tuple[list[pa.ChunkedArray], np.ndarray]  # the columns, and each row's line


def grid_of(rows: Iterable[Row], width: int) -> Grid:
    """Rows of one width as columns, a batch at a time to spare memory."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = iter(rows)
    while batch := list(islice(rows, max(1, _BATCH_CELLS // width))):
        lines += [row.line for row in batch]
        cells = _without_empty(pa.array([row.cells for row in batch], pa.list_(TEXT)).flatten())
        for at, chunk in enumerate(chunks):
            chunk.append(cells.take(np.arange(at, len(cells), width)))
    return [pa.chunked_array(chunk, TEXT) for chunk in chunks], np.array(lines, dtype=np.int64)


def table_of(
    grid: Grid, header: Sequence[str], path: Path, separator: str = "", with_points: Iterable[int] = ()
) -> Table:
    """Trim the cells, leave out what is no case, and write numbers one way.

    `with_points` are the columns in which a point is known to be the decimal mark.
    """
    cells, lines = grid
    names, columns = column_names(header), {}
    for name, given, column in zip(names, header, map(_trimmed, cells), strict=True):
        if given.strip(BLANKS) or column.null_count < len(column):
            columns[name] = column
    keep = _cases(columns, lines, path)
    if not keep.any():
        raise AbmlError("the table has column names but no cases", "it needs a row for each case")
    if not keep.all():
        columns, lines = {name: column.filter(keep) for name, column in columns.items()}, lines[keep]
    columns = plain_numbers(
        columns, Table(pd.DataFrame(), path, lines), separator, {names[at] for at in with_points}
    )
    arrays = {name: pd.arrays.ArrowStringArray(column) for name, column in columns.items()}
    return Table(pd.DataFrame(arrays, copy=False), path, lines)


def with_declared(table: Table, attributes: Iterable[Attribute]) -> Table:
    """Add what the file says of its columns. A list of values that lacks some is not believed."""
    declared = {}
    for attribute in attributes:
        if attribute.name not in table.frame:
            continue
        if attribute.values:
            texts = distinct_texts(table.frame[attribute.name])[1]
            listed = dict.fromkeys(attribute.values)
            if unlisted := [f"`{text}`" for text in texts if match_value(text, listed) is None]:
                notify(
                    f"{table.source}, column `{attribute.name}`: the file's list of values lacks "
                    f"{listing(unlisted, 4)}, so the values are taken from the cases"
                )
                listed = {}
            attribute = replace(attribute, values=in_order(listed))
        declared[attribute.name] = attribute
    return replace(table, declared=declared)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    loose = holds_any(column, _BLANK_BYTES) and any(map(_may_end_in_blanks, column.chunks))
    return _without_empty(pc.utf8_trim(column, BLANKS)) if loose else column


def _may_end_in_blanks(cells: pa.Array) -> bool:
    """A look at each cell's first and last byte, since spaces between words are common and trimming is slow."""
    _, offsets, content = cells.buffers()
    if not content:
        return False
    starts = np.frombuffer(offsets, np.int64, len(cells) + 1, cells.offset * 8)
    letters = np.frombuffer(content, np.int8)  # signed, so that all beyond ASCII is below a space
    return any(
        (letters.take(edges, mode="clip") <= ord(" ")).any() for edges in (starts[:-1], starts[1:] - 1)
    )


def _without_empty(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    lengths = pc.binary_length(cells)
    if pc.min(lengths).as_py() != 0:
        return cells
    return pc.if_else(lengths.cast(pa.bool_()), cells, pa.scalar(None, TEXT))


def _cases(columns: Mapping[str, pa.ChunkedArray], lines: np.ndarray, path: Path) -> np.ndarray:
    """Which rows are cases: not empty ones, repeats of the header, or totals at the foot."""

    def row_at(at: int) -> Row:
        return Row(lines[at], [column[at].as_py() or "" for column in columns.values()])

    keep = np.ones(len(lines), bool)
    if all(column.null_count for column in columns.values()):
        keep[:] = False
        for column in columns.values():
            keep |= column.is_valid().to_numpy()
    repeats = keep.copy()
    for name, column in list(columns.items())[::-1][:3]:
        if repeats.any():
            repeats &= pc.equal(column, pa.scalar(name, TEXT)).fill_null(False).to_numpy()
    if repeats.any() and len(columns) > 1:
        notify(f"{path}, row {listing(lines[repeats])}: the column names again, so it is left out")
        keep &= ~repeats
    for at in np.flatnonzero(keep)[:-10:-1].tolist():
        if not is_summary(row := row_at(at)):
            break
        notify(f"{path}, row {row.line}: `{row.filled[0]}` sums up the table, so it is left out")
        keep[at] = False
    return keep
