"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from abml.data.attributes import number_text
from abml.data.reading.grid import grid_of, table_of
from abml.data.reading.layout import HEAD_ROWS, Row, find_header
from abml.data.reading.limits import MAX_BYTES, check_size
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify

_ORDINARY = SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet
_EXTENT = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


def read_excel(content: bytes, path: Path) -> Table:
    merges = b"opendocument" not in content[:200]  # calamine cannot tell those of an .ods
    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content)
        sheet = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), merges, path)
    except PasswordError:
        raise AbmlError("the workbook has a password", "save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise AbmlError(f"cannot read it as a workbook ({error})", "save it again as .xlsx or CSV") from None
    check_size(sheet.total_height, sheet.total_width)
    cells = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right < len(cells[0]):  # a cell merged down a column holds for each of its rows
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    head = [Row(line, [_text(cell) for cell in row]) for line, row in enumerate(cells[:HEAD_ROWS], 1)]
    header, last = find_header(head, path)
    rows = (Row(line, [_text(cell) for cell in row]) for line, row in enumerate(cells[last:], last + 1))
    typed = [
        at for at, column in enumerate(zip(*cells[last:], strict=True)) if float in set(map(type, column))
    ]
    return table_of(grid_of(rows, len(header.cells)), header.cells, path, with_points=typed)


def _check_unpacked_size(content: bytes) -> None:
    """A small workbook can unpack to more than memory holds."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise AbmlError(f"unpacked, the workbook is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as part:
                    extent = _EXTENT.search(part.read(4096))
                if extent:
                    width = sum((letter - 64) * 26**at for at, letter in enumerate(extent[1][::-1]))
                    check_size(int(extent[2]), min(width, 1000))  # formatting alone can make a sheet wide


def _sheet(workbook: CalamineWorkbook, merges: bool, path: Path) -> CalamineSheet:
    """The first visible sheet, passing over a cover or notes: those far smaller than another."""
    visible = [about.name for about in workbook.sheets_metadata if (about.visible, about.typ) == _ORDINARY]
    sheets = [
        s for name in visible if (s := workbook.get_sheet_by_name(name, load_merged_cells=merges)).height
    ]
    if not sheets:
        raise AbmlError("the workbook is empty", "it needs a row of column names, then a row for each case")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    chosen = next(
        sheet for sheet in sheets if sheet.width * 2 > largest.width and sheet.height > 1 or sheet is largest
    )
    if others := [f"`{sheet.name}`" for sheet in sheets if sheet is not chosen]:
        notify(
            f"{path}: the sheet `{chosen.name}` is read, not {listing(others)}; for another, save it alone"
        )
    return chosen


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = f"{cell:.15g}"  # the digits that a spreadsheet keeps
        return number_text(float(text)) if "e" in text else text
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return str(cell).lower()
