"""Orange's three-line header: names, types and roles."""

import re

from abml.data.attributes import Attribute, Kind
from abml.data.reading.layout import Row, column_names

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "ignore"),
}
_UNUSED_ROLES = frozenset({"m", "meta", "i", "ignore", "w", "weight"})
_ROLES = _UNUSED_ROLES | {"c", "class"}
_WORD = re.compile(r"(?:\\ |\S)+")  # a backslash keeps a space inside a value


def described_columns(head: list[Row]) -> list[Attribute]:
    """What lines two and three say of each column; nothing if they are ordinary rows."""
    if len(head) < 3 or any(len(row.filled) > len(head[0].cells) for row in head[1:3]):
        return []
    if not all(word.lower() in _ROLES or "=" in word for cell in head[2].cells for word in _words(cell)):
        return []
    width = len(head[0].cells)
    types, roles = ([_words(cell) for cell in [*row.cells, *[""] * width][:width]] for row in head[1:3])
    single = [words[0].lower() for words in types if len(words) == 1]
    has_role = any(word.lower() in _ROLES for words in roles for word in words)
    if not (single or (has_role and any(types))) or not set(single) <= _KINDS.keys():
        return []
    return list(map(_attribute, column_names(head[0].cells), types, roles))


def needed_cells(described: list[Attribute]) -> int:
    """A row may stop short of the last columns if they are only notes, such as its arguments."""
    return max((at for at, column in enumerate(described, 1) if column.kind != "ignore"), default=1)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in _WORD.findall(cell)]


def _attribute(name: str, words: list[str], roles: list[str]) -> Attribute:
    if _UNUSED_ROLES.intersection(map(str.lower, roles)):
        return Attribute(name, "ignore")
    if len(words) > 1:
        return Attribute(name, "category", tuple(words))
    return Attribute(name, _KINDS[words[0].lower()] if words else None)
