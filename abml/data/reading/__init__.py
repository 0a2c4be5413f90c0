"""The one path from a file to a table."""

import re
import unicodedata
from pathlib import Path

from abml.data.reading.arff import is_arff, read_arff
from abml.data.reading.delimited import read_delimited
from abml.data.reading.excel import read_excel
from abml.data.reading.labelled import read_labelled
from abml.data.reading.parquet import read_parquet
from abml.data.table import MAX_BYTES, Table
from abml.data.text import decode, read_bytes
from abml.errors import AbmlError, located
from abml.progress import doing

_OTHER_FILES = {b"\x1f\x8b": "compressed", b"%PDF": "a PDF", b"\x89PNG": "a picture", b"SQLite": "a database"}
# Stata before 13 opens with its version, its byte order and a 1.
_SPSS_OR_STATA = re.compile(rb"\$FL[23]|<stata_dta>|[f-s][\x01\x02]\x01")


def read_table(path: Path | str) -> Table:
    """Read CSV and its kin, Excel, Parquet, SPSS, Stata, ARFF or Orange's .tab, known by what the file holds."""
    with located(str(path)), doing(f"Reading {Path(path).name}"):
        table = _read(read_bytes(Path(path), MAX_BYTES), Path(path))
        if table.frame.empty:
            raise AbmlError("the table has column names but no cases", "it needs a row for each case")
    return table


def _read(content: bytes, path: Path) -> Table:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_excel(content, path)
    if _SPSS_OR_STATA.match(content):
        return read_labelled(path, spss=content.startswith(b"$"))
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or path.suffix.lower() == ".parquet"):
        return read_parquet(content, path)
    for start, kind in _OTHER_FILES.items():
        if content.startswith(start):
            raise AbmlError(f"this file is {kind}, not a table", "save the table as CSV or Excel")
    text = unicodedata.normalize("NFC", decode(content, path))  # macOS writes an accent apart
    del content
    if text.count("\0", 0, 1000) > len(text[:1000]) // 4:
        raise AbmlError("this is no table in a known format or encoding", "save it as UTF-8 CSV or Excel")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return read_arff(text, path) if is_arff(text, path) else read_delimited(text, path)
