"""YAML as people type it, with every scalar as text and every part knowing its line."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

import yaml

from abml.data.attributes import match
from abml.errors import AbmlError, Placed, suggestion

MAX_STUDY_BYTES = 10_000_000
MAX_ALIASED_PARTS = 100_000
MAX_NESTING = 20

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CURLY_QUOTED = re.compile(r"[“„]([^“”]*)[“”]|[‘‚]([^‘’]*)[‘’]")
# YAML reserves the backtick, so a quoted name travels through the parser in private-use characters.
_SPECIAL = "`,:[]{}#"
_HIDE = {ord(mark): 0xF0000 + ord(mark) for mark in _SPECIAL}
_REVEAL = {hidden: mark for mark, hidden in _HIDE.items()}


class Text(str):
    line = 0


class Items(list["Part"]):
    line = 0
    flow_end: tuple[int, int] | None = None  # line and column of the `]`, if written in brackets


class Fields(dict[Text, "Part"]):
    line = 0


Part = Text | Items | Fields


class Section:
    """A mapping with known keys, in any letter case, whose mistakes name their line."""

    def __init__(self, part: Part, keys: Collection[str], source: str, what: str) -> None:
        self.source, self.line = source, part.line
        if not isinstance(part, Fields):
            fix = f"write it as `key: value` lines, such as `{next(iter(keys))}: ...`"
            raise AbmlError(f"{what} cannot be read", fix, self.place())
        self.parts: dict[str, Part] = {}
        self.lines: dict[str, int] = {}
        for typed, value in part.items():
            key = match(typed, keys)
            if key is None:
                raise AbmlError(
                    f"{what} has no key `{typed}`", suggestion(typed, keys), place(source, typed.line)
                )
            if key in self.lines:
                raise _repeated(typed, self.lines[key], source)
            self.lines[key] = typed.line
            if value != "":
                self.parts[key] = value

    def inner(self, part: Part, keys: Collection[str], what: str) -> Self:
        return type(self)(part, keys, self.source, what)

    def place(self, key: str = "") -> str:
        return place(self.source, self.lines.get(key, self.line) if key else self.line)

    def text(self, key: str, required: bool = False) -> str:
        if required and key not in self.parts:
            raise AbmlError(f"`{key}` is missing or empty", f"add `{key}: ...`", self.place(key))
        return self.single(self.parts.get(key, Text()), key)

    def placed_text(self, key: str, required: bool = False) -> str:
        return self.text(key, required) and self.placed(key)[0]

    def texts(self, key: str) -> tuple[str, ...]:
        return self.several(self.parts.get(key, Items()), key)

    def placed(self, key: str) -> tuple[str, ...]:
        """As `texts`, each knowing its line, for mistakes that show only against the table."""
        part = self.parts.get(key, Items())
        texts = tuple(map(Placed, self.several(part, key)))
        for text, item in zip(texts, part if isinstance(part, Items) else [part], strict=True):
            text.place = place(self.source, item.line)
        return texts

    def mapping(self, key: str) -> Fields:
        part = self.parts.get(key) or Fields()
        if not isinstance(part, Fields):
            raise AbmlError(f"`{key}` takes `name: value` pairs", "", self.place(key))
        return part

    def single(self, part: Part, key: str) -> str:
        if not isinstance(part, Text):
            fix = "put it in quotes if it holds a colon or starts with a bracket"
            raise AbmlError(f"`{key}` takes plain text here", fix, place(self.source, part.line))
        return str(part)

    def several(self, part: Part, key: str) -> tuple[str, ...]:
        """A list, or a single item in place of one."""
        return tuple(self.single(item, key) for item in (part if isinstance(part, Items) else [part]))


def place(source: str, line: int) -> str:
    return f"{source}, line {line}" if line else source


def from_python(value: Any, depth: int = 0) -> Part:
    """A step given from Python, as if it had been typed."""
    if depth > MAX_NESTING:
        raise AbmlError(f"the step nests more than {MAX_NESTING} deep")
    if isinstance(value, Mapping):
        return Fields({Text(key): from_python(item, depth + 1) for key, item in value.items()})
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return Items(from_python(item, depth + 1) for item in value)
    return Text("" if value is None else value)


def parse_document(text: str, source: str) -> Part:
    text = text.replace("\u00a0", " ")
    # Nobody can see how wide a tab was meant to be, but only one width makes the lines of a step align.
    readings = [text.expandtabs(width) for width in ((2, 4, 8) if "\t" in text else (8,))]
    readings += [re.sub(r"`[^`\n]*`", lambda name: name[0].translate(_HIDE), r) for r in readings if "`" in r]
    errors = []
    for reading in readings:
        try:
            return _build(yaml.parse(reading, _LOADER), source)
        except yaml.YAMLError as error:
            errors.append(error)
    raise _explain(max(errors, key=_line_of), text, source)


def _line_of(error: yaml.YAMLError) -> int:
    mark = getattr(error, "problem_mark", None)
    return mark.line + 1 if mark else 0


def _explain(error: yaml.YAMLError, text: str, source: str) -> AbmlError:
    if isinstance(error, yaml.reader.ReaderError):
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start()) + 1 if control else 0
        return AbmlError("there is a control character here", "delete it", place(source, line))
    problem, context, line = (
        getattr(error, "problem", ""),
        getattr(error, "context", "") or "",
        _line_of(error),
    )
    fix = "check that the lines align, and put text with a colon, bracket or quote mark in 'single quotes'"
    if "flow" in context or "quoted" in context:
        line = error.context_mark.line + 1  # type: ignore[attr-defined]
        fix = "close the bracket or quote that opens here, and put items that hold a comma or colon in 'single quotes'"
    return AbmlError(f"this cannot be read as YAML ({problem})", fix, place(source, line))


def _repeated(key: Text, first_line: int, source: str) -> AbmlError:
    fix = "keep one of them, or start a new step with `- `"
    return AbmlError(f"`{key}` is repeated from line {first_line}", fix, place(source, key.line))


def _scalar(event: yaml.ScalarEvent) -> Text:
    value = event.value if event.value.isascii() else event.value.translate(_REVEAL)
    if not event.style and (curly := _CURLY_QUOTED.fullmatch(value)):
        value = curly[curly.lastindex or 0]
    return Text("" if not event.style and value in ("null", "~") else value)


def _build(events: Iterable[Any], source: str) -> Part:
    """Without recursion, and counting what aliases would expand to, so that a hostile file is refused quickly."""
    root, made, aliased = Items(), 0, 0
    anchors: dict[str, tuple[Part, int]] = {}
    stack: list[tuple[Any, list[Part], int]] = [(None, root, 0)]
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > MAX_NESTING:
                raise AbmlError(f"a study may nest at most {MAX_NESTING} deep", "", place(source, line))
            stack.append((event, [], made))
            continue
        start, before = event, made
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise AbmlError(
                    f"`*{event.anchor}` refers to nothing", "put it in quotes", place(source, line)
                )
            part, size = anchors[event.anchor]
            made, aliased = made + size, aliased + size
            if aliased > MAX_ALIASED_PARTS:
                cause = f"aliases may stand for at most {MAX_ALIASED_PARTS:,} items"
                raise AbmlError(cause, "write the values out", place(source, line))
            stack[-1][1].append(part)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            start, children, before = stack.pop()
            part = _collection(start, event, children, source)
        elif isinstance(event, yaml.ScalarEvent):
            part = _scalar(event)
        else:
            continue
        part.line, made = start.start_mark.line + 1, made + 1
        if start.anchor:
            anchors[start.anchor] = part, made - before
        stack[-1][1].append(part)
    documents = [part for part in root if part != ""]
    if len(documents) > 1:
        raise AbmlError(
            "a second document starts here", "delete the `---` above", place(source, documents[1].line)
        )
    if not documents:
        raise AbmlError("the file is empty", "write a study with `abml init`", source)
    return documents[0]


def _collection(start: Any, end: Any, children: list[Part], source: str) -> Items | Fields:
    if isinstance(start, yaml.SequenceStartEvent):
        items = Items(children)
        items.flow_end = (end.start_mark.line + 1, end.start_mark.column) if start.flow_style else None
        return items
    fields = Fields()
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Text):
            raise AbmlError("a key must be plain text", "put it in quotes", place(source, key.line))
        if key in fields:
            raise _repeated(key, next(first.line for first in fields if first == key), source)
        fields[key] = value
    return fields
