"""Parquet, as pandas reads it."""

import io
from pathlib import Path

import pandas as pd
import pyarrow as pa

from abml.data.reading.layout import column_names
from abml.data.table import Table, check_size
from abml.errors import AbmlError


def read_parquet(content: bytes, path: Path) -> Table:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(io.BytesIO(content))
        check_size(about.num_rows, about.num_columns)
        frame = pd.read_parquet(io.BytesIO(content), dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise AbmlError(f"cannot read it as Parquet ({error})", "export it again") from None
    if frame.index.name not in frame and (frame.index.name or not isinstance(frame.index, pd.RangeIndex)):
        frame = pd.concat([frame, frame.index.to_frame().set_axis(frame.index.names, axis=1)], axis=1)
    names = column_names(["" if pd.isna(name) else str(name) for name in frame])
    return Table(frame.set_axis(names, axis=1).reset_index(drop=True), path)
