"""What Tab offers, as a function of the line so far."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from abml.data.attributes import match
from abml.data.quoting import COMPARISON, quote_name, quote_value, unquote
from abml.data.sides import describe
from abml.refine.reasons import mentioning
from abml.rules.syntax import split_outside_quotes
from abml.study.state import State
from abml.terminal.keyboard import Offer
from abml.terminal.registry import distinct_commands, split_command
from abml.views.strips import value_text

_MOST_CASES = 200
_AFTER_NAME = re.compile(rf"(?P<name>`.*`|.+?)(?P<rest>\s*(?:{COMPARISON}).*|\s+is\b.*|\s+i?)", re.I)
_LAST_SIDE = re.compile(r"\s(?:for|against|then(?: not)?) (\S*)$", re.I)
_LAST_NAME = re.compile(r"(?:`[^`]*`|[^`])*?(`[^`]*|\w*)")


def complete(typed: str, state: State, row: int | None, rules: Sequence[str] = ()) -> list[Offer]:
    """For the main prompt. `row` is the case being argued."""
    entry, rest = split_command(typed)
    commands = {command.name: command.summary for command in distinct_commands()}
    if entry is None or not re.search(r"\S\s", typed):
        return [*starting(typed.lstrip(), commands), *complete_reason(typed, state, row)]
    task, last = state.task, re.split(r"\s", rest)[-1]
    match entry.takes:
        case "reasons":
            return complete_reason(rest, state, row)
        case "claim" if not re.search(r"\s", rest):
            return starting(rest, {f"{name} because": "" for name in task.outcomes.conclusions})
        case "claim":
            return complete_reason(rest, state, row)
        case "sided" if side := _LAST_SIDE.search(f" {rest}"):
            return starting(side[1], dict.fromkeys(task.outcomes.conclusions, ""))
        case "sided":
            sides = starting(last, {"for": "", "against": ""}) if last != rest and len(last) > 1 else []
            return sides + (
                complete_name(rest, state) if entry.name == "trend" else complete_reason(rest, state, None)
            )
        case "attributes":
            return complete_name(rest, state, row)
        case "case and class" if last != rest:
            return starting(last, dict.fromkeys(task.outcomes.classes, ""))
        case "case" | "case and class":
            cases = {case: task.label(i) for i, case in enumerate(task.cases.ids.tolist())}
            return starting(rest, cases)[:_MOST_CASES]
        case "rule":
            return starting(rest, {f"R{number}": rule for number, rule in enumerate(rules, 1)})
        case "step":
            return starting(rest, {str(number): str(step) for number, step in state.in_force.items()})
        case "command":
            return starting(rest, commands)
    return []


def starting(typed: str, meanings: Mapping[str, str]) -> list[Offer]:
    found = [text for text in meanings if text.casefold().startswith(typed.casefold())]
    return [Offer(text, len(typed), meanings[text]) for text in found]


def complete_name(typed: str, state: State, row: int | None = None) -> list[Offer]:
    """The last word of a formula, or of a list of attributes."""
    last = _LAST_NAME.fullmatch(typed)
    return list(_names(last[1], state, row)) if last else []


def complete_reason(typed: str, state: State, row: int | None) -> list[Offer]:
    last = last_reason(typed)
    parts, attributes = _AFTER_NAME.fullmatch(last), state.task.cases.attributes
    name = parts and match(unquote(parts["name"]) if last[0] == "`" else parts["name"], attributes)
    if not (parts and name):
        return list(_names(last, state, row))
    rest = parts["rest"]
    return [
        Offer(f" {ending}", len(rest), meaning)
        for ending, meaning in _endings(state, name, row)
        if ending.replace(" ", "").casefold().startswith(rest.replace(" ", "").casefold())
    ]


def last_reason(typed: str) -> str:
    """The one being typed, with the spaces at its end."""
    return split_outside_quotes(typed + "|", r"[,;]|\s(?:and|despite)\s|(?:^|\s)(?:because|if)\s")[-1][:-1]


def _names(typed: str, state: State, row: int | None) -> Iterator[Offer]:
    """Those that start with the word; failing that, those whose name or description has it."""
    cases, word = state.task.cases, typed.strip("`").casefold()
    for name in [n for n in state.attributes if n.casefold().startswith(word)] or mentioning(word, state):
        value = "" if row is None else value_text(cases, name, row)
        yield Offer(quote_name(name), len(typed), f"{value}  {describe(cases.attributes[name])}".strip())


def _endings(state: State, name: str, row: int | None) -> Iterable[tuple[str, str]]:
    """Only what is true of the case, if there is one."""
    cases = state.task.cases
    attribute, column = cases.attributes[name], cases.columns[name]
    if row is None:
        tendencies = ("is high", "is low") if attribute.kind != "category" else ()
        values = [(f"= {quote_value(value)}", "") for value in attribute.values]
        return [*((ending, "the learner picks the threshold") for ending in tendencies), *values]
    if np.isnan(column[row]):
        return [("is missing", "")]
    own = cases.show(name, row)
    if attribute.kind == "category":
        others = [(f"!= {quote_value(value)}", "") for value in attribute.values if value != own]
        return [(f"= {quote_value(own)}", "this case's value"), *others]
    ends = [("is high", column < column[row]), ("is low", column > column[row])]
    return [
        *((ending, "the learner picks the threshold") for ending, beyond in ends if beyond.any()),
        *((f"{operator} {quote_value(own)}", "this case's value") for operator in (">=", "<=", "=")),
    ]
