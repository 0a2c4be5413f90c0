"""Dates among the columns given from Python. Each would be a category of its own, which no rule could use."""

import datetime
import re

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.errors import AbmlError, listing, notify

_TYPES = (
    datetime.date,
    datetime.time,
    datetime.timedelta,
    np.datetime64,
    np.timedelta64,
    pd.Period,
    pd.DateOffset,
)
_WRITTEN = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/. ])(\d\d?|[A-Za-z]{3,9})\3(\d\d){1,2})([T ]\d\d?:.*)?"
)
_FIX = "turn each into a number, such as an age or a count of days, or leave it out"


def refuse_dates(frame: pd.DataFrame) -> None:
    if names := _date_columns(frame):
        raise AbmlError(f"rules cannot use the dates, times or durations in {_quoted(names)}", _FIX)


def note_dates(frame: pd.DataFrame, cases: Cases) -> None:
    """For dates that cannot be refused: text that may be codes, or a column that another classifier needs."""
    written = [name for name, attribute in cases.attributes.items() if _looks_like_dates(attribute)]
    if names := list(dict.fromkeys(_date_columns(frame) + written)):
        notify(f"the dates in {_quoted(names)} count as categories with no order; {_FIX}")


def _looks_like_dates(attribute: Attribute) -> bool:
    dates = sum(bool(_WRITTEN.fullmatch(value)) for value in attribute.values)
    return attribute.kind == "category" and 2 * dates > len(attribute.values)


def _date_columns(frame: pd.DataFrame) -> list[str]:
    # Taking a column out of the frame is slow, and numbers and text hold no dates.
    kinds = frame.dtypes.items()
    others = (
        name for name, kind in kinds if kind.kind not in "biuf" and not isinstance(kind, pd.StringDtype)
    )
    return [name for name in others if _has_dates(frame[name])]


def _has_dates(cells: pd.Series | pd.Index) -> bool:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _has_dates(cells.dtype.categories)
    if isinstance(cells.dtype, pd.StringDtype):
        return False
    return cells.dtype.kind in "mM" or any(
        issubclass(kind, _TYPES) for kind in set(map(type, cells.dropna()))
    )


def _quoted(names: list[str]) -> str:
    return listing(f"`{name}`" for name in names)
