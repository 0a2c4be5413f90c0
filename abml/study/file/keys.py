"""From a part of a study file to a dataclass whose fields are its keys. A mistake names its line."""

from collections.abc import Callable
from dataclasses import MISSING, field, fields
from typing import Any, TypeVar, get_origin

import msgspec

from abml.data.attributes import match
from abml.errors import AbmlError, located, suggestion
from abml.learn.settings import parse_flag
from abml.study.file.document import Fields, Part, Text

Record = TypeVar("Record")
_SHAPES = {
    tuple: "a list of plain texts",
    dict: "`name: value` pairs",
    int: "a whole number",
    float: "a number",
}


def key(name: str = "", reader: Callable[[Any], Any] | None = None, **options: Any) -> Any:
    """A field whose key has another name, or whose value needs a reader of its own."""
    return field(metadata={"key": name, "reader": reader}, **options)


def read(kind: type[Record], part: Part, what: str, **given: Any) -> Record:
    """Keys may be in any letter case. The `given` fields are not the file's to set."""
    own = {f.metadata.get("key") or f.name: f for f in fields(kind) if f.name not in given}  # type: ignore[arg-type]
    if not isinstance(part, Fields):
        raise AbmlError(f"{what} cannot be read", "write it as `key: value` lines", part.place)
    values, seen = dict(given), dict[str, Text]()
    for typed, value in part.items():
        with located(typed.place):
            if not (name := match(typed, own)):
                raise AbmlError(f"{what} has no key `{typed}`", suggestion(typed, own))
            if seen.setdefault(name, typed) is not typed:
                raise AbmlError(f"`{typed}` is repeated from line {seen[name].line}", "keep one of them")
            if value != "":
                reader = own[name].metadata.get("reader")
                values[own[name].name] = reader(value) if reader else converted(value, own[name].type, name)
    for name, wanted in own.items():
        if wanted.name not in values and wanted.default is wanted.default_factory is MISSING:
            raise AbmlError(f"`{name}` is missing or empty", f"add `{name}: ...`", seen.get(name, part).place)
    return kind(**values)


def converted(part: Part, kind: Any, name: str) -> Any:
    """A single item may stand for a list."""
    if kind is bool:
        return parse_flag(str(part), name)
    shape = get_origin(kind) or kind
    whole = [part] if shape is tuple and isinstance(part, Text) else part
    try:
        return msgspec.convert(whole, kind, strict=False)
    except msgspec.ValidationError:
        cause = f"`{name}` takes {_SHAPES.get(shape, 'plain text')} here"
        fix = "put text in quotes if it holds a colon or starts with a bracket"
        raise AbmlError(cause, fix if shape in (str, tuple) else "", part.place) from None


def pairs(part: Part, name: str) -> dict[Text, Part]:
    return converted(part or Fields(), dict[str, Any], name)


def texts(part: Part, name: str) -> tuple[Text, ...]:
    return converted(part, tuple[str, ...], name)


def filled_texts(part: Part, name: str) -> tuple[Text, ...]:
    return tuple(filter(None, texts(part, name)))
