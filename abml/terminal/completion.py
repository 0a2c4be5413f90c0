"""What Tab offers, as a function of the line so far."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from abml.data.attributes import match
from abml.data.brackets import last_unclosed
from abml.data.quoting import COMPARISON, quote_name, quote_value, unquote
from abml.data.sides import describe, pairs_by_name
from abml.errors import AbmlError
from abml.refine.reasons import mentioning, read_reasons
from abml.rules.syntax import split_outside_quotes
from abml.study.state import State
from abml.terminal.keyboard import Offer
from abml.terminal.registry import distinct_commands, split_command
from abml.views.strips import value_text

_MOST_CASES = 200
_AFTER_NAME = re.compile(rf"(?P<name>`.*`|.+?)(?P<rest>\s*(?:{COMPARISON}).*|\s+is\b.*|\s+(?:in?)?)", re.I)
_LAST_SIDE = re.compile(r"\s(?:for|against|then(?: not)?) (\S*)$", re.I)
_SIDED = re.compile(r"(?P<word>either|both)\s+(?P<rest>.*)", re.I)
_PAIR_WORDS = {"either": "the left or the right of a pair", "both": "the left and the right of a pair"}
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
    if (start := last_unclosed(typed)) is not None:
        return _in_brackets(typed[:start], typed[start + 1 :], state, row)
    last, attributes = last_reason(typed), state.task.cases.attributes
    name, rest = _name_and_rest(last, attributes)
    if name:
        return _ending(rest, _endings(state, name, row))
    if sided := _SIDED.fullmatch(last):
        return _of_a_pair(sided["word"].lower(), sided["rest"], state, row) or list(_names(last, state, row))
    words = starting(last, _PAIR_WORDS) if last and pairs_by_name(attributes) else []
    return [*_names(last, state, row), *words]


def _in_brackets(before: str, inside: str, state: State, row: int | None) -> list[Offer]:
    if re.search(r"\bof\s*$", before, re.I):  # its parts need not be true of the case
        name, rest = _name_and_rest(last_reason(inside), state.task.cases.attributes)
        return _ending(rest, _values(state, name)) if name else complete_reason(inside, state, row)
    if not (listed := re.search(r"(?:\s+is)?(?:\s+not)?\s+in\s*$", before, re.I)):
        return complete_name(inside, state, row)
    subject = last_reason(before[: listed.start()]).rpartition("(")[2].strip() + " "
    attributes = state.task.cases.attributes
    name = _name_and_rest(subject, attributes)[0]
    *given, last = split_outside_quotes(inside, "[,;]")
    values = map(quote_value, attributes[name].values if name else ())
    return starting(last, {value: "" for value in values if value not in given})


def _of_a_pair(word: str, typed: str, state: State, row: int | None) -> list[Offer]:
    cases = state.task.cases
    pairs = {
        n: sides for n, sides in pairs_by_name(cases.attributes).items() if n not in sides and "*" not in n
    }
    name, rest = _name_and_rest(typed, pairs)
    if name:
        subject = f"{word} {typed.removesuffix(rest)}"
        endings = dict(ending for side in pairs[name] for ending in _endings(state, side, row))
        return _ending(rest, (e for e in endings.items() if _can_be_said(f"{subject} {e[0]}", state, row)))

    def meaning(sides: tuple[str, str]) -> str:
        values = "" if row is None else " / ".join(value_text(cases, side, row) for side in sides)
        return f"{values}  {describe(*(cases.attributes[side] for side in sides))}".strip()

    return starting(typed, {quote_name(name): meaning(sides) for name, sides in pairs.items()})


def _can_be_said(text: str, state: State, row: int | None) -> bool:
    try:
        read_reasons(text, state, row)
    except AbmlError:
        return False
    return True


def _name_and_rest(typed: str, names: Collection[str]) -> tuple[str | None, str]:
    if not (parts := _AFTER_NAME.fullmatch(typed)):
        return None, ""
    return match(unquote(parts["name"]) if typed[0] == "`" else parts["name"], names), parts["rest"]


def _values(state: State, name: str) -> list[tuple[str, str]]:
    return [(f"= {quote_value(value)}", "") for value in state.task.cases.attributes[name].values]


def _ending(rest: str, endings: Iterable[tuple[str, str]]) -> list[Offer]:
    return [
        Offer(f" {ending}", len(rest), meaning)
        for ending, meaning in endings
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
        picked = [(ending, "the learner picks the threshold") for ending in tendencies]
        return [
            *picked,
            *_values(state, name),
            *([("in (", "one of several")] if len(attribute.values) > 2 else []),
        ]
    if np.isnan(column[row]):
        return [("is missing", "")]
    own = cases.show(name, row)
    if attribute.kind == "category":
        others = [(f"!= {quote_value(value)}", "") for value in attribute.values if value != own]
        listed = [(f"in ({quote_value(own)},", "this case's value, or others")] if len(others) > 1 else []
        return [(f"= {quote_value(own)}", "this case's value"), *others, *listed]
    ends = [("is high", column < column[row]), ("is low", column > column[row])]
    return [
        *((ending, "the learner picks the threshold") for ending, beyond in ends if beyond.any()),
        *((f"{operator} {quote_value(own)}", "this case's value") for operator in (">=", "<=", "=")),
    ]
