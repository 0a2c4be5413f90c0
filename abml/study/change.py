"""What each step of a history changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.rules.statement import Statement
from abml.study.score import Score, verdict_between
from abml.study.steps import Step


@dataclass(frozen=True)
class Change:
    """Rules are compared by conditions and conclusion: a new weight does not make a new rule."""

    number: int  # 0 is the start, before any step
    step: Step | None
    before: tuple[Rule, ...]
    model: Model
    score: Score | None
    score_before: Score | None

    @property
    def verdict(self) -> str:
        """Helped, no clear change, or hurt; empty at the start, and where nothing can be scored."""
        return verdict_between(self.score_before, self.score)

    @property
    def gained(self) -> list[Rule]:
        return _only_in(self.model.rules, self.before)

    @property
    def lost(self) -> list[Rule]:
        return _only_in(self.before, self.model.rules)

    @property
    def statement(self) -> Statement | None:
        """What became of the step, if it is an argument or a stated rule."""
        return next((one for one in self.model.statements if one.step == self.number), None)

    @property
    def idled(self) -> list[Rule]:
        """The thesis's argued rules that add nothing from this step on."""
        return _only_in([r for r in self.model.rules if r.stand_in], [r for r in self.before if r.stand_in])

    def as_json(self) -> dict[str, object]:
        figures = ("accuracy", "cases", "misclassified", "error", "brier")
        return {
            "number": self.number,
            "step": self.step and str(self.step),
            "gained": list(map(str, self.gained)),
            "lost": list(map(str, self.lost)),
            "rules": len(self.model.rules),
            "score": self.score and {name: getattr(self.score, name) for name in figures},
            "verdict": self.verdict or None,
        }


def _only_in(rules: Sequence[Rule], others: Sequence[Rule]) -> list[Rule]:
    known = {rule.key for rule in others}
    return [rule for rule in rules if rule.key not in known]
