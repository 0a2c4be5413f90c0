"""Judging imagined patients, one at a time."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from abml.audit import audit
from abml.audit.probes import Probe
from abml.errors import AbmlError, listing
from abml.rules.syntax import split_outside_quotes
from abml.rules.wording import rule_name
from abml.study.judgement import retest_summary
from abml.terminal.audit import finding_texts, probe_remarks
from abml.terminal.completion import starting
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.keyboard import Offer
from abml.terminal.reasons import split_note
from abml.terminal.registry import command, split_command
from abml.terminal.screen import FAINT, STRONG, Page, advice, cell, counted, heading, line
from abml.terminal.views.rules import rule_text
from abml.terminal.views.steps import change_report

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
    dialogue.require_no_draft()
    waiting, passed = audit(dialogue.study).probes, list[Mapping[str, str]]()
    saved = dialogue.saved
    with suppress(Cancelled):
        while waiting:
            probe, state = waiting.pop(0), dialogue.state
            _show(dialogue, probe, len(waiting))
            if not _judge(dialogue, probe):
                passed.append(probe.findings)
            # The remaining probes were made for the rules and the possibilities as they stood.
            if (dialogue.state.exceptions, dialogue.state.impossible) != (state.exceptions, state.impossible):
                waiting = [probe for probe in audit(dialogue.study).probes if probe.findings not in passed]
        dialogue.screen.say(line(("No further probe is waiting.", STRONG)))
    retests = dialogue.study.at().retests
    dialogue.screen.say(f"{counted(dialogue.saved - saved, 'judgement')} saved. {retest_summary(retests)}")
    for retest in retests:
        if not retest.passed:
            dialogue.screen.complain(retest)
    dialogue.carry_on()


def _show(dialogue: Dialogue, probe: Probe, more: int) -> None:
    screen, model = dialogue.screen, dialogue.study.model
    partial = len(probe.findings) < len(dialogue.study.cohort.task.cases.attributes)
    rows = [
        *_columns(finding_texts(probe.findings), screen.width),
        *[line(("Derived: ", FAINT), ", ".join(finding_texts(probe.derived)))] * bool(probe.derived),
        *[line(("All else is unknown.", FAINT))] * partial,
        *(line((f"{title}: ", FAINT), text) for title, text in probe_remarks(probe).items()),
        line(("Rules that fire:", FAINT)) if probe.fired else line("No rule fires."),
        *(line(" ", (f"{rule_name(p):<4}", STRONG), rule_text(model.rules[p])) for p in probe.fired),
    ]
    question = line(
        (f"The rules answer {probe.answer} ({probe.probability:.2f}). ", STRONG),
        advice("{right}, {wrong} or {impossible}? Or {next}, {stop}."),
    )
    title = heading("An imagined patient", f"{more} more after this", screen.width)
    screen.show(Page.listing(title, [[row] for row in rows], question))


def _columns(texts: list[str], width: int) -> list[Text]:
    widest = max(map(cell_len, texts)) + 2
    height = -(-len(texts) // max(width // widest, 1))
    return [line(*(cell(f" {text}", widest) for text in texts[row::height])) for row in range(height)]


def _judge(dialogue: Dialogue, probe: Probe) -> bool:
    """Whether a judgement was saved. After a mistake, the same probe is asked about again."""
    while True:
        verdict, rest, words = _read_verdict(dialogue)
        if verdict == "next":
            return False
        try:
            step = _STEPS[verdict](dialogue, probe, rest)
            dialogue.record(step, " ".join(filter(None, [words, step.pop("note", "")])))
        except AbmlError as error:
            dialogue.screen.complain(error)
        except Cancelled:
            dialogue.screen.say("Not saved.")
        else:
            if verdict == "wrong":
                change = dialogue.study.change(len(dialogue.study.steps))
                dialogue.trend += filter(None, [change.score])
                dialogue.screen.say(*change_report(change, dialogue.trend))
            return True


def _read_verdict(dialogue: Dialogue) -> tuple[str, str, str]:
    """The verdict, what follows it, and the expert's own words. Any other command ends the judging, and runs."""
    while True:
        typed = dialogue.keyboard.read("the answer is> ", lambda typed: starting(typed, _VERDICTS))
        if typed.casefold() in ("", "more") and dialogue.screen.show_more():
            continue
        text, words = split_note(typed)
        parts = _ANSWER.fullmatch(text)
        found = [offer.text for offer in starting(parts[1], _VERDICTS)] if parts and parts[1] else []
        if found == ["stop"]:
            raise Cancelled
        if parts and len(found) == 1:
            return found[0], parts[2], words
        if split_command(typed)[0]:
            dialogue.keyboard.put_back(typed)
            raise Cancelled
        dialogue.screen.say(advice("Type {right}, {wrong} or {impossible}; or {next}, or {stop}."))


def _right(dialogue: Dialogue, probe: Probe, rest: str) -> dict[str, Any]:
    if rest:
        raise AbmlError("`right` takes nothing after it", "put your own words after a #")
    return probe.right()


def _wrong(dialogue: Dialogue, probe: Probe, rest: str) -> dict[str, Any]:
    outcomes = dialogue.state.task.outcomes
    others = dict.fromkeys((name for name in outcomes.classes if name != probe.answer), "")
    typed, *given = split_outside_quotes(f"{rest} ", r"(?:^|,?\s)because\s")
    if not typed:
        question = f"It is not {probe.answer}, but ({listing(others)})"
        typed = (
            next(iter(others)) if len(others) == 1 else dialogue.ask(question, lambda t: starting(t, others))
        )
    label = outcomes.find_class(re.sub(r"(?i)^it(?: is|'s) ", "", typed))
    if label == probe.answer:
        raise AbmlError(f"the rules answer {label} already", "type `right`, or name another class")
    text, words = split_note(
        " because ".join(given) or _ask_reasons(dialogue, probe, f"It is {label} because")
    )
    step = {**probe.wrong(label, [text]), "note": words}
    while _has_counter_examples(dialogue, step):
        options = {"add": "give a further reason", "save": "keep it as it is", "cancel": "forget it"}
        choice = dialogue.choose("What now?", options)
        if choice == "cancel":
            raise Cancelled
        if choice == "save":
            break
        step["because"].append(split_note(_ask_reasons(dialogue, probe, "Also because"))[0])
    return _tidied(dialogue, step)


def _has_counter_examples(dialogue: Dialogue, step: Mapping[str, Any]) -> bool:
    """An exception overrules everything, so the expert sees first which real cases it would get wrong."""
    state = dialogue.study.preview(step).state
    task, exception = state.task, state.exceptions[-1]
    against = exception.covers(task.cases) & (
        task.labels != task.outcomes.classes.index(exception.conclusion)
    )
    if against.any():
        named = listing((f"{task.cases.ids[row]} ({task.label(row)})" for row in against.nonzero()[0]), 5)
        dialogue.screen.say(
            line(" ", rule_text(exception)),
            f"This exception would give the wrong answer for {counted(int(against.sum()), 'real case')}: {named}.",
        )
    return bool(against.any())


def _impossible(dialogue: Dialogue, probe: Probe, rest: str) -> dict[str, Any]:
    given = re.sub(r"(?i)^because\b", "", rest).strip()
    question = "Which findings cannot occur together? (Enter if you cannot say)"
    text, words = split_note(given or _ask_reasons(dialogue, probe, question, optional=True))
    step = {**probe.impossible([text] if text else []), "note": words}
    if text:
        state = dialogue.study.preview(step).state
        ids = state.task.cases.ids[state.impossible[-1].holds(state.task.cases)]
        if len(ids):
            dialogue.screen.say(
                f"These findings occur together in {counted(len(ids), 'real case')}: {listing(ids, 5)}."
            )
            if dialogue.choose("Call them impossible all the same?", {"yes": "", "no": ""}) == "no":
                raise Cancelled
    return _tidied(dialogue, step)


def _tidied(dialogue: Dialogue, step: dict[str, Any]) -> dict[str, Any]:
    """With its reasons written out in full, so that the record says what they meant."""
    return {**step, "because": list(map(str, dialogue.study.preview(step).state.judgements[-1].because))}


def _ask_reasons(dialogue: Dialogue, probe: Probe, question: str, optional: bool = False) -> str:
    known = {name: value for name, value in {**probe.derived, **probe.findings}.items() if value != "unknown"}
    reasons = dict.fromkeys(finding_texts(known), "")

    def offers(typed: str) -> list[Offer]:
        return starting(split_outside_quotes(typed + "|", r"[,;]|\sand\s")[-1][:-1], reasons)

    return dialogue.ask(question, offers, optional=optional)


_STEPS: dict[str, Callable[[Dialogue, Probe, str], dict[str, Any]]] = {
    "right": _right,
    "wrong": _wrong,
    "impossible": _impossible,
}
