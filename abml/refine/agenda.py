"""Which case is in hand, what is asked about it, and which comes next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from abml.errors import AbmlError
from abml.learn.expert.stating import Side, conclusion_for
from abml.refine.critical import lapsed_arguments
from abml.refine.draft import Draft
from abml.refine.study import Study
from abml.study.state import State
from abml.study.steps.argue import Argue

Lead = Literal["chosen", "critical", "other part", "undone", "unchanged"]


@dataclass(frozen=True)
class Turn:
    """The case being argued."""

    case: str
    label: str
    conclusions: tuple[str, ...]  # still to ask about, from the first; against one that the case lacks
    lead: Lead  # how it came to be in hand
    why: str = ""
    begun: bool = True  # the expert has seen it, so a step does not take it away


class Agenda:
    """No other case is taken up while an argument is in the making."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.turn: Turn | None = None
        self.put_off: set[str] = set()  # until the next sitting
        self._drafts: list[tuple[Draft, int]] = []  # each version, with the number of steps saved before it
        last = study.steps[-1] if study.steps and not self.state.aside else None
        if isinstance(last, Argue) and not last.against and self._unargued(self.row_of(last.case)):
            self.take_up(last.case, lead="other part", why="you argued its other part last.")
        else:
            self._move_on()

    @property
    def state(self) -> State:
        return self.study.state

    @property
    def draft(self) -> Draft | None:
        return self._drafts[-1][0] if self._drafts else None

    @property
    def asked(self) -> Draft:
        """The draft or, until there is one, what it would start from."""
        if self.draft:
            return self.draft
        turn = self.require_turn()
        conclusion, own = turn.conclusions[0], self.row_of()
        lapsed = next((number for number, _, row in lapsed_arguments(self.state) if row == own), None)
        return Draft(turn.case, conclusion, self.lacks(turn.case, conclusion), edits=lapsed)

    def lacks(self, case: str, conclusion: str) -> bool:
        return not self.state.task.having(conclusion)[self.row_of(case)]

    def row_of(self, case: str = "") -> int:
        """Of the case named, or else the one being argued. A sealed case is refused."""
        return self.study.cohort.row_of(case or self.require_turn().case)

    def require_turn(self) -> Turn:
        if self.turn is None:
            raise AbmlError("no case is being argued", "type `argue` and a case's id")
        return self.turn

    def require_draft(self) -> Draft:
        if self.draft is None:
            raise AbmlError("there is no argument yet", "type a reason first")
        return self.draft

    def require_no_draft(self) -> None:
        if self.draft:
            cause = f"your {self.draft.title} is not saved"
            raise AbmlError(cause, "`accept` or `abandon` it first")

    def take_up(self, case: str, first: Sequence[str] = (), why: str = "", lead: Lead = "chosen") -> None:
        """Ask about `first`. If the case has all of those, ask next about its others that have no argument yet."""
        self.require_no_draft()
        task, row = self.state.task, self.row_of(case)
        others = [] if any(self.lacks(case, name) for name in first) else self._unargued(row)
        conclusions = tuple(dict.fromkeys([*first, *others])) or task.outcomes.conclusions_of(task.label(row))
        conclusions = conclusions or task.outcomes.conclusions
        self.turn = Turn(
            str(task.cases.ids[row]), task.label(row), conclusions, lead, why, begun=lead != "critical"
        )

    def argue(self, case: str, sides: Sequence[Side] = ()) -> None:
        """Take up any case; a critical one as the loop would have offered it."""
        row = self.row_of(case)
        first = tuple(conclusion_for(self.state.task, row, side) for side in sides)
        name = self.state.task.cases.ids[row]
        critical = next((found for found in self.study.critical_cases(10) if found.case == name), None)
        self.take_up(
            case, first or (critical.questions if critical else ()), critical.why if critical else ""
        )

    def turn_to(self, side: Side) -> None:
        """Answer another question about the case than the one that was asked."""
        turn, row = self.require_turn(), self.row_of()
        if side.conclusion is None and self.asked.against == side.against:
            return
        conclusion = conclusion_for(self.state.task, row, side)
        if (turn.case, conclusion) != (self.asked.case, self.asked.conclusion):
            self.require_no_draft()
            later = (name for name in turn.conclusions[1:] if name != conclusion)
            self.turn = replace(turn, conclusions=(conclusion, *later))

    def begin(self) -> Turn:
        """Note that the expert has seen the case."""
        self.turn = replace(self.require_turn(), begun=True)
        return self.turn

    def pass_over(self) -> None:
        """Put the case, or this part of it, off."""
        self.require_no_draft()
        if self.turn:
            self.put_off.add(self.turn.case)
        self._move_on()

    def _unargued(self, row: int) -> list[str]:
        task = self.state.task
        argued = {argument.conclusion for argued_row, argument in task.arguments if argued_row == row}
        return [held for held in task.outcomes.conclusions_of(task.label(row)) if held not in argued]

    def _move_on(self) -> None:
        """To the case's next component, or else to the most critical case."""
        turn, self.turn = self.turn, None
        if turn and turn.conclusions[1:]:
            self.turn = replace(turn, conclusions=turn.conclusions[1:], lead="other part")
            return
        critical = self.study.critical_cases(len(self.put_off) + 1)
        if worst := next((case for case in critical if case.case not in self.put_off), None):
            self.take_up(worst.case, worst.questions, worst.why, "critical")
