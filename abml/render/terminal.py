"""Blocks as the lines of a terminal."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich import box, table, text
from rich.console import Console

from abml.errors import inert
from abml.progress import paused
from abml.views import blocks
from abml.views.blocks import BREAK, Aside, Band, Block, Tabular, Text, soft, spans, strong

_STYLES = {
    "strong": "bold",
    "soft": "dim",
    "added": "magenta",
    "good": "green",
    "bad": "red",
    "typed": "bold cyan",
}
_WIDEST_RULE, _WIDEST_TABLE, _NARROWEST_WORDS = 100, 140, 12


class Piece(NamedTuple):
    """Lines that a page does not part."""

    lines: list[text.Text]
    header: Sequence[text.Text] = ()  # of the table that they are a row of


def pieces(block: Block, console: Console) -> Iterator[Piece]:
    match block:
        case blocks.Paragraph(words) | blocks.Notice(words):
            yield Piece(wrapped(words, console))
        case blocks.Heading(title, aside):
            yield Piece([_heading(title, aside, min(console.width, _WIDEST_RULE))])
        case blocks.Lines(lines):
            yield from (Piece(wrapped(line, console, indent=4)) for line in lines)
        case blocks.Bullets(items, title):
            if title:
                yield Piece(wrapped(strong(title), console))
            yield from (Piece(wrapped(item, console, indent=2)) for item in items)
        case Tabular():
            if block.caption:
                yield Piece(wrapped(block.caption, console))
            for columns in _columns_that_fit(block, min(console.width, _WIDEST_TABLE)):
                yield from _rows(block, columns, console)
        case _:
            raise TypeError(block)


def lines_of(block: Block, console: Console) -> list[text.Text]:
    return [line for piece in pieces(block, console) for line in piece.lines]


def styled(words: Text) -> text.Text:
    """All text reaches a terminal through here, and stays text."""
    parts = (
        "\n" if span is BREAK else (re.sub("[\n\t]", " ", inert(span.text)), _STYLES.get(span.style, ""))
        for span in spans(words)
    )
    return text.Text.assemble(*parts)


def wrapped(words: Text, console: Console, indent: int = 0) -> list[text.Text]:
    """Where it is indented, all that follows the first line hangs further in."""
    hang, lines = min(3 * indent, 6, console.width // 4), list[text.Text]()
    for line in styled(words).split(allow_blank=True):
        room = console.width - max(indent, hang)
        lines += [line] if line.cell_len <= room else line.wrap(console, room)
    for number, line in enumerate(lines):
        line.pad_left(hang if number else indent)
    return lines


def write(lines: Sequence[text.Text], console: Console) -> None:
    for line in lines:
        line.rstrip()
    if lines:
        with paused():
            console.print(text.Text("\n").join(lines), soft_wrap=True)


def _heading(title: str, aside: str, width: int) -> text.Text:
    start, end = styled([soft("── "), strong(title), " "]), styled(soft(f" {aside} ──" if aside else ""))
    end = end if start.cell_len + end.cell_len <= width else text.Text()
    line = start + styled(soft("─" * (width - start.cell_len - end.cell_len))) + end
    line.truncate(width, overflow="ellipsis")
    return line


def _columns_that_fit(block: Tabular, width: int) -> list[list[int]]:
    """Figures are never cut. Those that do not fit go on in a further table, beside the words again."""
    cells = [block.header, *(row for row in block.rows if not isinstance(row, Band | Aside))]
    widths = [max(styled(cell).cell_len for cell in column) + 1 for column in zip(*cells, strict=True)]
    words = list(range(block.words))
    room = width + 1 - sum(min(widths[column], _NARROWEST_WORDS * 2, width // 3) for column in words)
    parts: list[list[int]] = [[]]
    for column in range(block.words, len(widths)):
        if parts[-1] and sum(widths[other] for other in (*parts[-1], column)) > room:
            parts.append([])
        parts[-1].append(column)
    return [words + part for part in parts]


def _rows(block: Tabular, columns: list[int], console: Console) -> Iterator[Piece]:
    """rich lays the cells out. It has no row across all columns, so those are put between its rows."""
    grid = table.Table(box=box.HORIZONTALS, show_edge=False, show_lines=True, padding=0)
    grid.header_style = "underline"
    for column in columns:
        is_words = column < block.words
        justify = "left" if is_words else block.align
        grid.add_column(styled(block.header[column]), justify=justify, no_wrap=not is_words, overflow="fold")
    for row in block.rows:
        if not isinstance(row, Band | Aside):
            grid.add_row(*(styled(row[column]) for column in columns))
    options = console.options.update_width(min(console.width, _WIDEST_TABLE))
    rendered = console.render_lines(grid, options, pad=False)
    lines = (text.Text.assemble(*((part.text, part.style or "") for part in line)) for line in rendered)
    header, *laid_out = (list(group) for is_rule, group in groupby(lines, _is_rule) if not is_rule)
    rows, found = iter(laid_out), list[list[text.Text]]()
    for row in block.rows:
        if isinstance(row, Aside):
            found[-1] += wrapped(soft(row.text) if isinstance(row.text, str) else row.text, console, indent=2)
        else:
            found.append(wrapped(strong(row.text), console) if isinstance(row, Band) else next(rows))
    header = header if any(block.header) else []
    for number, lines_of_row in enumerate(found):
        yield Piece(lines_of_row, header) if number else Piece([*header, *lines_of_row])


def _is_rule(line: text.Text) -> bool:
    return not line.plain.strip("─")
