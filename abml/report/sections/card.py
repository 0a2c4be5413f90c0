"""The points card, where the study makes one."""

from abml.report.findings import Findings
from abml.views.blocks import Section
from abml.views.card import TITLE, card_view


def card(findings: Findings) -> Section | None:
    return Section(TITLE, card_view(findings.model)) if findings.model.is_card else None
