"""What the sections of a report draw on."""

import re
from dataclasses import dataclass
from functools import cached_property

from abml.evaluate.running import Runner
from abml.rules.model import Model
from abml.study.evaluation import Evaluation
from abml.study.history import History

_EMPTY_WORDS = {"abml", "copy", "data", "my", "new", "of", "rules", "study", "table", "untitled"}


@dataclass(frozen=True, eq=False)
class Findings:
    evaluation: Evaluation
    patients: bool  # whether a section may name a case or show its values
    runner: Runner

    @property
    def study(self) -> History:
        return self.evaluation.study

    @cached_property
    def model(self) -> Model:
        return self.study.model

    @property
    def title(self) -> str:
        header = self.study.header
        stem = self.study.path.stem
        telling = _words(stem) - _words(header.target) - _EMPTY_WORDS
        title = header.title or f"Rules for {header.target}" + (f": {stem}" if telling else "")
        return title if self.patients else self.study.cohort.privacy.masked(title)

    @property
    def description(self) -> str:
        text = self.study.header.description.strip()
        return text if self.patients else self.study.cohort.privacy.description(text)

    def note(self, text: str) -> str:
        """As much of the expert's note as the report may show."""
        return (text if self.patients else self.study.cohort.privacy.note(text)).strip()


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
