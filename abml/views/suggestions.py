"""Suggested attributes, each with its preview and its score."""

from collections.abc import Sequence

from abml.errors import listing
from abml.refine.suggestions import Suggestion
from abml.views.blocks import BREAK, Block, Bullets, Heading, Paragraph, Span, Text, joined, soft, strong
from abml.views.steps import verdict_text
from abml.views.strips import by_class_view

_NOTHING = (
    "Nothing to suggest: no combination of left and right, of like measurements or of a checklist's items "
    "clearly tells more than the attributes that you have."
)
_SCORES = "Each is scored by itself, on cases that had no part in choosing it."


def suggestions_view(suggestions: Sequence[Suggestion]) -> list[Block]:
    if not suggestions:
        return [Paragraph(_NOTHING)]
    entries = [Bullets([_entry(number, one)]) for number, one in enumerate(suggestions, 1)]
    return [Heading("Attributes worth having", "not saved yet"), Paragraph(soft(_SCORES)), *entries]


def _entry(number: int, suggestion: Suggestion) -> Text:
    step = suggestion.step
    lines: list[Text] = [[Span(f"{number} ", "typed"), strong(step["derive"]), f": {step['description']}"]]
    lines.append(Span(step["as"], "code"))
    if "replaces" in step:
        lines.append(soft(f"retires {listing(step['replaces'], 4)}"))
    return joined([*lines, *by_class_view(suggestion.task, step["derive"]).items, _score(suggestion)], BREAK)


def _score(suggestion: Suggestion) -> Text:
    before, after = suggestion.score_before, suggestion.score
    if not (before and after):
        return "Too few cases to cross-validate."
    error = f"Mean error {before.error:.3f} → {after.error:.3f}"
    accuracy = f"accuracy {before.accuracy:.3f} → {after.accuracy:.3f}"
    return [f"{error}, {accuracy}: ", verdict_text(suggestion.verdict), "."]
