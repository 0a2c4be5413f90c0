"""What the sections of a report draw on."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from abml.rules.model import Model
from abml.rules.privacy import Privacy
from abml.rules.rule import Rule
from abml.study.evaluation import Evaluation
from abml.study.evidence import Relearned
from abml.study.history import History
from abml.views.blocks import Text
from abml.views.rules import rule_sentence

_EMPTY_WORDS = {"abml", "copy", "data", "my", "new", "of", "rules", "study", "table", "untitled"}


@dataclass(frozen=True, eq=False)
class Findings:
    evaluation: Evaluation
    patients: bool  # whether a section may name a case or show its values
    relearned: Callable[[], Relearned]  # may wait for another process

    @property
    def study(self) -> History:
        return self.evaluation.study

    @property
    def model(self) -> Model:
        return self.study.model

    @property
    def privacy(self) -> Privacy | None:
        return None if self.patients else self.study.cohort.privacy

    @property
    def title(self) -> str:
        header, stem = self.study.header, self.study.path.stem
        telling = _words(stem) - _words(header.target) - _EMPTY_WORDS
        title = header.title or f"Rules for {header.target}" + (f": {stem}" if telling else "")
        return self.privacy.masked(title) if self.privacy else title

    def sentence(self, rule: Rule) -> Text:
        return rule_sentence(rule, self.model, self.study.state.task.cases.attributes)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
