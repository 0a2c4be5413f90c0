"""What the expert said of imagined patients, and the exceptions that follow. A probe is never a case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from abml.data.formulas import Derivation
from abml.errors import AbmlError
from abml.learn.task import Task
from abml.rules.condition import Condition
from abml.rules.model import Model, needed_parts
from abml.rules.rule import Rule


@dataclass(frozen=True, eq=False)
class Judgement:
    number: int  # of its step
    cells: Mapping[str, float]  # raw attributes; the others are unknown
    label: str | None  # the probe's class, unless it is impossible
    because: tuple[Condition, ...]
    exception: Rule | None  # where the rules' answer was wrong

    def check_trends(self, task: Task, fix: str) -> None:
        """An exception settles every conclusion: for those of its class, and against the others."""
        held = task.outcomes.conclusions_of(self.exception.conclusion) if self.exception else ()
        for name in task.outcomes.conclusions if self.exception else ():
            bears = name in held or task.outcomes.components
            if bears and (trend := task.bans.broken_trend(self.because, name, name not in held)):
                raise AbmlError(f"the exception “{self.exception}” goes against the {trend}", fix)


@dataclass(frozen=True)
class Retest:
    """A judged probe, put to the rules again."""

    judgement: Judgement
    answer: str

    @property
    def passed(self) -> bool:
        return self.answer == self.judgement.label

    def as_json(self) -> dict[str, object]:
        judgement = self.judgement
        return {"step": judgement.number, "is": judgement.label, "answer": self.answer, "passed": self.passed}

    def __str__(self) -> str:
        judged = f"The probe of step {self.judgement.number} was judged to be {self.judgement.label}"
        return f"{judged}, {'and' if self.passed else 'but'} the rules answer {self.answer}."


def with_exceptions(
    model: Model, exceptions: Sequence[Rule], task: Task, derivations: Sequence[Derivation]
) -> Model:
    """The learned model with the exceptions last, each counted on the real cases."""
    if not exceptions:
        return model
    rules = list(model.rules)
    for exception in exceptions:
        labels = task.labels[exception.covers(task.cases)]
        right = int((labels == model.classes.index(exception.conclusion)).sum())
        rules.append(replace(exception, right=right, wrong=len(labels) - right))
    attributes, needed = needed_parts([*rules, *model.stated], task.cases, derivations)
    return replace(model, rules=tuple(rules), attributes=attributes, derivations=needed)
