"""Where a value lies within a class, in a few characters."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.terminal.screen import FAINT, TYPED, cell, line

LEGEND = "━ middle half of the class  ● L R this case  █ share with the same value"


def value_text(cases: Cases, name: str, row: int) -> str:
    value = cases.columns[name][row]
    if np.isnan(value):
        return "?"
    return rounded(value) if cases.attributes[name].kind == "number" else cases.show(name, row)


def rounded(number: float) -> str:
    return number_text(float(f"{number:.6g}") if abs(number) < 1e5 else round(float(number), 0))


def strips(
    cases: Cases, names: Sequence[str], row: int, classes: Sequence[np.ndarray], width: int
) -> list[Text]:
    """One for each mask in `classes`, of one attribute or of a left and right pair."""
    columns = np.array([cases.columns[name] for name in names])
    if np.isnan(columns[:, row]).all():
        return [cell("", width) for _ in classes]
    levels = np.unique(columns[~np.isnan(columns)])
    if cases.attributes[names[0]].kind == "category" or len(levels) <= 2:
        return [_shares(columns[:, members], columns[:, row], width) for members in classes]
    # Distinct values are evenly spaced, so that one outlier cannot squeeze the rest into a character.
    spots = np.round(np.searchsorted(levels, columns) * (width - 1) / (len(levels) - 1))
    spots[np.isnan(columns)] = np.nan
    return [_range(spots[:, members], spots[:, row], width) for members in classes]


def bar(share: float, width: int) -> Text:
    filled = round(share * width)
    return line("█" * filled, ("░" * (width - filled), FAINT))


def _range(spots: np.ndarray, own: np.ndarray, width: int) -> Text:
    marks = [(" ", "")] * width
    known = np.sort(spots[~np.isnan(spots)]).astype(int)
    if len(known):
        quarter = len(known) // 4
        for low, high, mark in ((0, -1, ("─", FAINT)), (quarter, -1 - quarter, ("━", ""))):
            marks[known[low] : known[high] + 1] = [mark] * (known[high] + 1 - known[low])
    for spot, letter in zip(own, "●●" if own[0] == own[-1] or len(own) == 1 else "LR", strict=False):
        if not np.isnan(spot):
            marks[int(spot)] = (letter, TYPED)
    return line(*marks)


def _shares(columns: np.ndarray, own: np.ndarray, width: int) -> Text:
    each, parts = (width - 1) // 2, []
    for column, value in zip(columns, own, strict=True):
        known = column[~np.isnan(column)]
        if np.isnan(value) or not len(known):
            parts.append(cell("", each))
            continue
        share, room = float((known == value).mean()), 5 if width >= 9 else 4
        parts.append(
            bar(share, each) if len(own) > 1 else line(bar(share, width - room), f"{share:{room}.0%}")
        )
    return cell(Text(" ").join(parts), width)
