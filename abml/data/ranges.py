"""The range of a number in learning, and which new values lie far outside it."""

import math
from dataclasses import replace

import numpy as np

from abml.data.attributes import Attribute
from abml.data.missing_codes import CODES

Range = tuple[float, float]
_SURE_CODES = [-1, *(code for code in CODES if code < 0 or code > 100)]


def ends(numbers: np.ndarray) -> Range:
    """The lowest and highest known value; NaN where there is none."""
    return float(np.fmin.reduce(numbers, initial=np.nan)), float(np.fmax.reduce(numbers, initial=np.nan))


def with_range(attribute: Attribute, column: np.ndarray) -> Attribute:
    """A number's range, rounded outwards so that neither end is a patient's value."""
    low, high = ends(column)
    if attribute.kind != "number" or not 0 < high - low < 1e300:
        return attribute
    step = _power_below((high - low) / 2)
    # A positive end keeps its order of magnitude, which is what tells one unit from another.
    low_step = min(step, _power_below(low * 0.999)) if low > 0 else step
    rounded = ((math.ceil(low / low_step - 1e-9) - 1) * low_step, (math.floor(high / step + 1e-9) + 1) * step)
    return replace(attribute, range=(float(f"{rounded[0]:.15g}"), float(f"{rounded[1]:.15g}")))


def _power_below(number: float) -> float:
    return 10.0 ** math.floor(math.log10(max(number, 1e-300)))


def outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    return (numbers < learned[0]) | (numbers > learned[1])


def far_outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    """Beyond the range by more than its width or, below a positive range, by more than the ratio of its ends."""
    low, high = learned
    far = outside(numbers, (2 * low - high, 2 * high - low))
    return far | ((numbers > 0) & (numbers < low * (low / high))) if low > 0 else far


def coded_outside(numbers: np.ndarray, learned: Range) -> np.ndarray:
    """Such as -99 or 999, where learning saw nothing of the kind."""
    found = outside(numbers, learned)
    found[found] = np.isin(numbers[found], _SURE_CODES)
    return found
