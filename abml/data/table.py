"""A table as it was read, before its columns have types, and how large it may be."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.errors import AbmlError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 250_000_000


def check_size(rows: int, columns: int) -> None:
    sizes = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "cells")
    for count, most, what in sizes:
        if count > most:
            raise AbmlError(f"the table has {count:,} {what}, and the limit is {most:,}", "use a part of it")


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique text column names; its cells are text, or typed where the format has types."""

    frame: pd.DataFrame
    path: Path | None = None
    lines: np.ndarray | None = None  # where each row stands in the file, counting from 1
    declared: Mapping[str, Attribute] = field(default_factory=dict)  # what the file says of its columns
    row_numbers: np.ndarray | None = None  # see `numbers`; None where they are 1, 2, 3, ...

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """A frame from Python, whatever its columns are called."""
        if not isinstance(frame, pd.DataFrame):
            raise AbmlError(f"expected a pandas DataFrame, not {type(frame).__name__}")
        given = frame.columns.tolist()
        names = [str(name) for name in given]
        if len(set(names)) < len(names):
            twice = next(name for name, count in Counter(names).items() if count > 1)
            raise AbmlError(f"two columns are called `{twice}`", "rename or drop one of them")
        return cls(frame if names == given else frame.set_axis(names, axis=1))

    @property
    def source(self) -> str:
        return str(self.path or "the table")

    @property
    def numbers(self) -> np.ndarray:
        """Each row's number below the header, from 1. A row of empty cells is left out, but has a number."""
        return np.arange(1, len(self.frame) + 1) if self.row_numbers is None else self.row_numbers

    def place(self, row: int, column: str = "") -> str:
        number = row + 1 if self.lines is None else self.lines[row]
        return f"{self.source}, row {number}" + (f", column `{column}`" if column else "")

    def column_place(self, column: str) -> str:
        return f"{self.source}, column `{column}`"

    def take(self, rows: np.ndarray) -> "Table":
        lines = np.arange(1, len(self.frame) + 1) if self.lines is None else self.lines
        return replace(self, frame=self.frame.iloc[rows], lines=lines[rows], row_numbers=self.numbers[rows])
