"""From a study to a report's file."""

import os
from pathlib import Path

from abml.errors import AbmlError
from abml.evaluate.running import Runner
from abml.files import check_output, write_atomically
from abml.report.blocks import Document
from abml.report.findings import Findings
from abml.report.markdown import as_markdown
from abml.study.evaluation import evaluate
from abml.study.study import Study

_HTML, _MARKDOWN = (".html", ".htm"), (".md", ".markdown")


def write_report(
    study: Study,
    path: str | os.PathLike[str],
    *,
    patients: bool = False,
    protocol: str | None = None,
    min_confidence: float = 0.0,
    runner: Runner = Runner(),  # noqa: B008 - it is frozen
) -> Findings:
    """Write HTML or Markdown, by the path's ending. Only with `patients` does it name cases or show their values."""
    from abml.report.html import as_html
    from abml.report.sections import compose

    path = Path(path)
    if path.suffix.lower() not in _HTML + _MARKDOWN:
        fix = "end its name with .html or .md; for a PDF, print the HTML from a browser"
        raise AbmlError("a report is HTML or Markdown", fix, str(path))
    check_output(path, [study.path, *study.cohort.sources])
    findings = Findings(
        evaluate(study, protocol, min_confidence=min_confidence, runner=runner), patients, runner
    )
    if path.suffix.lower() in _HTML:
        write_atomically(path, as_html(compose(findings)))
    else:
        _write_markdown(compose(findings), path)
    return findings


def _write_markdown(document: Document, path: Path) -> None:
    folder = path.with_name(f"{path.stem}-figures")
    text, figures = as_markdown(document, folder.name)
    for name, svg in figures.items():
        write_atomically(folder / name, svg)
    write_atomically(path, text)
