"""YAML as people type it, with every scalar as text and every part knowing its line."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import yaml

from abml.data.brackets import bracketed
from abml.errors import AbmlError, Placed

MAX_STUDY_BYTES = 10_000_000
MAX_ALIASED_PARTS = 100_000
MAX_NESTING = 20

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CURLY_QUOTED = re.compile(r"[“„]([^“”]*)[“”]|[‘‚]([^‘’]*)[‘’]")
# YAML reserves the backtick, so a quoted name travels through the parser in private-use characters.
_SPECIAL = "`,:[]{}#*"
_HIDE = {ord(mark): 0xF0000 + ord(mark) for mark in _SPECIAL}
_REVEAL = {hidden: mark for mark, hidden in _HIDE.items()}
_STARTS_WITH_STAR = re.compile(r"(?<=[\s\[,])\*(?=([\w*]+))")


class Text(Placed):
    line = 0


class Items(list["Part"]):
    line, place = 0, ""
    flow_end: tuple[int, int] | None = None  # line and column of the `]`, if written in brackets


class Fields(dict[Text, "Part"]):
    line, place = 0, ""


Part = Text | Items | Fields


def _place(source: str, line: int) -> str:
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
    text = _with_patterns_hidden(text.replace("\u00a0", " "))
    # Nobody can see how wide a tab was meant to be, but only one width makes the lines of a step align.
    readings = [text.expandtabs(width) for width in ((2, 4, 8) if "\t" in text else (8,))]
    readings += [re.sub(r"`[^`\n]*`", lambda name: name[0].translate(_HIDE), r) for r in readings if "`" in r]
    errors = []
    for reading in chain(readings, map(_with_commas_hidden, readings)):
        try:
            return _build(yaml.parse(reading, _LOADER), source)
        except yaml.YAMLError as error:
            errors.append(error)
    raise _explain(max(errors, key=_line_of), text, source)


def _with_patterns_hidden(text: str) -> str:
    """To YAML `*_left` is an alias. Where it names no anchor and looks like a pattern, it is one."""
    anchors = set(re.findall(r"&(\w+)", text))

    def hidden(star: re.Match[str]) -> str:
        name = star[1]
        is_pattern = name not in anchors and (
            name[0] == "_" or "*" in name or _lists_names(text, star.start())
        )
        return star[0].translate(_HIDE) if is_pattern else star[0]

    return _STARTS_WITH_STAR.sub(hidden, text)


def _lists_names(text: str, position: int) -> bool:
    line = text[max(position - 200, 0) : position].rpartition("\n")[2]
    return bool(re.search(r"(?:forbid|replaces):", line, re.I))


def _with_commas_hidden(text: str) -> str:
    """In `[site in (north, "far east")]` the quote would seem to start an item."""

    def hidden(line: re.Match[str]) -> str:
        characters = list(line[0])
        for start, end in bracketed(line[0]):
            characters[start:end] = line[0][start:end].replace(",", ",".translate(_HIDE))
        return "".join(characters)

    return re.sub(r"\(.*", hidden, text)


def _line_of(error: yaml.YAMLError) -> int:
    mark = getattr(error, "problem_mark", None)
    return mark.line + 1 if mark else 0


def _explain(error: yaml.YAMLError, text: str, source: str) -> AbmlError:
    if isinstance(error, yaml.reader.ReaderError):
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start()) + 1 if control else 0
        return AbmlError("there is a control character here", "delete it", _place(source, line))
    problem, context = getattr(error, "problem", ""), getattr(error, "context", "") or ""
    line = _line_of(error)
    fix = "check that the lines align, and put text with a colon, bracket or quote mark in 'single quotes'"
    if "flow" in context or "quoted" in context:
        line = error.context_mark.line + 1  # type: ignore[attr-defined]
        fix = "close the bracket or quote that opens here, and put items that hold a comma or colon in 'single quotes'"
    return AbmlError(f"this cannot be read as YAML ({problem})", fix, _place(source, line))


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
                raise AbmlError(f"a study may nest at most {MAX_NESTING} deep", "", _place(source, line))
            stack.append((event, [], made))
            continue
        start, before = event, made
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                cause = f"`*{event.anchor}` refers to nothing"
                raise AbmlError(cause, "put it in quotes", _place(source, line))
            part, size = anchors[event.anchor]
            made, aliased = made + size, aliased + size
            if aliased > MAX_ALIASED_PARTS:
                cause = f"aliases may stand for at most {MAX_ALIASED_PARTS:,} items"
                raise AbmlError(cause, "write the values out", _place(source, line))
            stack[-1][1].append(part)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            start, children, before = stack.pop()
            part = _collection(start, event, children)
        elif isinstance(event, yaml.ScalarEvent):
            part = _scalar(event)
        else:
            continue
        part.line, made = start.start_mark.line + 1, made + 1
        part.place = _place(source, part.line)
        if start.anchor:
            anchors[start.anchor] = part, made - before
        stack[-1][1].append(part)
    documents = [part for part in root if part != ""]
    if len(documents) > 1:
        raise AbmlError("a second document starts here", "delete the `---` above", documents[1].place)
    if not documents:
        raise AbmlError("the file is empty", "write a study with `abml init`", source)
    return documents[0]


def _collection(start: Any, end: Any, children: list[Part]) -> Items | Fields:
    if isinstance(start, yaml.SequenceStartEvent):
        items = Items(children)
        items.flow_end = (end.start_mark.line + 1, end.start_mark.column) if start.flow_style else None
        return items
    fields = Fields()
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Text):
            raise AbmlError("a key must be plain text", "put it in quotes", key.place)
        if key in fields:
            cause = f"`{key}` is repeated from line {next(first.line for first in fields if first == key)}"
            raise AbmlError(cause, "keep one of them, or start a new step with `- `", key.place)
        fields[key] = value
    return fields
