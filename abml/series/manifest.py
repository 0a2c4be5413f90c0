"""The table that lists each person's recordings, or holds them itself."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.attributes import cell_text, find, match
from abml.data.reading import read_table
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify
from abml.progress import tracked
from abml.series.long_table import find_column, one_row_each, texts_of
from abml.series.recordings import name_of_test, points_of

SUMMARIES = {"min": "lowest", "max": "highest", "mean": "mean", "sum": "sum"}


@dataclass(frozen=True, eq=False)
class Manifest:
    files: dict[str, dict[str, Path]]  # by id, then by test; tests go by the names that attributes use
    passed: pd.DataFrame  # its other columns, by id
    path: Path
    points: dict[str, dict[str, np.ndarray]] = field(
        default_factory=dict
    )  # as `files`, if it holds them itself

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(test for tests in self.files.values() for test in tests))

    @property
    def inputs(self) -> set[Path]:
        return {self.path} | {file for tests in self.files.values() for file in tests.values()}

    def find_case(self, typed: str | None) -> str:
        """The id that was typed, or else the only one."""
        if typed is not None:
            return find(cell_text(typed), self.files, "id")
        if len(self.files) > 1:
            raise AbmlError("it holds several people", f"name one of {listing(self.files)} with --case")
        return next(iter(self.files))

    def labels(self, typed: str | None) -> pd.Series:
        """The column of classes: the one named, or else `diagnosis`, or else the only one."""
        columns = list(self.passed.columns)
        if not columns:
            raise AbmlError("it has no column of classes", "add one, such as `diagnosis`")
        if typed:
            return self.passed[find(typed, columns, "column")]
        if len(columns) > 1 and not match("diagnosis", columns):
            fix = f"name one of {listing(columns)} with --target"
            raise AbmlError("cannot tell which column holds the classes", fix)
        return self.passed[match("diagnosis", columns) or columns[0]]


def read_manifest(path: Path) -> Manifest:
    table = read_table(path)
    if not match("file", table.frame.columns) and match("x", table.frame.columns):
        return _with_points(table, path)
    id_column, file_column = (find_column(table, name) for name in ("id", "file"))
    test_column, ids = match("test", table.frame.columns), texts_of(table, id_column)
    named = texts_of(table, test_column) if test_column else None
    files: dict[str, dict[str, Path]] = {case: {} for case in ids}
    listed = list(zip(ids, table.frame[file_column], strict=True))
    for row, (case, cell) in enumerate(tracked(listed, "Listing the drawings")):
        # A manifest written on Windows works elsewhere too.
        file = (
            None if pd.isna(cell) else path.parent / Path(str(cell).strip().replace("\\", "/")).expanduser()
        )
        place = table.place(row, test_column or file_column)
        for typed in _tests_in(file, place) if named is None else [named[row]]:
            test = _test_name(typed, place)
            if test in files[case]:
                raise _repeated(case, typed, place)
            if file:
                files[case][test] = file
    if not any(files.values()):
        raise AbmlError("it lists no recording", "add a row with an id, a test and a file", str(path))
    others = [column for column in table.frame.columns if column not in (id_column, test_column, file_column)]
    return Manifest(files, one_row_each(table, ids, others), path)


def _tests_in(file: Path | None, place: str) -> list[str]:
    """For a manifest that leaves it to its files to name their tests, as the drawing page's do."""
    if file is None:
        return []
    try:
        table = read_table(file)
        return list(dict.fromkeys(texts_of(table, find_column(table, "test"))))
    except AbmlError as error:
        cause = f"there is no column `test`, and the file does not name its tests ({error})"
        raise AbmlError(cause, place=place) from error


def _with_points(table: Table, path: Path) -> Manifest:
    """From a row for each moment, as the drawing page saves it."""
    columns = [find_column(table, name) for name in ("id", "test")]
    ids, tests = (texts_of(table, column) for column in columns)
    axes, rows = points_of(table)
    points: dict[str, dict[str, np.ndarray]] = {}
    for (case, typed), own in pd.Series(np.arange(len(ids))).groupby([ids, tests], sort=False):
        place = table.place(own.iloc[0], columns[1])
        test = _test_name(typed, place)
        if test in points.setdefault(case, {}):
            raise _repeated(case, typed, place)
        points[case][test] = rows[own.to_numpy()]
    others = [column for column in table.frame.columns if column not in (*columns, *axes)]
    passed = one_row_each(table, ids, others, strict=False)
    if varying := [column for column in others if column not in passed]:
        notify(f"left out, since it varies within an id: {listing(varying)}")
    return Manifest(
        {case: dict.fromkeys(drawn, path) for case, drawn in points.items()}, passed, path, points
    )


def _test_name(typed: str, place: str) -> str:
    test = name_of_test(typed)
    if not test or test in SUMMARIES:
        raise AbmlError(f"a test cannot be called `{typed}`", "choose a name such as left_template", place)
    return test


def _repeated(case: str, typed: str, place: str) -> AbmlError:
    return AbmlError(f"{case} has test `{typed}` twice", "give a repeat a test name of its own", place)


def is_template(test: str) -> bool:
    """Whether the name says that the person traced a spiral that stayed in sight."""
    return bool({"template", "static", "test0", "lt", "rt"} & set(test.split("_"))) and "blink" not in test


def is_freehand(test: str) -> bool:
    return "free" in test or "bare" in test or test in ("lf", "rf")


def template_pair(tests: list[str]) -> tuple[str, str] | None:
    """The left and the right hand's test on the template, if there are both."""
    traced = sorted((test for test in tests if not is_freehand(test)), key=lambda t: not is_template(t))
    left = next((test for test in traced if {"left", "l", "lt"} & set(test.split("_"))), None)
    right = next((test for test in traced if {"right", "r", "rt"} & set(test.split("_"))), None)
    return (left, right) if left and right else None
