"""What calamine leaves undone in a zipped workbook: cells far out, and OpenDocument's merged cells."""

import io
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from abml.data.table import MAX_BYTES, check_size
from abml.errors import AbmlError, listing, notify

DAMAGE = (BadZipFile, zlib.error, ElementTree.ParseError, EOFError, OSError, RuntimeError)

_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>.*?</\1>', re.S)
# The count of a run of a thousand or more empty rows.
_ODS_GAP = re.compile(
    rb'(?<=rows-repeated=")\d{4,}(?="[^>]*>(?:<table:table-cell[^>]*/>)*</table:table-row>)'
)
_ROW_GAP, _COLUMN_GAP, _MOST_STRAYS = 1000, 100, 20
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def without_strays(content: bytes, path: Path) -> bytes:
    """Calamine holds every empty cell up to the last full one, so one cell far out can take gigabytes."""
    with ZipFile(io.BytesIO(content)) as archive, ZipFile(copy := io.BytesIO(), "w") as written:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise AbmlError(f"unpacked, the workbook is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB")
        for name in archive.namelist():
            part = _ODS_GAP.sub(b"1", archive.read(name)) if name == "content.xml" else archive.read(name)
            written.writestr(name, _near_cells(part, path) if name.startswith("xl/worksheets/") else part)
    return copy.getvalue()


def _near_cells(sheet: bytes, path: Path) -> bytes:
    places = [(cell[2], int(cell[3])) for cell in _CELL.finditer(sheet)]
    column_of = {name: sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name in dict(places)}
    height, width = _extent({row for _, row in places}, _ROW_GAP), _extent({*column_of.values()}, _COLUMN_GAP)
    check_size(height, width)
    if not (strays := [(name, row) for name, row in places if row > height or column_of[name] > width]):
        return sheet
    names = listing(f"{name.decode()}{row}" for name, row in strays)
    if len(strays) > _MOST_STRAYS:
        raise AbmlError(f"the cells {names} lie far from the table", "delete them, or close the gap")
    notify(f"{path}, cell {names}: far from the table, so it is left out")
    return _CELL.sub(lambda cell: b"" if (cell[2], int(cell[3])) in strays else cell[0], sheet)


def _extent(places: set[int], gap: int) -> int:
    """The last place before the first gap of this size."""
    ordered = sorted(places) or [0]
    return next((near for near, far in pairwise(ordered) if far - near > gap), ordered[-1])


def ods_merges(content: bytes, name: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The first and last cell of each merged range of a sheet, as calamine gives them for Excel."""
    with ZipFile(io.BytesIO(content)) as archive:
        document = archive.read("content.xml")
    if b"number-rows-spanned" not in document:
        return
    sheets = ElementTree.fromstring(document).iter(f"{_ODS}table")
    top = 0
    for row in next(s for s in sheets if s.get(f"{_ODS}name") == name).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if (down := _count(cell, "rows-spanned")) > 1:
                yield (top, left), (top + down - 1, left + _count(cell, "columns-spanned") - 1)
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1)) or 1
