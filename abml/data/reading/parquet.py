"""Parquet."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from abml.data.reading.layout import column_names
from abml.data.reading.limits import check_has_cases, check_size
from abml.data.reading.numbers import TEXT
from abml.data.table import Table
from abml.errors import AbmlError


def read_parquet(content: bytes, path: Path) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        stored = file.read()
    except (pa.ArrowException, OSError) as error:
        raise AbmlError(f"cannot read it as Parquet ({error})", "export it again") from None
    check_has_cases(len(stored))
    # An index that counts in steps is stored only as a remark, which pandas reads.
    index = stored.select([]).to_pandas().index
    if index.name is not None and str(index.name) not in stored.column_names:
        stored = stored.append_column(str(index.name), pa.array(index))
    # pandas stores an index without a name under a made-up one.
    names = column_names(["" if name.startswith("__index_level_") else name for name in stored.column_names])
    return Table(pd.DataFrame(dict(zip(names, map(_cells, stored.columns), strict=True)), copy=False), path)


def _cells(column: pa.ChunkedArray) -> pd.Series:
    """Numbers and ordered categories keep their type; all else is text, as in a CSV file."""
    kind = column.type
    if pa.types.is_floating(kind) or (pa.types.is_dictionary(kind) and kind.ordered):
        return column.to_pandas()
    if pa.types.is_integer(kind) and not column.null_count:  # with gaps, long ids would be rounded
        return column.to_pandas()
    try:
        texts = column.cast(TEXT)
    except pa.ArrowException:  # lists, records and bytes
        texts = pa.chunked_array([[None if cell is None else str(cell) for cell in column.to_pylist()]], TEXT)
    return pd.Series(pd.arrays.ArrowStringArray(texts))
