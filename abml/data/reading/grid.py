"""From cells of text to a table: what CSV, Excel, ARFF and .tab share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from abml.data.attributes import Attribute, in_order, match_value
from abml.data.distinct import distinct_texts
from abml.data.reading import orange
from abml.data.reading.layout import BLANKS, Row, SheetHeader, column_names, is_summary
from abml.data.reading.numbers import TEXT, Columns, holds_any, plain_numbers
from abml.data.table import Table
from abml.errors import listing, notify

_BATCH_CELLS = 200_000

Grid = tuple[list[pa.ChunkedArray], np.ndarray]  # the columns, and each row's line


def grid_of(rows: Iterable[Row], width: int) -> Grid:
    """Rows of one width as columns, a batch at a time to spare memory."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = iter(rows)
    while batch := list(islice(rows, max(1, _BATCH_CELLS // width))):
        lines += [row.line for row in batch]
        cells = _unknown_at(pa.array([row.cells for row in batch], pa.list_(TEXT)).flatten(), [""])
        for at, chunk in enumerate(chunks):
            chunk.append(cells.take(np.arange(at, len(cells), width)))
    return [pa.chunked_array(chunk, TEXT) for chunk in chunks], np.array(lines, dtype=np.int64)


def table_of(grid: Grid, header: SheetHeader, path: Path, separator: str = "") -> Table:
    """Trim a sheet's cells, leave out what is no case, and write numbers one way."""
    cells, lines = grid
    names, columns = column_names(header.names), {}
    for name, given, column in zip(names, header.names, cells, strict=True):
        if holds_any(column, BLANKS):
            column = _unknown_at(pc.utf8_trim(column, BLANKS), [""])
        if given or column.null_count < len(column):
            columns[name] = column
    keep = reduce(pc.or_, (column.is_valid() for column in columns.values())).to_numpy()
    repeats = _repeated_headers(columns, lines, path)
    keep = keep & ~repeats
    if header.described or path.suffix.lower() == ".tab":
        columns = {name: _unknown_at(column, orange.UNKNOWN_MARKS) for name, column in columns.items()}
    else:
        keep[_totals(columns, np.flatnonzero(keep), lines, path)] = False
    table = Table(pd.DataFrame(), path, lines[keep], row_numbers=np.cumsum(~repeats)[keep])
    if not keep.all():
        columns = {name: column.filter(keep) for name, column in columns.items()}
    columns = plain_numbers(columns, table, separator)
    return with_declared(replace(table, frame=pa.table(columns).to_pandas()), header.described)


def with_declared(table: Table, attributes: Iterable[Attribute]) -> Table:
    """Add what the file says of its columns. A list of values that lacks some is not believed."""
    declared = {}
    for attribute in attributes:
        if attribute.values:
            texts = distinct_texts(table.frame[attribute.name]).texts
            listed = dict.fromkeys(attribute.values)
            if unlisted := [f"`{text}`" for text in texts if match_value(text, listed) is None]:
                cause = f"the file's list of values lacks {listing(unlisted, 4)}"
                place = table.column_place(attribute.name)
                notify(f"{place}: {cause}, so the values are taken from the cases")
                listed = {}
            attribute = replace(attribute, values=in_order(listed))
        declared[attribute.name] = attribute
    return replace(table, declared=declared)


def _unknown_at(cells: pa.Array | pa.ChunkedArray, marks: Sequence[str]) -> pa.Array | pa.ChunkedArray:
    marked = pc.is_in(cells, pa.array(marks, TEXT))
    return pc.if_else(marked, pa.scalar(None, TEXT), cells) if pc.any(marked).as_py() else cells


def _repeated_headers(columns: Columns, lines: np.ndarray, path: Path) -> np.ndarray:
    repeats = np.full(len(lines), len(columns) > 1)
    for name in list(columns)[-3:]:
        repeats &= pc.equal(columns[name], pa.scalar(name, TEXT)).fill_null(False).to_numpy()
    if repeats.any():
        notify(f"{path}, row {listing(lines[repeats])}: the column names again, so it is left out")
    return repeats


def _totals(columns: Columns, rows: np.ndarray, lines: np.ndarray, path: Path) -> list[int]:
    """Those of the last rows that sum up the table. A whole row may instead be of a category `total`."""
    totals, first = [], next(iter(columns.values()))
    for at in rows[:-10:-1].tolist():
        row = Row(lines[at], [column[at].as_py() or "" for column in columns.values()])
        if not is_summary(row) or (all(row.cells) and pc.sum(pc.equal(first, first[at])).as_py() > 1):
            break
        notify(f"{path}, row {row.line}: `{row.filled[0]}` sums up the table, so it is left out")
        totals.append(at)
    return totals
