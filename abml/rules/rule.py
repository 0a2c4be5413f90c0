"""A rule and what is known of it. It holds no training data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abml.data.cases import Cases
from abml.data.quoting import quote_value
from abml.rules.argument import Argument, stance_words
from abml.rules.condition import Condition, Reason, all_hold, attributes_of

MOST_POINTS = 5  # of a rule on a points card, either way


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    conclusion: str  # a class, or a component
    quality: float = 0.0  # its chance of being right on a new case that it covers
    weight: float = 0.0  # what it adds to its conclusion's log-odds; below 0 if it is against
    right: int = 0  # learning cases covered that have the conclusion or, if it is against, that lack it
    wrong: int = 0
    arguments: tuple[Argument, ...] = ()  # all that gave it its reasons, and whose cases it covers
    added: tuple[Condition, ...] = ()  # the learner's conditions in an argued rule
    decisive: bool = False
    stand_in: str = ""  # for a rule of the thesis's method that adds nothing: one that covers all its cases
    exception: bool = False  # the expert's, from a probe: it concludes a class, and decides alone
    base_rate: float = 0.0  # the share of all learning cases that it would be right on; 0 if not measured
    against: bool = False  # it speaks against its conclusion
    if_unknown: float = 0.0  # what it adds where unknown values leave it open: its mean over the known cases
    doubt: str = ""  # why its own record does not bear it out
    points: int = 0  # on a points card: its weight, in units that all the card's rules share
    firm: bool | None = None  # whether its direction is beyond reasonable doubt; None if not assessed

    @property
    def attributes(self) -> tuple[str, ...]:
        return attributes_of(self.conditions)

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Its conditions, and all that its arguments say."""
        return (*self.conditions, *(reason for argument in self.arguments for reason in argument.reasons))

    @property
    def learners_part(self) -> tuple[Condition, ...]:
        """The conditions that the expert did not give."""
        return self.added if self.arguments else self.conditions

    @property
    def open_to_veto(self) -> tuple[Condition, ...]:
        """The learner's part; or all of a rule that the learner split off from longer arguments."""
        is_split = all(len(argument.because) > len(self.conditions) for argument in self.arguments)
        return self.conditions if is_split else self.added

    @property
    def covered(self) -> int:
        return self.right + self.wrong

    @property
    def is_law(self) -> bool:
        return any(argument.always for argument in self.arguments)

    @property
    def stance(self) -> str:
        return stance_words(self.conclusion, self.against)

    @cached_property
    def key(self) -> tuple[frozenset[Condition], str, bool, bool]:
        """What makes it the same rule in another model."""
        return frozenset(self.conditions), self.conclusion, self.against, self.exception

    def covers(self, cases: Cases) -> np.ndarray:
        return all_hold(self.conditions, cases)

    def __str__(self) -> str:
        conditions = " AND ".join(map(str, self.conditions)) or "ALWAYS"
        return f"IF {conditions} THEN {'NOT ' if self.against else ''}{quote_value(self.conclusion)}"


def rule_name(position: int) -> str:
    """What the rule at this position of `Model.rules` is called in listings and predictions."""
    return f"R{position + 1}"
