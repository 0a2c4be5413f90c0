"""Excel and OpenDocument workbooks."""

import io
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from abml.data.attributes import number_text
from abml.data.reading.archives import DAMAGE, ods_merges, without_strays
from abml.data.reading.grid import grid_of, header_of, table_of
from abml.data.reading.layout import HEAD_ROWS, Row
from abml.data.reading.limits import check_size
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify

_ORDINARY = calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet


def read_excel(content: bytes, path: Path) -> Table:
    ods = b"opendocument" in content[:200]
    try:
        content = without_strays(content, path) if content.startswith(b"PK") else content
        sheet = _sheet(_workbook(content, path), not ods, path)
        merges = list(ods_merges(content, sheet.name)) if ods else sheet.merged_cell_ranges
    except calamine.PasswordError:
        raise AbmlError("the workbook has a password", "save a copy without one") from None
    except (calamine.CalamineError, *DAMAGE) as error:
        raise AbmlError(
            f"cannot read it as a workbook ({error})", "save it as .xlsx, without a password"
        ) from None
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
    header = header_of(head := list(islice(rows, HEAD_ROWS)), path)
    grid = grid_of(chain(head[header.last_line :], rows), len(header.names))
    columns = enumerate(zip(*cells[header.last_line :], strict=True))
    typed = [at for at, column in columns if float in map(type, column)]
    return table_of(grid, header, path, with_points=typed)


def _workbook(content: bytes, path: Path) -> calamine.CalamineWorkbook:
    try:
        return calamine.load_workbook(io.BytesIO(content))
    except calamine.CalamineError:
        if path.is_file():
            calamine.load_workbook(path)  # told the format by the ending, it names the cause: a password, say
        raise


def _sheet(workbook: calamine.CalamineWorkbook, merges: bool, path: Path) -> calamine.CalamineSheet:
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
        notify(f"{path}: sheet `{chosen.name}` is read, not {listing(others)}; for another, save it alone")
    return chosen


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = f"{cell:.15g}"  # the digits that a spreadsheet keeps
        return number_text(float(text)) if "e" in text else text
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return "" if isinstance(cell, calamine.CellError) else str(cell).lower()
