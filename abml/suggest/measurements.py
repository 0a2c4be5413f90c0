"""Differences, ratios and comparisons of like measurements."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.quantities import unit_key
from abml.data.quoting import quote_name
from abml.suggest.candidate import Candidate, call, is_finding, known, name_from, words_of
from abml.suggest.pairs import meaning, pairs_of

_MOST_MEASUREMENTS, _MOST_COUPLES = 300, 300  # limits on the work
_SIDES = frozenset({"left", "right", "l", "r"})
_RELATED = 0.5  # the rank correlation from which two go together, whatever their names


class Measurement(NamedTuple):
    """A number of the table, or the higher side of a pair."""

    name: str
    term: str  # as a formula writes it
    meaning: str
    unit: str
    column: np.ndarray


def from_measurements(cases: Cases) -> Iterator[Candidate]:
    for one, other in like_couples(measurements(cases, pairs_of(cases))):
        for word, sign, said, unit in (
            ("minus", "-", "minus", one.unit),
            ("over", "/", "divided by", ""),
            ("above", ">", "is higher than", ""),
        ):
            if sign != "/" or (known(other.column) > 0).all():
                name, formula = name_from(one.name, word, other.name), f"{one.term} {sign} {other.term}"
                yield Candidate(name, formula, f"{one.meaning} {said} {other.meaning}", unit)


def measurements(cases: Cases, pairs: dict[str, tuple[str, ...]]) -> list[Measurement]:
    """Each of the `pairs` counts as one."""
    sides = {name for names in pairs.values() for name in names}
    singles = [(name, (name,)) for name in cases.attributes if name not in sides]
    found = []
    for title, names in [*pairs.items(), *(one for one in singles if one[0] not in pairs)]:
        attribute, column = cases.attributes[names[0]], np.fmax.reduce([cases.columns[n] for n in names])
        if attribute.kind == "number" and not is_finding(attribute, column):
            term, said = quote_name(names[0]), meaning(cases, title, names)
            if names[1:]:
                term, said = call("max", map(quote_name, names)), f"{said} (higher side)"
            found.append(Measurement(title, term, said, attribute.unit, column))
    return found[:_MOST_MEASUREMENTS]


def like_couples(found: list[Measurement]) -> list[tuple[Measurement, Measurement]]:
    """Those of one unit; or, where none is stated, of one scale and related in name or values.

    The most closely related come first, and the larger of each couple.
    """
    if len(found) < 2:
        return []
    frame = pd.DataFrame(np.transpose([one.column for one in found]))
    low, first, middle, third, high = frame.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).to_numpy()
    ranks = frame.rank()
    standard = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy()
    related = standard.T @ standard / len(frame)
    sides = [_SIDES.intersection(words_of(one.name)) for one in found]
    words = [set(words_of(one.name)) - _SIDES for one in found]
    named = [{word for word in own if len(word) > 1 and word.isalpha()} for own in words]
    units = [unit_key(one.unit) for one in found]

    def alike(i: int, j: int) -> bool:
        if sides[i] and sides[j] and sides[i] != sides[j] and words[i] != words[j]:
            return False  # one thing on the left, and another on the right
        if units[i] and units[j]:
            return units[i] == units[j]
        if 2 * len(named[i] & named[j]) >= max(min(len(named[i]), len(named[j])), 1):
            return bool(low[i] <= high[j] and low[j] <= high[i])
        overlap = first[i] <= third[j] and first[j] <= third[i]
        return bool(related[i, j] >= _RELATED and (overlap or middle[i] / 2 < middle[j] < middle[i] * 2))

    couples = sorted((c for c in combinations(range(len(found)), 2) if alike(*c)), key=lambda c: -related[c])
    ordered = ((i, j) if middle[i] >= middle[j] else (j, i) for i, j in couples)
    return [(found[i], found[j]) for i, j in islice(ordered, _MOST_COUPLES)]
