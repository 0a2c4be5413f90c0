"""The scored cases split by a column or a condition, each part with its own scores."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from abml.data.attributes import Attribute, find, match, number_text, text_key
from abml.data.cases import Cases
from abml.data.columns import type_column
from abml.data.summary import FEWEST, Summary, are_enough
from abml.data.table import Table
from abml.errors import AbmlError, located
from abml.evaluate.metrics import ClassScore, Scores
from abml.evaluate.scoring import overall_as_json, plain
from abml.rules.syntax import parse_condition

MOST_SUBGROUPS = 20
_CONDITION = re.compile(r"[<>=≠≤≥(]| is ")


class Subgroup(NamedTuple):
    by: str
    name: str
    cases: int
    scores: Scores | None  # None where it has too few people to be shown

    @property
    def classes(self) -> list[ClassScore]:
        """Those with enough people, or the figures would place one patient in the subgroup."""
        if self.scores is None:
            return []
        truth = self.scores.truth
        return [
            row for at, row in enumerate(self.scores.by_class) if are_enough(truth.labels == at, truth.groups)
        ]

    def as_json(self) -> dict[str, Any]:
        figures = self.scores and overall_as_json(self.scores) | {"by_class": plain(self.classes)}
        return {"by": self.by, "name": self.name, "cases": self.cases, "figures": figures}


class Part(NamedTuple):
    by: str
    name: str
    rows: np.ndarray  # a mask

    def scored(self, scores: Scores) -> Subgroup:
        is_shown = are_enough(self.rows, scores.truth.groups)
        return Subgroup(
            self.by, self.name, int(self.rows.sum()), scores.among(self.rows) if is_shown else None
        )


def split_cases(cases: Cases, table: Table, by: Sequence[str], groups: np.ndarray) -> list[Part]:
    """`table` has the cases' rows, since a split may name a column that the rules do not use, such as the site."""
    by, found = [by] if isinstance(by, str) else by, []
    for name in table.frame.columns:
        is_named = re.compile(rf"(?<!\w){re.escape(text_key(name))}(?!\w)").search
        if not match(name, cases.attributes) and any(is_named(text_key(typed)) for typed in by):
            cases = cases.with_column(*type_column(table, Attribute(name)))
    for typed in dict.fromkeys(by):
        with located(f"--by {typed}"):
            if not match(typed, cases.attributes) and not _CONDITION.search(typed):
                find(typed, [*dict.fromkeys([*cases.attributes, *table.frame.columns])], "column")
            title, parts = _parts(typed, cases, groups)
        parts.append(("unknown", ~np.any([rows for _, rows in parts], axis=0)))
        found += [Part(title, name, rows) for name, rows in parts if rows.any()]
    return found


def _parts(typed: str, cases: Cases, groups: np.ndarray) -> tuple[str, list[tuple[str, np.ndarray]]]:
    """What the split is called, and its parts among the cases where it is known."""
    if (name := match(typed, cases.attributes)) is None:
        condition = parse_condition(typed, cases.attributes)
        holds = condition.holds(cases)
        return str(condition), [("yes", holds), ("no", ~holds & ~condition.is_unknown(cases))]
    parts = list(_by_value(cases.attributes[name], cases.columns[name], groups))
    if not parts:
        cause = f"too few scored cases share a value of {name}: a subgroup needs {FEWEST} people"
        raise AbmlError(cause, "choose another column")
    return name, parts


def _by_value(
    attribute: Attribute, column: np.ndarray, groups: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """A measurement is cut at its rounded mean, since the median is some patient's value."""
    is_known = ~np.isnan(column)
    values, counts = np.unique(column[is_known], return_counts=True)
    if attribute.kind == "number" and len(values) > FEWEST:
        if (mean := Summary.of(attribute, column, groups).mean) is not None:
            yield f"at most {number_text(mean)}", column <= mean
            yield f"above {number_text(mean)}", column > mean
        return
    commonest = np.sort(values[np.argsort(-counts, kind="stable")[:MOST_SUBGROUPS]])
    common = [value for value in commonest if are_enough(column == value, groups)]
    yield from ((attribute.show(value), column == value) for value in common)
    if common:
        yield "other values", is_known & ~np.isin(column, common)
