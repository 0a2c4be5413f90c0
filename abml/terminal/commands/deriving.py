"""Making a new attribute, with a look at it before it is saved."""

import re

from abml.data.attributes import match
from abml.data.quoting import quote_name
from abml.errors import AbmlError, listing
from abml.study.state import State
from abml.terminal.completion import complete_name
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.reasons import split_note
from abml.terminal.registry import command
from abml.terminal.screen import advice, heading, line
from abml.terminal.sides import describe, paired, stem
from abml.terminal.views.steps import class_summary
from abml.terminal.views.strips import value_text

_DEFINITION = re.compile(r"(`[^`]*`|.*?)(?:(?:\s+as\s+|\s*=\s*)(.*))?", re.I)
_EXAMPLES = (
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
    derivation = after.derivations[-1]
    _show_preview(dialogue, after)
    options = {
        "yes": "keep it",
        "replace": f"keep it, and retire {listing(derivation.inputs, 4)}",
        "no": "forget it",
    }
    answer = dialogue.choose("Keep it?", options)
    if answer == "no":
        raise Cancelled
    step = {"derive": derivation.name, "as": formula, "replaces": derivation.inputs * (answer == "replace")}
    dialogue.record({**step, "description": description or _description(after)})
    dialogue.carry_on()


def _ask_formula(dialogue: Dialogue, name: str) -> tuple[str, State]:
    state = dialogue.state
    if match(name.strip("`"), state.task.cases.attributes):
        raise AbmlError(f"the name `{name}` is taken", "choose another")
    row = dialogue.row_of() if dialogue.turn else None
    dialogue.screen.say(
        advice("How is it worked out? {Tab} completes names. For example:"), *map(advice, _EXAMPLES)
    )
    formula = _either_side(state, name)
    while True:
        formula = dialogue.ask(f"{name} as", lambda typed: complete_name(typed, state, row), formula)
        try:
            return formula, dialogue.study.preview({"derive": name, "as": formula}).state
        except AbmlError as error:
            if not dialogue.keyboard.is_live:
                raise
            dialogue.screen.complain(error)


def _either_side(state: State, name: str) -> str:
    """A formula to start from, where the name is that of a left and right pair."""
    for title, names in paired(state.attributes).items():
        if len(names) > 1 and match(name, [stem(title)]):
            function = "any" if state.attributes[names[0]].kind == "category" else "max"
            return f"{function}({', '.join(map(quote_name, names))})"
    return ""


def _description(after: State) -> str:
    derivation = after.derivations[-1]
    sides = next((names for names in paired(after.attributes).values() if names == derivation.inputs), ())
    meaning = describe(*(after.attributes[name] for name in sides)) if len(sides) > 1 else ""
    return (
        f"{meaning}, from both sides" if meaning and derivation.formula.startswith(("max(", "any(")) else ""
    )


def _show_preview(dialogue: Dialogue, after: State) -> None:
    name, screen = after.derivations[-1].name, dialogue.screen
    screen.say(
        heading(f"{name} in each class", "not saved yet", screen.width), *class_summary(after.task, name)
    )
    if dialogue.turn:
        value = value_text(after.task.cases, name, dialogue.row_of())
        screen.say(line(f"{dialogue.turn.case} has {name} = {value}."))
