"""From the rules that fire to a probability for each class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from abml.data.attributes import find, match_value
from abml.errors import AbmlError, suggestion
from abml.rules.condition import TRUE
from abml.rules.rule import Rule

COMBINERS = ("pilar", "best-rule")


@dataclass(frozen=True)
class Outcomes:
    """The classes, and the components (conditions that can occur together) that make them up."""

    classes: tuple[str, ...]
    components: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def checked(cls, classes: Sequence[str], components: Mapping[str, Sequence[str]]) -> "Outcomes":
        if len(set(classes)) < len(classes):
            raise AbmlError("a class is listed twice")
        known = cls(tuple(classes))
        matched = {name: tuple(map(known.find_class, members)) for name, members in components.items()}
        for name, members in matched.items():
            if not members or set(members) == set(classes):
                fix = "give it some classes, but not all"
                raise AbmlError(f"component {name} tells no classes apart", fix)
        outcomes = cls(known.classes, matched)
        seen: dict[bytes, str] = {}
        for name, row in zip(classes, outcomes.membership, strict=True):
            if (twin := seen.setdefault(row.tobytes(), name)) != name:
                fix = "add a component that holds only one of them"
                raise AbmlError(f"the components cannot tell {twin} from {name}", fix)
        return outcomes

    @property
    def conclusions(self) -> tuple[str, ...]:
        """What rules conclude: the components, or the classes where there are none."""
        return tuple(self.components) or self.classes

    @cached_property
    def membership(self) -> np.ndarray:
        """Whether each class (row) has each conclusion (column)."""
        members = self.components.values() or [(name,) for name in self.classes]
        return np.array([[name in held for held in members] for name in self.classes], dtype=bool)

    def conclusions_of(self, label: str) -> tuple[str, ...]:
        held = self.membership[self.classes.index(label)]
        return tuple(name for name, has in zip(self.conclusions, held, strict=True) if has)

    def find_class(self, typed: str) -> str:
        found = match_value(typed, self.classes)
        if found is None:
            raise AbmlError(f"no class `{typed}`", suggestion(typed, self.classes))
        return found

    def find_conclusion(self, typed: str) -> str:
        return find(typed, self.components, "component") if self.components else self.find_class(typed)

    @property
    def is_comorbid_pair(self) -> bool:
        """Two components, and three classes: each alone, and both together."""
        return self.membership.shape == (3, 2) and bool(self.membership.any(axis=1).all())

    def shares(self, beliefs: np.ndarray) -> np.ndarray:
        """From each component's probability (cases by components) to each class's, before they add up to 1."""
        if self.is_comorbid_pair:
            # A class with one component is the absence of the other; the class with both takes the rest.
            lacking = (1 - beliefs) @ ~self.membership.T
            both = np.maximum(beliefs.sum(axis=1, keepdims=True) - 1, 0)
            return np.where(self.membership.all(axis=1), both, lacking)
        held = np.clip(beliefs, 1e-12, 1 - 1e-12)[:, None, :]
        return np.where(self.membership, held, 1 - held).prod(axis=2)

    def class_probabilities(self, beliefs: np.ndarray) -> np.ndarray:
        """From each conclusion's probability (cases by conclusions) to each class's."""
        if not self.components:
            return beliefs
        shares = self.shares(beliefs)
        return shares / shares.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Combiner:
    """`truth` is rules by cases, as `truth_of` gives; results are cases by conclusions or classes."""

    outcomes: Outcomes
    intercepts: tuple[float, ...]  # one for each conclusion
    method: str = "pilar"

    def scores(self, rules: Sequence[Rule], truth: np.ndarray) -> np.ndarray:
        """Each conclusion's intercept plus what its rules add."""
        scores = np.repeat(np.array(self.intercepts, dtype=float)[:, None], truth.shape[1], axis=1)
        for rule, row in zip(rules, truth, strict=True):
            added = np.array([0.0, rule.weight, rule.if_unknown]).take(row)
            scores[self.outcomes.conclusions.index(rule.conclusion)] += added
        return scores.T

    def weighed(self, rules: Sequence[Rule], truth: np.ndarray) -> np.ndarray:
        """Each conclusion's probability from the weights alone."""
        scores = self.scores(rules, truth)
        if self.outcomes.components:
            return 1 / (1 + np.exp(-np.maximum(scores, -700)))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def beliefs(self, rules: Sequence[Rule], truth: np.ndarray) -> np.ndarray:
        """Each conclusion's probability."""
        beliefs = self.weighed(rules, truth)
        if self.method == "best-rule":
            best = self._best_quality(rules, truth)
            if self.outcomes.components:
                beliefs = best
            else:
                total = best.sum(axis=1, keepdims=True)
                np.divide(best, total, out=beliefs, where=total > 0)
        if not any(rule.decisive for rule in rules):
            return beliefs
        floors, denials = (
            self._best_quality(rules, truth, against, decisive=True) for against in (False, True)
        )
        floors[denials > 0] = 0
        return np.maximum(beliefs, floors) if self.outcomes.components else _raise_to(floors, beliefs)

    def probabilities(self, rules: Sequence[Rule], truth: np.ndarray) -> np.ndarray:
        shares = self.outcomes.class_probabilities(self.beliefs(rules, truth))
        if not any(rule.decisive and rule.against for rule in rules):
            return shares
        # Laws may rule out a class that was certain. What they leave then shares all alike.
        is_left = ~self.ruled_out(rules, truth)
        left = is_left * np.where((shares * is_left).any(axis=1, keepdims=True), shares, 1)
        return left / left.sum(axis=1, keepdims=True)

    def ruled_out(self, rules: Sequence[Rule], truth: np.ndarray) -> np.ndarray:
        """Cases by classes, by the laws against. Opposite laws cancel, and so do those that leave no class."""
        laws, denials = (
            self._best_quality(rules, truth, against, decisive=True) for against in (False, True)
        )
        out = ((denials > 0) & (laws < 1)) @ self.outcomes.membership.T
        return out & ~out.all(axis=1, keepdims=True)

    def _best_quality(
        self, rules: Sequence[Rule], truth: np.ndarray, against: bool = False, decisive: bool = False
    ) -> np.ndarray:
        """Of the rules of one side that fire; perhaps of the decisive ones only."""
        best = np.zeros((len(self.intercepts), truth.shape[1]))
        for rule, fires in zip(rules, truth == TRUE, strict=True):
            if rule.against == against and (rule.decisive or not decisive):
                row = best[self.outcomes.conclusions.index(rule.conclusion)]
                np.maximum(row, rule.quality * fires, out=row)
        return best.T


def _raise_to(floors: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """Lift a class to its decisive rule's quality and shrink the others, unless decisive rules disagree.

    A law, whose quality is 1, silences the others.
    """
    floors = np.where((floors < 1) & (floors == 1).any(axis=1, keepdims=True), 0, floors)
    rows = np.flatnonzero((np.count_nonzero(floors, axis=1) == 1) & (floors > beliefs).any(axis=1))
    lifted = floors[rows].argmax(axis=1)
    floor = floors[rows, lifted]
    beliefs[rows] *= ((1 - floor) / (1 - beliefs[rows, lifted]))[:, None]
    beliefs[rows, lifted] = floor
    return beliefs
