"""Finding what stands in quotes and round brackets, where a comma parts nothing."""

import re

from abml.data.quoting import QUOTED_NAME, QUOTED_VALUE

_QUOTED = re.compile(rf"{QUOTED_NAME}|(?<!\w)(?:{QUOTED_VALUE})")


def without_quoted(text: str) -> str:
    """Of the same length, with an x for each character of a quoted name or value."""
    return _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)


def bracketed(text: str) -> list[tuple[int, int]]:
    """Where each outermost pair of brackets starts and ends. A bracket without a partner is passed over."""
    spans, opened = list[tuple[int, int]](), []
    for mark in re.finditer(r"[()]", without_quoted(text)):
        if mark[0] == "(":
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    return spans


def masked(text: str) -> str:
    """Of the same length, with an x for each character in quotes or brackets."""
    characters = list(without_quoted(text))
    for start, end in bracketed(text):
        characters[start:end] = "x" * (end - start)
    return "".join(characters)


def unclosed(text: str) -> int:
    """How many more brackets open than close."""
    plain = without_quoted(text)
    return plain.count("(") - plain.count(")")


def last_unclosed(text: str) -> int | None:
    """Where the bracket opens that the text ends in, if it ends in one."""
    position = masked(text).rfind("(")
    return position if position >= 0 else None


def inside_brackets(text: str) -> str | None:
    """What the text holds, if all of it is in one pair of brackets."""
    return text[1:-1].strip() if bracketed(text) == [(0, len(text))] else None
