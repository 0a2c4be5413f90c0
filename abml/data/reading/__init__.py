"""The one path from a file to a table."""

from pathlib import Path

from abml.data.reading.limits import MAX_BYTES
from abml.data.table import Table
from abml.data.text import decode, read_bytes
from abml.errors import AbmlError, located

_NOT_TABLES = {
    b"\x1f\x8b": ("this file is compressed", "unpack it first"),
    b"%PDF": ("this is a PDF, not a table", "export the table as CSV or Excel"),
    b"\x89PNG": ("this is a picture, not a table", "export the table as CSV or Excel"),
    b"SQLite format": ("this is a database, not a table", "export the table as CSV"),
    b"<stata_dta>": ("Stata files are not read", "export the table as CSV or Excel"),
}


def read_table(path: Path | str) -> Table:
    """Read CSV and its kin, Excel, Parquet, SPSS, ARFF or Orange's .tab, known by what the file holds."""
    path = Path(path)
    content = read_bytes(path, MAX_BYTES)
    with located(str(path)):
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from abml.data.reading.excel import read_excel

            return read_excel(content, path)
        if content.startswith((b"$FL2", b"$FL3")):
            from abml.data.reading.spss import read_spss

            return read_spss(path)
        if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or path.suffix.lower() == ".parquet"):
            from abml.data.reading.parquet import read_parquet

            return read_parquet(content, path)
        for start, complaint in _NOT_TABLES.items():
            if content.startswith(start):
                raise AbmlError(*complaint)

        from abml.data.reading.arff import is_arff, read_arff
        from abml.data.reading.delimited import read_delimited

        text = decode(content, path)
        del content
        if text.count("\0", 0, 1000) > len(text[:1000]) // 4:
            raise AbmlError(
                "this is not a table in a known format or encoding", "save it as UTF-8 CSV or Excel"
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return read_arff(text, path) if is_arff(text, path) else read_delimited(text, path)
