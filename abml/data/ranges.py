"""The range of a number in learning, and which new values lie far outside it."""

import math
from dataclasses import replace

import numpy as np

from abml.data.attributes import Attribute
from abml.data.missing_codes import CODES

Range = tuple[float, float]


def ends(numbers: np.ndarray) -> Range:
    """The lowest and highest known value; NaN where there is none."""
    return float(np.fmin.reduce(numbers, initial=np.nan)), float(np.fmax.reduce(numbers, initial=np.nan))


def with_range(attribute: Attribute, column: np.ndarray) -> Attribute:
    """A number's range, rounded outwards so that neither end is a patient's value."""
    low, high = ends(column)
    if attribute.kind != "number" or not 0 < high - low < 1e300:
        return attribute
    step = _round_step((high - low) / 8)
    # A positive end keeps its order of magnitude, which is what tells one unit from another.
    low_step = min(step, _round_step(low * 0.999)) if low > 0 else step
    rounded = ((math.ceil(low / low_step - 1e-9) - 1) * low_step, (math.floor(high / step + 1e-9) + 1) * step)
    return replace(attribute, range=(float(f"{rounded[0]:.15g}"), float(f"{rounded[1]:.15g}")))


def _round_step(most: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(most, 1e-300)))
    return next(power * factor for factor in (5, 2, 1) if power * factor <= most or factor == 1)


def is_flag(learned: Range) -> bool:
    """Whether the values ran from 0 to 1, which leaves no room beyond."""
    return learned == (-0.1, 1.1)


def outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    return (numbers < learned[0]) | (numbers > learned[1])


def far_outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    """Beyond the range by more than its width or, below a positive range, by more than the ratio of its ends."""
    low, high = learned
    far = outside(numbers, learned if is_flag(learned) else (2 * low - high, 2 * high - low))
    return far | ((numbers > 0) & (numbers < low * (low / high))) if low > 0 else far


def coded_outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    """Such as -99 or 999, where learning saw nothing of the kind."""
    found = outside(numbers, learned)
    found[found] = np.isin(numbers[found], [-1, *CODES])
    return found


def on_another_scale(numbers: np.ndarray, learned: Range) -> np.ndarray:
    """The cells that show a column as a whole to be in another unit or coding; none where only a few stand out."""
    (low, high), known = learned, ~np.isnan(numbers)
    beyond = outside(numbers, learned)
    # Extreme patients lie far out too, but not by a factor of two.
    far = far_outside(numbers, learned) & ((numbers > 2 * high) | (numbers < low / 2))
    if beyond.sum() >= (2 if is_flag(learned) else max(10, 0.8 * known.sum())):
        return beyond
    if far.sum() >= max(2, known.sum() / 2):
        return far
    are_shares = 50 < high < 130 and np.count_nonzero(numbers[known] % 1) >= 5 and ends(numbers)[1] <= 1
    return known & are_shares
