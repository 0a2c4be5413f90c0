"""Reading the rules, and objecting to one."""

from abml.errors import AbmlError, counted
from abml.refine.objections import remedies
from abml.rules.rule import rule_name
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command, split_note
from abml.views.blocks import Bullets, Heading, advice
from abml.views.rules import model_view, rule_entry

TOPIC = "The model and the record"


@command("rules", TOPIC, aliases="model")
def rules(dialogue: Dialogue, _: str) -> None:
    """List the model's rules"""
    model = dialogue.study.model
    foot = ["Disagree with one? Type {object} and its name, as in {object R1}."] if model.rules else []
    dialogue.screen.show([Heading(counted(len(model.rules), "rule")), *model_view(model)], *map(advice, foot))


@command("object RULE", TOPIC, "rule")
def object_to(dialogue: Dialogue, typed: str) -> None:
    """Disagree with a rule, and choose what to do about it

    You may veto it, reverse it, argue a case that it covers so that a better rule takes its place, or forbid one
    of its attributes.
    """
    (text, words), model = split_note(typed), dialogue.study.model
    if not model.rules:
        raise AbmlError("the model has no rules")
    names = [rule_name(position) for position in range(len(model.rules))]
    name = "R" + (text or dialogue.ask("Which rule")).upper().removeprefix("TO ").strip().removeprefix("R")
    if name not in names:
        raise AbmlError(f"there is no rule {name}", f"`rules` lists R1 to {names[-1]}")
    found = remedies(dialogue.session, model.rules[names.index(name)], words)
    dialogue.screen.tell([Heading(f"You object to {name}"), Bullets([rule_entry(model, names.index(name))])])
    options = {str(number): meaning for number, meaning in enumerate(found, 1)}
    found[options[dialogue.choose("What shall be done?", options)]]()
    dialogue.go_on()
