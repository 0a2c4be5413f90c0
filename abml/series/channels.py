"""The attributes of any series, from a long table: a row for each moment, and a column for each channel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, match, text_key
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify
from abml.progress import doing, tracked
from abml.series import fluctuations
from abml.series.long_table import (
    FeatureTable,
    find_column,
    literal_column,
    one_row_each,
    plain_name,
    rounded,
    texts_of,
)

MOST_ORDER = 50
MOST_PHASES = 50
_LEAST_POINTS = 3
_ID_NAMES = ("id", "subject", "patient", "person", "participant", "case")
_TIME_WORD = r"(elapsed[ _]?)?(t|time|timestamp|date)"
_TIME_NAME = re.compile(rf"{_TIME_WORD}([ _]?(point|stamp|step|s|ms|sec))?( ?[(\[].*)?")
_MEANINGS = {"mean": "mean of {}", "sd": "standard deviation of {}", **fluctuations.MEANINGS}


@dataclass(frozen=True, eq=False)
class SeriesFeatures(FeatureTable):
    time: str | None  # None where the rows were taken in their order
    channels: list[str]


@doing("Measuring the series")
def series_features(
    table: Table | pd.DataFrame,
    id_column: str | None = None,
    time: str | None = None,
    channels: Sequence[str] = (),
    phase: str | None = None,
    order: int = fluctuations.DEFAULT_ORDER,
) -> SeriesFeatures:
    """Unless they are named, the channels are the columns of numbers that vary within an id, time apart."""
    table = table if isinstance(table, Table) else Table.of(table)
    if not 1 <= order <= MOST_ORDER:
        raise AbmlError(f"the order cannot be {order}", f"it takes 1 to {MOST_ORDER}")
    id_column = _id_column(table, id_column)
    ids = texts_of(table, id_column)
    phase = phase and find_column(table, phase)
    named = [find_column(table, name) for name in channels]
    others = [column for column in table.frame.columns if column not in (id_column, phase, *named)]
    passed = one_row_each(table, ids, others, strict=False).rename_axis(id_column)
    varying = [column for column in others if column not in passed]
    clocks = [column for column in varying if _TIME_NAME.fullmatch(text_key(column))]
    time = find_column(table, time) if time else next(iter(clocks), None)
    numbers = _channels(table, named, [column for column in varying if column not in (time, *clocks)])
    phases, rows = _phases(table, phase), _rows_of_each(table, ids, time)
    attributes, values = {}, {}
    for channel, column in tracked(numbers.items(), "Channels"):
        for attribute, found in _measure(channel, column, rows, phases, order):
            if attribute.name in attributes:
                cause = f"two attributes would be called `{attribute.name}`"
                raise AbmlError(cause, "rename a channel or a phase")
            attributes[attribute.name], values[attribute.name] = attribute, found
    measured = pd.DataFrame(values, passed.index)
    if len(short := measured.index[measured.isna().any(axis=1)]):
        notify(f"too few points for some attributes, which are left unknown: {listing(short)}")
    return SeriesFeatures(passed, measured, attributes, time, list(numbers))


def _id_column(table: Table, typed: str | None) -> str:
    if typed:
        return find_column(table, typed)
    if not any(match(name, table.frame.columns) for name in _ID_NAMES):
        fix = f"name one of {listing(table.frame.columns)} with --id"
        raise AbmlError("cannot tell which column says whose series a row belongs to", fix, table.source)
    return find_column(table, *_ID_NAMES)


def _channels(table: Table, named: list[str], varying: list[str]) -> dict[str, np.ndarray]:
    if named:
        return {name: literal_column(table, name, "number")[1] for name in named}
    typed = {name: literal_column(table, name) for name in varying}
    numbers = {name: column for name, (attribute, column) in typed.items() if attribute.kind == "number"}
    if not numbers:
        fix = "check --id, or name one with --channel"
        raise AbmlError("no column of numbers varies within an id", fix, table.source)
    if words := [name for name in varying if name not in numbers]:
        notify(f"left out, since it is text that varies within an id: {listing(words)} (see --phase)")
    return numbers


def _phases(table: Table, column: str | None) -> dict[str, np.ndarray]:
    """The rows of each phase; one nameless phase holds all where there are none."""
    if not column:
        return {"": np.ones(len(table.frame), dtype=bool)}
    attribute, codes = literal_column(table, column, "category")
    if len(attribute.values) > MOST_PHASES:
        cause = f"`{column}` has more than {MOST_PHASES} phases"
        raise AbmlError(cause, "is it the right column?", table.source)
    return {name: codes == position for position, name in enumerate(attribute.values)}


def _rows_of_each(table: Table, ids: np.ndarray, time: str | None) -> list[np.ndarray]:
    owners = pd.factorize(ids)[0]
    rows = np.lexsort((_moments(table, time), owners)) if time else np.argsort(owners, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(owners[rows])) + 1)


def _moments(table: Table, time: str) -> np.ndarray:
    attribute, moments = literal_column(table, time)
    if attribute.kind != "number":
        dates = pd.to_datetime(table.frame[time], format="ISO8601", errors="coerce", utc=True)
        moments = (dates - dates.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
    if np.isnan(moments).any():
        place = table.place(int(np.isnan(moments).argmax()), time)
        raise AbmlError("the time is not known", "give a number, or a date such as 2024-05-31 14:30", place)
    return moments


def _measure(
    channel: str, column: np.ndarray, rows: list[np.ndarray], phases: dict[str, np.ndarray], order: int
) -> Iterator[tuple[Attribute, list[float]]]:
    """Each attribute of a channel, with its value for each id."""
    known = ~np.isnan(column)
    groups = [(channel, channel, _MEANINGS, [_summary(column[own][known[own]]) for own in rows])]
    for phase, within in phases.items():
        each = [[column[own[a:b]] for a, b in fluctuations.runs(known[own] & within[own])] for own in rows]
        fits = [fluctuations.autoregression(stretches, order) for stretches in each]
        words = f"{channel} in phase {phase}" if phase else channel
        groups.append((f"{channel} {phase}", words, fluctuations.coefficient_meanings(order), fits))
    for prefix, words, meanings, found in groups:
        for measure, meaning in meanings.items():
            description = meaning[0].upper() + meaning[1:].format(words)
            attribute = Attribute(plain_name(f"{prefix} {measure}"), "number", description=description)
            yield attribute, [rounded(values[measure]) for values in found]


def _summary(series: np.ndarray) -> dict[str, float]:
    if len(series) < _LEAST_POINTS:
        return dict.fromkeys(_MEANINGS, np.nan)
    return {"mean": series.mean(), "sd": series.std(), **fluctuations.extrema_attributes(series)}
