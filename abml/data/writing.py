"""CSV that is safe to open in a spreadsheet or to print in a terminal."""

import re
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from abml.data.attributes import as_number

_BATCH = 100_000
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SIGNS = "=+@＝＋－＠"
_FORMULA = re.compile(rf"\s*[{_SIGNS}-]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell there, whatever the quotes.
_AFTER_SEMICOLON = re.compile(rf";(?=[\s\"]*[{_SIGNS}-])")
_PLAIN = r"^[0-9A-Za-z_][0-9A-Za-z_. +-]*$"


def write_csv(frame: pd.DataFrame, stream: TextIO) -> None:
    """Write the columns, without the index. Unknown cells are empty."""
    stream.write(",".join(_field(str(name)) for name in frame.columns) + "\n")
    for start in range(0, len(frame) if frame.shape[1] else 0, _BATCH):
        fields = [_fields(cells) for _, cells in frame.iloc[start : start + _BATCH].items()]
        rows = pc.binary_join_element_wise(*fields, ",", null_handling="replace")
        stream.write("\n".join(rows.to_pylist()) + "\n")


def _fields(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind in "fiub":
        return pa.array(cells, from_pandas=True).cast(pa.string())
    codes, distinct = cells.array.factorize()
    texts = pa.array(pd.array(distinct, dtype="string[pyarrow]")).cast(pa.string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    awkward = pc.invert(pc.match_substring_regex(texts, _PLAIN))
    safe = pa.array([_field(text) for text in texts.filter(awkward).to_pylist()], pa.string())
    return pc.replace_with_mask(texts, awkward, safe).take(pa.array(codes, mask=np.less(codes, 0)))


def _field(text: str) -> str:
    text = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
    if _FORMULA.match(text) and as_number(text) is None:
        text = "'" + text
    text = _AFTER_SEMICOLON.sub(";'", text)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"') else text
