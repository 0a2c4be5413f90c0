"""Making a new attribute, with a look at it before it is saved."""

import re
from collections.abc import Mapping

from abml.data.attributes import match
from abml.data.sides import either_side, pair_description
from abml.errors import AbmlError, listing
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
    "  on that side  {if(a_left > a_right, b_left, b_right)}",
    "  asymmetry     {abs(a_left - a_right)}",
    "  a difference  {age - duration}",
    "  how many      {count(a, b, c = yes)} or {count(sign_*)}",
)


@command("derive [NAME as FORMULA]", "Changing the study", "attributes")
def derive(dialogue: Dialogue, typed: str) -> None:
    """Make a new attribute; alone, it asks step by step

    A formula may use attributes, numbers, {+ - * /}, comparisons, {and}, {or}, {not}, {abs}, {missing}, {any},
    {all}, {count}, {sum}, {min}, {max}, {mean} and {if(test, a, b)}. A * matches several names, as in
    {count(nms_*)}. A description may follow a #:

    {derive rigidity as any(rigidity_left > 0, rigidity_right > 0) # On either side}
    """
    text, description = split_note(typed)
    parts = _DEFINITION.fullmatch(text)
    assert parts
    name, formula = parts[1] or dialogue.ask("A name for the new attribute"), parts[2]
    if not name.startswith("`"):
        name = "_".join(name.split())  # so that it needs no backticks
    if not formula:
        attributes = dialogue.session.state.attributes
        if match(name.strip("`"), dialogue.session.state.task.cases.attributes):
            raise AbmlError(f"the name `{name}` is taken", "choose another")
        formula = ask_formula(dialogue, name, either_side(name, attributes))
    keep_if_wanted(dialogue, {"derive": name, "as": formula, "description": description})


def keep_if_wanted(dialogue: Dialogue, step: Mapping[str, str]) -> None:
    """Show the attribute of a `derive` step, and ask whether to save it."""
    session = dialogue.session
    after = session.preview(step)
    name = after.find_attribute(step["derive"])
    derivation = next(derivation for derivation in after.derivations if derivation.name == name)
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
    description = step["description"] or pair_description(derivation, after.attributes)
    # Typed again or edited, it is still the table's choice.
    marked = {"suggested": True} if derivation.tree in dialogue.suggested else {}
    session.record({**step, "derive": name, "replaces": replaces, "description": description, **marked})
    dialogue.go_on()


def ask_formula(dialogue: Dialogue, name: str, formula: str) -> str:
    """Until it holds, starting from the one given."""
    state = dialogue.session.state
    row = dialogue.session.row_of() if dialogue.session.turn else None
    dialogue.screen.say(*map(advice, _GUIDE))
    while True:
        formula = dialogue.ask(f"{name} as", lambda typed: complete_name(typed, state, row), formula)
        try:
            dialogue.session.preview({"derive": name, "as": formula})
            return formula
        except AbmlError as error:
            if not dialogue.keyboard.is_live:
                raise
            dialogue.screen.complain(error)
