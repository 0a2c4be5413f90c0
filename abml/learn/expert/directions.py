"""In which directions a condition looks: to high values or low, to a category or away from it.

They are found by trying values, so a new kind of condition or formula needs no word here.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.data.spellings import answers_of
from abml.learn.constants import MOST_SWEPT_CASES, MOST_SWEPT_LEVELS
from abml.rules.compound import AtLeast
from abml.rules.condition import Condition, Reason


class Direction(NamedTuple):
    attribute: str
    value: str | None  # of a category; None for the high end of a scale
    sign: int  # 1 towards that, -1 away from it

    def times(self, sign: int) -> "Direction":
        return self._replace(sign=self.sign * sign)


def upwards(attribute: Attribute) -> Direction | None:
    """Towards higher values, or from no to yes. Other categories have no such direction."""
    if attribute.kind != "category":
        return Direction(attribute.name, None, 1)
    yes = answers_of(attribute.values).get(True)
    return None if yes is None else Direction(attribute.name, yes, 1)


def directions_of(reason: Reason, cases: Cases) -> frozenset[Direction]:
    """Those in which it comes true. A band, such as `grade = 2`, has both."""
    if not isinstance(reason, Condition):
        return frozenset(Direction(name, None, reason.side) for name in reason.attributes)
    if isinstance(reason, AtLeast):  # by its parts, since no real case may come near its count
        return frozenset(direction for part in reason.parts for direction in directions_of(part, cases))
    rows = _spread(np.arange(len(cases)), MOST_SWEPT_CASES if len(reason.attributes) > 1 else 1)
    found: set[Direction] = set()
    for name in reason.attributes:
        attribute, levels = cases.attributes[name], _levels(cases, name, reason.thresholds)
        holds = reason.holds(_swept(cases, rows, name, levels)).reshape(len(levels), len(rows))
        if attribute.kind != "category":
            found.update(Direction(name, None, sign) for sign in _moves(holds))
            continue
        # Of a category's values, a condition speaks of the fewer: `site != north` is about north.
        for sign, side in ((1, holds), (-1, ~holds)):
            named = side[:, 2 * side.sum(axis=0) <= len(levels)].any(axis=1)
            found.update(Direction(name, attribute.values[at], sign) for at in np.flatnonzero(named).tolist())
    return frozenset(found)


def entailed(rising: Direction, cases: Cases, derivations: Sequence[Derivation]) -> frozenset[Direction]:
    """A direction `upwards`, and those in which it takes the derived attributes."""
    name, rows = rising.attribute, _spread(np.arange(len(cases)), MOST_SWEPT_CASES)
    later = [derivation for derivation in derivations if derivation.name != name]
    levels = _levels(cases, name, [number for derivation in later for number in derivation.constants])
    if rising.value is not None:
        levels = levels[np.argsort(np.array(cases.attributes[name].values) == rising.value)]
    swept, found = extended(_swept(cases, rows, name, levels), later), {rising}
    for derivation in later:
        column = swept.columns[derivation.name].reshape(len(levels), len(rows))
        if up := upwards(derivation.attribute):
            found.update(map(up.times, _moves(column)))
    return frozenset(found)


def _levels(cases: Cases, name: str, thresholds: Iterable[float]) -> np.ndarray:
    """Rising. Of a number: some that occur, and the thresholds among them."""
    attribute, column = cases.attributes[name], cases.columns[name]
    if attribute.kind != "number":
        return np.arange(len(attribute.values), dtype=float)
    seen = _spread(np.unique(column[~np.isnan(column)]), MOST_SWEPT_LEVELS)
    return np.union1d(seen, [edge for edge in thresholds if len(seen) and seen[0] < edge < seen[-1]])


def _spread(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).astype(np.intp)]


def _swept(cases: Cases, rows: np.ndarray, name: str, levels: np.ndarray) -> Cases:
    """These cases once for each level of an attribute."""
    copies = cases.take(np.tile(rows, len(levels)))
    return copies.with_column(cases.attributes[name], levels.repeat(len(rows)))


def _moves(values: np.ndarray) -> list[int]:
    """From one row to the next: 1 if any rises, and -1 if any falls."""
    return [sign for sign in (1, -1) if (sign * np.diff(values.astype(float), axis=0) > 0).any()]
