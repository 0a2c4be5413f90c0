"""Figures and rules as a report words them."""

from collections.abc import Mapping, Sequence

from abml.data.attributes import Attribute
from abml.evaluate.intervals import Estimate
from abml.report.blocks import Span, Text, joined
from abml.rules.rule import Rule
from abml.rules.wording import reason_words

NONE = "–"


def percent(share: float) -> str:
    """Never 0% or 100% by rounding alone."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-9 < share < 1 - 1e-9 else text


def count(number: float) -> str:
    """A mean over repeats need not be whole."""
    return f"{number:,.1f}".removesuffix(".0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def interval(estimate: Estimate, as_share: bool = False) -> str:
    return (
        f"{estimate.low * 100:.0f}–{estimate.high:.0%}"
        if as_share
        else f"{estimate.low:.2f}–{estimate.high:.2f}"
    )


def figure(estimate: Estimate | None, as_share: bool = False, strong: bool = False) -> Text:
    if estimate is None:
        return NONE
    value = percent(estimate.value) if as_share else f"{estimate.value:.2f}"
    return [
        Span(value, "strong" if strong else "plain"),
        " ",
        Span(f"({interval(estimate, as_share)})", "soft"),
    ]


def difference(estimate: Estimate | None, as_share: bool = False) -> Text:
    """A difference of shares is in percentage points."""
    if estimate is None:
        return NONE
    scale, places = (100, 0) if as_share else (1, 2)
    value, low, high = (f"{round(number * scale, places) + 0.0:+.{places}f}" for number in estimate)
    return [value, " ", Span(f"({low} to {high})", "soft")]


def premise(rule: Rule, attributes: Mapping[str, Attribute]) -> Text:
    """`If this and that`, with the conditions that the learner added to an argument set apart."""
    parts = [
        Span(reason_words(c, attributes), "added" if c in rule.added else "strong") for c in rule.conditions
    ]
    return ["If ", *joined(parts, " and ")] if parts else "Always"


def sentence(rule: Rule, attributes: Mapping[str, Attribute]) -> Text:
    return [premise(rule, attributes), f", then {rule.conclusion}."]
