"""Figures in words."""

from collections.abc import Sequence

from abml.evaluate.intervals import Estimate
from abml.rules.arithmetic import exact
from abml.views.blocks import Text, soft, strong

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


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def signed(weight: float) -> str:
    return f"{'−' if weight < 0 else '+'}{exact(abs(weight))}"


def whole(points: int, plus: bool = False) -> str:
    return f"{'−' if points < 0 else '+' if plus and points else ''}{abs(points)}"


def interval(estimate: Estimate, as_share: bool = False) -> str:
    low, high = estimate.low, estimate.high
    return f"{low * 100:.0f}–{high:.0%}" if as_share else f"{low:.2f}–{high:.2f}"


def figure(estimate: Estimate | None, as_share: bool = False, stressed: bool = False) -> Text:
    if estimate is None:
        return NONE
    value = percent(estimate.value) if as_share else decimal(estimate.value)
    return [strong(value) if stressed else value, " ", soft(f"({interval(estimate, as_share)})")]


def difference(estimate: Estimate | None, as_share: bool = False) -> Text:
    """A difference of shares is in percentage points."""
    if estimate is None:
        return NONE
    scale, places = (100, 0) if as_share else (1, 2)
    rounded = (round(number * scale, places) for number in estimate)
    value, low, high = (f"{number:+.{places}f}".replace("-", "−") if number else "0" for number in rounded)
    return [value, " ", soft(f"({low} to {high})")]


def unbounded(estimate: Estimate | None) -> Text:
    """A ratio or a coefficient, which may be negative or infinite."""
    if estimate is None:
        return NONE
    rounded = (f"{round(number, 2) + 0.0:.{2 if abs(number) < 10 else 0}f}" for number in estimate)
    value, low, high = (text.replace("-", "−").replace("inf", "∞") for text in rounded)
    return [value, " ", soft(f"({low} to {high})")]
