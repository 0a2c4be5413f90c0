"""Judging imagined patients, one at a time."""

import re
from contextlib import suppress
from typing import Any

from abml.audit.probes import Probe
from abml.errors import AbmlError, counted, listing
from abml.refine.probing import Probing
from abml.rules.syntax import split_outside_quotes
from abml.terminal.completion import last_reason, starting
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.registry import command, split_command, split_note
from abml.views.audit import finding_texts, probe_view, retests_view
from abml.views.blocks import Heading, advice, strong

_VERDICTS = {
    "right": "the answer is right",
    "wrong": "it is not, and you say why",
    "impossible": "nobody could be like this",
    "next": "leave this one for now",
    "stop": "back to the cases",
}
_ANSWER = re.compile(r"(\w*)[\s,:]*(.*)", re.S)


@command("probes", "The model and the record", aliases="audit")
def probes(dialogue: Dialogue, _: str) -> None:
    """Judge imagined patients, to find forgotten exceptions

    Say whether the rules' answer is {right} or {wrong}, or the patient {impossible}. The reasons for a wrong
    answer become an exception, which overrules every other rule. It all fits on one line, if you like:
    {wrong, ET because medication = lithium # drug-induced}.
    """
    probing, screen, saved = Probing(dialogue.session), dialogue.screen, len(dialogue.session.saved)
    with suppress(Cancelled):
        while probing.waiting:
            probe = probing.waiting[0]
            title = Heading("An imagined patient", f"{len(probing.waiting) - 1} more after this")
            answer = strong(f"The rules answer {probe.answer} ({probe.probability:.2f}). ")
            question = [answer, advice("{right}, {wrong} or {impossible}? Or {next}, {stop}.")]
            screen.show([title, *probe_view(probe, dialogue.study.at(), screen.width)], question)
            _judge(dialogue, probing)
        screen.say(strong("No further probe is waiting."))
    screen.say(f"{counted(len(dialogue.session.saved) - saved, 'judgement')} saved.")
    screen.tell(retests_view(dialogue.study.at().retests))
    dialogue.go_on()


def _judge(dialogue: Dialogue, probing: Probing) -> None:
    """After a mistake, the same probe is asked about again."""
    steps = {"right": _right, "wrong": _wrong, "impossible": _impossible}
    while True:
        verdict, rest, words = _read_verdict(dialogue)
        if verdict == "next":
            return probing.pass_over()
        try:
            step, more_words = steps[verdict](dialogue, probing, rest)
            probing.judge(step, f"{words} {more_words}".strip())
            return dialogue.tell_saved()
        except AbmlError as error:
            dialogue.screen.complain(error)
        except Cancelled:
            dialogue.screen.say("Not saved.")


def _read_verdict(dialogue: Dialogue) -> tuple[str, str, str]:
    """The verdict, what follows it, and the expert's own words. Any other command ends the judging, and runs."""
    while True:
        typed = dialogue.keyboard.read("the answer is> ", lambda typed: starting(typed, _VERDICTS))
        if typed.casefold() in ("", "more") and dialogue.screen.show_more():
            continue
        text, words = split_note(typed)
        word, rest = _ANSWER.findall(text)[0]
        found = [offer.text for offer in starting(word, _VERDICTS)]
        if found == ["stop"]:
            raise Cancelled
        if len(found) == 1:
            return found[0], rest, words
        if split_command(typed)[0]:
            dialogue.keyboard.put_back(typed)
            raise Cancelled
        dialogue.screen.say(advice("Type {right}, {wrong} or {impossible}; or {next}, or {stop}."))


def _right(dialogue: Dialogue, probing: Probing, rest: str) -> tuple[dict[str, Any], str]:
    if rest:
        raise AbmlError("`right` takes nothing after it", "put your own words after a #")
    return probing.waiting[0].right(), ""


def _wrong(dialogue: Dialogue, probing: Probing, rest: str) -> tuple[dict[str, Any], str]:
    probe, outcomes = probing.waiting[0], dialogue.study.model.outcomes
    others = dict.fromkeys((name for name in outcomes.classes if name != probe.answer), "")
    typed, *given = split_outside_quotes(f"{rest} ", r"(?:^|,?\s)because\s")
    if not typed and len(others) > 1:
        question = f"It is not {probe.answer}, but ({listing(others)})"
        typed = dialogue.ask(question, lambda typed: starting(typed, others))
    label = outcomes.find_class(re.sub(r"(?i)^it(?: is|'s) ", "", typed) or next(iter(others)))
    if label == probe.answer:
        raise AbmlError(f"the rules answer {label} already", "type `right`, or name another class")
    reasons = " because ".join(given) or _ask_reasons(dialogue, probe, f"It is {label} because")
    text, words = split_note(reasons)
    step = probe.wrong(label, [text])
    # An exception overrules everything, so the expert sees first which real cases it would get wrong.
    while cases := probing.contradicting(step):
        dialogue.screen.say(f"This exception would give the wrong answer for {_real(cases)}.")
        options = {"add": "give a further reason", "save": "keep it as it is", "cancel": "forget it"}
        if (choice := dialogue.choose("What now?", options)) == "cancel":
            raise Cancelled
        if choice == "save":
            break
        step["because"].append(split_note(_ask_reasons(dialogue, probe, "Also because"))[0])
    return step, words


def _impossible(dialogue: Dialogue, probing: Probing, rest: str) -> tuple[dict[str, Any], str]:
    probe, given = probing.waiting[0], re.sub(r"(?i)^because\b", "", rest).strip()
    question = "Which findings cannot occur together? (Enter if you cannot say)"
    text, words = split_note(given or _ask_reasons(dialogue, probe, question, optional=True))
    step = probe.impossible([text] if text else [])
    if cases := probing.contradicting(step):
        dialogue.screen.say(f"They occur together in {_real(cases)}.")
        if not dialogue.confirm("Call them impossible all the same?"):
            raise Cancelled
    return step, words


def _real(cases: list[str]) -> str:
    return f"{counted(len(cases), 'real case')}: {listing(cases, 5)}"


def _ask_reasons(dialogue: Dialogue, probe: Probe, question: str, optional: bool = False) -> str:
    known = {name: value for name, value in {**probe.derived, **probe.findings}.items() if value != "unknown"}
    reasons = dict.fromkeys(finding_texts(known), "")
    return dialogue.ask(question, lambda typed: starting(last_reason(typed), reasons), optional=optional)
