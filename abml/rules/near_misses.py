"""What to tell someone whose reason is near one of the longer forms, but cannot be read."""

import re
from collections.abc import Mapping

from abml.data.attributes import Attribute
from abml.data.brackets import masked, unclosed, without_quoted
from abml.errors import AbmlError
from abml.rules.formula import Formula

LIST_FORM = "write name in (a, b), or name not in (a, b)"
COUNT_FORM = "write 2 of (a = yes, b = yes, age > 70)"
PAIR_FORM = "write either name > 0 or both name > 0, with the name that a left and a right column share"
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_AMOUNT = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})"
_OTHER_COUNT = (
    r"(?:none|neither|(?:at most|exactly|only|no more than|more than|fewer than|less than) \w+) of\b"
)
_FORMS = {
    _OTHER_COUNT: "`2 of (a, b, c)` means at least two; for another count write (count(a, b, c) <= 2)",
    rf"(?:at least |any )?(?:{_AMOUNT}|any|all)(?: or more| out)? of\b|at least ": COUNT_FORM,
    r"neither |.* (?:on|in) (?:either|both|one|any) sides?\b|.* bilateral(?:ly)?$": PAIR_FORM,
    r"[^=<>]* (?:in|one of) ?[\[{]|[^=<>]* is (?:one of|either) ": LIST_FORM,
}
_CALCULATES = re.compile(r"[=<>≤≥≠(]|\bor\b", re.I)


class NearMiss(AbmlError):
    """The text is no reason, and the fix shows the form that it seems to aim at."""


def explained(error: AbmlError, text: str, attributes: Mapping[str, Attribute]) -> AbmlError:
    """The error, or one that shows the form that was probably meant."""
    cause = f"`{text}` cannot be read"
    if unclosed(text):
        return NearMiss(f"the brackets of `{text}` do not pair up", "close each ( with a )")
    if _CALCULATES.search(text) and _is_formula(text, attributes):
        return NearMiss(
            error.cause, f"a formula goes in brackets, as in ({text}), or can be named by `derive`"
        )
    if form := next((form for near, form in _FORMS.items() if re.match(near, text, re.I)), None):
        return NearMiss(cause, form)
    if (listed := re.match(r"(\S+) (?:is )?(?:not )?in\b", text, re.I)) and listed[1] in attributes:
        return NearMiss(cause, LIST_FORM)
    if re.search(r"\sor\s", masked(text), re.I):
        return NearMiss(error.cause, "for alternatives write name in (a, b), or 1 of (a = yes, age > 70)")
    if re.search(r"^\w*\(|\s[-+*/]\s", without_quoted(text)):
        return NearMiss(
            error.cause, "a whole formula goes in brackets, as in (a - b > 3), or is named by `derive`"
        )
    return error


def _is_formula(text: str, attributes: Mapping[str, Attribute]) -> bool:
    try:
        Formula.parse(text, attributes)
    except AbmlError:
        return False
    return True
