"""Looking at cases, and choosing which to argue."""

from abml.errors import AbmlError
from abml.refine.reasons import mentioning
from abml.refine.sides import split_side
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command
from abml.views.blocks import Heading, advice, soft
from abml.views.case import LEGEND, case_view, contradictions_view, critical_view, values_view, why_view

TOPIC = "Cases"


@command("more", TOPIC)
def more(dialogue: Dialogue, _: str) -> None:
    """See the rest; Enter does the same"""
    if dialogue.screen.show_more():
        return
    if dialogue.session.turn and dialogue.case_waits:
        dialogue.show_turn()
    elif dialogue.keyboard.is_live:
        reminder = "That is all. {show} brings the case back, and {help} lists the commands."
        dialogue.screen.say(advice(reminder))


@command("cases", TOPIC, aliases="top critical")
def cases(dialogue: Dialogue, _: str) -> None:
    """List the cases most worth arguing"""
    view = critical_view(dialogue.study.critical_cases(10)) + contradictions_view(dialogue.study.at())
    dialogue.screen.show(view, advice("Type {argue} and an id to take up any case."))


@command("argue ID", TOPIC, "case", aliases="case pick")
def argue(dialogue: Dialogue, typed: str) -> None:
    """Take up any case

    For one component of a mixed case, add it: {argue E61 for PMT}. For one that it lacks: {argue E2 against PMT}.
    """
    case, side = split_side(typed or dialogue.ask("Which case"), dialogue.session.state)
    dialogue.session.argue(case, [side] if side else [])
    dialogue.go_on()


@command("next", TOPIC, aliases="pass later")
def next_case(dialogue: Dialogue, _: str) -> None:
    """Put this case, or this part of it, off for today"""
    dialogue.session.pass_over()
    if dialogue.session.turn:
        dialogue.show_turn()
    else:
        dialogue.go_on()


@command("show [ID]", TOPIC, "case")
def show_case(dialogue: Dialogue, typed: str) -> None:
    """See a case's values"""
    session, row = dialogue.session, dialogue.session.row_of(typed)
    if session.turn and row == session.row_of():
        dialogue.show_turn()
    else:
        dialogue.screen.show(case_view(dialogue.study.at(), row, dialogue.screen.width), soft(LEGEND))


@command("why [ID]", TOPIC, "case")
def why(dialogue: Dialogue, typed: str) -> None:
    """See the rules behind the model's belief"""
    dialogue.screen.show(why_view(dialogue.study.at(), dialogue.session.row_of(typed)))


@command("find WORD", TOPIC, "attributes", aliases="search")
def find_word(dialogue: Dialogue, typed: str) -> None:
    """Look an attribute up by its name or description"""
    session, screen, turn = dialogue.session, dialogue.screen, dialogue.session.require_turn()
    words = " ".join((typed or dialogue.ask("Which word")).replace("`", "").replace("*", " ").split())
    if not (names := mentioning(words, session.state)):
        raise AbmlError(f"no attribute mentions `{words}`", "try part of the word, or `show` for all")
    view = values_view(dialogue.study.at(), session.row_of(), turn.conclusions[0], screen.width, names)
    screen.show([Heading(f"{turn.case}: {words}"), *view], soft(LEGEND))
