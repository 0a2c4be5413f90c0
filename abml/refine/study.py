"""A study: its history, and what the loop makes of it."""

from collections.abc import Mapping
from typing import Any

from abml.errors import AbmlError
from abml.progress import doing
from abml.refine.critical import CriticalCase, critical_cases
from abml.refine.review import Review
from abml.refine.suggestions import suggested_steps
from abml.study.history import History
from abml.study.steps.argue import ReasonedStep


class Study(History):
    """Open one with `Study.open`."""

    @doing("Seeking critical cases")
    def critical_cases(self, most: int | None = None) -> list[CriticalCase]:
        """The cases most worth arguing, worst first; none when nothing is left to argue."""
        return critical_cases(self.at(), most)

    @doing("Trying the argument")
    def suggestions(self) -> list[dict[str, Any]]:
        """Derived attributes that the table bears out, as steps for `record`, best first. Records nothing."""
        return suggested_steps(self.state)

    def review(self, step: Mapping[str, Any], in_place_of: int | None = None) -> Review:
        """An argument's or a stated rule's record, counter-examples and hints. Records nothing."""
        snapshot = self.preview(step, in_place_of)
        if not isinstance(snapshot.state.steps[-1], ReasonedStep):
            raise AbmlError("only an argument can be reviewed", "give a step with `argue` or `rule`")
        return Review(snapshot)
