"""Where a value lies within a class, in a few characters."""

from collections.abc import Sequence

import numpy as np

from abml.data.attributes import Attribute, number_text
from abml.data.cases import Cases
from abml.errors import listing
from abml.learn.task import Task
from abml.views.blocks import Bullets, Span, Text, joined, soft, strong

_MOST_VALUES = 6


def value_text(cases: Cases, name: str, row: int) -> str:
    value = cases.columns[name][row]
    if np.isnan(value):
        return "?"
    return _rounded(value) if cases.attributes[name].kind == "number" else cases.show(name, row)


def strips(
    cases: Cases, names: Sequence[str], row: int, classes: Sequence[np.ndarray], width: int
) -> list[Text]:
    """One for each mask in `classes`, of one attribute or of a left and right pair."""
    columns = np.array([cases.columns[name] for name in names])
    if np.isnan(columns[:, row]).all():
        return ["" for _ in classes]
    levels = np.unique(columns[~np.isnan(columns)])
    if cases.attributes[names[0]].kind == "category" or len(levels) <= 2:
        return [_shares(columns[:, members], columns[:, row], width) for members in classes]
    # Distinct values are evenly spaced, so that one outlier cannot squeeze the rest into a character.
    spots = np.round(np.searchsorted(levels, columns) * (width - 1) / (len(levels) - 1))
    spots[np.isnan(columns)] = np.nan
    return [_range(spots[:, members], spots[:, row], width) for members in classes]


def by_class_view(task: Task, name: str) -> Bullets:
    """An attribute's values in each class."""
    attribute, entries = task.cases.attributes[name], list[Text]()
    for label, title in enumerate(task.outcomes.classes):
        values = task.cases.columns[name][task.labels == label]
        known = values[~np.isnan(values)]
        summary = _summary(attribute, known) if len(known) else "no known value"
        unknown = f", unknown {len(values) - len(known)}" if 0 < len(known) < len(values) else ""
        entries.append([strong(title), "  ", summary, soft(unknown)])
    return Bullets(entries)


def _summary(attribute: Attribute, known: np.ndarray) -> Text:
    if attribute.kind == "number":
        quartiles = np.quantile(known, np.linspace(0, 1, 5), method="nearest")
        low, first, median, third, high = map(_rounded, quartiles)
        return f"median {median}, middle half {first} to {third}, range {low} to {high}"
    counts = np.bincount(known.astype(int), minlength=len(attribute.values))
    texts = [f"{value} {count}" for value, count in zip(attribute.values, counts, strict=True)]
    if len(counts) == 2:
        return [_bar(counts[1] / len(known), 10), f" {texts[1]}, {texts[0]}"]
    return listing(texts, _MOST_VALUES)


def _rounded(number: float) -> str:
    return number_text(float(f"{number:.6g}") if abs(number) < 1e5 else round(float(number), 0))


def _bar(share: float, width: int) -> Text:
    filled = round(share * width)
    return ["█" * filled, soft("░" * (width - filled))]


def _range(spots: np.ndarray, own: np.ndarray, width: int) -> Text:
    marks = [Span(" ")] * width
    known = np.sort(spots[~np.isnan(spots)]).astype(int)
    if len(known):
        quarter = len(known) // 4
        for low, high, mark in ((0, -1, soft("─")), (quarter, -1 - quarter, Span("━"))):
            marks[known[low] : known[high] + 1] = [mark] * (known[high] + 1 - known[low])
    for spot, letter in zip(own, "●●" if own[0] == own[-1] or len(own) == 1 else "LR", strict=False):
        if not np.isnan(spot):
            marks[int(spot)] = Span(letter, "typed")
    return marks


def _shares(columns: np.ndarray, own: np.ndarray, width: int) -> Text:
    each, parts = (width - 1) // 2, list[Text]()
    for column, value in zip(columns, own, strict=True):
        known = column[~np.isnan(column)]
        if np.isnan(value) or not len(known):
            parts.append(" " * each)
            continue
        share, room = float((known == value).mean()), 5 if width >= 9 else 4
        parts.append(_bar(share, each) if len(own) > 1 else [_bar(share, width - room), f"{share:{room}.0%}"])
    return joined(parts, " ")
