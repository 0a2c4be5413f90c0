"""Where the dialogue is written: wrapped to the window, and a page at a time."""

from collections import deque
from collections.abc import Iterable, Sequence

from rich import text
from rich.console import Console

from abml.render.terminal import Piece, lines_of, pieces, wrapped, write
from abml.views.blocks import Block, Paragraph, Span, Text, advice

_FEWEST_PIECES = 2  # on a page, however low the window


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        self._rest: deque[Piece] = deque()
        self._foot: Sequence[Text] = ()
        self._said = 0  # lines since the last prompt, which a page must not push off the screen

    @property
    def width(self) -> int:
        return self.console.width

    def say(self, *texts: Text) -> None:
        self.tell(map(Paragraph, texts))

    def complain(self, problem: object) -> None:
        self.say([Span("! ", "bad"), str(problem)])

    def tell(self, blocks: Iterable[Block]) -> None:
        """All at once."""
        self._write([line for block in blocks for line in lines_of(block, self.console)])

    def show(self, blocks: Iterable[Block], *foot: Text) -> None:
        """As far as the window has room, with `foot` under each page."""
        self._rest = deque(piece for block in blocks for piece in pieces(block, self.console))
        self._foot = foot
        self.show_more()

    def show_more(self) -> bool:
        """The next page, if there is one. Where the output is no terminal, nothing scrolls away, so it has all."""
        if not self._rest:
            return False
        foot = [line for words in self._foot for line in wrapped(words, self.console)]
        room = self.console.height - self._said - len(foot) - 2  # with the count of the rest, and the prompt
        lines, shown = list(self._rest[0].header), 0
        while self._rest:
            is_full = shown >= _FEWEST_PIECES and len(lines) + len(self._rest[0].lines) > room
            if is_full and self.console.is_terminal:
                lines += wrapped(advice(f"… {len(self._rest)} more: press {{Enter}}"), self.console)
                break
            lines, shown = lines + self._rest.popleft().lines, shown + 1
        self._write(lines + foot)
        return True

    def prompted(self) -> None:
        self._said = 0

    def forget_rest(self) -> None:
        self._rest.clear()

    def _write(self, lines: list[text.Text]) -> None:
        self._said += len(lines)
        write(lines, self.console)
