"""An evaluation as plain lines."""

import textwrap

from rich.cells import cell_len

from abml.report import scoreboard
from abml.report.blocks import Aside, Band, Block, Notice, Paragraph, Table, Text, printable, spans
from abml.study.evaluation import Evaluation

_GAP = "  "


def evaluation_lines(evaluation: Evaluation, width: int) -> list[str]:
    header, scores = evaluation.study.header, evaluation.headline.scores
    blocks: list[Block | None] = [
        Paragraph(header.title),
        Paragraph(header.description),
        Paragraph(scoreboard.method(evaluation)),
        *scoreboard.warnings(evaluation),
        scoreboard.learners(evaluation),
        scoreboard.comparisons(evaluation),
        scoreboard.classes(evaluation),
        scoreboard.confusion(evaluation),
        scoreboard.costs(evaluation) if scores.cost else None,
        scoreboard.answered(evaluation),
        *map(Paragraph, (scoreboard.withholding(evaluation), *evaluation.notes)),
        Paragraph(scoreboard.headline(evaluation)),
    ]
    parts = [block_lines(block, width) for block in blocks if block]
    return [line for part in parts if part for line in (*part, "")][:-1]


def block_lines(block: Block, width: int) -> list[str]:
    if isinstance(block, Paragraph | Notice):
        return textwrap.wrap(_plain(block.text), width)
    if not isinstance(block, Table):
        raise TypeError(block)
    return [*textwrap.wrap(_plain(block.caption), width), *_table_lines(block, width)]


def _plain(text: Text) -> str:
    return printable("".join(span.text for span in spans(text)))


def _table_lines(table: Table, width: int) -> list[str]:
    """Columns that do not fit go on in a further table, under the first column again."""
    rows = [
        row if isinstance(row, Band) else [_plain(cell) for cell in row]
        for row in (table.header, *table.rows)
        if not isinstance(row, Aside)
    ]
    widths = [
        max(map(cell_len, column)) for column in zip(*(r for r in rows if isinstance(r, list)), strict=True)
    ]
    indent = _GAP * any(isinstance(row, Band) for row in rows)
    parts = [[0]]
    for column in range(1, len(widths)):
        if (
            len(parts[-1]) > 1
            and len(indent) + sum(widths[c] + len(_GAP) for c in parts[-1]) + widths[column] > width
        ):
            parts.append([0])
        parts[-1].append(column)

    def line(row: list[str], columns: list[int]) -> str:
        padding = {c: " " * (widths[c] - cell_len(row[c])) for c in columns}
        return indent + _GAP.join(
            row[c] + pad if c < table.words else pad + row[c] for c, pad in padding.items()
        )

    lines = [
        ["", *(row.text if isinstance(row, Band) else line(row, part) for row in rows)] for part in parts
    ]
    return [line for part in lines for line in part]
