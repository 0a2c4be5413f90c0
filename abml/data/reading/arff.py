"""Weka's ARFF."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from abml.data.attributes import Attribute, Kind, cell_text
from abml.data.reading.grid import grid_of, with_declared
from abml.data.reading.layout import Row, column_names
from abml.data.table import Table, check_size
from abml.errors import AbmlError, listing, located, notify

_START = re.compile(r"(?:\s++|%[^\n]*+)*+@relation\b", re.I)
# Quoted text, a word, or one other sign. Commas and blanks only part them.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*+|[^\s,]""")
_SPECIAL = re.compile(r"""['"%{]""")
_SPARE_COMMA = re.compile(r",\s*(,|$)")
_KINDS: dict[str, Kind | None] = {"numeric": "number", "real": "number", "integer": "number"}
_KINDS |= {"string": None, "date": "ignore"}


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
                attributes.append(_attribute(_tokens(line)))
    if not attributes:
        raise AbmlError("no @attribute line comes before @data", "an ARFF file declares each column")
    check_size(line_count, len(attributes))
    cells, numbers = grid_of(_rows(lines, attributes, path), len(attributes))
    frame = pa.table(cells, column_names([attribute.name for attribute in attributes])).to_pandas()
    return with_declared(Table(frame, path, numbers), attributes)


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 3 or tokens[0].lower() != "@attribute":
        raise AbmlError("expected `@attribute NAME TYPE` or `@data`")
    name, kind = _value(tokens[1]), tokens[2].lower()
    if kind == "{":
        return Attribute(name, "category", tuple(filter(None, map(_value, tokens[3:-1]))))
    if kind not in _KINDS:
        raise AbmlError(f"attributes of the type `{kind}` are not read", f"use {listing(_KINDS)} or {{a, b}}")
    return Attribute(name, _KINDS[kind])


def _rows(lines: Iterator[tuple[int, str]], attributes: list[Attribute], path: Path) -> Iterator[Row]:
    mended, weighted = [], []
    for number, line in lines:
        tokens = [cell.strip() for cell in line.split(",")]
        if len(tokens) != len(attributes) or _SPECIAL.search(line):
            with located(f"{path}, row {number}"):
                tokens = _tokens(line)
                if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
                    tokens = tokens[:-3]
                    weighted.append(number)
                tokens = _whole_row(tokens, attributes)
            if _SPARE_COMMA.search(_TOKEN.sub("x", line)):
                mended.append(number)
        yield Row(number, list(map(_value, tokens)))
    if mended:
        notify(f"{path}, row {listing(mended)}: a comma too many, which is passed over")
    if weighted:
        notify(f"{path}, row {listing(weighted)}: the weight is not used; every case counts once")


def _whole_row(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    """What a sparse row leaves out is 0, or the first of the listed values."""
    if tokens[:1] == ["{"]:
        row = {str(at): repr(a.values[0]) if a.values else "0" for at, a in enumerate(attributes)}
        row.update(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
        if len(row) > len(attributes) or len(tokens) % 2 or tokens[-1] != "}":
            raise AbmlError("expected a sparse row, as in {0 1.5, 3 yes}, with positions counted from 0")
        return list(row.values())
    if len(tokens) != len(attributes):
        fix = "write ? for an unknown value, and quotes around a value that holds a comma or a space"
        raise AbmlError(f"{len(attributes)} attributes are declared and this row has {len(tokens)}", fix)
    return tokens


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line + "%")
    tokens = tokens[: tokens.index("%")]
    if "'" in tokens or '"' in tokens:
        raise AbmlError("a quote mark is not closed where its value ends")
    return tokens


def _value(token: str) -> str:
    if token.startswith(("'", '"')):
        unescaped = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])
        return cell_text(unescaped)
    return "" if token == "?" else token
