"""Writing some of a study's keys anew, and leaving all other text, and every comment, in place."""

import re
from collections.abc import Iterable, Sequence
from os import path as paths
from pathlib import Path

from abml.data.attributes import match
from abml.study.file.append import end_of_entry, flow, split_lines
from abml.study.file.document import Fields, parse_document

WIDTH = 100
_PLAIN_ID = re.compile(r"[1-9]\d*|[A-Za-z]+\d+")
_COMMENT = re.compile(r"(?:^|\s+)#[^'\"\r\n]*(?=[\r\n]*$)|^\s*#.*")


def with_entry(text: str, source: str, keys: Sequence[str], value: str) -> str:
    """`keys` lead to the entry, and `value` is all that follows its colon. A new one goes before `history`."""
    lines, newline = split_lines(text)
    level, later = parse_document(text, source), list[int]()
    for name in keys:
        assert isinstance(level, Fields)
        key = next((key for key in level if match(key, [name])), None)
        if key is None:
            start = next((key.line - 1 for key in level if match(key, ["history"])), len(lines))
            while start and lines[start - 1].startswith("#"):
                start -= 1
            return "".join([*lines[:start], f"{name}:{value}\n".replace("\n", newline), *lines[start:]])
        later += [other.line for other in level if other.line > key.line]
        start, level = key.line, level[key]
    old = lines[start - 1 : end_of_entry(lines, start, later)]
    while not old[-1].strip():
        old.pop()
    indent = old[0][: len(old[0]) - len(old[0].lstrip())]
    remarks = [found[0].strip() for line in old if (found := _COMMENT.search(line))]
    new = f"{indent}{flow(str(key))}:{value}" + "".join(f"  {remark}" for remark in remarks[:1])
    new += "".join(f"\n{indent}{remark}" for remark in remarks[1:])
    lines[start - 1 : start - 1 + len(old)] = [f"{new}\n".replace("\n", newline)]
    return "".join(lines)


def wrapped(opening: str, items: Iterable[str], closing: str, between: str = ", ") -> str:
    """Broken only between its items."""
    lines = [opening]
    for item in items:
        if len(lines[-1]) + len(item) > WIDTH and lines != [opening]:
            lines[-1:] = lines[-1].rstrip(), "    "
        lines[-1] += f"{item}{between}"
    return "\n".join(lines).removesuffix(between) + closing


def ids_value(ids: Iterable[str]) -> str:
    return wrapped(" [", (case if _PLAIN_ID.fullmatch(case) else flow(case) for case in ids), "]")


def path_value(folder: Path, file: Path) -> str:
    place = file.parent.resolve() / file.name
    try:
        return " " + flow(Path(paths.relpath(place, folder.resolve())).as_posix())
    except ValueError:  # on another Windows drive
        return " " + flow(place.as_posix())
