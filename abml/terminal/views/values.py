"""A case's values, the most telling first, each beside its place in every class."""

from collections.abc import Collection, Sequence

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from abml.study.state import State
from abml.terminal.evidence import evidence, having
from abml.terminal.screen import FAINT, STRONG, Page, cell, line
from abml.terminal.sides import describe, paired
from abml.terminal.views.strips import LEGEND, strips, value_text

_MOST_CLASSES, _WIDEST_NAME, _WIDEST_VALUE = 4, 28, 14


def values_page(
    state: State,
    row: int,
    conclusion: str | None,
    width: int,
    only: Collection[str] | None = None,
    rivals: np.ndarray | None = None,
) -> Page:
    """Of many classes, the case's own is shown, then those highest in `rivals`, or else the largest."""
    task = state.task
    positive = having(task, row, conclusion)
    groups = {
        title: names
        for title, names in paired(state.attributes).items()
        if only is None or set(names) & set(only)
    }

    def telling(title: str) -> float:
        known = [name for name in groups[title] if not np.isnan(task.cases.columns[name][row])]
        weights = [evidence(task, name, row, positive) for name in known]
        # What speaks against counts half, since the expert is looking for reasons.
        return max((max(weight, -weight / 2) for weight in weights), default=-1)

    table = _Table(state, row, groups, width, rivals)
    rows = map(table.lines, sorted(groups, key=telling, reverse=True))
    return Page((), table.columns(), rows, len(groups), [line((LEGEND, FAINT))])


class _Table:
    """Strips shrink to fit the window, and move to a line of their own where it is narrow."""

    def __init__(
        self,
        state: State,
        row: int,
        groups: dict[str, tuple[str, ...]],
        width: int,
        rivals: np.ndarray | None,
    ) -> None:
        task = state.task
        self.cases, self.row, self.groups, self.width = task.cases, row, groups, width
        sizes = np.bincount(task.labels, minlength=len(task.outcomes.classes))
        standing = sizes if rivals is None else rivals
        ranked = sorted(
            np.flatnonzero(sizes), key=lambda label: (label != task.labels[row], -standing[label])
        )
        shown = sorted(ranked[: min(_MOST_CLASSES, width // 8)])
        others = np.arange(len(task.cases)) != row
        self.classes = {task.outcomes.classes[label]: (task.labels == label) & others for label in shown}
        self.values = {
            title: [value_text(task.cases, name, row) for name in names] for title, names in groups.items()
        }
        sided = [cell_len(text) for texts in self.values.values() if len(texts) > 1 for text in texts]
        single = [cell_len(texts[0]) for texts in self.values.values() if len(texts) == 1]
        self.side = min(max([5, *sided]), _WIDEST_VALUE) if sided else 0
        self.value = max(2 * self.side + 1, min(max([5, *single]), _WIDEST_VALUE))
        self.name = min(max([9, *map(cell_len, groups)]), _WIDEST_NAME, max(width - self.value - 1, 9))
        room = (width - self.name - self.value - 1) // len(shown) - 2
        self.stacked = room < 7
        self.strip = min(max((width - 2) // len(shown) - 2, 5), 9) if self.stacked else min(room, 13)

    def columns(self) -> list[Text]:
        values = line(cell("left", self.side), " right") if self.side else "value"
        names = [cell(name, self.strip) for name in self.classes]
        lines = self._placed(line(cell("attribute", self.name), " ", cell(values, self.value)), names)
        for text in lines:
            text.stylize("underline")
        return lines

    def lines(self, title: str) -> list[Text]:
        names, texts = self.groups[title], self.values[title]
        value = line(cell(texts[0], self.side), " ", texts[1]) if len(texts) > 1 else line(texts[0])
        value.stylize(STRONG)
        too_long = cell_len(title) > self.name
        start = line(cell("" if too_long else title, self.name), " ", cell(value, self.value))
        lines = self._placed(
            start, strips(self.cases, names, self.row, list(self.classes.values()), self.strip)
        )
        meaning = describe(*(self.cases.attributes[name] for name in names))
        if any(cell_len(text) > (self.side if len(texts) > 1 else self.value) for text in texts):
            meaning = f"{meaning}: {' | '.join(texts)}".removeprefix(": ")
        if meaning and lines[-1].cell_len + 2 + cell_len(meaning) <= self.width and not self.stacked:
            lines[-1].append_text(line("  ", (meaning, FAINT)))
        elif meaning:
            lines.insert(1, line("  ", (meaning, FAINT)))
        return [line(title)] * too_long + lines

    def _placed(self, start: Text, cells: Sequence[Text]) -> list[Text]:
        joined = line("  ", Text("  ").join(cells))
        return [start, joined] if self.stacked else [line(start, joined)]
