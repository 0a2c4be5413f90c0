"""Making an argument, from the first reason to accepting it."""

import re
from dataclasses import replace

from abml.data.attributes import match
from abml.data.quoting import quote_name
from abml.errors import AbmlError, listing
from abml.rules.argument import Reason
from abml.rules.syntax import parse_reason, split_outside_quotes, split_reasons
from abml.study.state import State
from abml.terminal.dialogue import Dialogue
from abml.terminal.draft import Draft
from abml.terminal.evidence import evidence, having
from abml.terminal.registry import command
from abml.terminal.screen import advice
from abml.terminal.sides import paired, stem
from abml.terminal.views.answer import numbered

TOPIC = "Arguing"


def split_note(typed: str) -> tuple[str, str]:
    """What stands before a `#`, and the expert's own words after it."""
    padded = f"{typed} "
    before = split_outside_quotes(padded, r"(?:^|\s)#\s")[0]
    return before, typed.strip()[len(before) :].strip().removeprefix("#").strip()


@command("because REASONS", TOPIC, "reasons", aliases="add and")
def because(dialogue: Dialogue, typed: str) -> None:
    """Give reasons; the word itself may be left out

    Separate reasons with commas. Each must be true of the case: {gait = normal}, {gait != normal}, {age > 60},
    {age is high} or {age is low} (the learner picks the threshold), {gait is missing}, or just {gait} for this
    case's own value.

    Your own words may follow a #, as in {age is high # late onset}.
    """
    text, words = split_note(typed)
    fors, *againsts = split_outside_quotes(text, r"(?:^|,?\s)despite\s")
    turn = dialogue.require_turn()
    draft = dialogue.draft or Draft(turn.case, turn.conclusions[0])
    revised = draft.adding(
        _reasons(dialogue, fors) if fors or not againsts else (),
        [reason for part in againsts for reason in _reasons(dialogue, part)],
    )
    if not revised.because:
        raise AbmlError("an argument starts with a reason for it", "give one, and then what it holds despite")
    dialogue.revise(revised.noting(words))


@command("despite REASONS", TOPIC, "reasons")
def despite(dialogue: Dialogue, typed: str) -> None:
    """Name what speaks against, to keep it out of the rule"""
    because(dialogue, f"despite {typed}" if typed else "")


@command("drop NUMBER", TOPIC, "attributes", aliases="remove")
def drop(dialogue: Dialogue, typed: str) -> None:
    """Take a reason, or a learner's addition, out of the rule

    Give its number on the screen, or its attribute. Once you drop an addition, the learner adds no more.
    """
    draft, review = dialogue.require_draft(), dialogue.review()
    gone = _picked(typed, numbered(review))
    revised = draft.without(gone)
    if set(gone) & set(review.rule.added):
        kept = [condition for condition in review.rule.added if condition not in gone]
        revised = replace(revised.adding(kept), exactly=True)
        if kept:
            dialogue.screen.say(f"Kept, and now among your own reasons: {listing(kept)}.")
    if revised.because:
        dialogue.revise(revised)
    else:
        abandon(dialogue, "")


@command("exactly", TOPIC)
def exactly(dialogue: Dialogue, _: str) -> None:
    """Keep to your reasons, with no additions by the learner"""
    dialogue.revise(replace(dialogue.require_draft(), exactly=True))


@command("extend", TOPIC)
def extend(dialogue: Dialogue, _: str) -> None:
    """Let the learner add conditions again"""
    dialogue.revise(replace(dialogue.require_draft(), exactly=False))


@command("compare [ID]", TOPIC, "case")
def compare(dialogue: Dialogue, typed: str) -> None:
    """Show the answer again, or put another case beside yours"""
    dialogue.require_draft()
    other = [str(dialogue.state.task.cases.ids[dialogue.row_of(typed)])] if typed else None
    dialogue.show_answer(beside=other)


@command("hint", TOPIC, aliases="hints")
def hint(dialogue: Dialogue, _: str) -> None:
    """Ask what the data would suggest"""
    if dialogue.draft is None:
        hints = _opening_hints(dialogue)
    else:
        review = dialogue.review()
        if review.hidden and not review.counter_examples:
            review = dialogue.study.review(replace(dialogue.draft, exactly=True).step())
        hints = [str(found) for found in review.hints]
    if not hints:
        dialogue.screen.say("The data suggests nothing here.")
        return
    dialogue.screen.say(
        "From the data alone; use one only if it makes sense to you:", *(f"  {h}" for h in hints)
    )


@command("accept [WORDS]", TOPIC, "words", aliases="save ok")
def accept(dialogue: Dialogue, typed: str) -> None:
    """Save the argument, with your own words if you like"""
    draft, review = dialogue.require_draft().noting(typed.removeprefix("#").strip()), dialogue.review()
    remaining = {*review.counter_examples, *review.hidden}
    task = dialogue.state.task
    lacking = set(task.cases.ids[~having(task, dialogue.row_of(), draft.conclusion)])
    relabelled = set(task.cases.ids[task.labels != dialogue.study.cohort.task.labels])
    shaped = [case for case in draft.met if case not in remaining and case in lacking | relabelled]
    dialogue.record({**draft.step(), "counter_examples": shaped}, draft.note)
    dialogue.move_on()


@command("abandon", TOPIC, aliases="cancel")
def abandon(dialogue: Dialogue, _: str) -> None:
    """Throw the unsaved argument away"""
    dialogue.require_draft()
    dialogue.drafts.clear()
    dialogue.screen.forget_rest()
    dialogue.turn = replace(dialogue.require_turn(), seen=False)
    dialogue.screen.say(advice("Nothing was saved. Give other reasons, or go to the {next} case."))


def _reasons(dialogue: Dialogue, text: str) -> list[Reason]:
    cases, row, reasons = dialogue.state.task.cases, dialogue.row_of(), []
    for one in split_reasons(text, cases.attributes):
        try:
            reasons.append(parse_reason(one, cases, row))
        except AbmlError as error:
            if error.cause.startswith("no attribute"):
                error.fix = _what_was_meant(one, error, dialogue.state)
            raise
    return reasons


def _what_was_meant(text: str, error: AbmlError, state: State) -> str:
    """For an expert who writes in words, or names a pair without its side."""
    typed = error.cause.removeprefix("no attribute ").strip("`")
    for title, names in paired(state.attributes).items():
        if len(names) > 1 and match(typed, [title, stem(title)]):
            return f"name a side ({' or '.join(names)}), or type `derive {stem(title)}` for either side"
    words = re.findall(r"\w+", typed)
    if len(words) > 1 and (name := match(words[0], state.attributes) or match(words[-1], state.attributes)):
        quoted = quote_name(name)
        ordered = state.attributes[name].kind != "category"
        return (
            f"write {quoted} is high, {quoted} is low or {quoted} > VALUE"
            if ordered
            else f"write {quoted} = VALUE"
        )
    stems = {word[:5].casefold() for word in re.findall(r"[^\W_]{4,}", text)}
    hits = {
        name: sum(part in f"{name} {attribute.description}".casefold() for part in stems)
        for name, attribute in state.attributes.items()
    }
    best = [name for name, count in hits.items() if count == max(hits.values()) > 0]
    if error.fix.startswith("did you") and (len(words) == 1 or not best):
        return error.fix
    return (
        f"perhaps {listing(best, 4)}"
        if best
        else "`find WORD` searches the attributes, and `help` lists commands"
    )


def _picked(typed: str, reasons: list[Reason]) -> list[Reason]:
    picked = []
    for part in split_outside_quotes(typed, r",|(?<=\d)\s+(?=\d)"):
        found = [
            reason
            for number, reason in enumerate(reasons, 1)
            if any(match(part, [name]) for name in (str(number), str(reason), reason.attribute))
            or part.split()[:1] == [quote_name(reason.attribute)]
        ]
        if not found:
            raise AbmlError("say which reason to drop", f"give its number, from 1 to {len(reasons)}")
        picked += found
    return picked


def _opening_hints(dialogue: Dialogue) -> list[str]:
    task, row, conclusion = dialogue.state.task, dialogue.row_of(), dialogue.require_turn().conclusions[0]
    positive = having(task, row, conclusion)
    banned = {name for name, scope in task.forbidden if scope in (None, conclusion)}
    weights = {
        name: evidence(task, name, row, positive) for name in task.cases.attributes if name not in banned
    }
    best = sorted((name for name in weights if weights[name] > 0), key=weights.__getitem__, reverse=True)[:3]
    return [f"{name} = {task.cases.show(name, row)} speaks for {conclusion}." for name in best]
