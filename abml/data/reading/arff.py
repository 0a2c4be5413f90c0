"""Weka's ARFF."""

import re
from collections.abc import Iterator
from pathlib import Path

from abml.data.attributes import Attribute, Kind, cell_text
from abml.data.reading.grid import grid_of, table_of, with_declared
from abml.data.reading.layout import Row
from abml.data.reading.limits import check_size
from abml.data.table import Table
from abml.errors import AbmlError, listing, located, notify

_START = re.compile(r"(?:\s++|%[^\n]*+)*+@relation\b", re.I)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{.*\}}|\w+).*", re.I)
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_SPARSE_CELL = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,]++)\s*+(?:,|$)")
_KINDS: dict[str, Kind | None] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": None,
    "date": "ignore",
}


def is_arff(text: str, path: Path) -> bool:
    return path.suffix.lower() == ".arff" or _START.match(text) is not None


def read_arff(text: str, path: Path) -> Table:
    check_size(line_count := text.count("\n"), 1)
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            with located(f"{path}, line {number}"):
                attributes.append(_attribute(line))
    if not attributes:
        raise AbmlError("no @attribute line comes before @data", "an ARFF file declares each column")
    check_size(line_count, len(attributes))
    grid = grid_of(_rows(lines, attributes, path), len(attributes))
    return with_declared(table_of(grid, [a.name for a in attributes], path, ","), attributes)


def _attribute(line: str) -> Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    if not found:
        raise AbmlError("expected `@attribute NAME TYPE` or `@data`")
    name, kind = cell_text(_unquoted(found[1])), found[2]
    if kind.startswith("{"):
        return Attribute(name, "category", tuple(filter(None, map(cell_text, _cells(kind[1:-1])))))
    if kind.lower() not in _KINDS:
        raise AbmlError(f"attributes of the type `{kind}` are not read", f"use {listing(_KINDS)} or {{a, b}}")
    return Attribute(name, _KINDS[kind.lower()])


def _rows(lines: Iterator[tuple[int, str]], attributes: list[Attribute], path: Path) -> Iterator[Row]:
    width, mended = len(attributes), []
    for number, line in lines:
        try:
            cells = _sparse_cells(line, attributes) if line.startswith("{") else _cells(line)
            if len(cells) != width:
                # An unknown value is `?` here, so an empty cell can only be a comma too many.
                cells = [cell for cell in cells if cell.strip()]
                mended.append(number)
            if len(cells) != width:
                fix = "write ? for an unknown value, and quotes around a value that holds a comma"
                raise AbmlError(f"{width} attributes are declared and this row has {len(cells)} values", fix)
        except AbmlError as error:
            raise AbmlError(error.cause, error.fix, f"{path}, row {number}") from None
        yield Row(number, cells)
    if mended:
        notify(f"{path}, row {listing(mended)}: a comma too many, which is passed over")


def _cells(line: str) -> list[str]:
    if not any(mark in line for mark in "'\"%"):
        return line.split(",")
    cells, at = [], 0
    while found := _CELL.match(line, at):
        cells.append(_unquoted(found[1]))
        if found[2] != ",":
            return cells
        at = found.end()
    raise AbmlError("a quote mark is not closed where its value ends")


def _sparse_cells(line: str, attributes: list[Attribute]) -> list[str]:
    """What a sparse row leaves out is 0, or the first of the listed values."""
    cells = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    inner, at = line[1:].removesuffix("}").strip(), 0
    while at < len(inner):
        found = _SPARSE_CELL.match(inner, at)
        if not found or int(found[1]) >= len(cells) or not line.endswith("}"):
            raise AbmlError("expected a sparse row, as in {0 1.5, 3 yes}, with positions counted from 0")
        cells[int(found[1])], at = _unquoted(found[2]), found.end()
    return cells


def _unquoted(cell: str) -> str:
    if not cell.startswith(("'", '"')):
        return cell
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], cell[1:-1])
