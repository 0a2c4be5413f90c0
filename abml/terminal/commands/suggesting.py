"""Attributes that the table suggests, taken by number."""

import re
from collections.abc import Mapping, Sequence

from abml.errors import AbmlError
from abml.refine.suggestions import previewed
from abml.terminal.completion import starting
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.keyboard import Offer
from abml.terminal.registry import command, split_command, split_note
from abml.views.blocks import advice
from abml.views.suggestions import suggestions_view

_BETWEEN = re.compile(r"[\s,]+")


@command("suggest", "Changing the study")
def suggest(dialogue: Dialogue, _: str) -> None:
    """List new attributes that the table bears out

    It tries either side, the higher side and the asymmetry of left and right; differences, ratios and comparisons
    of like measurements; and counts over checklists. Take those that make sense to you, as in {1}, {1 3} or {all}.
    Each is saved as a {derive} step, which {undo} takes back.
    """
    found = previewed(dialogue.study)
    dialogue.suggested.update(one.task.derivations[-1].tree for one in found)
    foot = [advice("Take those that make sense to you: {1}, {1 2}, {all} or {none}.")] if found else []
    dialogue.screen.show(suggestions_view(found), *foot)
    if not found:
        return
    steps = {str(number): one.step for number, one in enumerate(found, 1)}
    numbers, words = _ask(dialogue, {number: step["derive"] for number, step in steps.items()})
    for number in numbers:
        dialogue.session.record(steps[number], words)
        dialogue.tell_saved()
    dialogue.go_on()


def _ask(dialogue: Dialogue, names: Mapping[str, str]) -> tuple[Sequence[str], str]:
    """The numbers that are taken, and the expert's own words. Enter turns the page, and after the last goes back."""

    def offers(typed: str) -> list[Offer]:
        return starting(_BETWEEN.split(typed)[-1], {**names, "all": "take them all", "none": "take none"})

    while True:
        typed = dialogue.keyboard.read("Take which?> ", offers)
        if typed.lower() in ("", "more") and dialogue.screen.show_more():
            continue
        if split_command(typed)[0]:
            dialogue.keyboard.put_back(typed)
            raise Cancelled
        answer, words = split_note(typed)
        try:
            return _numbers(answer.lower(), names), words
        except AbmlError as error:
            dialogue.screen.complain(error)


def _numbers(answer: str, names: Mapping[str, str]) -> Sequence[str]:
    if answer in ("", "no", "none"):
        raise Cancelled
    numbers = list(names) if answer == "all" else list(dict.fromkeys(filter(None, _BETWEEN.split(answer))))
    if strange := [number for number in numbers if number not in names]:
        raise AbmlError(f"no suggestion `{strange[0]}`", f"answer {', '.join(names)}, all or none")
    return numbers
