"""Attributes that give the class away, and rows that repeat."""

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.quoting import quote_name
from abml.errors import counted

_SAMPLE = 5000  # rows on which a column is tried first
_MOST_WRONG = 0.1  # of the mistakes that always answering the commonest class would make
_LEAST_KNOWN = 0.8


def duplicated_rows(cases: Cases) -> list[list[int]]:
    """Groups of rows that agree in every attribute."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(cases.columns), copy=False), index=False)
    groups: dict[int, list[int]] = {}
    for row, key in hashes[hashes.duplicated(keep=False)].items():
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def leak_remarks(cases: Cases, classes: np.ndarray, target: str) -> list[str]:
    """What to tell of each attribute whose values, or whose gaps, all but give the class."""
    remarks = [
        f"`{name}` alone predicts {target} {_how_well(wrong)}. If it was recorded with or after the "
        f"{target}, give it `kind: ignore`."
        for name, wrong in telling_values(cases, classes).items()
    ]
    return remarks + [
        f"Whether `{name}` is unknown predicts {target} {_how_well(wrong)}. Rules never rest on a gap by "
        f"themselves; if this one is a finding, derive an attribute as `missing({quote_name(name)})`."
        for name, wrong in telling_gaps(cases, classes).items()
    ]


def _how_well(wrong: int) -> str:
    return f"in all but {counted(wrong, 'case')}" if wrong else "perfectly"


def telling_values(cases: Cases, classes: np.ndarray) -> dict[str, int]:
    """The attributes that alone tell nearly every case's class, given as a position; each with its mistakes."""
    found, is_long = {}, len(classes) > _SAMPLE
    some = slice(None, None, len(classes) // _SAMPLE + 1)
    for name, column in cases.columns.items():
        ordered = cases.attributes[name].kind == "number"
        if is_long and _mistakes(column[some], classes[some], ordered, 2 * _MOST_WRONG) is None:
            continue
        if (wrong := _mistakes(column, classes, ordered, _MOST_WRONG)) is not None:
            found[name] = wrong
    return found


def telling_gaps(cases: Cases, classes: np.ndarray) -> dict[str, int]:
    """The attributes that are unknown in one class and known in the others, or the reverse."""
    found, sizes = {}, np.bincount(classes)
    for name, column in cases.columns.items():
        gaps = np.bincount(classes[np.isnan(column)], minlength=len(sizes))
        apart = gaps.sum() - gaps + sizes - gaps  # the mistakes of taking a gap for each class
        wrong, smaller = np.minimum(apart, len(classes) - apart), np.minimum(sizes, len(classes) - sizes)
        if (telling := (wrong <= _MOST_WRONG * smaller) & (smaller >= 5)).any():
            found[name] = int(wrong[telling].min())
    return found


def _mistakes(column: np.ndarray, classes: np.ndarray, ordered: bool, most: float) -> int | None:
    """Of the best answer from this column alone; None where they are too many, or it only learns by heart."""
    known = ~np.isnan(column)
    if len(set(classes[~known].tolist())) > 1 and known.mean() < _LEAST_KNOWN:
        return None
    values, value_of = np.unique(column[known], return_inverse=True)
    labels, label_of = np.unique(classes[known], return_inverse=True)
    if len(labels) < 2 or not (ordered or len(values) <= known.sum() / 2):
        return None
    counts = np.zeros((len(values), len(labels)), dtype=np.intp)
    np.add.at(counts, (value_of, label_of), 1)
    wrong = int(known.sum() - (_right_by_thresholds(counts) if ordered else counts.max(axis=1).sum()))
    return wrong if wrong <= most * (known.sum() - counts.sum(axis=0).max()) else None


def _right_by_thresholds(counts: np.ndarray) -> int:
    """The most cases that one stretch of values for each class gets right; `counts` is values by classes."""
    up_to = np.vstack([np.zeros(counts.shape[1], dtype=np.intp), counts.cumsum(axis=0)])
    order = np.argsort(np.arange(len(counts)) @ counts / counts.sum(axis=0))
    right = up_to[:, order[0]]
    for label in order[1:]:
        right = np.maximum.accumulate(right - up_to[:, label]) + up_to[:, label]
    return int(right.max())
