"""How much fits on the first printed page. Widths are those of a wide font, so that any other fits too."""

from collections.abc import Iterable
from math import ceil

from abml.views.blocks import Block, KeyFigures, Notice, Paragraph, Text, spans

# As report.css sets the page: in lines and letters of its text.
PAGE_LINES, PAGE_LETTERS = 67, 116
_TITLE_LETTERS, _TITLE_LINES, _KEY_FIGURES_LINES, _GAP = 62, 1.7, 5, 0.33
_BOLD = 1.14


def width(text: Text) -> float:
    return sum(len(span.text) * (_BOLD if span.style == "strong" else 1) for span in spans(text))


def lines_of(text: Text, letters: float) -> int:
    return max(ceil(width(text) / letters), 1)


def height(block: Block) -> float:
    if isinstance(block, KeyFigures):
        return _KEY_FIGURES_LINES
    if isinstance(block, Notice):
        return lines_of(block.text, PAGE_LETTERS - 4) + 2 * _GAP
    if isinstance(block, Paragraph):
        return lines_of(block.text, PAGE_LETTERS) + _GAP
    raise TypeError(block)


def lines_left(title: str, blocks: Iterable[Block]) -> float:
    return PAGE_LINES - lines_of(title, _TITLE_LETTERS) * _TITLE_LINES - sum(map(height, blocks))
