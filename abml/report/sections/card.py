"""The points card, where the study makes one."""

from abml.report.findings import Findings
from abml.views.blocks import Notice, Paragraph, Section, soft
from abml.views.card import TITLE, card_view

_LIMITS = "The probabilities hold only among cases like those that the card was learned from. It is no medical device."


def card(findings: Findings) -> Section | None:
    """It is printed on a page of its own, which may travel alone, and so repeats what must not be missed."""
    if not findings.model.is_card:
        return None
    description = findings.study.header.description.strip()
    shown = findings.privacy.description(description) if findings.privacy else description
    return Section(
        TITLE, [*([Notice(shown)] if shown else []), *card_view(findings.model), Paragraph(soft(_LIMITS))]
    )
