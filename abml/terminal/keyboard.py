"""Where the expert's lines come from: a terminal with completion, or a pipe."""

import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import FormattedText

from abml.progress import paused
from abml.render.terminal import styled
from abml.terminal.screen import Screen
from abml.views.blocks import Span


class Offer(NamedTuple):
    text: str
    replaces: int  # characters before the cursor
    meaning: str = ""


Offers = Callable[[str], Iterable[Offer]]


class Keyboard:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._waiting: deque[str] = deque()
        self._editor: PromptSession[str] | None = None
        self._input = sys.stdin or io.StringIO()  # None where it was closed
        if self._input.isatty() and sys.stdout.isatty():
            # Nothing here needs the cursor's position, and a terminal that never tells would delay each prompt.
            os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
            self._editor = PromptSession(complete_while_typing=False, reserve_space_for_menu=6)
        elif isinstance(self._input, io.TextIOWrapper):
            self._input.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)

    @property
    def is_live(self) -> bool:
        return self._editor is not None

    @paused()
    def read(self, prompt: str, offers: Offers = lambda _: (), default: str = "") -> str:
        """One line, or EOFError. `default` stands ready to be edited; in a pipe, an empty line takes it."""
        self._screen.prompted()
        if self._editor and not self._waiting:
            message = FormattedText([("bold", styled(prompt).plain)])
            typed = self._editor.prompt(message, completer=_Completer(offers), default=default)
            first, *pasted = typed.splitlines() or [""]
            self._waiting.extend(pasted)
            return first.strip()
        typed = self._waiting.popleft() if self._waiting else self._input.readline()
        if not typed and not self._editor:
            raise EOFError
        self._screen.say([Span(prompt, "typed"), typed.strip() or default])
        return typed.strip() or default

    def put_back(self, typed: str) -> None:
        self._waiting.appendleft(typed)

    def discard_waiting(self) -> None:
        self._waiting.clear()


class _Completer(Completer):
    def __init__(self, offers: Offers) -> None:
        self._offers = offers

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        for offer in self._offers(document.text_before_cursor):
            yield Completion(offer.text, -offer.replaces, display_meta=styled(offer.meaning).plain)
