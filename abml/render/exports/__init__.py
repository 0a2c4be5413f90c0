"""A model for use without Python: a calculator, SQL or a workbook, all from one description."""

import os
from pathlib import Path

from abml.errors import AbmlError
from abml.outputs import EXPORT, signature
from abml.progress import doing
from abml.render.exports.description import describe
from abml.rules.model import Model
from abml.rules.sharing import shareable

DEFAULT_TABLE, DEFAULT_ROWS = "cases", 500


@doing("Exporting")
def export_model(
    model: Model,
    path: str | os.PathLike[str],
    *,
    table: str | None = None,
    rows: int | None = None,
    min_confidence: float = 0.0,
    patients: bool = False,
) -> None:
    """The path's ending chooses the kind. Only with `patients` does it hold ids, private notes and rare values."""
    path = Path(path)
    EXPORT.check(path)
    ending = path.suffix.lower()
    for option, given, its_ending in (("--table", table, ".sql"), ("--rows", rows, ".xlsx")):
        if given is not None and ending != its_ending:
            raise AbmlError(f"{option} is for a {its_ending} file", "leave it out", str(path))
    description = describe(model if patients else shareable(model), min_confidence)
    if ending == ".sql":
        from abml.render.exports.sql import as_sql

        content = (
            _signed(f"{as_sql(description, DEFAULT_TABLE if table is None else table)}-- ".encode()) + b"\n"
        )
    elif ending == ".xlsx":
        from abml.render.exports.workbook import as_workbook

        # A zip file ends with the length of its comment, and then the comment.
        book = as_workbook(description, DEFAULT_ROWS if rows is None else rows)
        content = _signed(book[:-2] + len(signature(b"")).to_bytes(2, "little"))
    else:
        from abml.render.exports.calculator import as_calculator

        content = _signed(f"{as_calculator(description)}\n<!-- ".encode()) + b" -->\n"
    EXPORT.write(path, content)


def _signed(content: bytes) -> bytes:
    return content + signature(content)
