"""Asking the expert, and showing where the session stands."""

from collections.abc import Mapping, Sequence

from abml.refine.session import Session
from abml.study.score import HURT
from abml.study.suggested import suggested_formulas
from abml.terminal.completion import starting
from abml.terminal.keyboard import Keyboard, Offers
from abml.terminal.registry import split_command
from abml.terminal.screen import Screen
from abml.views.blocks import Bullets, Span, Text, advice, soft, strong
from abml.views.case import LEGEND, case_view, critical_view
from abml.views.review import review_view
from abml.views.steps import change_view

_CASE_WIDTH, _MOST_BESIDE = 20, 3  # characters for a case's column; counter-examples beside the argued case
_LEADS = {
    "critical": "Next is {case}, which is {label}. ",
    "other part": "Now the other part of {case}: {claim}. ",
    "undone": "Back to {case}. ",
    "unchanged": "Still on {case}. ",
}


class Cancelled(Exception):
    """The expert left a question unanswered. The loop goes back to its prompt."""


class Dialogue:
    def __init__(self, session: Session) -> None:
        self.session, self.study, self.screen = session, session.study, Screen()
        self.keyboard = Keyboard(self.screen)
        self.case_waits = False  # Enter shows it
        self.file_was_edited = False  # since the last prompt
        self.suggested = suggested_formulas(session.state)  # and those shown since
        self._told = 0  # of the session's saved steps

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
        meanings: list[Text] = [[Span(key, "typed"), f"  {text}"] for key, text in options.items() if text]
        self.screen.tell([Bullets(meanings)])
        prompt = f"{question} ({'/'.join(options)})> "
        while typed := self.keyboard.read(prompt, lambda typed: starting(typed, options)):
            found = [offer.text for offer in starting(typed, options)]
            found = [key for key in found if len(key) == len(typed)] or found
            if len(found) == 1:
                return found[0]
            if split_command(typed)[0]:
                self.keyboard.put_back(typed)
                break
            self.screen.complain(f"answer {' or '.join(options)}, or press Enter to go back")
        raise Cancelled

    def confirm(self, question: str) -> bool:
        return self.choose(question, {"yes": "", "no": ""}) == "yes"

    def go_on(self) -> None:
        """Say what was saved, then show the draft or the case."""
        self.tell_saved()
        session = self.session
        if session.lost_draft:
            self.screen.complain(session.lost_draft)
            session.lost_draft = ""
        if session.draft:
            self.show_answer()
        elif not (turn := session.turn):
            self.say_nothing_is_left()
        elif turn.lead == "chosen" or (turn.lead != "unchanged" and not self.keyboard.is_live):
            self.show_turn()
        else:  # the case waits, since it would push what a step changed off the screen
            label, self.case_waits = session.state.task.label(session.row_of()), True
            coming = _LEADS[turn.lead].format(case=turn.case, label=label, claim=session.asked.claim)
            self.screen.say([strong(coming), advice("Press {Enter} to see it.")])

    def tell_saved(self) -> None:
        self.screen.forget_rest()
        study, untold, self._told = self.study, self.session.saved[self._told :], len(self.session.saved)
        for number in untold:
            step = study.steps[number - 1]
            self.screen.say([Span(f"Saved step {number}: ", "good"), str(step)])
            if study.at(number).state.differs_in_rules(study.at(number - 1).state):
                change = study.change(number)
                self.screen.tell(change_view(change, self.session.trend, 2 if self.session.draft else 5))
                if change.verdict == HURT:
                    self.screen.say(advice("To take it back, type {undo}."))
            if number > 1 and (edit := study.steps[number - 2]).awaits_next and edit.cancels:
                self.screen.say(f"In place of step {edit.cancels}: {study.steps[edit.cancels - 1]}")
            elif step.cancels:
                self.screen.say(f"Undone: {study.steps[step.cancels - 1]}")

    def say_nothing_is_left(self) -> None:
        if self.study.critical_cases(1):
            self.screen.say(advice("Only the cases that you put off are left; {cases} lists them."))
            return
        self.screen.tell(critical_view([]))
        choices = "You may read the {rules}, {argue} any case, judge {probes}, write the {report}, or {quit}."
        self.screen.say(advice(choices))

    def show_turn(self) -> None:
        turn, self.case_waits = self.session.begin(), False
        denial = "not " if self.session.lacks(turn.case, turn.conclusions[0]) else ""
        question = strong(
            f"Why is {turn.case} {denial}{self.study.model.conclusion_words(turn.conclusions[0])}? "
        )
        view = case_view(self.study.at(), self.session.row_of(), self.screen.width, turn)
        self.screen.show(view, soft(LEGEND), [question, advice("Type reasons ({Tab} completes), or {help}.")])

    def show_answer(self, beside: Sequence[str] = ()) -> None:
        review, width, self.case_waits = self.session.review(), self.screen.width, False
        beside = beside or review.nearest(min(max(width // _CASE_WIDTH - 1, 1), _MOST_BESIDE))
        self.session.meet(beside)
        foot = ["Add a reason, {drop} a number, {hint}, {accept} (with your own words), or {abandon}."]
        if not review.argument.case:
            foot.insert(0, "Name its {source}, if it has one, or declare it a law with {always}.")
        elif beside:
            foot.insert(0, "What sets this case apart? If one of them is in the wrong class, {relabel} it.")
        self.screen.show(review_view(review, beside, width), *map(advice, foot))
