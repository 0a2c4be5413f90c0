"""One sitting of the loop: the case in hand, the argument in the making, and what each move does to them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from abml.errors import AbmlError
from abml.files import uninterrupted
from abml.learn.stating import Side, conclusion_for
from abml.progress import doing
from abml.refine.draft import Draft
from abml.refine.reasons import read_reasons
from abml.refine.review import Review
from abml.refine.study import Study
from abml.refine.telling import speaking_for
from abml.rules.condition import Condition, Reason
from abml.study.score import Score
from abml.study.state import State, Step
from abml.study.steps.argue import Argue
from abml.study.steps.skip import Skip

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


class Session:
    """After any move, `draft`, or else `turn`, is what to show. With neither, no case is left to offer."""

    def __init__(self, study: Study, by: str = "") -> None:
        self.study, self.by = study, by
        self.turn: Turn | None = None
        self.saved: list[int] = []  # the numbers of the steps recorded in this sitting
        self.trend: list[Score] = list(filter(None, [study.at().score]))
        self.put_off: set[str] = set()  # until the next sitting
        self.lost_draft = ""  # why the last change to the study cost the draft, if it did
        self._drafts: list[tuple[Draft, int]] = []  # each version, with the number of steps saved before it
        self._hinted = defaultdict[tuple[str, str], set[str]](set)  # attributes, by case and conclusion
        self._editing: int | None = None  # the step whose place the next one takes
        last = study.steps[-1] if study.steps else None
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
        return Draft(turn.case, turn.conclusions[0], self.lacks(turn.case, turn.conclusions[0]))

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

    # Choosing the case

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

    # The argument in the making

    def review(self) -> Review:
        draft = self.require_draft()
        return self.study.review(draft.step(), draft.edits)

    def state_rule(self, because: str, side: Side, source: str = "", words: str = "") -> None:
        """Start a rule that needs no case."""
        self.require_no_draft()
        conclusion = self.state.task.outcomes.find_conclusion(side.conclusion or "")
        reasons = read_reasons(because, self.state, None)
        self.revise(Draft("", conclusion, side.against, source=source).adding(reasons).noting(words))

    def give(self, because: str, despite: Sequence[str] = (), words: str = "") -> None:
        """Add reasons, as they are typed."""
        draft = self.asked
        row = self.row_of(draft.case) if draft.case else None
        if despite and row is None:
            raise AbmlError("a rule without a case has no `despite`", "give only its conditions")
        fors = read_reasons(because, self.state, row) if because or not despite else []
        againsts = [reason for text in despite for reason in read_reasons(text, self.state, row)]
        revised = draft.adding(fors, againsts)
        if not revised.because:
            fix = "give one, and then what it holds despite"
            raise AbmlError("an argument starts with a reason for it", fix)
        new = [reason for reason in revised.because if reason not in draft.because]
        hinted = [
            reason for reason in new if self._hinted[draft.case, draft.conclusion] & {*reason.attributes}
        ]
        self.revise(replace(revised, hinted=(*draft.hinted, *hinted)).noting(words))

    def drop(self, reasons: Collection[Reason]) -> list[Condition]:
        """Once one of the learner's additions is dropped, the others become the expert's own; they are returned."""
        revised, added = self.require_draft().without(reasons), self.review().rule.added
        kept = [condition for condition in added if condition not in reasons]
        if len(kept) < len(added):
            revised = replace(revised.adding(kept), exactly=True)
        if revised.because:
            self.revise(revised)
        else:
            self.abandon()
        return kept if len(kept) < len(added) else []

    def revise(self, draft: Draft) -> None:
        """Make this the draft, if it is a valid argument."""
        self.study.review(draft.step(), draft.edits)
        self._drafts.append((draft, len(self.study.steps)))
        if draft.case:
            self.begin()

    def meet(self, cases: Iterable[str]) -> None:
        """Note that these cases have stood beside the argued one."""
        draft, steps = self._drafts[-1]
        self._drafts[-1] = replace(draft, met=tuple(dict.fromkeys([*draft.met, *cases]))), steps

    @doing("Seeking hints")
    def hints(self) -> list[str]:
        """What the data suggests. A reason on an attribute that it names is then saved as hinted."""
        asked, cases = self.asked, self.state.task.cases
        if self.draft:
            found = self.review().hints
            named, hints = [hint.attribute for hint in found if hint.action == "add"], list(map(str, found))
        else:
            row, side = self.row_of(), Side(asked.conclusion, asked.against)
            named = speaking_for(self.state.task, row, asked.conclusion)[:3]
            hints = [f"{name} = {cases.show(name, row)} speaks{side}." for name in named]
        self._hinted[asked.case, asked.conclusion].update(named)
        return hints

    def accept(self, words: str = "") -> None:
        if not self.require_draft().note.endswith(words):  # they may be given again after a failed save
            self.note(words)
        draft = self.require_draft()
        with self.editing(draft.edits):
            self._save(
                {**draft.step(), "counter_examples": self.review().answered(draft.met)}, draft.note, True
            )
        if draft.case:
            self._move_on()
        else:
            self._carry_on()

    def abandon(self) -> None:
        self.require_draft()
        self._drafts.clear()
        self._carry_on()

    # Other steps

    def to_edit(self, number: int) -> Step:
        """An argument or a stated rule becomes the draft. For any other, save its successor while `editing`."""
        self.require_no_draft()
        if not 1 <= number <= len(self.study.steps):
            raise AbmlError(f"there is no step {number}", f"the history has {len(self.study.steps)}")
        if not (step := self.state.in_force.get(number)):
            raise AbmlError(f"step {number} is undone", "`history` shows which are in force")
        for _, argument in self.state.task.arguments:
            if argument.step == number:
                if argument.case:
                    self.take_up(argument.case, [argument.conclusion])
                    self.turn = replace(self.require_turn(), conclusions=(argument.conclusion,))
                self.revise(Draft.of(argument))
        return step

    @contextmanager
    def editing(self, number: int | None) -> Iterator[None]:
        """The step that is saved meanwhile takes the place of this one."""
        self._editing = number
        try:
            yield
        finally:
            self._editing = None

    def preview(self, step: Mapping[str, object]) -> State:
        return self.study.preview(step, self._editing).state

    def record(self, step: Mapping[str, object], words: str = "") -> None:
        """Save any step but an argument, with who and when."""
        self._save(step, words)
        self._carry_on()

    def note(self, words: str) -> None:
        """Saved with the draft when that is accepted; without one, at once."""
        if self.draft:
            self._drafts.append((self.draft.noting(words), len(self.study.steps)))
        else:
            self._save({}, words)

    def relabel(self, case: str, label: str, words: str = "") -> None:
        task, row = self.state.task, self.row_of(case)
        case, label = task.cases.ids[row], task.outcomes.find_class(label)
        if label == task.label(row):
            raise AbmlError(f"{case} is {label} already")
        self._save({"relabel": case, "to": label}, words)
        if self.turn and self.turn.case == case and not self.draft:
            self.turn = None  # why it was picked no longer holds
        self._carry_on()

    def skip(self, case: str = "", words: str = "") -> None:
        row = self.row_of(case)
        is_in_hand = self.turn is not None and row == self.row_of()
        if row not in self.state.skipped:
            self._save({"skip": self.state.task.cases.ids[row]}, words)
        elif not is_in_hand:
            raise AbmlError(f"{case} is skipped already")
        if is_in_hand:
            self.turn, self._drafts = None, []
        self._carry_on()

    def undo(self, words: str = "") -> None:
        """Take back the last change to the draft or, if that is later, the last step."""
        last = max((number for number, step in self.state.in_force.items() if not step.cancels), default=0)
        if self._drafts and self._drafts[-1][1] >= last:
            met = self._drafts.pop()[0].met
            if self._drafts:
                self.meet(met)
            self._carry_on()
        elif last > 1 and (edit := self.study.steps[last - 2]).awaits_next and edit.cancels:
            with self.editing(last):
                self.record({"retract": last - 1}, words)
        elif last:
            self.retract(last, words)
        else:
            raise AbmlError("there is nothing to undo")

    def retract(self, number: int | str, words: str = "") -> None:
        """Undoing an argument or a skip brings its case back."""
        self._save({"retract": number}, words)
        undone = self.study.steps[int(number) - 1]
        if isinstance(undone, Argue) and undone.against and not self.draft:
            first = conclusion_for(self.state.task, self.row_of(undone.case), undone.side)
            self.take_up(undone.case, [first], lead="undone")
        elif isinstance(undone, Argue | Skip) and not self.draft and self._unargued(self.row_of(undone.case)):
            asked = [undone.conclusion] if isinstance(undone, Argue) and undone.conclusion else []
            self.take_up(
                undone.case, list(map(self.state.task.outcomes.find_conclusion, asked)), lead="undone"
            )
        else:
            self._carry_on()

    def take_in_edits(self) -> list[Step] | None:
        """The steps that an edit of the file changed or removed; None if it was not edited."""
        known = self.study.steps
        if not self.study.refresh():
            return None
        if known != self.study.steps:
            self.trend += filter(None, [self.study.at().score])
        self._carry_on()
        return [step for step in known if step not in self.study.steps]

    def _save(self, step: Mapping[str, object], words: str, is_draft: bool = False) -> None:
        at, before = datetime.now().astimezone().isoformat(timespec="seconds"), self.state
        with uninterrupted():  # or a saved argument could be left looking unsaved
            self.study.record({**step, "note": words, "by": self.by, "at": at}, self._editing)
            self._editing = None
            self.saved.append(len(self.study.steps))
            if is_draft:
                self._drafts.clear()
        if self.state.differs_in_rules(before):
            self.trend += filter(None, [self.study.at().score])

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

    def _carry_on(self) -> None:
        """After any change to the study: stay with the case and the draft, as far as they still make sense."""
        self.lost_draft = ""
        if draft := self.draft:
            try:
                self.review()
                return
            except AbmlError as error:
                self._drafts.clear()
                self.lost_draft = f"your unsaved {draft.title} ({draft}) no longer holds: {error.cause}"
        task, turn, self.turn = self.state.task, self.turn, None
        if turn and turn.begun and turn.case in task.cases.ids:
            is_as_it_was = task.label(self.row_of(turn.case)) == turn.label
            self.turn = replace(turn, lead="unchanged") if is_as_it_was else None
        if self.turn is None:
            self._move_on()
