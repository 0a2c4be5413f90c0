"""Making an argument, from the first reason to accepting it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from abml.data.attributes import match
from abml.data.quoting import quote_name
from abml.errors import AbmlError, listing
from abml.refine.reasons import named_but_absent
from abml.refine.sides import split_claim
from abml.rules.condition import Reason
from abml.rules.syntax import split_outside_quotes
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command, split_note
from abml.views.blocks import Bullets, advice

TOPIC = "Arguing"


@command("because REASONS", TOPIC, "reasons", aliases="add and")
def because(dialogue: Dialogue, typed: str) -> None:
    """Give reasons; you may leave the word out

    Separate reasons with commas. Each must be true of the case: {gait = normal}, {gait != normal}, {age > 60},
    {age is high} or {age is low} (the learner picks the threshold), {gait is missing}, or just {gait} for this
    case's own value.

    Longer forms: {site in (north, east)}, {2 of (falls = yes, gait = slow, age > 70)}, {either rigidity > 0} or
    {both rigidity > 0} for a left and right pair, and a formula in brackets, as in {(rest > postural)}.

    Your own words may follow a #, as in {age is high # late onset}.
    """
    session, (text, words) = dialogue.session, split_note(typed)
    side, text = split_claim(text, session.state, session.turn.case if session.turn else "")
    if side:
        session.turn_to(side)
    if side and not (text or session.draft):
        dialogue.show_turn()
        return
    fors, *againsts = split_outside_quotes(text, r"(?:^|,?\s)despite\s")
    session.give(fors, againsts, words)
    if fors and session.asked.case:
        for remark in named_but_absent(fors, session.state, session.row_of()):
            dialogue.screen.complain(remark)
    dialogue.go_on()


@command("against [CLASS] because REASONS", TOPIC, "claim")
def against(dialogue: Dialogue, typed: str) -> None:
    """Say what the case is not, and why

    {against PMT because duration > 20}, or in your own way: {it is not PMT, because duration > 20}. This makes a
    rule against it. To argue for something else than you are asked, type {for EMT because ...}.
    """
    because(dialogue, f"against {typed}")


@command("despite REASONS", TOPIC, "reasons")
def despite(dialogue: Dialogue, typed: str) -> None:
    """Name what speaks against, to keep it out"""
    because(dialogue, f"despite {typed}" if typed else "")


@command("drop NUMBER", TOPIC, "attributes", aliases="remove")
def drop(dialogue: Dialogue, typed: str) -> None:
    """Remove a reason, or a learner's addition

    Give its number on the screen, or its attribute. Once you drop an addition, the learner adds no more.
    """
    if kept := dialogue.session.drop(_picked(typed, dialogue.session.review().reasons)):
        dialogue.screen.say(f"Kept, and now among your own reasons: {listing(kept)}.")
    dialogue.go_on()


@command("exactly", TOPIC)
def exactly(dialogue: Dialogue, _: str) -> None:
    """Keep to your reasons, with no additions"""
    _revise(dialogue, exactly=True)


@command("extend", TOPIC)
def extend(dialogue: Dialogue, _: str) -> None:
    """Let the learner add conditions again"""
    _revise(dialogue, exactly=False)


@command("always", TOPIC, aliases="law")
def always(dialogue: Dialogue, _: str) -> None:
    """Declare it a law; again to take that back

    A law is your word, not an estimate: wherever its reasons hold, it decides alone, whatever the table says.
    A law against rules its conclusion out.
    """
    _revise(dialogue, always=not dialogue.session.require_draft().always)


@command("compare [ID]", TOPIC, "case")
def compare(dialogue: Dialogue, typed: str) -> None:
    """See the answer again, or beside another case"""
    session = dialogue.session
    dialogue.show_answer([session.state.task.cases.ids[session.row_of(typed)]] if typed else [])


@command("hint", TOPIC, aliases="hints")
def hint(dialogue: Dialogue, _: str) -> None:
    """Ask what the data would suggest"""
    hints = dialogue.session.hints()
    title = "From the data alone; use one only if it makes sense to you:"
    dialogue.screen.tell([Bullets(hints, title if hints else "The data suggests nothing here.")])


@command("accept [WORDS]", TOPIC, "words", aliases="save ok")
def accept(dialogue: Dialogue, typed: str) -> None:
    """Save the argument, with your own words"""
    dialogue.session.accept(typed.removeprefix("#").strip())
    dialogue.go_on()


@command("abandon", TOPIC, aliases="cancel")
def abandon(dialogue: Dialogue, _: str) -> None:
    """Throw the unsaved argument away"""
    dialogue.session.abandon()
    dialogue.screen.say(advice("Nothing was saved. Give other reasons, or go to the {next} case."))
    dialogue.go_on()


def _revise(dialogue: Dialogue, **changes: Any) -> None:
    dialogue.session.revise(replace(dialogue.session.require_draft(), **changes))
    dialogue.go_on()


def _picked(typed: str, reasons: Sequence[Reason]) -> list[Reason]:
    picked = []
    for part in split_outside_quotes(typed, r",|(?<=\d)\s+(?=\d)"):
        found = [
            reason
            for number, reason in enumerate(reasons, 1)
            if any(match(part, [name]) for name in (str(number), str(reason), reason.subject))
            or part.split()[:1] == [quote_name(reason.subject)]
        ] or [reason for reason in reasons if match(part, reason.attributes)]
        if not found:
            raise AbmlError("say which reason to drop", f"give its number, from 1 to {len(reasons)}")
        picked += found
    return picked
