"""Trends and vetoes: the directions that rules may not take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.learn.expert.directions import Direction, directions_of, entailed
from abml.rules.argument import stance_words
from abml.rules.combine import Outcomes
from abml.rules.condition import Reason


@dataclass(frozen=True)
class Trend:
    """In no rule does a higher value count the other way, not even through a derived attribute."""

    rising: Direction
    conclusion: str
    against: bool

    def __str__(self) -> str:
        return f"trend {self.rising.attribute} {stance_words(self.conclusion, self.against)}"


@dataclass(frozen=True)
class Veto:
    """No learned rule for this side looks in the directions of all these reasons."""

    reasons: tuple[Reason, ...]
    conclusion: str
    against: bool

    def __str__(self) -> str:
        return f"veto {', '.join(map(str, self.reasons))} {stance_words(self.conclusion, self.against)}"


class Bans:
    """A task's trends and vetoes, put to rules."""

    def __init__(
        self,
        stated: Sequence[Trend | Veto],
        cases: Cases,
        derivations: Sequence[Derivation],
        outcomes: Outcomes,
    ) -> None:
        self._cases, self._outcomes = cases, outcomes
        self._directions: dict[Reason, frozenset[Direction]] = {}
        self._trends = {t: entailed(t.rising, cases, derivations) for t in stated if isinstance(t, Trend)}
        self._vetoes = {v: list(map(self._of_one, v.reasons)) for v in stated if isinstance(v, Veto)}
        groups = [*self._trends.values(), *(group for groups in self._vetoes.values() for group in groups)]
        self.attributes = {direction.attribute for group in groups for direction in group}

    def allow(self, conditions: Iterable[Reason], conclusion: str, against: bool = False) -> bool:
        """Whether the learner may make this rule."""
        if not self.attributes:
            return True
        conditions = list(conditions)
        if self.broken_trend(conditions, conclusion, against):
            return False
        taken, has_one_score = self._of(conditions), len(self._outcomes.conclusions) == 2
        for veto, groups in self._vetoes.items():
            push = self._push(veto, conclusion, against) * (has_one_score or veto.conclusion == conclusion)
            # `x = no` for a conclusion is `x = yes` against it. A longer rule has no such twin.
            said = {direction.times(push) for direction in taken} if push > 0 or len(groups) == 1 else set()
            if all(group & said for group in groups):
                return False
        return True

    def broken_trend(self, reasons: Iterable[Reason], conclusion: str, against: bool) -> Trend | None:
        taken = self._of(reasons)
        for trend, rising in self._trends.items():
            if rising & {direction.times(-self._push(trend, conclusion, against)) for direction in taken}:
                return trend
        return None

    def _push(self, ban: Trend | Veto, conclusion: str, against: bool) -> int:
        """1 if a rule speaks for the ban's side, -1 if for the other, and 0 if it has no bearing."""
        side = 1 if against == ban.against else -1
        if conclusion == ban.conclusion:
            return side
        return 0 if self._outcomes.components else -side

    def _of(self, reasons: Iterable[Reason]) -> set[Direction]:
        concerned = (reason for reason in reasons if self.attributes.intersection(reason.attributes))
        return {direction for reason in concerned for direction in self._of_one(reason)}

    def _of_one(self, reason: Reason) -> frozenset[Direction]:
        if reason not in self._directions:
            self._directions[reason] = directions_of(reason, self._cases)
        return self._directions[reason]
