"""Reasons as an expert types them in a hurry. What they come to is shown, and saved, in the study file's form."""

import re
from collections.abc import Iterator
from contextlib import suppress

from abml.data.attributes import match
from abml.data.quoting import quote_name
from abml.data.sides import paired, pairs_by_name, stem
from abml.errors import AbmlError, UnknownName, closest, listing
from abml.rules.compound import BOTH, EITHER
from abml.rules.condition import Reason
from abml.rules.near_misses import NearMiss
from abml.rules.syntax import parse_open_reason, parse_reason, split_reasons
from abml.study.state import State

_MOST_WORDS = 12
_NEGATED = re.compile(r"(?:no|not|without) (.+)", re.I)
_ABSENT = ("false", "no", "0")


def read_reasons(text: str, state: State, row: int | None) -> list[Reason]:
    """They must be true of the case, if there is one."""
    return [_read(one, state, row) for one in split_reasons(text, state.task.cases.attributes)]


def named_but_absent(text: str, state: State, row: int) -> Iterator[str]:
    """A bare `rigidity` means this case's value, which is easily missed where that value is no."""
    cases = state.task.cases
    for part in split_reasons(text, cases.attributes):
        reason = _read(part, state, row)
        value = cases.show(reason.attribute, row)
        if match(_spaced(part.strip("`")), [_spaced(reason.attribute)]) and value.casefold() in _ABSENT:
            yield f"{cases.ids[row]}'s value is `{value}`, so your reason reads {reason}"


def mentioning(words: str, state: State) -> list[str]:
    """The attributes whose name or description has all the words."""
    wanted = words.casefold().split()
    return [name for name, text in _searchable(state).items() if all(word in text for word in wanted)]


def _searchable(state: State) -> dict[str, str]:
    return {name: f"{name} {about.description}".casefold() for name, about in state.attributes.items()}


def _spaced(name: str) -> str:
    return re.sub(r"[_.]", " ", name)


def _read(text: str, state: State, row: int | None) -> Reason:
    cases = state.task.cases

    def parse(typed: str) -> Reason:
        return parse_open_reason(typed, cases.attributes) if row is None else parse_reason(typed, cases, row)

    try:
        return parse(text)
    except NearMiss:
        if rewritten := next(_rewritings(text, state), None):  # `both hands` may be the column both_hands
            with suppress(AbmlError):
                return parse(rewritten)
        raise
    except UnknownName as error:
        if rewritten := next(_rewritings(text, state), None):
            return parse(rewritten)
        if mended := _with_part_rewritten(text, error.typed, state):
            return _read(mended, state, row)
        error.fix = _what_was_meant(text, error, state)
        raise


def _rewritings(text: str, state: State) -> Iterator[str]:
    """`family history`, `no rigidity`, `age high`, `gait normal` and `either tremor high`."""
    attributes = state.task.cases.attributes
    pairs = [name for name in pairs_by_name(attributes) if name not in attributes]
    spaced = {
        f"{word} {_spaced(name)}": f"{word} {quote_name(name)}" for word in (EITHER, BOTH) for name in pairs
    }
    spaced |= {_spaced(name): quote_name(name) for name in attributes}

    def named(words: str) -> str | None:
        found = match(_spaced(words), spaced)
        return spaced[found] if found else None

    ends = [word.end() for word in re.finditer(r"[^\s=<>!]+", text)][:_MOST_WORDS]
    for end in reversed(ends):
        if name := named(text[:end]):
            rest = text[end:].strip()
            linked = not rest or re.match(r"[=<>!≤≥≠]|is\s|(?:not )?in ?\(", rest, re.I)
            yield f"{name} {'' if linked else 'is '}{rest}"
    if (negated := _NEGATED.fullmatch(text)) and (name := named(negated[1])):
        for absent in _ABSENT:
            with suppress(AbmlError):
                yield str(parse_open_reason(f"{name} = {absent}", attributes))


def _with_part_rewritten(text: str, unknown: str, state: State) -> str | None:
    """`2 of (family history, no rigidity)`, one part at a time."""
    part = re.search(rf"(?<=[(,;])\s*{re.escape(unknown)}(?=\s*[,;)=<>!≤≥≠]| (?:is|in|not) )", text)
    rewritten = next(_rewritings(unknown, state), "").strip() if part else ""
    if not part or not rewritten or unknown in rewritten:
        return None
    return f"{text[: part.start()]} {rewritten}{text[part.end() :]}"


def _what_was_meant(text: str, error: UnknownName, state: State) -> str:
    """For an expert who writes in words, or names a pair without its side."""
    words = re.findall(r"[^\W_]+", (error.typed if "(" in text else text).casefold())
    for title, names in paired(state.attributes).items():
        pair = re.findall(r"[^\W_]+", stem(title).casefold())
        if len(names) > 1 and pair and words[: len(pair)] == pair and not {"left", "right"} & set(words):
            name = stem(title)
            return f"name a side ({' or '.join(names)}), put `either` or `both` before {name}, or `derive {name}`"
    stems = {word[:5] for word in words if len(word) > 3} - {"high", "missi"}
    hits = {name: sum(part in about for part in stems) for name, about in _searchable(state).items()}
    most = max(hits.values(), default=0)
    best = [name for name, count in hits.items() if count == most > 0]
    is_part = any(error.typed.casefold() in name.casefold() for name in best)
    is_described = best and (" " in error.typed or is_part)
    if not is_described and (close := closest(error.typed, state.task.cases.attributes)):
        best = [close]
    if best:
        return f"did you mean {listing((f'`{name}`' for name in best), 5)}?"
    return "`find WORD` searches the attributes, and `help` lists the commands"
