"""What calamine leaves undone in a zipped workbook: cells far out, and OpenDocument's merged cells."""

import io
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from abml.data.reading.limits import MAX_BYTES, check_size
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
    rows, letters = set(), set()
    for cell in _CELL.finditer(sheet):
        letters.add(cell[2])
        rows.add(cell[3])
    columns = {name: int(sum((c - 64) * 26**at for at, c in enumerate(name[::-1]))) for name in letters}
    height, width = _extent(set(map(int, rows)), _ROW_GAP), _extent(set(columns.values()), _COLUMN_GAP)
    check_size(height, width)
    if all(int(row) <= height for row in rows) and all(column <= width for column in columns.values()):
        return sheet
    strays = [cell for cell in _CELL.finditer(sheet) if int(cell[3]) > height or columns[cell[2]] > width]
    places = listing((cell[2] + cell[3]).decode() for cell in strays)
    if len(strays) > _MOST_STRAYS:
        raise AbmlError(f"the cells {places} lie far from the table", "delete them, or close the gap")
    notify(f"{path}, cell {places}: far from the table, so it is left out")
    for cell in strays:
        sheet = sheet.replace(cell[0], b"")
    return sheet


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
