"""What a view is made of, in no format. All text is plain: each format escapes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Style = Literal["plain", "strong", "soft", "code", "added", "good", "bad", "typed", "break"]


@dataclass(frozen=True)
class Span:
    text: str
    style: Style = "plain"


BREAK = Span("", "break")
Text = str | Span | Sequence["Text"]


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Notice:
    """What the reader must not miss."""

    text: Text


@dataclass(frozen=True)
class Heading:
    text: str
    aside: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]
    title: str = ""


@dataclass(frozen=True)
class Lines:
    """Kept as written, such as arithmetic."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Band:
    """A table row that names the rows below it."""

    text: str


@dataclass(frozen=True)
class Aside:
    """A table row that says more of the row above it, across all columns."""

    text: Text


@dataclass(frozen=True)
class Tabular:
    header: Sequence[str]
    rows: Sequence["TableRow"]
    caption: Text = ""
    words: int = 1  # how many columns hold words; the rest hold figures
    align: Literal["left", "right"] = "right"  # of the figures


@dataclass(frozen=True)
class KeyFigures:
    figures: Sequence[tuple[str, str, str]]  # name, value, remark


@dataclass(frozen=True)
class Flow:
    """Boxes from top to bottom; those of one stage stand side by side."""

    stages: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Figure:
    name: str  # in words; unique within a report
    svg: str
    caption: Text
    wide: bool = False


@dataclass(frozen=True)
class SideBySide:
    """Where the format allows."""

    blocks: Sequence["Block"]


TableRow = Sequence[Text] | Band | Aside
Block = Paragraph | Notice | Heading | Bullets | Lines | Tabular | KeyFigures | Flow | Figure | SideBySide


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    opening: Sequence[Block]
    sections: Sequence[Section]


def strong(text: str) -> Span:
    return Span(text, "strong")


def soft(text: str) -> Span:
    return Span(text, "soft")


def advice(text: str) -> Text:
    """Our own words, with what to type between braces."""
    return [Span(part, "typed" if at % 2 else "plain") for at, part in enumerate(re.split("[{}]", text))]


def entry(head: Text, *details: str) -> Text:
    """An item of a list, with a line under it for each detail that is not empty."""
    return joined([head, *map(soft, filter(None, details))], BREAK)


def spans(text: Text) -> list[Span]:
    if isinstance(text, str):
        return [Span(text)]
    return [text] if isinstance(text, Span) else [span for part in text for span in spans(part)]


def joined(parts: Sequence[Text], between: Text) -> list[Text]:
    return [piece for part in parts for piece in (between, part)][1:]


def slug(name: str) -> str:
    return "-".join("".join(c if c.isascii() and c.isalnum() else " " for c in name.lower()).split())


def printable(text: str) -> str:
    """Without control characters, which break XML, or direction marks, which could reorder a rule."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
