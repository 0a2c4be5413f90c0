"""Excel and OpenDocument workbooks."""

import io
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from abml.data.attributes import number_text
from abml.data.reading.archives import DAMAGE, ods_merges, without_strays
from abml.data.reading.grid import grid_of, table_of
from abml.data.reading.layout import HEAD_ROWS, Row, find_header
from abml.data.reading.orange import orange_header
from abml.data.table import Table, check_size
from abml.errors import AbmlError, listing, notify

_ORDINARY = calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet
_LOCKED = "EncryptedPackage".encode("utf-16-le"), b"encryption-data"


def read_excel(content: bytes, path: Path) -> Table:
    ods = b"opendocument" in content[:200]
    try:
        content = without_strays(content, path) if content.startswith(b"PK") else content
        sheet = _sheet(calamine.load_workbook(io.BytesIO(content)), not ods, path)
        merges = list(ods_merges(content, sheet.name)) if ods else sheet.merged_cell_ranges
    except (calamine.CalamineError, *DAMAGE) as error:
        if isinstance(error, calamine.PasswordError) or any(mark in content for mark in _LOCKED):
            raise AbmlError("the workbook has a password", "save a copy without one") from None
        raise AbmlError(f"cannot read it as a workbook ({error})", "save it as a plain .xlsx") from None
    check_size(sheet.total_height, sheet.total_width)
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in merges:
        if left == right < len(cells[0]):  # a cell merged down a column holds for each of its rows
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    errors = [line for line, row in enumerate(cells, 1) for cell in row if type(cell) is calamine.CellError]
    if errors:
        place = f"{path}, row {listing(dict.fromkeys(errors), 4)}"
        notify(f"{place}: an error such as #NAME? counts as unknown (cells affected: {len(errors)})")
    rows = (Row(line, list(map(_text, row))) for line, row in enumerate(cells, 1))
    head = list(islice(rows, HEAD_ROWS))
    header = orange_header(head) or find_header(head, path)
    return table_of(grid_of(chain(head[header.last_line :], rows), len(header.names)), header, path)


def _sheet(workbook: calamine.CalamineWorkbook, merges: bool, path: Path) -> calamine.CalamineSheet:
    """The first visible sheet, passing over a cover or notes: those far smaller than another."""
    visible = [about.name for about in workbook.sheets_metadata if (about.visible, about.typ) == _ORDINARY]
    loaded = (workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in visible)
    if not (sheets := [sheet for sheet in loaded if sheet.height]):
        raise AbmlError("the workbook is empty", "it needs a row of column names, then a row for each case")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    chosen = next(s for s in sheets if s is largest or (s.width * 2 > largest.width and s.height > 1))
    if others := [f"`{sheet.name}`" for sheet in sheets if sheet is not chosen]:
        notify(f"{path}: sheet `{chosen.name}` is read, not {listing(others)}; for another, save it alone")
    return chosen


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = number_text(float(f"{cell:.15g}"))  # the digits that a spreadsheet keeps
        return f"{text}0" if text[-4:-3] == "." else text  # so that 1.234 cannot be taken for 1234
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return "" if isinstance(cell, calamine.CellError) else str(cell).lower()
