"""Figures and rules as a report words them."""

from collections.abc import Mapping, Sequence

from abml.data.attributes import Attribute
from abml.evaluate.intervals import Estimate
from abml.report.blocks import Span, Text, joined
from abml.rules.arithmetic import exact
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.rules.wording import conclusion_words
from abml.study.state import State
from abml.study.wording import class_words

NONE = "–"


def percent(share: float) -> str:
    """Never 0% or 100% by rounding alone."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-9 < share < 1 - 1e-9 else text


def decimal(number: float) -> str:
    """Never a perfect 0 or 1 by rounding alone."""
    text = f"{number:.2f}"
    return {"0.00": "<0.01", "1.00": ">0.99"}.get(text, text) if 1e-9 < number < 1 - 1e-9 else text


def count(number: float) -> str:
    """A mean over repeats need not be whole."""
    return f"{number:,.1f}".removesuffix(".0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def of_class(number: str, name: str, state: State) -> str:
    """So many cases of a class."""
    words = class_words(state, name)
    return f"{number} {name}" if words == name else f"{number} with {words}"


def base_rate(rule: Rule, model: Model, state: State) -> str:
    """What the share right among a rule's learning cases has to beat."""
    return f"against {percent(model.supports(rule)[state.task.labels].mean())} of all"


def signed(weight: float) -> str:
    return f"{'−' if weight < 0 else '+'}{exact(abs(weight))}"


def firmness(rule: Rule) -> str:
    return "a law" if rule.is_law else "decisive"


def interval(estimate: Estimate, as_share: bool = False) -> str:
    return (
        f"{estimate.low * 100:.0f}–{estimate.high:.0%}"
        if as_share
        else f"{estimate.low:.2f}–{estimate.high:.2f}"
    )


def figure(estimate: Estimate | None, as_share: bool = False, strong: bool = False) -> Text:
    if estimate is None:
        return NONE
    value = percent(estimate.value) if as_share else decimal(estimate.value)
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
    rounded = (round(number * scale, places) for number in estimate)
    value, low, high = (f"{number:+.{places}f}".replace("-", "−") if number else "0" for number in rounded)
    return [value, " ", Span(f"({low} to {high})", "soft")]


def sentence(rule: Rule, attributes: Mapping[str, Attribute], state: State) -> Text:
    """A rule is evidence, not a verdict, so it only points. What the learner added to an argument is set apart."""
    parts = [Span(c.words(attributes), "added" if c in rule.added else "strong") for c in rule.conditions]
    verb = "the answer is" if rule.exception else "that speaks against" if rule.against else "that points to"
    outcome = f"{verb} {class_words(state, rule.conclusion)}."
    return ["If ", *joined(parts, " and "), f", {outcome}"] if parts else f"Whatever the findings, {outcome}"


def rule_groups(model: Model, state: State) -> dict[str, list[int]]:
    """The rules' positions, under a title for each conclusion and one for the exceptions."""
    groups: dict[str, list[int]] = {}
    for position, rule in enumerate(model.rules):
        side = "against" if rule.against else "for"
        title = f"Rules {side} {class_words(state, conclusion_words(rule.conclusion, model.outcomes))}"
        groups.setdefault("Exceptions, which overrule the rest" if rule.exception else title, []).append(
            position
        )
    return groups
