"""The table that lists each person's recordings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.attributes import cell_text, find
from abml.data.reading import read_table
from abml.data.table import Table
from abml.errors import AbmlError
from abml.series.long_table import find_column, one_row_each, texts_of
from abml.series.recordings import name_of_test

SUMMARIES = {"min": "lowest", "max": "highest", "mean": "mean", "sum": "sum"}


@dataclass(frozen=True, eq=False)
class Manifest:
    files: dict[str, dict[str, Path]]  # by id, then by test; tests go by the names that attributes use
    passed: pd.DataFrame  # its other columns, by id
    path: Path

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(test for tests in self.files.values() for test in tests))

    @property
    def inputs(self) -> set[Path]:
        return {self.path} | {file for tests in self.files.values() for file in tests.values()}

    def find_case(self, typed: str) -> str:
        return find(cell_text(typed), self.files, "id")


def read_manifest(path: Path) -> Manifest:
    table = read_table(path)
    columns = [find_column(table, name) for name in ("id", "test", "file")]
    ids, tests = (texts_of(table, column) for column in columns[:2])
    files: dict[str, dict[str, Path]] = {}
    for row, (case, typed, file) in enumerate(zip(ids, tests, table.frame[columns[2]], strict=True)):
        test = _test_name(typed, table.place(row, columns[1]))
        if test in files.setdefault(case, {}):
            raise AbmlError(
                f"{case} has test `{typed}` twice",
                "give a repeat a test name of its own",
                table.place(row, columns[1]),
            )
        if not pd.isna(file):
            # A manifest written on Windows works elsewhere too.
            files[case][test] = path.parent / Path(str(file).strip().replace("\\", "/")).expanduser()
    if not any(files.values()):
        raise AbmlError("it lists no recording", "add a row with an id, a test and a file", str(path))
    return Manifest(files, _passed(table, ids, columns), path)


def _passed(table: Table, ids: np.ndarray, used: list[str]) -> pd.DataFrame:
    others = [column for column in table.frame.columns if column not in used]
    return one_row_each(table, ids, others)


def _test_name(typed: str, place: str) -> str:
    name = name_of_test(typed)
    if not name or name in SUMMARIES:
        raise AbmlError(f"a test cannot be called `{typed}`", "choose a name such as left_template", place)
    return name


def is_template(test: str) -> bool:
    """Whether the name says that the person traced a spiral that stayed in sight."""
    return bool({"template", "static", "test0", "lt", "rt"} & set(test.split("_"))) and "blink" not in test


def is_freehand(test: str) -> bool:
    return "free" in test or "bare" in test or test in ("lf", "rf")


def template_pair(tests: list[str]) -> tuple[str, str] | None:
    """The left and the right hand's test on the template, if there are both."""
    traced = sorted((test for test in tests if not is_freehand(test)), key=lambda t: not is_template(t))
    left, right = (
        next((test for test in traced if names & set(test.split("_"))), None)
        for names in ({"left", "l", "lt"}, {"right", "r", "rt"})
    )
    return (left, right) if left and right else None
