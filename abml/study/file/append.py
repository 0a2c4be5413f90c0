"""Adding a step to a study's text, leaving every character that the user wrote in place."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import yaml

from abml.data.attributes import match
from abml.data.text import encoding_of
from abml.study.file.document import Fields, Items, Part, parse_document

_LONG_LIST = 12  # items, such as the ids of an update
_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])|.+")  # as YAML counts them


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Quoted wherever the reader's forgiveness of tabs, hard spaces and curly quotes would change it.
        style = '"' if not text.isprintable() or text[:1] in "“„‘‚" else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def analyze_scalar(self, scalar: str) -> Any:
        self.allow_unicode = "\u00a0" not in scalar
        return super().analyze_scalar(scalar)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)


class _AsciiDumper(_Dumper):
    """Spells all beyond ASCII as escapes, which mean the same in every code page."""

    analyze_scalar = yaml.SafeDumper.analyze_scalar


def flow(value: object, width: int = 2**30, dumper: type[_Dumper] = _Dumper) -> str:
    """A value as YAML in brackets, quoted only where it must be."""
    listed = yaml.dump([value], Dumper=dumper, default_flow_style=True, sort_keys=False, width=width)
    return listed.strip()[1:-1]


def plain(part: Part) -> Any:
    if isinstance(part, Fields):
        return {str(key): plain(value) for key, value in part.items()}
    return list(map(plain, part)) if isinstance(part, Items) else str(part)


def step_lines(step: Mapping[str, Any], dumper: type[_Dumper] = _Dumper) -> list[str]:
    """A step as an item of a list: a line for each key, more for a long mapping or list."""
    lines = []
    for key, value in step.items():
        if isinstance(value, str | bool):
            lines += yaml.dump({key: value}, Dumper=dumper, width=2**30).rstrip("\n").split("\n")
        else:
            width = 90 if isinstance(value, Mapping) or len(value) > _LONG_LIST else 2**30
            lines += f"{key}: {flow(value, width, dumper)}".split("\n")
    return [("  " if number else "- ") + line for number, line in enumerate(lines)]


def saved_with_step(content: bytes, step: Mapping[str, Any], source: str) -> bytes:
    """The file with one more step.

    It keeps its encoding, so the user's bytes stay even where the code page was guessed wrong.
    """
    encoding = encoding_of(content)
    before = content.decode(encoding)
    with suppress(UnicodeEncodeError):
        text = with_step(before, step, source)
        if encoding_of(saved := text.encode(encoding)) == encoding:
            return saved
    # The code page lacks one of the step's letters, or they would make the file pass for another.
    return with_step(before, step, source, _AsciiDumper).encode(encoding)


def with_step(text: str, step: Mapping[str, Any], source: str, dumper: type[_Dumper] = _Dumper) -> str:
    document = parse_document(text, source)
    assert isinstance(document, Fields)
    lines, newline = split_lines(text)
    key = next((key for key in document if match(key, ["history"])), None)
    history = document[key] if key else Items()
    if isinstance(history, Items) and history.flow_end and history:
        number, column = history.flow_end
        before = "".join(lines[: number - 1]) + lines[number - 1][:column]
        comma = "" if before.rstrip().endswith(",") else ", "
        return before + comma + flow(dict(step), dumper=dumper) + "".join(lines)[len(before) :]

    start = key.line if key else next(reversed(document)).line
    end = end_of_entry(lines, start, [other.line for other in document if other.line > start])
    indent = "  "
    if key is None:
        lines.insert(end, f"history:{newline}")
        end += 1
    elif history:
        indent = lines[history.line - 1].partition("-")[0]
    else:
        empty = history.line - 1 if isinstance(history, Items) else start - 1
        lines[empty] = re.sub(r"^([^#]*?)\s*(\[\s*\]|null|~)", r"\1", lines[empty], count=1)
    lines[end:end] = [indent + line + newline for line in step_lines(step, dumper)]
    return "".join(lines)


def split_lines(text: str) -> tuple[list[str], str]:
    """Each with its ending, and the ending that the file uses."""
    newline = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    return _LINE.findall(text if text.endswith(("\n", "\r")) else text + newline), newline


def end_of_entry(lines: list[str], start: int, later_keys: list[int]) -> int:
    """How many lines come before the end of the entry that starts on this line."""
    closers = [number for number in range(start, len(lines)) if lines[number].startswith(("...", "---"))]
    end = min([*closers, *(line - 1 for line in later_keys)], default=len(lines))
    # Comments just above the next key belong to it.
    while later_keys and end > start and (not lines[end - 1].strip() or lines[end - 1].startswith("#")):
        end -= 1
    return end
