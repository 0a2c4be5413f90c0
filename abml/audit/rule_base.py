"""What an audit or a discovery may look at. Sealed cases are not among it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abml.audit.orderings import Ordering, find_orderings
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.condition import TRUE
from abml.rules.model import Model
from abml.study.history import History
from abml.study.impossible import Combination
from abml.study.judgement import Judgement, Retest


@dataclass(frozen=True, eq=False)
class RuleBase:
    model: Model
    task: Task
    settings: Settings = Settings()
    derivations: tuple[Derivation, ...] = ()
    impossible: tuple[Combination, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    replaced: frozenset[str] = frozenset()
    skipped: frozenset[int] = frozenset()
    groups: np.ndarray | None = None
    retests: tuple[Retest, ...] = ()

    @classmethod
    def of(cls, source: "History | RuleBase") -> "RuleBase":
        if isinstance(source, RuleBase):
            return source
        state = source.state
        return cls(
            model=source.model,
            task=state.task,
            settings=source.header.settings,
            derivations=state.derivations,
            impossible=tuple(state.impossible),
            judgements=state.judgements,
            replaced=state.replaced,
            skipped=state.skipped,
            groups=source.cohort.groups,
            retests=tuple(source.at().retests),
        )

    @property
    def cases(self) -> Cases:
        return self.task.cases

    @cached_property
    def orderings(self) -> tuple[Ordering, ...]:
        derived = {derivation.name for derivation in self.derivations}
        numbers = [name for name, attribute in self.cases.attributes.items() if attribute.kind == "number"]
        return find_orderings(self.cases, [name for name in numbers if name not in derived])

    @cached_property
    def truth(self) -> np.ndarray:
        return self.model.truth(self.cases)

    @cached_property
    def fired(self) -> np.ndarray:
        return self.truth == TRUE

    @cached_property
    def answers(self) -> np.ndarray:
        return self.answers_to(self.truth)

    def answers_to(self, truth: np.ndarray) -> np.ndarray:
        return self.model.answers(truth)
