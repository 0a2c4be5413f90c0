"""Looking at cases, and choosing which to argue."""

from dataclasses import replace

from abml.errors import AbmlError
from abml.rules.syntax import split_outside_quotes
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command
from abml.terminal.screen import advice, heading
from abml.terminal.views.case import case_page, critical_page, why_page
from abml.terminal.views.values import values_page

TOPIC = "Cases"
_MOST_LISTED = 10


@command("more", TOPIC)
def more(dialogue: Dialogue, _: str) -> None:
    """See the rest; Enter does the same"""
    if dialogue.screen.show_more():
        return
    if dialogue.turn and dialogue.turn.waiting:
        dialogue.show_turn()
    elif dialogue.keyboard.is_live:
        dialogue.screen.say(
            advice("That is all. {show} brings the case back, and {help} lists the commands.")
        )


@command("cases", TOPIC, aliases="top critical")
def cases(dialogue: Dialogue, _: str) -> None:
    """List the cases most worth arguing"""
    if critical := dialogue.study.critical_cases(_MOST_LISTED):
        dialogue.screen.show(critical_page(critical, dialogue.screen.width))
    else:
        dialogue.say_nothing_is_left()


@command("argue ID", TOPIC, "case", aliases="case pick")
def argue(dialogue: Dialogue, typed: str) -> None:
    """Take up any case

    For one component of a mixed case, add it: {argue E61 for PMT}.
    """
    dialogue.require_no_draft()
    case, *wanted = split_outside_quotes(typed or dialogue.ask("Which case"), r"\sfor\s")
    task, row = dialogue.state.task, dialogue.row_of(case)
    first = tuple(map(task.outcomes.find_conclusion, wanted))
    held = task.outcomes.conclusions_of(task.label(row))
    if not set(first) <= set(held):
        raise AbmlError(f"{case} is {task.label(row)}", "argue it for what it has, or `relabel` it first")
    critical = next(
        (c for c in dialogue.study.critical_cases(_MOST_LISTED) if c.case == task.cases.ids[row]), None
    )
    dialogue.take_up(case, first or (critical.explain if critical else ()), critical.why if critical else "")
    dialogue.show_turn()


@command("next", TOPIC, aliases="pass later")
def next_case(dialogue: Dialogue, _: str) -> None:
    """Put this case, or this part of it, off for today"""
    dialogue.require_no_draft()
    if dialogue.turn:
        dialogue.passed.add(dialogue.turn.case)
    dialogue.move_on(show=True)


@command("show [ID]", TOPIC, "case")
def show(dialogue: Dialogue, typed: str) -> None:
    """See a case's values"""
    row = dialogue.row_of(typed)
    if dialogue.turn and row == dialogue.row_of():
        dialogue.show_turn()
    else:
        dialogue.screen.show(
            case_page(dialogue.study.at(), row, dialogue.screen.width, aside="for reference")
        )


@command("why [ID]", TOPIC, "case")
def why(dialogue: Dialogue, typed: str) -> None:
    """See the rules behind the model's belief"""
    dialogue.screen.show(why_page(dialogue.study.at(), dialogue.row_of(typed), dialogue.screen.width))


@command("find WORD", TOPIC, "attributes", aliases="search")
def find_word(dialogue: Dialogue, typed: str) -> None:
    """Look an attribute up by its name or description"""
    state, turn, width = dialogue.state, dialogue.require_turn(), dialogue.screen.width
    words = (typed or dialogue.ask("Which word")).replace("`", "").replace("*", " ").casefold().split()
    names = [
        name
        for name, attribute in state.attributes.items()
        if all(word in f"{name} {attribute.description}".casefold() for word in words)
    ]
    if not names:
        raise AbmlError(
            f"no attribute mentions `{' '.join(words)}`", "try part of the word, or `show` for all"
        )
    page = values_page(state, dialogue.row_of(), turn.conclusions[0], width, names)
    dialogue.screen.show(replace(page, head=[heading(f"{turn.case}: {' '.join(words)}", "", width)]))
