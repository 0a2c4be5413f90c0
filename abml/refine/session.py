"""One sitting of the loop: what each of the expert's moves does to the argument in the making, and to the study."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from abml.errors import AbmlError
from abml.files import uninterrupted
from abml.learn.expert.stating import Side, conclusion_for
from abml.progress import doing
from abml.refine.agenda import Agenda
from abml.refine.draft import Draft
from abml.refine.reasons import read_reasons
from abml.refine.review import Review
from abml.refine.study import Study
from abml.refine.telling import speaking_for
from abml.rules.condition import Condition, Reason
from abml.study.score import Score
from abml.study.state import State, Step, signature
from abml.study.steps.argue import Argue
from abml.study.steps.skip import Skip


class Session(Agenda):
    """After any move, `draft`, or else `turn`, is what to show. With neither, no case is left to offer."""

    def __init__(self, study: Study, by: str = "") -> None:
        super().__init__(study)
        self.by = by
        self.saved: list[int] = []  # the numbers of the steps recorded in this sitting
        self.trend: list[Score] = list(filter(None, [study.at().score]))
        self.lost_draft = ""  # why the last change to the study cost the draft, if it did
        self._hinted = defaultdict[tuple[str, str], set[str]](set)  # attributes, by case and conclusion
        self._editing: int | None = None  # the step whose place the next one takes

    # The argument in the making

    def review(self) -> Review:
        draft = self.require_draft()
        return self.study.review(draft.step(), draft.edits)

    def state_rule(self, because: str, side: Side, source: str = "", words: str = "") -> None:
        """Start a rule that needs no case."""
        self.require_no_draft()
        conclusion = self.state.task.outcomes.find_conclusion(side.conclusion or "")
        reasons = read_reasons(because, self.state, None)
        self.revise(
            Draft("", conclusion, side.against, source=source, edits=self._editing)
            .adding(reasons)
            .noting(words)
        )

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
        if step.argued_case and number in self.state.aside:
            if not self.study.cohort.has(step.argued_case):
                raise AbmlError(
                    f"{step.argued_case} is no longer in the table", f"`undo {number}` lets the step go"
                )
            self.argue(step.argued_case)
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
        elif last and self.study.steps[last - 1].is_final:
            raise AbmlError(
                "there is nothing to undo since the update", "to take an earlier step back, give its number"
            )
        elif last:
            self.retract(last, words)
        else:
            raise AbmlError("there is nothing to undo")

    def retract(self, number: int | str, words: str = "") -> None:
        """Undoing an argument or a skip brings its case back."""
        self._save({"retract": number}, words)
        undone = self.study.steps[int(number) - 1]
        if isinstance(undone, Argue | Skip) and not self.draft:
            with suppress(AbmlError):  # a step that was set aside may no longer fit its case
                row = self.row_of(undone.case)
                first = (
                    [conclusion_for(self.state.task, row, undone.side)] if isinstance(undone, Argue) else []
                )
                if self._unargued(row) or any(self.lacks(undone.case, name) for name in first):
                    self.take_up(undone.case, first, lead="undone")
                    return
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
        before = self.state
        with uninterrupted():  # or a saved argument could be left looking unsaved
            self.study.record({**step, "note": words, **signature(self.by)}, self._editing)
            self._editing = None
            self.saved.append(len(self.study.steps))
            if is_draft:
                self._drafts.clear()
        if self.state.differs_in_rules(before):
            self.trend += filter(None, [self.study.at().score])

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
