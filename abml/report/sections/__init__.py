"""What a report says. To add a section for every format, list its function in `SECTIONS`."""

from collections.abc import Callable

from abml.report.findings import Findings
from abml.report.redaction import redacted
from abml.report.sections import (
    audit,
    card,
    checklist,
    cohort,
    history,
    mistakes,
    performance,
    rules,
    summary,
)
from abml.views.blocks import Document, Section

# Each gives None where it has nothing to say.
SECTIONS: tuple[Callable[[Findings], Section | None], ...] = (
    card.card,
    performance.performance,
    rules.rules,
    rules.by_hand,
    mistakes.mistakes,
    audit.audit,
    audit.regularities,
    history.history,
    cohort.derived,
    cohort.cohort,
    checklist.checklist,
    history.provenance,
)
_LAST = (rules.rules, history.history)  # they may have to wait for `Findings.relearned`


def compose(findings: Findings) -> Document:
    written = {write: write(findings) for write in sorted(SECTIONS, key=lambda write: write in _LAST)}
    sections = [section for write in SECTIONS if (section := written[write])]
    document = Document(findings.title, summary.summary(findings), sections)
    return document if findings.patients else redacted(document, findings.study)
