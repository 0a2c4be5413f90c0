"""`abml refine`: reading a line and acting on it. No mistake ends the sitting."""

import difflib
import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from abml.data.attributes import match
from abml.data.quoting import COMPARISON
from abml.errors import AbmlError, UnknownName, counted, listing
from abml.refine.session import Session
from abml.refine.study import Study
from abml.rules.condition import HIGH, Tendency
from abml.terminal.commands import arguing, browsing
from abml.terminal.completion import complete
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.keyboard import Offer
from abml.terminal.registry import COMMANDS, split_command
from abml.views.blocks import advice
from abml.views.case import contradictions_view
from abml.views.steps import trend_text
from abml.views.study import opening_view

MAX_LINE_LENGTH = 10_000

_LONG_LINE = 25
_WELCOME = (
    "",
    "You are shown a case that the model gets wrong, and say why it has its class:",
    "  {gait = normal, age > 60, tremor is high}",
    "You see the rule that this makes, and who contradicts it, before you {accept} it.",
    "{help} lists the commands, and {quit} leaves.",
    "",
)
_REST_OF_A_REASON = re.compile(rf"{COMPARISON}|is\s|(?:not\s+)?in\s*\(|,", re.I)


def refine(study: Study, by: str) -> None:
    with _alone(study.path):
        dialogue = Dialogue(Session(study, by))
        _begin(dialogue)
        gc.freeze()  # or a sweep through all that the libraries hold would now and then delay a screen
        interrupted = False
        while True:
            try:
                typed = _read(dialogue)
                interrupted = False
                _try(dialogue, typed)
            except KeyboardInterrupt:
                if interrupted or not dialogue.keyboard.is_live:
                    break
                interrupted = True
                dialogue.keyboard.discard_waiting()
                dialogue.screen.say(advice("Stopped. To leave, press {Ctrl-C} again or type {quit}."))
            except EOFError:
                break
        _end(dialogue)


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """The system releases the lock however the process ends."""
    real = path.resolve()
    try:
        held = FileLock(real.with_name(f".{real.name}.refine.lock")).acquire(timeout=0)
    except Timeout:
        cause = "another `abml refine` has this study open"
        raise AbmlError(cause, "quit that one first", str(path)) from None
    except OSError as error:
        cause = f"nothing can be saved in its folder ({error.strerror})"
        raise AbmlError(cause, "copy the study and its table to a folder of your own", str(path)) from None
    with held:
        yield


def _begin(dialogue: Dialogue) -> None:
    session, screen = dialogue.session, dialogue.screen
    _warm_up(session.study)
    screen.tell(opening_view(session.study))
    if session.state.aside:
        screen.say(advice("To mend one, type {edit} and its number; to let it go, {undo} and its number."))
    screen.say(f"Your steps are signed “{session.by}”.", trend_text(session.trend))
    screen.tell(contradictions_view(session.study.at()))
    if dialogue.keyboard.is_live:
        screen.say(*map(advice, _WELCOME))
    dialogue.go_on()


def _warm_up(study: Study) -> None:
    """Review an argument unseen, so that the code for open thresholds is compiled now and not at the first reason."""
    task = study.state.task
    conclusion, row = (int(index) for index in np.unravel_index(task.positive.argmax(), task.positive.shape))
    step = {"argue": task.cases.ids[row], "for": task.outcomes.conclusions[conclusion]}
    for name, attribute in task.cases.attributes.items():
        column = task.cases.columns[name]
        if attribute.kind != "category" and (column < column[row]).any():
            with suppress(AbmlError):
                study.review({**step, "because": [str(Tendency(name, HIGH))]})
            return


def _end(dialogue: Dialogue) -> None:
    session = dialogue.session
    if session.draft:
        dialogue.screen.say(f"Not accepted, so not saved: {session.draft}.")
    saved = f"{counted(len(session.saved), 'new step')} saved in {session.study.path}"
    dialogue.screen.say(f"{saved}; {len(session.state.in_force)} in force. Start again to go on from here.")


def _read(dialogue: Dialogue) -> str:
    session, turn = dialogue.session, dialogue.session.turn

    def offers(typed: str) -> list[Offer]:
        row = session.row_of() if turn and session.asked.case else None
        return complete(typed, session.state, row, [str(rule) for rule in session.study.model.rules])

    prompt = "abml> "
    if turn or session.draft:
        asked, also = session.asked, "also " if session.draft else ""
        prompt = (
            f"{asked.case} is {asked.claim} {also}because> " if asked.case else f"{asked.claim} if also> "
        )
    return dialogue.keyboard.read(prompt, offers)


def _try(dialogue: Dialogue, typed: str) -> None:
    try:
        _act(dialogue, typed)
    except Cancelled:
        dialogue.screen.say("Nothing was changed.")
    except AbmlError as error:
        dialogue.screen.complain(error)
    except (EOFError, OSError):  # the input has ended, or the terminal has gone
        raise
    except Exception as fault:
        dialogue.screen.complain(f"abml failed on that ({fault!r}). All that you accepted is saved.")


def _act(dialogue: Dialogue, typed: str) -> None:
    if len(typed) > MAX_LINE_LENGTH:
        raise AbmlError(f"a line may have at most {MAX_LINE_LENGTH:,} characters")
    turn = dialogue.session.turn
    _take_in_edits(dialogue)
    entry, rest = split_command(typed)
    now = dialogue.session.turn
    is_quitting = entry is not None and entry.name == "quit"
    if turn and not (now and now.case == turn.case) and typed and not is_quitting:
        raise Cancelled  # the line may have been meant for the case that the edit took away
    attributes = dialogue.session.state.task.cases.attributes
    # A table may well have a column called `history` or `note`.
    if entry and not (_REST_OF_A_REASON.match(rest) and match(typed.split()[0], attributes)):
        if rest and entry.takes == "nothing" and not rest.startswith("#"):
            raise AbmlError(f"`{entry.name}` takes nothing after it")
        entry.action(dialogue, rest)
    elif not typed:
        browsing.more(dialogue, "")
    elif typed.startswith("#"):
        return
    elif match(typed, dialogue.session.state.task.cases.ids) and not match(typed, attributes):
        browsing.argue(dialogue, typed)
    else:
        _act_on_reasons(dialogue, typed)


def _act_on_reasons(dialogue: Dialogue, typed: str) -> None:
    try:
        arguing.because(dialogue, typed)
    except AbmlError as error:
        word, attributes = typed.split()[0], dialogue.session.state.attributes
        close = difflib.get_close_matches(word.lower()[:50], [*attributes, *COMMANDS], n=1, cutoff=0.7)
        meant = close[0] if close and close[0] not in attributes else ""
        is_prose = len(word) < 4 and word != typed  # `his arm is stiff` does not mean `hint`
        if meant and not is_prose and (dialogue.session.turn is None or isinstance(error, UnknownName)):
            raise AbmlError(f"no command `{word}`", f"did you mean `{meant}`?") from None
        if dialogue.keyboard.is_live and len(typed) > _LONG_LINE:
            error.fix += " (↑ brings your line back)"
        raise


def _take_in_edits(dialogue: Dialogue) -> None:
    gone = None
    try:
        gone = dialogue.session.take_in_edits()
    except AbmlError as error:
        dialogue.screen.complain(f"{error}. Nothing can be saved until the file is mended.")
    dialogue.file_was_edited = gone is not None
    if dialogue.file_was_edited:
        dialogue.screen.say(f"{dialogue.study.path.name} was edited meanwhile, and the edit is taken in.")
        if gone:
            dialogue.screen.complain(f"the edit changed or removed: {listing(gone, 5)}")
        dialogue.go_on()
