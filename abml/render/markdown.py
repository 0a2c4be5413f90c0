"""A document as Markdown. Its figures are files beside it, since many viewers drop embedded ones."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from abml.views import blocks
from abml.views.blocks import Block, Document, Span, Text, printable, slug, spans

# Also what would start a list, or make a viewer turn an address into a link.
_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$@#]|^\s*[-+=]|(?<=\d)[.)](?=\s)|:(?=//)|(?<=www)\.")


def as_markdown(document: Document, figure_folder: str) -> tuple[str, dict[str, str]]:
    """The text, and each figure's SVG by its file name."""
    parts, figures = [f"# {_text(document.title)}"], {}
    sections = [("", document.opening), *((section.title, section.blocks) for section in document.sections)]
    for number, (title, content) in enumerate(sections):
        parts += [f"## {number}. {_text(title)}"] if title else []
        for block in _flat(content):
            if isinstance(block, blocks.Figure):
                name = f"{slug(block.name)}.svg"
                figures[name] = block.svg
                parts.append(f"![{_text(block.name)}]({quote(figure_folder)}/{name})")
            parts.append(_block(block))
    return "\n\n".join(parts) + "\n", figures


def _flat(content: Sequence[Block]) -> Iterator[Block]:
    for block in content:
        yield from _flat(block.blocks) if isinstance(block, blocks.SideBySide) else [block]


def _block(block: Block) -> str:
    match block:
        case blocks.Paragraph(text):
            return _text(text)
        case blocks.Notice(text):
            return f"> {_text(text)}"
        case blocks.Heading(text):
            return f"### {_text(text)}"
        case blocks.Bullets(items, title):
            lead = f"{_text(Span(title, 'strong'))}\n\n" if title else ""
            return lead + "\n".join(f"- {_text(item)}" for item in items)
        case blocks.Lines(lines):
            fence = "``" + _ticks("".join(lines))
            return "\n".join([fence, *map(printable, lines), fence])
        case blocks.KeyFigures(figures):
            cells: list[Text] = [[Span(value, "strong"), f" {remark}"] for _, value, remark in figures]
            return _table(blocks.Tabular([name for name, _, _ in figures], [cells], words=len(cells)))
        case blocks.Flow(stages):
            return _block(blocks.Bullets([box for stage in stages for box in stage]))
        case blocks.Figure(name, _, caption):
            return _text([Span(f"{name}.", "strong"), " ", caption])
        case blocks.Tabular():
            return _table(block)
    raise TypeError(block)


def _table(table: blocks.Tabular) -> str:
    width = len(table.header)
    rows = _rows(table)
    lines = [f"| {' | '.join(_text(cell, in_table=True) for cell in row)} |" for row in [table.header, *rows]]
    lines.insert(1, "|" + "".join("---|" if column < table.words else "--:|" for column in range(width)))
    return (f"{_text(table.caption)}\n\n" if table.caption else "") + "\n".join(lines)


def _rows(table: blocks.Tabular) -> list[list[Text]]:
    """Markdown has no cell that spans columns, so an aside joins the last cell of words above it."""
    rows: list[list[Text]] = []
    for row in table.rows:
        if isinstance(row, blocks.Aside):
            rows[-1][table.words - 1] = [rows[-1][table.words - 1], blocks.BREAK, row.text]
        elif isinstance(row, blocks.Band):
            rows.append([Span(row.text, "strong"), *[""] * (len(table.header) - 1)])
        else:
            rows.append(list(row))
    return rows


def _text(text: Text, in_table: bool = False) -> str:
    return "".join(_span(span, in_table) for span in spans(text)).strip()


def _span(span: Span, in_table: bool) -> str:
    text = printable(span.text)
    if span.style == "break":
        return "<br>"
    if span.style == "code":
        ticks, pad = _ticks(text), " " if "`" in text else ""
        return ticks + pad + (text.replace("|", "\\|") if in_table else text) + pad + ticks
    text = _SYNTAX.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
    mark = {"strong": "**", "added": "*"}.get(span.style)
    # A mark must touch its words, so spaces at either end go outside it.
    return text.replace(words, f"{mark}{words}{mark}", 1) if mark and (words := text.strip()) else text


def _ticks(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
