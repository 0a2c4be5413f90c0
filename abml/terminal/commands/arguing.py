"""Making an argument, from the first reason to accepting it."""

from dataclasses import replace

from abml.data.attributes import match
from abml.data.quoting import quote_name
from abml.errors import AbmlError, listing
from abml.rules.condition import Reason
from abml.rules.syntax import split_outside_quotes
from abml.terminal.dialogue import Dialogue
from abml.terminal.draft import Draft
from abml.terminal.evidence import evidence, having
from abml.terminal.reasons import named_but_absent, read_reasons, split_note
from abml.terminal.registry import command
from abml.terminal.screen import advice
from abml.terminal.views.answer import numbered

TOPIC = "Arguing"


@command("because REASONS", TOPIC, "reasons", aliases="add and")
def because(dialogue: Dialogue, typed: str) -> None:
    """Give reasons; you may leave the word out

    Separate reasons with commas. Each must be true of the case: {gait = normal}, {gait != normal}, {age > 60},
    {age is high} or {age is low} (the learner picks the threshold), {gait is missing}, or just {gait} for this
    case's own value.

    Your own words may follow a #, as in {age is high # late onset}.
    """
    text, words = split_note(typed)
    fors, *againsts = split_outside_quotes(text, r"(?:^|,?\s)despite\s")
    turn, state, row = dialogue.require_turn(), dialogue.state, dialogue.row_of()
    draft = dialogue.draft or Draft(turn.case, turn.conclusions[0])
    revised = draft.adding(
        read_reasons(fors, state, row) if fors or not againsts else (),
        [reason for part in againsts for reason in read_reasons(part, state, row)],
    )
    if not revised.because:
        raise AbmlError("an argument starts with a reason for it", "give one, and then what it holds despite")
    for reason in named_but_absent(fors, state, row) if fors else ():
        value = state.task.cases.show(reason.attribute, row)
        dialogue.screen.complain(f"{turn.case}'s value is `{value}`, so your reason reads {reason}")
    hinted = [r for r in revised.because if r not in draft.because and r.attribute in turn.hints]
    dialogue.revise(replace(revised, hinted=(*draft.hinted, *hinted)).noting(words))


@command("despite REASONS", TOPIC, "reasons")
def despite(dialogue: Dialogue, typed: str) -> None:
    """Name what speaks against, to keep it out"""
    because(dialogue, f"despite {typed}" if typed else "")


@command("drop NUMBER", TOPIC, "attributes", aliases="remove")
def drop(dialogue: Dialogue, typed: str) -> None:
    """Remove a reason, or a learner's addition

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
    """Keep to your reasons, with no additions"""
    dialogue.revise(replace(dialogue.require_draft(), exactly=True))


@command("extend", TOPIC)
def extend(dialogue: Dialogue, _: str) -> None:
    """Let the learner add conditions again"""
    dialogue.revise(replace(dialogue.require_draft(), exactly=False))


@command("always", TOPIC, aliases="law")
def always(dialogue: Dialogue, _: str) -> None:
    """Declare it a law; again to take that back

    A law is your word, not an estimate: wherever its reasons hold, it decides alone, whatever the table says.
    """
    draft = dialogue.require_draft()
    dialogue.revise(replace(draft, always=not draft.always))


@command("compare [ID]", TOPIC, "case")
def compare(dialogue: Dialogue, typed: str) -> None:
    """See the answer again, or beside another case"""
    dialogue.require_draft()
    other = [str(dialogue.state.task.cases.ids[dialogue.row_of(typed)])] if typed else None
    dialogue.show_answer(beside=other)


@command("hint", TOPIC, aliases="hints")
def hint(dialogue: Dialogue, _: str) -> None:
    """Ask what the data would suggest"""
    turn = dialogue.require_turn()
    if dialogue.draft is None:
        named, cases, row = _telling_attributes(dialogue), dialogue.state.task.cases, dialogue.row_of()
        hints = [f"{name} = {cases.show(name, row)} speaks for {turn.conclusions[0]}." for name in named]
    else:
        found = dialogue.review().hints
        named, hints = [one.attribute for one in found if one.action == "add"], list(map(str, found))
    dialogue.turn = replace(turn, hints=turn.hints.union(named))
    if not hints:
        dialogue.screen.say("The data suggests nothing here.")
        return
    dialogue.screen.say(
        "From the data alone; use one only if it makes sense to you:", *(f"  {h}" for h in hints)
    )


@command("accept [WORDS]", TOPIC, "words", aliases="save ok")
def accept(dialogue: Dialogue, typed: str) -> None:
    """Save the argument, with your own words"""
    words = typed.removeprefix("#").strip()
    if not dialogue.require_draft().note.endswith(words):  # they may be typed again after a failed save
        dialogue.add_words(words)
    draft, review = dialogue.require_draft(), dialogue.review()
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
    dialogue.turn = replace(dialogue.require_turn(), waiting=True)
    dialogue.screen.say(advice("Nothing was saved. Give other reasons, or go to the {next} case."))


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


def _telling_attributes(dialogue: Dialogue) -> list[str]:
    task, row, conclusion = dialogue.state.task, dialogue.row_of(), dialogue.require_turn().conclusions[0]
    positive = having(task, row, conclusion)
    banned = task.barred(conclusion)
    weights = {
        name: evidence(task, name, row, positive) for name in task.cases.attributes if name not in banned
    }
    return sorted((name for name in weights if weights[name] > 0), key=weights.__getitem__, reverse=True)[:3]
