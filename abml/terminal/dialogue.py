"""The state of a conversation with the expert, and what every command may do with it."""

import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from abml.errors import AbmlError
from abml.refine.review import Review
from abml.refine.study import Study
from abml.rules.wording import conclusion_words
from abml.study.score import Score
from abml.study.state import State
from abml.terminal.completion import starting
from abml.terminal.draft import Draft
from abml.terminal.keyboard import Keyboard, Offers
from abml.terminal.registry import split_command
from abml.terminal.screen import FAINT, GOOD, STRONG, TYPED, Screen, advice, line
from abml.terminal.views.answer import answer_page, nearest
from abml.terminal.views.case import case_page
from abml.terminal.views.steps import change_report


class Cancelled(Exception):
    """The expert left a question unanswered. The loop goes back to its prompt."""


@dataclass(frozen=True)
class Turn:
    """The case being argued."""

    case: str
    conclusions: tuple[str, ...]  # still to ask about; the first is being asked now
    why: str = ""
    begun: bool = False  # it has been on the screen, so a step does not take it away
    waiting: bool = True  # Enter shows it
    hints: frozenset[str] = frozenset()  # the attributes that hints have named for the conclusion being asked


class Dialogue:
    def __init__(self, study: Study, by: str, screen: Screen, keyboard: Keyboard) -> None:
        self.study, self.by, self.screen, self.keyboard = study, by, screen, keyboard
        self.turn: Turn | None = None
        self.drafts: list[tuple[Draft, int]] = []  # each version, with the number of steps saved before it
        self.passed: set[str] = set()  # cases put off until the next start
        self.trend: list[Score] = []
        self.saved = 0
        self.file_was_edited = False  # since the last prompt

    @property
    def state(self) -> State:
        return self.study.state

    @property
    def draft(self) -> Draft | None:
        return self.drafts[-1][0] if self.drafts else None

    def row_of(self, typed: str = "") -> int:
        """Of the case named, or else the one being argued. A sealed case is refused."""
        return self.study.cohort.row_of(typed or self.require_turn().case)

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
            raise AbmlError(
                f"your argument for {self.draft.case} is not saved", "`accept` or `abandon` it first"
            )

    # Asking

    def ask(
        self, question: str, offers: Offers = lambda _: (), default: str = "", optional: bool = False
    ) -> str:
        """Free text. No answer cancels unless it is optional, and so does a command's name, which then runs."""
        typed = self.keyboard.read(f"{question}> ", offers, default)
        entry, rest = split_command(typed)
        if entry and not rest:
            self.keyboard.put_back(typed)
        elif typed or optional:
            return typed
        raise Cancelled

    def choose(self, question: str, options: Mapping[str, str]) -> str:
        """One of the keys, which may be shortened. No answer cancels, and so does a command, which then runs."""
        self.screen.say(
            *(line("  ", (key, TYPED), f"  {meaning}") for key, meaning in options.items() if meaning)
        )
        while typed := self.keyboard.read(
            f"{question} ({'/'.join(options)})> ", lambda t: starting(t, options)
        ):
            found = [offer.text for offer in starting(typed, options)]
            found = [key for key in found if len(key) == len(typed)] or found
            if len(found) == 1:
                return found[0]
            if split_command(typed)[0]:
                self.keyboard.put_back(typed)
                break
            self.screen.complain(f"answer {' or '.join(options)}, or press Enter to go back")
        raise Cancelled

    # Saving

    def record(self, step: Mapping[str, object], note: str = "") -> None:
        """Save a step with who and when, then say what it changed."""
        at = datetime.now().astimezone().isoformat(timespec="seconds")
        with _uninterrupted():
            self.study.record({**step, "note": note, "by": self.by, "at": at})
            self.saved += 1
            if "argue" in step:
                self.drafts.clear()
        number = len(self.study.steps)
        self.screen.forget_rest()
        self.screen.say(line((f"Saved step {number}: ", GOOD), str(self.study.steps[-1])))
        if self.state.task is not self.study.at(number - 1).state.task:
            change = self.study.change(number)
            self.trend += filter(None, [change.score])
            self.screen.say(*change_report(change, self.trend, 2 if self.draft else 5))

    # The case being argued

    def take_up(self, case: str, first: tuple[str, ...] = (), why: str = "", begun: bool = True) -> None:
        """Ask about `first`, then about the case's other conclusions that have no argument yet."""
        task, row = self.state.task, self.row_of(case)
        held = task.outcomes.conclusions_of(task.label(row))
        if not held:
            cause = f"{case} is {task.label(row)}, which has none of the components"
            raise AbmlError(cause, "argue a case that has one")
        conclusions = tuple(dict.fromkeys([*first, *self.unargued(row)])) or held
        self.turn = Turn(str(task.cases.ids[row]), conclusions, why, begun)
        self.drafts.clear()

    def unargued(self, row: int) -> list[str]:
        task = self.state.task
        argued = {argument.conclusion for argued_row, argument in task.arguments if argued_row == row}
        return [held for held in task.outcomes.conclusions_of(task.label(row)) if held not in argued]

    def move_on(self, show: bool = False) -> None:
        """To the case's next component, or else to the most critical case."""
        turn, self.turn = self.turn, None
        self.drafts.clear()
        self.screen.forget_rest()
        if turn and turn.conclusions[1:]:
            self.turn = replace(turn, conclusions=turn.conclusions[1:], waiting=True, hints=frozenset())
            coming = f"Now the other part of {turn.case}: {turn.conclusions[1]}. "
        else:
            critical = self.study.critical_cases(len(self.passed) + 1)
            worst = next((case for case in critical if case.case not in self.passed), None)
            if worst is None:
                self.say_nothing_is_left(bool(critical))
                return
            self.take_up(worst.case, worst.explain, worst.why, begun=False)
            coming = f"Next is {worst.case}, which is {worst.label}. "
        if show:
            self.show_turn()
        else:
            self.announce(coming)

    def announce(self, coming: str) -> None:
        """In a window the case waits for Enter, since it would push what a step changed off the screen."""
        if self.keyboard.is_live:
            self.screen.say(line((coming, STRONG), advice("Press {Enter} to see it.")))
        else:
            self.show_turn()

    def say_nothing_is_left(self, some_passed: bool = False) -> None:
        if some_passed:
            self.screen.say(advice("Only the cases that you put off are left; {cases} lists them."))
            return
        self.screen.say(
            line(("Nothing is left to argue: ", STRONG), "no remaining case is misclassified."),
            advice(
                "You may read the {rules}, {argue} any case, judge {probes}, write the {report}, or {quit}."
            ),
        )

    def show_turn(self) -> None:
        turn = self.turn = replace(self.require_turn(), begun=True, waiting=False)
        outcomes, conclusion = self.state.task.outcomes, turn.conclusions[0]
        question = (
            f"Why is {turn.case} {self.study.model.class_words(conclusion_words(conclusion, outcomes))}? "
        )
        later = f"then {' and '.join(turn.conclusions[1:])}" if turn.conclusions[1:] else ""
        page = case_page(
            self.study.at(),
            self.row_of(),
            self.screen.width,
            conclusion,
            aside=f"argue for {conclusion}, {later}".rstrip(", "),
            remarks=[line(("Picked because ", FAINT), turn.why)] if turn.why else [],
            question=[line((question, STRONG), advice("Type reasons ({Tab} completes), or {help}."))],
        )
        self.screen.show(page)

    # The argument in the making

    def revise(self, draft: Draft) -> None:
        """Make this the draft, if it is a valid argument, and show the learner's answer."""
        review = self.study.review(draft.step())
        self.drafts.append((draft, len(self.study.steps)))
        self.show_answer(review)

    def add_words(self, words: str) -> None:
        self.drafts.append((self.require_draft().noting(words), len(self.study.steps)))

    def review(self) -> Review:
        return self.study.review(self.require_draft().step())

    def show_answer(self, review: Review | None = None, beside: list[str] | None = None) -> None:
        review = review or self.review()
        beside = beside or nearest(review, self.screen.width)
        draft, saved = self.drafts[-1]
        self.drafts[-1] = replace(draft, met=tuple(dict.fromkeys([*draft.met, *beside]))), saved
        self.turn = replace(self.require_turn(), begun=True, waiting=False)
        self.screen.show(answer_page(review, self.screen.width, beside))

    def carry_on(self) -> None:
        """After any change to the study: stay with the case and the draft, as far as they still make sense."""
        if draft := self.draft:
            try:
                self.show_answer()
                return
            except AbmlError as error:
                self.drafts.clear()
                reasons = ", ".join(map(str, draft.because))
                self.screen.complain(f"your unsaved argument ({reasons}) no longer holds: {error.cause}")
        task, turn = self.state.task, self.turn
        if turn and turn.case in task.cases.ids:
            held = task.outcomes.conclusions_of(task.label(self.row_of()))
            if turn.begun and set(turn.conclusions) <= set(held):
                self.turn = replace(turn, waiting=True)
                self.screen.forget_rest()
                self.screen.say(line(f"Still on {turn.case}. ", advice("Press {Enter} to see it again.")))
                return
        self.turn = None
        self.move_on()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C between the write and our note of it would leave a saved argument looking unsaved."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
