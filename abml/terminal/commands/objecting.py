"""Reading the rules, and objecting to one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from abml.errors import AbmlError
from abml.rules.condition import FALSE
from abml.rules.rule import Rule
from abml.rules.wording import rule_name
from abml.study.state import steps_in_force
from abml.study.steps.argue import Argue
from abml.terminal.commands.recording import retract
from abml.terminal.dialogue import Dialogue
from abml.terminal.evidence import having
from abml.terminal.reasons import split_note
from abml.terminal.registry import command
from abml.terminal.screen import heading
from abml.terminal.views.rules import rule_block, rules_page

TOPIC = "The model and the record"

Remedies = dict[str, Callable[[], None]]  # by what each would do


@command("rules", TOPIC, aliases="model")
def rules(dialogue: Dialogue, _: str) -> None:
    """List the model's rules"""
    dialogue.screen.show(rules_page(dialogue.study.model, dialogue.screen.width))


@command("object RULE", TOPIC, "rule")
def object_to(dialogue: Dialogue, typed: str) -> None:
    """Disagree with a rule, and choose what to do about it

    You may argue a case that it covers, so that a better rule takes its place, or forbid one of its attributes.
    """
    text, words = split_note(typed)
    model, screen = dialogue.study.model, dialogue.screen
    if not model.rules:
        raise AbmlError("the model has no rules")
    names = [rule_name(position) for position in range(len(model.rules))]
    name = "R" + (text or dialogue.ask("Which rule")).upper().removeprefix("TO ").strip().removeprefix("R")
    if name not in names:
        raise AbmlError(f"there is no rule {name}", f"`rules` lists R1 to {names[-1]}")
    rule = model.rules[names.index(name)]
    remedies = _retractions(dialogue, rule, words) | _arguments(dialogue, rule) | _bans(dialogue, rule, words)
    screen.say(heading(f"You object to {name}", "", screen.width), *rule_block(model, names.index(name)))
    options = {str(number): meaning for number, meaning in enumerate(remedies, 1)}
    remedies[options[dialogue.choose("What shall be done?", options)]]()


def _arguments(dialogue: Dialogue, rule: Rule) -> Remedies:
    """The case that leans on the rule most: the one that the others would serve worst."""
    if rule.arguments or rule.exception or rule.against:  # no argument could take the place of a rule against
        return {}
    state, model = dialogue.state, dialogue.study.model.learned
    task = state.task
    rows = np.flatnonzero(rule.covers(task.cases) & having(task, 0, rule.conclusion))
    if not len(rows):
        return {}
    truth = model.truth(task.cases.take(rows))
    truth[model.rules.index(rule)] = FALSE
    beliefs = model.combiner.beliefs(model.rules, truth)[:, task.outcomes.conclusions.index(rule.conclusion)]
    row = rows[(beliefs + (task.argued[rows] | np.isin(rows, list(state.skipped)))).argmin()]
    case = str(task.cases.ids[row])

    def argue() -> None:
        dialogue.require_no_draft()
        dialogue.take_up(case, (rule.conclusion,), f"you object to {rule}, which covers it.")
        dialogue.show_turn()

    return {f"argue {case} ({task.label(row)}), which it covers, so that a better rule may replace it": argue}


def _bans(dialogue: Dialogue, rule: Rule, words: str) -> Remedies:
    def ban(name: str, scope: str) -> None:
        dialogue.record({"forbid": name, "for": scope}, words or f"Objected to {rule}")
        dialogue.carry_on()

    learned = dict.fromkeys(
        c.attribute for c in (rule.added if rule.arguments or rule.exception else rule.conditions)
    )
    return {
        f"forbid {name} {f'in rules for {scope}' if scope else 'in all rules'}": partial(ban, name, scope)
        for name in learned
        for scope in (rule.conclusion, "")
    }


def _retractions(dialogue: Dialogue, rule: Rule, words: str) -> Remedies:
    steps = dialogue.study.steps
    if rule.exception:
        return {
            f"undo step {judged.number}, the judgement behind it": partial(
                retract, dialogue, str(judged.number), words
            )
            for judged in dialogue.state.judgements
            if judged.exception and judged.exception.key == rule.key
        }
    numbers = [number for number in list(steps_in_force(steps)) if isinstance(steps[number - 1], Argue)]
    return {
        f"undo step {number}, the argument behind it": partial(retract, dialogue, str(number), words)
        for number, (_, argument) in zip(numbers, dialogue.state.task.arguments, strict=True)
        if argument in rule.arguments
    }
