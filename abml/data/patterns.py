"""Names in which `*` stands for any run of characters."""

from collections.abc import Collection

from abml.data.attributes import match, text_key
from abml.errors import AbmlError, did_you_mean


def is_pattern(typed: str, names: Collection[str]) -> bool:
    """A column that really has a `*` in its name is just itself."""
    return "*" in typed and match(typed, names) is None


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """In the names' order, and in any letter case."""
    pieces = text_key(pattern).split("*")
    return [name for name in names if _fits(text_key(name), pieces)]


def find_all(pattern: str, names: Collection[str]) -> list[str]:
    if found := matching(pattern, names):
        return found
    fix = did_you_mean(pattern, names, "`*` stands for any part of a name")
    raise AbmlError(f"no attribute matches `{pattern}`", fix)


def _fits(name: str, pieces: list[str]) -> bool:
    """Piece by piece, since a regular expression with many stars can take for ever."""
    first, *middle, last = pieces
    if not name.startswith(first):
        return False
    rest = name[len(first) :]
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)
