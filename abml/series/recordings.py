"""Pen recordings, from tables of x, y and t or from tablet files, brought to one sampling rate."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal
from scipy.interpolate import PchipInterpolator

from abml.data.reading import read_table
from abml.data.table import Table
from abml.data.text import decode, read_bytes
from abml.errors import AbmlError, listing, notify
from abml.series.long_table import find_column, literal_column, plain_name, texts_of

RATE = 100  # Hz: every attribute is measured at this rate, whatever the device's
LEAST_RATE = 20
LEAST_SECONDS = 2.0
MOST_SECONDS = 900
MOST_BYTES = 50_000_000
LIFT_SECONDS = 0.25  # a longer silence means that the pen was off the tablet
TABLET_TESTS = {"template": 0, "static": 0, "blinking": 1, "dynamic": 1}

_OVERSAMPLING = 4
_BAND = 28  # Hz kept in resampling: a little above the spectrum's top
_NUMBER = r'"?-?[0-9.]+(?:[eE][+-]?[0-9]+)?"?'
_TABLET_LINE = re.compile(rf" *{_NUMBER} *([;,\t])(?: *{_NUMBER} *\1){{5}} *{_NUMBER}[;,\s]*")
_X_HEADING = re.compile(r"\bx\b", re.IGNORECASE)
_TABLET_COLUMNS = (0, 1, 5, 6)  # of x;y;z;pressure;grip;time;test; z, pressure and grip tell the device


class Unusable(AbmlError):
    """A drawing that cannot be measured. The others go on."""


@dataclass(frozen=True, eq=False)
class Trace:
    """The pen at `RATE`. `position` is x + iy; `drawn` is false where a pen lift was bridged."""

    position: np.ndarray
    drawn: np.ndarray


def read_recordings(path: Path, tests: list[str]) -> dict[str, np.ndarray]:
    """Rows of x, y and t for each `name_of_test`. A tablet file holds several tests, as may a table with `test`."""
    content = read_bytes(path, MOST_BYTES)
    if not content.strip():
        return dict.fromkeys(tests, np.empty((0, 3)))
    if not (separator := _tablet_separator(content)):
        return _table_recordings(read_table(path), tests)
    rows = _tablet_rows(decode(content, path), separator, path)
    return {test: rows[rows[:, 3] == _tablet_number(test, path), :3] for test in tests}


def points_of(table: Table) -> tuple[list[str], np.ndarray]:
    """The table's names for x, y and t, and its rows of them."""
    names = [find_column(table, "x"), find_column(table, "y"), find_column(table, "t", "time", "timestamp")]
    return names, np.column_stack([literal_column(table, name, "number")[1] for name in names])


def name_of_test(typed: str) -> str:
    """What a test's attributes begin with: `Left template` gives `left_template`, and `0` gives `test0`."""
    name = plain_name(typed.removesuffix(".0"))
    return f"test{name}" if name[:1].isdigit() else name


def _tablet_separator(content: bytes) -> str | None:
    """None unless the file opens with lines of seven numbers, and no header. ASCII reads alike in any encoding."""
    opening = content[:1000].replace(b"\0", b"").decode("ascii", "ignore")
    found = next(filter(None, map(_TABLET_LINE.fullmatch, opening.splitlines())), None)
    return found[1] if found and not _X_HEADING.search(opening) else None


def _table_recordings(table: Table, tests: list[str]) -> dict[str, np.ndarray]:
    _, points = points_of(table)
    column = next((c for c in table.frame.columns if plain_name(c) in ("test", "test_id", "testid")), None)
    if column is None:
        return dict.fromkeys(tests, points)
    codes, typed = pd.factorize(texts_of(table, column))
    held = np.array(list(map(name_of_test, typed)))[codes]
    return {test: points[(held == test) | (held == f"test{TABLET_TESTS.get(test)}")] for test in tests}


def _tablet_rows(text: str, separator: str, path: Path) -> np.ndarray:
    filled = [line for line in text.splitlines() if line.strip(separator + " ")]
    try:
        return np.loadtxt(filled, delimiter=separator, quotechar='"', usecols=_TABLET_COLUMNS, ndmin=2)
    except ValueError as error:
        lines = enumerate(text.splitlines(), 1)
        bad = (f", line {n}" for n, line in lines if line.strip() and not _TABLET_LINE.fullmatch(line))
        cause = "expected seven numbers, x;y;z;pressure;grip;time;test"
        raise AbmlError(cause, "correct or remove the line", f"{path}{next(bad, '')}") from error


def _tablet_number(test: str, path: Path) -> int:
    if digits := re.fullmatch(r"test_?([0-9]{1,3})", test):
        return int(digits[1])
    if test not in TABLET_TESTS:
        fix = f"in the manifest's `test` column, give its number or one of {listing(TABLET_TESTS)}"
        raise AbmlError(f"a tablet file has no test `{test}`", fix, str(path))
    return TABLET_TESTS[test]


def resample(points: np.ndarray) -> Trace:
    """From rows of x, y and t, with t in seconds, milliseconds, microseconds or nanoseconds."""
    points = np.asarray(points, dtype=float)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < LEAST_RATE * LEAST_SECONDS:
        raise Unusable(f"too short ({len(points)} points)" if len(points) else "nothing was recorded")
    time, position = _in_order(points)
    fine = np.arange(int(time[-1] * RATE * _OVERSAMPLING) + 1) / (RATE * _OVERSAMPLING)
    # Unlike a cubic spline, this one does not swing out across a pen lift.
    path = PchipInterpolator(time, position - position[0])(fine).T
    x, y = low_pass(path, _BAND, RATE * _OVERSAMPLING)[:, ::_OVERSAMPLING]
    drawn = np.ones(len(x), dtype=bool)
    for lift in np.flatnonzero(np.diff(time) > LIFT_SECONDS):
        drawn[int(time[lift] * RATE) : int(time[lift + 1] * RATE) + 2] = False
    return Trace(x + 1j * y + complex(*position[0]), drawn)


def low_pass(values: np.ndarray, hertz: float, rate: int = RATE) -> np.ndarray:
    padding = min(values.shape[-1] - 1, int(4 * rate / hertz))
    return signal.sosfiltfilt(_butterworth(hertz / rate), values, padlen=padding)


@cache
def _butterworth(cycles_a_point: float) -> np.ndarray:
    return signal.butter(4, cycles_a_point, fs=1, output="sos")


def _in_order(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rising seconds from 0, and the mean position at each."""
    if np.mean(np.diff(points[:, 2]) < 0) > 0.05:  # the rows were sorted by something else
        points = points[np.argsort(points[:, 2], kind="stable")]
    steps = np.diff(points[:, 2])
    if not (steps > 0).any():
        raise Unusable("its time stands still")
    usual = np.median(steps[steps > 0])
    if (steps == 1).all() and points[0, 2] in (0, 1):
        notify("a recording's time counts 0, 1, 2, ...; it is taken for milliseconds, not for row numbers")
    steps[steps < 0] = usual  # the clock was set back while the pen went on
    # No pen is sampled less than twice a second, or more than 2,000 times, so the step gives the unit.
    unit = 1000.0 ** np.clip(np.floor(np.log10(usual / 0.0004) / 3), 0, 3)
    time, moment = np.unique(np.append(0, np.cumsum(steps)) / unit, return_inverse=True)
    if unit / usual < LEAST_RATE * 0.99:
        raise Unusable(f"sampled at {unit / usual:.3g} Hz, and tremor needs at least {LEAST_RATE} Hz")
    if time[-1] > MOST_SECONDS:
        raise Unusable(f"too long ({time[-1]:.0f} s; the limit is {MOST_SECONDS} s)")
    if time[-1] < LEAST_SECONDS:
        raise Unusable(f"too short ({time[-1]:.1f} s; it needs {LEAST_SECONDS:g} s)")
    sums = np.column_stack([np.bincount(moment, points[:, axis]) for axis in (0, 1)])
    return time, sums / np.bincount(moment)[:, None]
