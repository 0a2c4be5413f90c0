"""What the expert knows without a case: rules, trends and vetoes."""

from dataclasses import replace

from abml.data.attributes import match
from abml.data.sides import paired, stem
from abml.errors import AbmlError
from abml.learn.expert.stating import Side
from abml.refine.reasons import read_reasons
from abml.refine.sides import split_side
from abml.rules.rule import rule_name
from abml.rules.syntax import split_outside_quotes
from abml.terminal.completion import complete_name, complete_reason, starting
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command, split_note

TOPIC = "Without a case"


@command("rule REASONS for|against CLASS", TOPIC, "sided", aliases="guideline")
def rule(dialogue: Dialogue, typed: str) -> None:
    """State a rule, as from a guideline

    {rule alcohol_effect = improvement, family_history = yes for EMT}, or {rule if age < 40 then not PMT}. You see
    who contradicts it before you {accept} it, and may name its {source}.
    """
    text, words = split_note(typed)
    text, *source = split_outside_quotes(text, r"[,;]?\ssource:?\s(?![=<>!]|is\s|in\s)")
    reasons, side = _reasons_and_side(dialogue, text, "Its conditions")
    dialogue.session.state_rule(reasons, side, " ".join(source), words)
    dialogue.go_on()


@command("source WORDS", TOPIC, "words")
def source(dialogue: Dialogue, typed: str) -> None:
    """Say where the rule that you are stating comes from"""
    draft = dialogue.session.draft
    if not draft or draft.case:
        raise AbmlError("only a stated rule has a source", "start one with `rule`, or use `note`")
    dialogue.session.revise(replace(draft, source=typed or dialogue.ask("Its source")))
    dialogue.go_on()


@command("trend NAME for|against CLASS", TOPIC, "sided")
def trend(dialogue: Dialogue, typed: str) -> None:
    """Let an attribute count in one direction only

    After {trend age for PMT}, in no rule does a higher age count against PMT. {against} is the reverse. Of a
    yes-or-no finding, yes is the higher. The name of a left and right pair stands for both.
    """
    (text, words), state = split_note(typed), dialogue.session.state
    name, side = split_side(text, state)
    name = name or dialogue.ask("Which attribute", lambda typed: complete_name(typed, state))
    side, attributes = side or _ask_side(dialogue, f"A higher {name}"), state.task.cases.attributes
    pairs = {stem(title): names for title, names in paired(attributes).items()}
    for one in [name] if match(name, attributes) else pairs.get(name, [name]):
        dialogue.session.record({"trend": one, **side.as_keys()}, words)
    dialogue.go_on()


@command("veto RULE", TOPIC, "sided")
def veto(dialogue: Dialogue, typed: str) -> None:
    """Bar one rule, and keep its attributes in use

    Name it, as in {veto R4}, or write it out: {veto nocturia = no for EMT}. The learner then makes no rule on these
    attributes in these directions, whatever the thresholds.
    """
    (text, words), session = split_note(typed), dialogue.session
    rules = {rule_name(position): rule for position, rule in enumerate(dialogue.study.model.rules)}
    if named := rules.get(text.upper()):
        if not (said := list(map(str, named.open_to_veto))):
            raise AbmlError(f"{text.upper()} is your own rule", f"`object {text.upper()}` offers to undo it")
        side, words = Side(named.conclusion, named.against), words or f"Objected to {named}"
    else:
        text, side = _reasons_and_side(dialogue, text, "The rule's conditions")
        said = list(map(str, read_reasons(text, session.state, None)))
    session.record({"veto": said, **side.as_keys()}, words)
    dialogue.go_on()


def _reasons_and_side(dialogue: Dialogue, text: str, question: str) -> tuple[str, Side]:
    state = dialogue.session.state
    reasons, side = split_side(text, state)
    reasons = reasons or dialogue.ask(question, lambda typed: complete_reason(typed, state, None))
    read_reasons(reasons, state, None)  # a mistake in them is told before anything more is asked
    return reasons, side or _ask_side(dialogue, "That")


def _ask_side(dialogue: Dialogue, subject: str) -> Side:
    state = dialogue.session.state
    sides = {f"{word} {name}": "" for word in ("for", "against") for name in state.task.outcomes.conclusions}
    typed = dialogue.ask(f"{subject} speaks ({next(iter(sides))}, ...)", lambda typed: starting(typed, sides))
    return split_side(typed, state)[1] or Side(typed)
