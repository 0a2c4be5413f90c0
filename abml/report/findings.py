"""What the sections of a report draw on."""

import re
from dataclasses import dataclass
from functools import cached_property

from abml.data.attributes import as_number
from abml.evaluate.running import Runner
from abml.rules.model import Model
from abml.study.evaluation import Evaluation
from abml.study.study import Study

_EMPTY_WORDS = {"abml", "copy", "data", "my", "new", "of", "rules", "study", "table", "untitled"}


@dataclass(frozen=True, eq=False)
class Findings:
    evaluation: Evaluation
    patients: bool  # whether a section may name a case or show its values
    runner: Runner

    @property
    def study(self) -> Study:
        return self.evaluation.study

    @cached_property
    def model(self) -> Model:
        return self.study.model

    @property
    def title(self) -> str:
        header = self.study.header
        stem = self.study.path.stem
        telling = _words(stem) - _words(header.target) - _EMPTY_WORDS
        return header.title or f"Rules for {header.target}" + f": {stem}" * bool(telling)

    def note(self, text: str) -> str:
        """The expert's words, less any case's id. A bare number is left, since it may well be a value."""
        if self.patients or not text:
            return text
        for case in self._named_ids:
            if case.casefold() in text.casefold():
                text = re.sub(rf"(?<!\w){re.escape(case)}(?!\w)", "[a case]", text, flags=re.IGNORECASE)
        return text

    @cached_property
    def _named_ids(self) -> list[str]:
        ids = [*self.study.cohort.task.cases.ids, *self.study.cohort.sealed_ids]
        return sorted(
            (case for case in ids if len(case) > 1 and as_number(case) is None), key=len, reverse=True
        )


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
