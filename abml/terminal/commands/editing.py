"""Changing an earlier step, without undoing what rests on it."""

from dataclasses import replace

from abml.errors import AbmlError
from abml.study.state import Step
from abml.study.steps.derive import Derive
from abml.study.steps.rule import StateRule
from abml.terminal.commands.deriving import ask_formula, keep_if_wanted
from abml.terminal.completion import complete
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.registry import command, split_command

_RETYPED = (
    "forbid",
    "relabel",
    "trend",
    "veto",
    "skip",
    "note",
    "rule",
)  # kinds that print as they are typed


@command("edit STEP", "Changing the study", "step", aliases="redefine")
def edit(dialogue: Dialogue, typed: str) -> None:
    """Change a step, and keep what rests on it

    Give its number in the {history}, or the name of a derived attribute. The old step stays in the record, marked
    as undone, and {undo} brings it back.
    """
    session = dialogue.session
    if dialogue.file_was_edited:
        raise AbmlError("nothing was edited, since the steps may have changed", "look at `history` first")
    number = _number(dialogue, typed or dialogue.ask("Which step"))
    step = session.to_edit(number)
    dialogue.screen.say(f"Editing step {number}: {step}")
    with session.editing(number):
        if session.draft or step.argued_case:
            dialogue.go_on()
        elif isinstance(step, Derive):
            formula = ask_formula(dialogue, step.name, step.formula)
            kept = {"description": step.description, "unit": step.unit}
            keep_if_wanted(dialogue, {"derive": step.name, "as": formula, **kept})
        else:
            _retype(dialogue, step, f"`undo {number}` takes it back")


def _retype(dialogue: Dialogue, step: Step, otherwise: str) -> None:
    if step.kind not in _RETYPED:
        raise AbmlError(f"a `{step.kind}` step cannot be edited", otherwise)
    old = f"note {step.note}" if step.kind == "note" else str(step)
    if isinstance(step, StateRule):  # one that is set aside, and so gives no draft
        old = str(replace(step, source="", always=False)) + (
            f", source: {step.source}" if step.source else ""
        )
    line = dialogue.ask("Make it", lambda typed: complete(typed, dialogue.session.state, None), old)
    entry, rest = split_command(line)
    if line == old:
        raise Cancelled
    if not entry or entry.name != step.kind:
        raise AbmlError(f"the line must start with `{step.kind}`", otherwise)
    entry.action(dialogue, rest)


def _number(dialogue: Dialogue, typed: str) -> int:
    text, state = typed.lower().removeprefix("step").strip(), dialogue.session.state
    if text.isdecimal():
        return int(text[:9])
    name = state.find_attribute(typed)
    for number, step in state.in_force.items():
        if isinstance(step, Derive) and state.find_attribute(step.name) == name:
            return number
    raise AbmlError(f"{name} is a column of the table, which no step made", "give a number from `history`")
