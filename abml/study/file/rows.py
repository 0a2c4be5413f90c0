"""A short mark for each case, by which an update finds the corrected cell though the old table is gone.

A mark is two sums over the row's hashed cells, the second weighted by the column's place. If one cell changes,
the sums change by `d` and `place * d`. Four bytes are too few to give a row of many columns away.
"""

import zlib
from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote

import numpy as np

from abml.data.attributes import as_number, text_key
from abml.data.distinct import distinct_texts
from abml.data.table import Table
from abml.errors import AbmlError

MOST_MARKED = 20_000  # cases: more would make the study file slow to open
_PRIME = 65_521


def cell_marks(table: Table, names: Sequence[str]) -> np.ndarray:
    """Cases by columns. Like the fingerprint, they follow what the cells mean, and not how they are saved."""
    marks = np.empty((len(table.frame), len(names)), dtype=np.int64)
    for place, name in enumerate(names):
        codes, texts = distinct_texts(table.frame[name])
        keys = (text_key(text) if (n := as_number(text)) is None else f"{n + 0.0:.9g}" for text in texts)
        marks[:, place] = np.array([*(zlib.crc32(key.encode(errors="replace")) for key in keys), 0])[codes]
    return marks


def row_marks(table: Table, names: Sequence[str]) -> dict[str, int]:
    """By id."""
    cells = cell_marks(table, names) % _PRIME
    plain, weighted = cells.sum(axis=1) % _PRIME, cells @ np.arange(1, len(names) + 1) % _PRIME
    return dict(zip(table.frame.index.tolist(), (plain * 2**16 + weighted).tolist(), strict=True))


def changed_place(before: int, after: int, columns: int) -> int | None:
    """Of the one cell that differs between two marks; None where more than one does."""
    plain, weighted = (
        new - old for old, new in zip(divmod(before, 2**16), divmod(after, 2**16), strict=True)
    )
    place = weighted * pow(plain, -1, _PRIME) % _PRIME - 1 if plain else -1
    return place if 0 <= place < columns else None


def marks_text(marks: Mapping[str, int]) -> str:
    return " ".join(f"{quote(case, safe='')}={mark:08x}" for case, mark in marks.items())


def read_marks(text: str) -> dict[str, int]:
    try:
        return {unquote(case): int(mark, 16) for case, mark in (entry.split("=") for entry in text.split())}
    except ValueError:
        raise AbmlError(
            "the fingerprint's `rows` cannot be read", "restore them from a copy of the study"
        ) from None
