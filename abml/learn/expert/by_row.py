"""The estimator's arguments, and which row each belongs to, also where X is one fold of a longer table."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from abml.data.attributes import cell_text, find
from abml.errors import AbmlError, located, notify
from abml.learn.expert.stating import Side, with_argument, with_trend, with_veto
from abml.learn.settings import parse_flag
from abml.learn.task import Task

Stated = Mapping[str, Any]

_REASON_KEYS = ("because", "despite", "hinted")
_SHARED_KEYS = ("for", "against", "note", "by", "at")
_KEYS = {
    "rule": ("hinted", "always", "source", "counter_examples"),
    "trend": (),
    "veto": (),
    "argue": (*_REASON_KEYS, "exactly", "always", "counter_examples"),
}
_BY_ROW = "pass arguments=abml.arguments_by_row(arguments, ids), with each row's id or range(len(X))"
_NO_CASE = "it names no case", 'write {"argue": case, "for": conclusion, "because": [reasons]}'


def arguments_by_row(arguments: Stated | Iterable[Stated], ids: Iterable[Hashable]) -> list[list[Stated]]:
    """Each row's arguments, as a list that scikit-learn splits along with X. `ids` name X's rows in order.

    A step that needs no case stands in every row, so that every fold has it.
    """
    index = ids if isinstance(ids, pd.Index) else pd.Index(list(ids))
    rows: list[list[Stated]] = [[] for _ in index]
    for number, step in enumerate(_listed(arguments), 1):
        with located(f"argument {number}"):
            for own in rows if _needs_no_case(step) else [rows[_only_row(_case(step), index)]]:
                own.append(step)
    return rows


@dataclass(frozen=True)
class Rows:
    """What a fit knows about its rows."""

    count: int
    x_index: pd.Index | None
    y_index: pd.Index | None
    may_be_fold: bool

    def with_arguments(self, task: Task, arguments: Any) -> Task:
        general: set[str] = set()
        for place, row, step in self._argued(arguments):
            if _needs_no_case(step):
                if repr(step) in general:
                    continue
                general.add(repr(step))
            with located(place):
                task = _with_step(task, row, step)
        return task

    def _argued(self, arguments: Any) -> Iterator[tuple[str, int | None, Stated]]:
        """Each step whose case, if it has one, is here: a place for messages, the row, and the step."""
        if self.may_be_fold and isinstance(arguments, Iterator):
            raise AbmlError("`arguments` is an iterator, which the first fold would use up", "pass a list")
        entries = _listed(arguments)
        one_a_row = len(entries) == self.count
        if one_a_row and not all(isinstance(entry, Mapping) and _KEYS.keys() & entry for entry in entries):
            yield from self._by_position(entries)
            return
        for number, step in enumerate(entries, 1):
            with located(place := f"argument {number}"):
                if _needs_no_case(step):
                    yield place, None, step
                    continue
                case = _case(step)
                ids = self._ids(case)
                if not self.may_be_fold or len(_rows_called(case, ids)):
                    yield place, _only_row(case, ids), step
                elif one_a_row:
                    cause = "there are as many arguments as rows, so scikit-learn splits them by position"
                    raise AbmlError(cause, _BY_ROW)
                else:
                    notify(f"`{case}` is not in X, so its argument is left out, as in a fold that tests it")

    def _by_position(self, entries: list[Any]) -> Iterator[tuple[str, int, Stated]]:
        for row, entry in enumerate(entries):
            for step in _listed(entry):
                place = f"the argument in row {row + 1}"
                if not isinstance(step, Mapping):
                    raise AbmlError(*_NO_CASE, place)
                case, ids = step.get("argue"), self.x_index
                if isinstance(case, str) and ids is not None and case in ids and case != ids[row]:
                    raise AbmlError(f"it names {case}, but that row is {ids[row]}", _BY_ROW, place)
                yield place, row, step

    def _ids(self, case: Hashable) -> pd.Index:
        """X's index or else y's, which outlasts a pipeline's transformers; failing both, row numbers."""
        numbers, own, other = pd.RangeIndex(self.count), self.x_index, self.y_index
        if own is not None:
            # A transformer may have numbered a fold's rows afresh, which y's index then gives away.
            if self.may_be_fold and other is not None and own.equals(numbers) and not other.equals(own):
                raise AbmlError(f"X and y differ in their index, so `{case}` may be either's case", _BY_ROW)
            return own
        if other is None:
            if self.may_be_fold:
                cause = f"X has no index and may be one fold of a table, so `{case}` cannot be found in it"
                raise AbmlError(cause, _BY_ROW)
            return numbers
        by_number, by_id = _rows_called(case, numbers), _rows_called(case, other)
        if self.may_be_fold or not len(by_number) or np.array_equal(by_number, by_id):
            return other
        if pd.api.types.is_numeric_dtype(other) or len(by_id):
            raise AbmlError(
                f"X has no index, so `{case}` may be a row's number or an id in y's index", _BY_ROW
            )
        return numbers


def _needs_no_case(step: Any) -> bool:
    return isinstance(step, Mapping) and "argue" not in step and bool(_KEYS.keys() & step)


def _with_step(task: Task, row: int | None, given: Stated) -> Task:
    kind = next(kind for kind in _KEYS if kind in given) if _needs_no_case(given) else "argue"
    step = {find(str(key), (kind, *_KEYS[kind], *_SHARED_KEYS), "key"): value for key, value in given.items()}
    side = Side.of(*(None if step.get(key) is None else cell_text(step[key]) for key in ("for", "against")))
    if kind == "trend":
        return with_trend(task, str(step[kind]), side)
    if kind == "veto":
        return with_veto(task, texts(step[kind]), side)
    if kind == "rule":
        row, step["because"] = None, step[kind]
    elif "argue" in step and str(step["argue"]) != str(task.cases.ids[row]):
        # The case keeps its name, though a fold of an array numbers its rows afresh.
        ids = task.cases.ids.astype(object).delete(row).insert(row, step["argue"])
        task = replace(task, cases=replace(task.cases, ids=ids))
    because, despite, hinted = (texts(step.get(key)) for key in _REASON_KEYS)
    stated: dict[str, Any] = {key: str(step.get(key, "")) for key in ("note", "by", "source")}
    stated |= {key: parse_flag(str(step.get(key, False)), key) for key in ("exactly", "always")}
    dodged = tuple(texts(step.get("counter_examples")))
    return with_argument(task, row, side, because, despite, hinted, dodged=dodged, **stated)


def texts(given: Any) -> list[str]:
    """Nothing, one thing or several, as a list of texts."""
    return [item if isinstance(item, str) else str(item) for item in _listed(given)]


def _listed(given: Any) -> list[Any]:
    if isinstance(given, Mapping | str):
        return [given]
    if isinstance(given, Iterable):
        return list(given)
    return [] if pd.isna(given) else [given]


def _case(step: Any) -> Hashable:
    if not isinstance(step, Mapping) or "argue" not in step:
        raise AbmlError(*_NO_CASE)
    if not isinstance(step["argue"], Hashable):
        raise AbmlError("it names several cases", "give each case an argument of its own")
    return step["argue"]


def _rows_called(case: Hashable, ids: pd.Index) -> np.ndarray:
    return np.flatnonzero(ids == case if case in ids else ids.map(str) == str(case))


def _only_row(case: Hashable, ids: pd.Index) -> int:
    rows = _rows_called(case, ids)
    if len(rows) != 1:
        raise AbmlError(f"X's index has {len(rows)} cases called `{case}`", "name exactly one")
    return int(rows[0])
