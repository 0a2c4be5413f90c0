"""The report of a validation."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from abml import __version__
from abml.outputs import VALIDATION
from abml.progress import doing
from abml.report.figures import figures
from abml.report.writing import file_hash, write_document
from abml.validation import Validation
from abml.validation.mapping import Source
from abml.views.blocks import (
    Block,
    Bullets,
    Document,
    Notice,
    Paragraph,
    Section,
    Span,
    Tabular,
    Text,
    strong,
)
from abml.views.scores import answered_table, by_subgroup, class_tables, key_figures, withholding
from abml.views.validation import cohorts, counting, differences, headline, records

_METHODS = (
    "Nothing was learned or tuned on these cases. Intervals are Wilson's for shares, rest on DeLong's variance for "
    "AUC, and are Donner and Zou's for likelihood ratios. Calibration is the logistic regression of each class on "
    "its log-odds; the intercept is fitted with the slope held at 1. AUC is the mean of each class against the rest, "
    "and the Brier score is summed over classes."
)


@doing("Writing the report")
def write_validation(
    validation: Validation,
    path: str | os.PathLike[str],
    sources: Sequence[Path] = (),
    options: Sequence[str] = (),
) -> None:
    """Write HTML or Markdown, by the path's ending. The `sources` are the model's file, the table's and any map's."""
    VALIDATION.check(Path(path), sources)
    model, scores, least = validation.shown, validation.scores, validation.min_confidence
    title = f"Rules for {model.target}, on other patients" + (f": {sources[1].stem}" if sources[1:] else "")
    result = [headline(validation), withholding(validation.answered, least), *differences(validation)]
    opening: list[Block] = [
        *map(Notice, model.remarks),
        *([Notice([strong("Confidential."), " It may show rare values."])] if validation.patients else []),
        key_figures(scores),
        Paragraph([strong("Result. "), " ".join(filter(None, result))]),
        Bullets(counting(validation), "What was counted"),
        *(Paragraph([strong("Caution. "), note]) for note in validation.notes),
    ]
    curves = figures(scores, model, title, answered_table(validation.answered, least))
    parts = by_subgroup(validation.subgroups)
    sections = [
        Section("How well it does", [*class_tables(scores), *curves, *([parts] if parts else [])]),
        Section("The rules, one by one", [records(validation) or Paragraph("The model has no rules.")]),
        Section("How the cohorts differ", cohorts(validation)),
        Section("Methods and provenance", [Paragraph(_METHODS), _provenance(validation, sources, options)]),
    ]
    write_document(Document(title, opening, sections), Path(path), VALIDATION)


def _provenance(validation: Validation, sources: Sequence[Path], options: Sequence[str]) -> Tabular:
    names = [path.name for path in sources] or ["MODEL", "TABLE"]
    command = ["abml", "validate", *names[:2], *(["--map", names[2]] if names[2:] else []), *options]
    changed = {name: source for name, source in validation.columns.items() if source != Source(name)}
    rows: list[list[Text]] = [[f"Mapped: {name}", _mapped(source)] for name, source in changed.items()]
    rows += [
        *([f"SHA-256 of {path.name}", file_hash(path)] for path in sources),
        ["Version", f"abml {__version__}"],
        ["To make it again", Span(shlex.join([*command, "--out", "validation.html"]), "code")],
    ]
    return Tabular(["Item", "Value"], rows, words=2)


def _mapped(source: Source) -> str:
    """The values are counted and not quoted, since one may be a single patient's."""
    words = "not recorded, so unknown for all" if source.absent else f"from “{source.column}”"
    words += f", with {len(source.values)} of its values renamed" if source.values else ""
    words += f", times {source.times:g}" if source.times != 1 else ""
    return words + (f", plus {source.plus:g}" if source.plus else "")
