"""Orange's headers: three lines of names, types and roles, or one line of names such as `cD#class`."""

import re

from abml.data.attributes import Attribute, Kind
from abml.data.reading.layout import Row, SheetHeader, column_names

UNKNOWN_MARKS = ("?", "~", ".")

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "ignore"),
}
_UNUSED_ROLES = frozenset({"m", "meta", "i", "ignore", "w", "weight"})
_ROLES = _UNUSED_ROLES | {"c", "class"}
_WORD = re.compile(r"(?:\\ |\S)+")  # a backslash keeps a space inside a value
_FLAGS = re.compile(r"([cmiw][CNDST]?|[CNDST][cmiw]?)#(?=.)")


def orange_header(head: list[Row]) -> SheetHeader | None:
    if head and any(map(_FLAGS.match, head[0].texts)):
        return _header(list(map(_flagged, column_names(head[0].cells))), head[0])
    if len(head) < 3 or any(len(row.filled) > len(head[0].cells) for row in head[1:3]):
        return None
    width = len(head[0].cells)
    types, roles = ([_words(cell) for cell in [*row.cells, *[""] * width][:width]] for row in head[1:3])
    kinds = {words[0].lower() for words in types if len(words) == 1}
    flags = {word.lower() for words in roles for word in words if "=" not in word}
    if not (kinds or (flags and width > 1)) or not kinds <= _KINDS.keys() or not flags <= _ROLES:
        return None
    return _header(list(map(_attribute, column_names(head[0].cells), types, roles)), head[2])


def _header(attributes: list[Attribute], last: Row) -> SheetHeader:
    return SheetHeader([attribute.name for attribute in attributes], last.line, attributes)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in _WORD.findall(cell)]


def _flagged(name: str) -> Attribute:
    """A capital gives the type, and a small letter the role."""
    flags, name = name.split("#", 1) if _FLAGS.match(name) else ("", name)
    return _attribute(name.strip(), re.findall("[A-Z]", flags), re.findall("[a-z]", flags))


def _attribute(name: str, words: list[str], roles: list[str]) -> Attribute:
    if _UNUSED_ROLES.intersection(map(str.lower, roles)):
        return Attribute(name, "ignore")
    if len(words) > 1:
        return Attribute(name, "category", tuple(words))
    return Attribute(name, _KINDS[words[0].lower()] if words else None)
