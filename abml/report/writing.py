"""A document as a file: HTML or Markdown, by its ending."""

import hashlib
from pathlib import Path

from abml.outputs import PLOT, Output
from abml.render.markdown import as_markdown
from abml.views.blocks import Document, Span, Text


def write_document(document: Document, path: Path, output: Output) -> None:
    if path.suffix.lower() in (".html", ".htm"):
        from abml.render.html import as_html

        output.write(path, as_html(document))
        return
    folder = path.with_name(f"{path.stem}-figures")
    text, figures = as_markdown(document, folder.name)
    for name in figures:  # all first, so that a refusal leaves the earlier report whole
        PLOT.check(folder / name)
    for name, svg in figures.items():
        PLOT.write(folder / name, svg)
    output.write(path, text)


def file_hash(path: Path) -> Text:
    if not path.is_file():
        return "the file has moved since it was read"
    with path.open("rb") as file:
        return Span(hashlib.file_digest(file, "sha256").hexdigest(), "code")
