"""The kinds of file that abml writes. Each replaces only an earlier file of its kind, known by its content."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from abml.errors import AbmlError
from abml.files import STUDY_SUFFIXES, check_writable, write_atomically

PICTURE_CREATOR = "abml, to explain spirals"  # in each picture's metadata
_MOST_BYTES = 200_000_000  # more than any file that abml writes


@dataclass(frozen=True)
class Output:
    name: str
    endings: tuple[str, ...]
    recognises: Callable[[bytes], bool]
    hint: str = ""  # for someone who asks for another ending
    caveat: str = ""  # why a file that abml did write may not be recognised

    def check(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Refuse a path that would lose a file or mislead. Call it before any slow work."""
        place = str(path)
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            cause = "this command reads that file, and would overwrite it"
            raise AbmlError(cause, "choose another name", place)
        if path.suffix.lower() not in self.endings:
            fix = f"end its name with {' or '.join(self.endings)}{self.hint}"
            raise AbmlError(f"this is not a name for {self.name}", fix, place)
        check_writable(path)
        if blocking := next((folder for folder in path.parents if folder.is_file()), None):
            raise AbmlError(f"{blocking} is a file, not a folder", "choose another name", place)
        size = path.stat().st_size if path.exists() else 0
        if size and (size > _MOST_BYTES or not self.recognises(path.read_bytes())):
            cause = f"this file is not {self.name} from abml{self.caveat}, so it is not overwritten"
            raise AbmlError(cause, "choose another name, or move the file away", place)

    def write(self, path: Path, content: str | bytes) -> None:
        self.check(path)
        write_atomically(path, content)


def _is_model(content: bytes) -> bool:
    try:
        found = json.loads(content)
    except (ValueError, RecursionError):
        return False
    return isinstance(found, dict) and found.keys() >= {"format", "classes", "combine", "intercepts", "rules"}


def _is_report(content: bytes, command: bytes = b"report") -> bool:
    """By its last table, which tells how to make it again. Notes added below that make it the user's."""
    html = rb"To make it again</t[dh]>\s*<td><code>abml %s .*\s*(</\w+>\s*)*</html>\s*\Z" % command
    markdown = rb"\n\| To make it again \| `+ ?abml %s .*\s*\Z" % command
    return bool(re.search(html, content) or re.search(markdown, content))


def _is_plot(content: bytes) -> bool:
    """matplotlib's, with no creator named, and with the study's title in the report's grey."""
    return b'<g id="figure_1">' in content and b"#7a8491" in content and b"<dc:creator>" not in content


def _is_picture(content: bytes) -> bool:
    """By its creator, in a file that opens as matplotlib's do: a paper that holds the picture may name it too."""
    openings = (b"\x89PNG", b"<?xml", b"%PDF-1.4\n%\xac\xdc")
    return content.startswith(openings) and PICTURE_CREATOR.encode() in content


def _is_spiral_page(content: bytes) -> bool:
    return (
        content.startswith(b"<!doctype html>")
        and b'name="generator" content="abml spiral page"' in content[:300]
    )


def _is_descriptions(content: bytes) -> bool:
    """Nothing but the block as it is written: a study has other keys, and a user's own has another layout."""
    return bool(re.fullmatch(rb"attributes:\r?\n(  \S.*: \{kind: \w+, .*description: .*\}\r?\n)++", content))


def signature(content: bytes) -> bytes:
    """What an export ends with, so that one with a user's edits or patients in it is never replaced."""
    return b"abml export " + hashlib.sha256(content).hexdigest().encode()


def _is_export(content: bytes) -> bool:
    signed, mark, rest = content.rpartition(b"abml export ")
    return (mark + rest).removesuffix(b"\n").removesuffix(b" -->") == signature(signed)


_FOR_A_PDF = "; for a PDF, print the HTML from a browser"
MODEL = Output("a model", (".json",), _is_model)
REPORT = Output("a report", (".html", ".md", ".htm", ".markdown"), _is_report, _FOR_A_PDF)
VALIDATION = Output(
    "a validation's report", REPORT.endings, lambda content: _is_report(content, b"validate"), _FOR_A_PDF
)
MAP = Output("a new map", STUDY_SUFFIXES, lambda _: False)  # once written, it is the user's to edit
PLOT = Output("a report's figure", (".svg",), _is_plot)
PICTURE = Output("a picture", (".png", ".svg", ".pdf"), _is_picture)
SPIRAL_PAGE = Output("a drawing page", (".html", ".htm"), _is_spiral_page)
DESCRIPTIONS = Output("a list of descriptions", (*STUDY_SUFFIXES, ".txt"), _is_descriptions)
EXPORT = Output("an export", (".html", ".xlsx", ".sql", ".htm"), _is_export, caveat=", or has been changed")
