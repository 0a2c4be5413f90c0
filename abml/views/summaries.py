"""A cohort's attributes in words."""

from collections.abc import Mapping

from abml.data.attributes import Attribute, number_text
from abml.data.summary import FEWEST, Summary
from abml.data.words import attribute_words, value_words
from abml.views.numbers import NONE, percent

_MOST_VALUES = 4


def attribute_title(attribute: Attribute, attributes: Mapping[str, Attribute]) -> str:
    return attribute_words(attribute.name, attributes) + (f" ({attribute.unit})" if attribute.unit else "")


def summary_words(attribute: Attribute, summary: Summary) -> str:
    """A mean (SD), or the commonest values with their shares of the known cases."""
    if summary.mean is not None and summary.sd is not None:
        return f"{number_text(summary.mean)} ({number_text(summary.sd)})"
    if summary.known < FEWEST:
        return NONE
    if attribute.kind == "number":
        return "too few differ"
    counts = summary.counts
    common = sorted(counts, key=lambda value: -counts[value])[:_MOST_VALUES]
    if not common:
        return "no common value"
    parts = [
        f"{value_words(v, attribute)} {percent(counts[v] / summary.known)}" for v in counts if v in common
    ]
    rest = summary.known - sum(counts[value] for value in common)
    return ", ".join([*parts, f"other {percent(rest / summary.known)}"] if rest else parts)
