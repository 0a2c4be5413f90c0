"""`abml refine` in a real pseudo-terminal, for the benchmark, the tests and the tutorial's screens."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte

# Each prompt turns bracketed paste on, and shows the cursor once it is drawn.
_PROMPT = r"\x1b\[\?2004h.*?\x1b\[\?25h"


class Window:
    def __init__(
        self, study: Path, *options: str, columns: int = 80, lines: int = 24, **variables: str
    ) -> None:
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "abml", "refine", study.name, *options],
            cwd=study.parent,
            env={**inherited, "TERM": "xterm-256color", **variables},
            dimensions=(lines, columns),
            encoding="utf-8",
            timeout=180,  # the first run compiles the search
        )
        self.process.delaybeforesend = None
        self._screen = pyte.Screen(columns, lines)
        self._stream = pyte.Stream(self._screen)
        self.raw = ""  # what the last line brought, with its escape codes
        self.seconds = 0.0  # from the last Enter to the next prompt
        self.wait(_PROMPT)

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.close(force=True)

    @property
    def text(self) -> str:
        """What is on the screen."""
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    def wait(self, pattern: object) -> str:
        self.process.expect(pattern)
        self.raw = self.process.before + (self.process.after if isinstance(self.process.after, str) else "")
        self._arrived = time.perf_counter()
        self._stream.feed(self.raw)
        return self.text

    def press(self, keys: str) -> str:
        """Keys that end the line, such as Enter or Ctrl-C; gives the screen at the next prompt."""
        start = time.perf_counter()
        self.process.send(keys)
        self.wait(_PROMPT)
        self.seconds = self._arrived - start
        return self.text

    def enter(self, line: str = "") -> str:
        return self.press(line + "\r")
