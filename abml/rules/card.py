"""A model with whole points, read as a card: what to add up, and what each total means."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.rules.model import Model


class CardLine(NamedTuple):
    position: int  # in `Model.rules`
    points: int  # towards the total's conclusion
    if_unknown: int


@dataclass(frozen=True)
class Total:
    """One sum of points. Each component has its own, and so has each of several classes. Two classes share one."""

    conclusion: str
    lines: tuple[CardLine, ...]
    start: float  # the score at a total of 0
    scale: float  # what one point adds to it

    @property
    def values(self) -> range:
        points = [line.points for line in self.lines]
        return range(sum(min(one, 0) for one in points), sum(max(one, 0) for one in points) + 1)

    def odds(self, value: int) -> float:
        """Of several classes, each has its odds over the sum of all."""
        return float(np.exp(np.clip(self.start + self.scale * value, -700, 700)))

    def risk(self, value: int) -> float:
        """The probability of a component, or of the second of two classes."""
        return 1 / (1 + 1 / self.odds(value))


def totals(model: Model) -> list[Total]:
    """Of two classes, the points count towards the second, so a rule for the first takes its points off."""
    names, starts, scale = model.outcomes.conclusions, model.combiner.intercepts, model.point_weight
    lines: dict[str, list[CardLine]] = {name: [] for name in names}
    for position, rule in enumerate(model.rules):
        if rule.points:
            lines[rule.conclusion].append(CardLine(position, rule.points, round(rule.if_unknown / scale)))
    if model.outcomes.components or len(names) != 2:
        return [
            Total(name, tuple(lines[name]), start, scale) for name, start in zip(names, starts, strict=True)
        ]
    taken_off = [CardLine(position, -points, -unknown) for position, points, unknown in lines[names[0]]]
    return [Total(names[1], (*lines[names[1]], *taken_off), starts[1] - starts[0], scale)]
