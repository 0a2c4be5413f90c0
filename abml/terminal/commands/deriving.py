"""Making a new attribute, with a look at it before it is saved."""

import re

from abml.data.attributes import match
from abml.data.sides import either_side, pair_description
from abml.errors import AbmlError, listing
from abml.study.state import State
from abml.terminal.completion import complete_name
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.registry import command, split_note
from abml.views.blocks import Heading, advice
from abml.views.strips import by_class_view, value_text

_DEFINITION = re.compile(r"(`[^`]*`|.*?)(?:(?:\s+as\s+|\s*=\s*)(.*))?", re.I)
_GUIDE = (
    "How is it worked out? {Tab} completes names. For example:",
    "  either side   {any(a_left > 0, a_right > 0)}",
    "  the worse     {max(a_left, a_right)}",
    "  asymmetry     {abs(a_left - a_right)}",
    "  a difference  {age - duration}",
    "  how many      {count(a, b, c = yes)}",
)


@command("derive [NAME as FORMULA]", "Changing the study", "attributes")
def derive(dialogue: Dialogue, typed: str) -> None:
    """Make a new attribute; alone, it asks step by step

    A formula may use attributes, numbers, {+ - * /}, comparisons, {and}, {or}, {not}, {abs}, {missing}, {any},
    {all}, {count}, {sum}, {min}, {max} and {mean}. A description may follow a #:

    {derive rigidity as any(rigidity_left > 0, rigidity_right > 0) # On either side}
    """
    text, description = split_note(typed)
    parts = _DEFINITION.fullmatch(text)
    assert parts
    name, formula = parts[1] or dialogue.ask("A name for the new attribute"), parts[2]
    if not name.startswith("`"):
        name = "_".join(name.split())  # so that it needs no backticks
    if formula:
        after = dialogue.study.preview({"derive": name, "as": formula}).state
    else:
        formula, after = _ask_formula(dialogue, name)
    derivation, session = after.derivations[-1], dialogue.session
    heading = Heading(f"{name} in each class", "not saved yet")
    dialogue.screen.tell([heading, by_class_view(after.task, derivation.name)])
    if session.turn:
        value = value_text(after.task.cases, derivation.name, session.row_of())
        dialogue.screen.say(f"{session.turn.case} has {name} = {value}.")
    retire = f"keep it, and retire {listing(derivation.inputs, 4)}"
    answer = dialogue.choose("Keep it?", {"yes": "keep it", "replace": retire, "no": "forget it"})
    if answer == "no":
        raise Cancelled
    replaces = derivation.inputs if answer == "replace" else ()
    step = {"derive": derivation.name, "as": formula, "replaces": replaces}
    session.record({**step, "description": description or pair_description(derivation, after.attributes)})
    dialogue.go_on()


def _ask_formula(dialogue: Dialogue, name: str) -> tuple[str, State]:
    state = dialogue.session.state
    if match(name.strip("`"), state.task.cases.attributes):
        raise AbmlError(f"the name `{name}` is taken", "choose another")
    row = dialogue.session.row_of() if dialogue.session.turn else None
    dialogue.screen.say(*map(advice, _GUIDE))
    formula = either_side(name, state.attributes)
    while True:
        formula = dialogue.ask(f"{name} as", lambda typed: complete_name(typed, state, row), formula)
        try:
            return formula, dialogue.study.preview({"derive": name, "as": formula}).state
        except AbmlError as error:
            if not dialogue.keyboard.is_live:
                raise
            dialogue.screen.complain(error)
