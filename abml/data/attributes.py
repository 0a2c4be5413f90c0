"""What a column means, and how typed names and values are matched to it."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from abml.errors import AbmlError, UnknownName, suggestion

Kind = Literal["number", "category", "ordinal", "ignore"]
KINDS: tuple[Kind, ...] = ("number", "category", "ordinal", "ignore")
TRUTH_VALUES = ("false", "true")
OTHER_VALUE = "(another value)"  # in a saved model, stands for the values that are too rare to list
UNKNOWN_TEXTS = frozenset({"", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True)
class Attribute:
    """A column's meaning. A `kind` of None, or empty `values`, is left for the table to decide."""

    name: str
    kind: Kind | None = None
    values: tuple[str, ...] = ()
    unit: str = ""
    description: str = ""
    missing: tuple[str, ...] | None = None  # cells that stand for unknown; None leaves it to the table
    empty: str | None = None  # what an empty cell stands for, as in a tick box
    suffix: str = ""  # the unit as the cells write it
    range: tuple[float, float] | None = None  # of a number in learning, rounded outwards
    literal: bool = False  # its cells are read to the letter: no bounds, units or other words for yes

    def value(self, cell: float) -> float | str:
        """A known cell of this attribute's typed column, as a condition states it."""
        return float(cell) if self.kind == "number" else self.values[int(cell)]

    def show(self, cell: float) -> str:
        """A cell of this attribute's typed column, as text."""
        if np.isnan(cell):
            return "unknown"
        return number_text(cell) if self.kind == "number" else self.values[int(cell)]


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    if 1e-9 < abs(number) < 1e15 or number == 0:
        return np.format_float_positional(float(number) + 0.0, trim="-")
    return repr(float(number))


def as_number(text: str) -> float | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text)
    return number if abs(number) != np.inf else None


def cell_text(cell: object) -> str:
    """Any cell as text, without stray spaces: 1.0 is `1`, as a spreadsheet shows it."""
    if isinstance(cell, str):
        return " ".join(cell.split())
    if isinstance(cell, float | np.floating):
        return number_text(float(str(cell)))
    return str(cell)


def text_key(text: str) -> str:
    """What stays the same across letter case, spacing and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def natural_key(text: str) -> tuple[list[str | tuple[int, str]], str]:
    """Sorts E2 before E10."""
    parts = _DIGITS.split(text.casefold())
    if len(parts) == 1:
        return [parts[0]], text
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)], text


def in_order(values: Collection[str]) -> tuple[str, ...]:
    """Categories by size if all are numbers, else by name."""
    numeric = all(as_number(value) is not None for value in values)
    return tuple(sorted(values, key=float) if numeric else sorted(values, key=natural_key))


def match(typed: str, choices: Collection[str]) -> str | None:
    """The choice that is spelled so, or else the only one that differs just in case or spacing."""
    if typed in choices:
        return str(typed)
    key = text_key(typed)
    found = [choice for choice in choices if text_key(choice) == key]
    return found[0] if len(found) == 1 else None


def match_value(typed: str, values: Collection[str]) -> str | None:
    """As `match`, and `1.0` finds the category `1`."""
    found = match(typed, values)
    if found is not None or (number := as_number(typed)) is None:
        return found
    equal = [value for value in values if as_number(value) == number]
    return equal[0] if len(equal) == 1 else None


def find(typed: str, choices: Collection[str], what: str) -> str:
    found = match(typed, choices)
    if found is None:
        error = UnknownName(f"no {what} `{typed}`", suggestion(typed, choices))
        error.what, error.typed = what, typed
        raise error
    return found


def find_value(typed: str, attribute: Attribute) -> str:
    found = match_value(typed, attribute.values)
    if found is None:
        raise AbmlError(f"{attribute.name} has no value `{typed}`", suggestion(typed, attribute.values))
    return found
