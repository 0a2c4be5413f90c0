"""Messages to the user. A mistake says where, why, and the likely fix."""

import difflib
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Control characters could move the cursor or retitle the window; direction marks could reorder a rule.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class AbmlError(ValueError):
    """Something the user can put right. Commands print it and exit with 2."""

    def __init__(self, cause: str, fix: str = "", place: str = "") -> None:
        super().__init__(cause, fix, place)
        self.cause, self.fix, self.place = cause, fix, place

    def __str__(self) -> str:
        message = f"{self.cause}; {self.fix}" if self.fix else self.cause
        return f"{self.place}: {message}" if self.place else message


class UnknownName(AbmlError):
    """No attribute, case, column or the like is called so."""

    what = typed = ""


class AbmlWarning(UserWarning):
    """Something the user should know, though the work goes on."""


def notify(message: str) -> None:
    warnings.warn(message, AbmlWarning, stacklevel=2)


def quietly() -> AbstractContextManager[object]:
    """Without notes, as for work whose notes are told elsewhere."""
    return warnings.catch_warnings(action="ignore", category=AbmlWarning)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Give a place to any mistake raised inside that has none yet."""
    try:
        yield
    except AbmlError as error:
        error.place = error.place or place
        raise


class Placed(str):
    """Text that remembers where it was typed."""

    place = ""

    def reworded(self, text: str) -> "Placed":
        other = Placed(text)
        other.place = self.place
        return other


def located_at(text: str | None) -> AbstractContextManager[None]:
    return located(text.place if isinstance(text, Placed) else "")


def listing(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def inert(text: object) -> str:
    """The text with its control characters spelled out; line breaks and tabs stay."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def closest(typed: str, choices: Iterable[str]) -> str | None:
    by_key = {choice.casefold(): choice for choice in choices}
    return next(map(by_key.get, difflib.get_close_matches(typed.casefold()[:200], by_key, n=1)), None)


def suggestion(typed: str, choices: Collection[str]) -> str:
    """The closest choice as a question, or else the choices."""
    return did_you_mean(typed, choices, f"choose from {listing(choices)}" if len(choices) else "")


def did_you_mean(typed: str, choices: Iterable[str], otherwise: str) -> str:
    return f"did you mean `{close}`?" if (close := closest(typed, choices)) else otherwise
