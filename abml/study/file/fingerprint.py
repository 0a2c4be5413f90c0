"""Which cases a study holds, so that a changed table is reported and not silently relearned.

It follows what the cells mean, so it survives sorting the rows and saving the table in another format.
"""

import hashlib
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.attributes import as_number, text_key
from abml.data.distinct import distinct_texts
from abml.data.numeric import clean_numbers
from abml.data.table import Table
from abml.errors import AbmlError, listing
from abml.study.file.append import flow
from abml.study.file.document import Part
from abml.study.file.entries import wrapped
from abml.study.file.keys import read
from abml.study.file.rows import MOST_MARKED, marks_text, row_marks


@dataclass(frozen=True)
class Fingerprint:
    cases: int
    ids: str
    columns: dict[str, str]
    rows: str = field(default="", compare=False)  # each case's mark, for an update
    # Where ids alone do not tell: a mark of each person who has ever been on either side.
    learned: str = field(default="", compare=False)
    sealed: str = field(default="", compare=False)
    place: str = field(default="", compare=False)

    @classmethod
    def of(cls, table: Table, names: Iterable[str]) -> "Fingerprint":
        """Of some columns of the unsealed rows, which `table` holds by id."""
        columns = {name: _column_marks(table, name)[0] for name in names}
        rows = marks_text(row_marks(table, list(columns))) if len(table.frame) <= MOST_MARKED else ""
        return cls(len(table.frame), ids_mark(table.frame.index), columns, rows)

    def as_mapping(self) -> dict[str, object]:
        return {"cases": self.cases, "ids": self.ids, "columns": dict(self.columns), **self._lists}

    def after(self, earlier: "Fingerprint | None") -> "Fingerprint":
        """With the people whom an earlier one knew."""
        if earlier is None:
            return self
        learned, sealed = (
            " ".join(sorted({*now.split(), *then.split()}))
            for now, then in ((self.learned, earlier.learned), (self.sealed, earlier.sealed))
        )
        return replace(self, learned=learned, sealed=sealed)

    @property
    def _lists(self) -> dict[str, str]:
        return {key: text for key in ("rows", "learned", "sealed") if (text := getattr(self, key))}

    def as_value(self) -> str:
        """What follows `fingerprint:` in a study file."""
        columns = wrapped(
            "  columns: {", (f"{flow(name)}: {mark}" for name, mark in self.columns.items()), "}"
        )
        rows = [wrapped(f'  {key}: "', text.split(), '"', " ") for key, text in self._lists.items()]
        return "\n".join(["", f"  cases: {self.cases}", f"  ids: {self.ids}", columns, *rows])

    def changed(self, table: Table, names: Collection[str]) -> list[str]:
        """Those of the columns whose cells are not as they were."""
        then = {text_key(name): mark.split("-")[-1] for name, mark in self.columns.items()}
        return [name for name in names if then[text_key(name)] not in _column_marks(table, name)]

    def check(self, table: Table, in_use: Collection[str], has_ids: bool) -> None:
        """`table` holds the unsealed rows by id. A column that is not in use may change freely."""
        then = set(map(text_key, self.columns))
        present, count = set(map(text_key, table.frame.columns)), len(table.frame)
        if self.cases != count:
            change = f"it had {self.cases} cases to learn from, and now there are {count}"
        elif self.ids != ids_mark(table.frame.index):
            change = "other cases are now there to learn from"
        elif lost := [name for name in self.columns if text_key(name) not in present]:
            change = f"it has lost the column {listing(lost)}"
        elif gained := [name for name in in_use if text_key(name) not in then]:
            change = f"it has gained the column {listing(gained)}"
        elif changed := self.changed(table, in_use):
            change = f"values differ in {listing(changed)}"
        else:
            return
        fix = "run `abml update` to see the change and take it in, or restore the table and the holdout"
        if not has_ids:
            fix = f"with no `id`, cases are known by their row, so the rows must keep their order; {fix}"
        cause = f"{Path(table.source).name} has changed since the study was made: {change}"
        raise AbmlError(cause, fix, self.place)


def read_fingerprint(part: Part) -> Fingerprint:
    return read(Fingerprint, part, "the fingerprint", place=part.place)


def ids_mark(ids: pd.Index) -> str:
    return _mark("\n".join(ids.tolist()).casefold().encode())


def _column_marks(table: Table, name: str) -> list[str]:
    """Of the cells as they are written, so that a column's kind or missing codes may be changed.

    Where words stand among numbers, the mark of the numbers alone follows: format 1 allows either.
    """
    with suppress(AbmlError):  # an infinite number is marked as a word
        if (numbers := clean_numbers(table, table.frame[name])) is not None:
            return [_numbers_mark(numbers)]
    codes, texts = distinct_texts(table.frame[name])
    numbers = np.array([*map(as_number, texts), None], dtype=float)
    is_word = np.isnan(numbers[:-1])
    whole = numbers.copy()
    whole[:-1][is_word] = [zlib.crc32(text_key(text).encode()) + 0.25 for text in compress(texts, is_word)]
    is_mixed = is_word.any() and not is_word.all()
    return [_numbers_mark(marked[codes]) for marked in ([whole, numbers] if is_mixed else [whole])]


def _numbers_mark(column: np.ndarray) -> str:
    # Spreadsheets keep 15 digits, so the last bits of a number must not count.
    mantissa, exponent = np.frexp(np.where(np.isnan(column), -1e300, column + 0.0))
    return _mark(np.ldexp(np.round(mantissa * 2**30), exponent - 30).astype("<f8").tobytes())


def _mark(content: bytes) -> str:
    # The letter keeps other YAML tools from reading it as a number.
    return "h" + hashlib.sha256(content).hexdigest()[:6]
