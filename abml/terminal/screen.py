"""Where the dialogue is written: wrapped to the window, and a page at a time."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from abml.terminal.plain import inert

STRONG, FAINT, TYPED = "bold", "dim", "bold cyan"
GOOD, BAD, LEARNERS = "green", "red", "magenta"

_FEWEST_ROWS = 2  # on a page, however low the window


def line(*parts: str | tuple[str, str] | Text) -> Text:
    """Plain or `(text, style)` parts as one line. All text reaches the screen through here, and stays text."""
    joined = Text()
    for part in parts:
        if isinstance(part, Text):
            joined.append_text(part)
        else:
            text, style = (part, "") if isinstance(part, str) else part
            joined.append(" ".join(inert(text).replace("\t", " ").split("\n")), style)
    return joined


def advice(text: str) -> Text:
    """Our own words, with what to type between braces."""
    return line(*((part, TYPED if i % 2 else "") for i, part in enumerate(text.replace("}", "{").split("{"))))


def cell(text: str | Text, width: int, style: str = "") -> Text:
    """Padded or cut to exactly this width."""
    fitted = line(text if isinstance(text, Text) else (text, style))
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def heading(title: str, aside: str, width: int) -> Text:
    start, end = line(("── ", FAINT), (title, STRONG), " "), line((f" {aside} ──" if aside else "", FAINT))
    if start.cell_len + end.cell_len > width:
        end = line()
    return line(start, ("─" * (width - start.cell_len - end.cell_len), FAINT), end)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@dataclass(frozen=True)
class Page:
    """`rows` are shown as far as the window has room, each page of them between `columns` and `foot`."""

    head: Sequence[Text] = ()
    columns: Sequence[Text] = ()
    rows: Iterable[Sequence[Text]] = ()
    count: int = 0  # of the rows, which may be made only when shown
    foot: Sequence[Text] = ()

    @classmethod
    def listing(cls, title: Text, rows: Sequence[Sequence[Text]], *foot: Text) -> "Page":
        return cls([title], (), rows, len(rows), foot)


class Screen:
    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console(highlight=False, markup=False, emoji=False)
        self._rest: Page | None = None
        self._said = 0  # lines since the last prompt, which a page must not push off the screen

    @property
    def width(self) -> int:
        return max(self.console.width, 20)

    def say(self, *lines: str | Text) -> None:
        self._write(self._wrapped(map(line, lines)))

    def complain(self, problem: object) -> None:
        self.say(line(("! ", BAD), str(problem)))

    def show(self, page: Page) -> None:
        """Where the output is not a terminal, nothing scrolls away, and so all rows are written."""
        top, foot = self._wrapped([*page.head, *page.columns]), self._wrapped(page.foot)
        taken = self._said + len(top) + len(foot) + 2  # with the count of the rest, and the prompt
        room = self.console.height - taken
        rows: Iterator[Sequence[Text]] = iter(page.rows)
        body: list[Text] = []
        self._rest = None
        for shown, row in enumerate(rows):
            lines = self._wrapped(row)
            if self.console.is_terminal and shown >= _FEWEST_ROWS and len(body) + len(lines) > room:
                left = page.count - shown
                self._rest = Page((), page.columns, itertools.chain([row], rows), left, page.foot)
                body.append(advice(f"… {left} more: press {{Enter}}"))
                break
            body += lines
        self._write([*top, *body, *foot])

    def show_more(self) -> bool:
        """The next rows of the last page, if it has any."""
        rest = self._rest
        if rest:
            self.show(rest)
        return rest is not None

    def prompted(self) -> None:
        self._said = 0

    def forget_rest(self) -> None:
        self._rest = None

    def _wrapped(self, lines: Iterable[Text]) -> list[Text]:
        wrapped, width = [], self.width
        for text in lines:
            text.rstrip()
            if text.cell_len <= width:
                wrapped.append(text)
                continue
            indent = min(len(text.plain) - len(text.plain.lstrip(" ")), width // 4)
            hang = indent + 2 * bool(indent)
            for number, piece in enumerate(text[indent:].wrap(self.console, width - hang)):
                piece.rstrip()
                wrapped.append(line(" " * (hang if number else indent), piece))
        return wrapped

    def _write(self, lines: Sequence[Text]) -> None:
        self._said += len(lines)
        if lines:
            self.console.print(Text("\n").join(lines), soft_wrap=True)
