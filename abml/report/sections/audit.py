"""What the audit found in the rules, and what the data says beyond them."""

from contextlib import suppress

import abml.audit
from abml.audit.discovery import Discovery
from abml.errors import AbmlError
from abml.report.findings import Findings
from abml.views.audit import audit_view, discovery_view
from abml.views.blocks import Paragraph, Section

_MOST_LISTED = 5
_MOST_WORK = 2e9  # a few seconds of search; beyond that the report asks for shorter rules


def audit(findings: Findings) -> Section | None:
    if not findings.model.rules:
        return None
    opening = Paragraph("The rules are checked against each other and against the learning cases.")
    found = audit_view(abml.audit.audit(findings.study), _MOST_LISTED, findings.patients)
    return Section("Audit of the rules", [opening, *found])


def regularities(findings: Findings) -> Section | None:
    found = _affordable(findings)
    if found is None or not found.conditions:
        return None
    opening = (
        "A regularity is a rule that is significantly more probable than each of its sub-rules. The shares "
        "flatter, since these rules were picked for them. p is that of the rule's weakest test, before correction."
    )
    listed = discovery_view(found, _MOST_LISTED, findings.patients, findings.sentence)
    return Section("Regularities in the data", [Paragraph(opening), *listed])


def _affordable(findings: Findings) -> Discovery | None:
    for length in (3, 2, 1):
        with suppress(AbmlError):  # too many rules to try, or to list
            return abml.audit.discover(findings.study, length, most_work=_MOST_WORK)
    return None
