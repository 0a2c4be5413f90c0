"""The attributes of any series, from a long table: a row for each moment, and a column for each channel."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, match, text_key
from abml.data.columns import type_column
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify
from abml.series import general
from abml.series.long_table import (
    beside,
    find_column,
    number_column,
    one_row_each,
    plain_name,
    rounded,
    texts_of,
)

MOST_ORDER = 50
MOST_PHASES = 50
_LEAST_POINTS = 3
_ID_NAMES = ("id", "subject", "patient", "person", "participant", "case")
_TIME_NAME = re.compile(
    r"(elapsed[ _]?)?(t|time|timestamp|date)([ _]?(point|stamp|step|s|ms|sec))?( ?[(\[].*)?"
)
_MEANINGS = {"mean": "mean of {}", "sd": "standard deviation of {}", **general.MEANINGS}


@dataclass(frozen=True, eq=False)
class SeriesFeatures:
    frame: pd.DataFrame  # by id: the columns that are constant within each id, then the attributes
    attributes: dict[str, Attribute]
    time: str | None  # None where the rows were taken in their order
    channels: list[str]


def series_features(
    table: Table | pd.DataFrame,
    id_column: str | None = None,
    time: str | None = None,
    channels: Sequence[str] = (),
    phase: str | None = None,
    order: int = general.DEFAULT_ORDER,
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
    passed = one_row_each(table, ids, others, strict=False)
    varying = [column for column in others if column not in passed]
    clocks = [column for column in varying if _TIME_NAME.fullmatch(text_key(column))]
    time = find_column(table, time) if time else next(iter(clocks), None)
    numbers = _channels(table, named, [column for column in varying if column not in (time, *clocks)])
    phases = _phases(table, phase)
    rows = _rows_of_each(table, ids, time)
    meanings = _meanings(list(numbers), list(phases), order)
    values = [
        [v for column in numbers.values() for v in _measure(column, own, phases, order)] for own in rows
    ]
    measured = pd.DataFrame(values, passed.index, list(meanings))
    if len(short := measured.index[measured.isna().any(axis=1)]):
        notify(f"too few points for some attributes, which are left unknown: {listing(short)}")
    attributes = {name: Attribute(name, "number", description=text) for name, text in meanings.items()}
    return SeriesFeatures(beside(passed, measured).rename_axis(id_column), attributes, time, list(numbers))


def _id_column(table: Table, typed: str | None) -> str:
    if typed:
        return find_column(table, typed)
    if not any(match(name, table.frame.columns) for name in _ID_NAMES):
        fix = f"name one of {listing(table.frame.columns)} with --id"
        raise AbmlError("cannot tell which column says whose series a row belongs to", fix, table.source)
    return find_column(table, *_ID_NAMES)


def _channels(table: Table, named: list[str], varying: list[str]) -> dict[str, np.ndarray]:
    if named:
        return {name: number_column(table, name) for name in named}
    typed = {name: type_column(table, table.frame[name], Attribute(name)) for name in varying}
    numbers = {name: column for name, (attribute, column) in typed.items() if attribute.kind == "number"}
    if not numbers:
        raise AbmlError(
            "no column of numbers varies within an id", "check --id, or name one with --channel", table.source
        )
    if words := [name for name in varying if name not in numbers]:
        notify(f"left out, since it is text that varies within an id: {listing(words)} (see --phase)")
    return numbers


def _phases(table: Table, column: str | None) -> dict[str, np.ndarray]:
    """The rows of each phase; one nameless phase holds all where there are none."""
    if not column:
        return {"": np.ones(len(table.frame), dtype=bool)}
    attribute, codes = type_column(table, table.frame[column], Attribute(column, "category"))
    if len(attribute.values) > MOST_PHASES:
        raise AbmlError(
            f"`{column}` has more than {MOST_PHASES} phases", "is it the right column?", table.source
        )
    return {name: codes == position for position, name in enumerate(attribute.values)}


def _rows_of_each(table: Table, ids: np.ndarray, time: str | None) -> list[np.ndarray]:
    owners = pd.factorize(ids)[0]
    rows = np.lexsort((_moments(table, time), owners)) if time else np.argsort(owners, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(owners[rows])) + 1)


def _moments(table: Table, time: str) -> np.ndarray:
    attribute, moments = type_column(table, table.frame[time], Attribute(time))
    if attribute.kind != "number":
        dates = pd.to_datetime(table.frame[time], format="ISO8601", errors="coerce", utc=True)
        moments = (dates - dates.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
    if np.isnan(moments).any():
        place = table.place(int(np.isnan(moments).argmax()), time)
        raise AbmlError("the time is not known", "give a number, or a date such as 2024-05-31 14:30", place)
    return moments


def _meanings(channels: list[str], phases: list[str], order: int) -> dict[str, str]:
    meanings = {}
    for channel in channels:
        parts = [(channel, channel, _MEANINGS)]
        for phase in phases:
            words = f"{channel} in phase {phase}" if phase else channel
            parts.append((f"{channel} {phase}", words, general.coefficient_meanings(order)))
        for prefix, words, texts in parts:
            for measure, text in texts.items():
                if (name := plain_name(f"{prefix} {measure}")) in meanings:
                    raise AbmlError(f"two attributes would be called `{name}`", "rename a channel or a phase")
                meanings[name] = text[0].upper() + text[1:].format(words)
    return meanings


def _measure(column: np.ndarray, rows: np.ndarray, phases: dict[str, np.ndarray], order: int) -> list[float]:
    series = column[rows]
    known = ~np.isnan(series)
    values = [np.nan] * len(_MEANINGS)
    if known.sum() >= _LEAST_POINTS:
        values = [
            series[known].mean(),
            series[known].std(),
            *general.extrema_attributes(series[known]).values(),
        ]
    for within in phases.values():
        stretches = [series[start:end] for start, end in general.runs(known & within[rows])]
        values += general.autoregression(stretches, order).values()
    return [rounded(value) for value in values]
