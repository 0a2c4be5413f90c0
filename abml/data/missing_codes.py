"""What people write in place of a value that they do not have."""

import re
from collections.abc import Sequence

import numpy as np

from abml.data.attributes import as_number, number_text

_NINES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999, 99999999)
_OTHER_REASONS = (777, 888, 997, 998, 7777, 8888, 9997, 9998)  # refused, not asked, does not know
CODES = frozenset({*_NINES, *_OTHER_REASONS, *(-c for c in (9, 77, 88, 97, 98, *_NINES, *_OTHER_REASONS))})
_DOUBTFUL_CODES = frozenset({-1, -7, -8, 9, 77, 88, 97, 98})  # often true values, so they must also be common
_LEAST_CASES, _LEAST_SHARE = 3, 0.02

_DOTS = re.compile(r"\.+|\.[a-z_]|\?+|…|<NA>|NaT")  # as SAS, Stata and pandas write a gap
_DASHES = re.compile(r"[-–—_*/]+")
_ABSENCE = re.compile(
    r"n[./]? ?[adkr]\.?|unk|unknown|missing|pending|not (done|known|measured|available|recorded|applicable)",
    re.I,
)


def means_unknown(text: str) -> bool:
    """Whether the text says so, where a number or another value was expected."""
    return any(pattern.fullmatch(text) for pattern in (_DOTS, _DASHES, _ABSENCE))


def placeholders(texts: Sequence[str]) -> list[str]:
    """Those of a column's texts that stand for a gap. Among categories, `unknown` or `-` may well be one."""
    gaps = [text for text in texts if not text[-1].isdigit() and means_unknown(text)]
    if not gaps:
        return []
    others = [text for text in texts if text not in gaps]
    if len(others) > 1 and all(as_number(text) is not None for text in others):
        return gaps
    is_a_sign = len(others) < 2 or any("+" in text for text in others)
    return [text for text in gaps if _DOTS.fullmatch(text) or (_DASHES.fullmatch(text) and not is_a_sign)]


def coded_categories(texts: Sequence[str]) -> list[str]:
    """Codes such as 999 among a column's categories."""
    numbers = {text: number for text in texts if (number := as_number(text)) is not None}
    codes = [text for text, number in numbers.items() if number in CODES]
    others = np.array([number for number in numbers.values() if number not in CODES])
    if len(texts) - len(codes) < 2:
        return []
    return [text for text in codes if not len(others) or _gap(numbers[text], others) > np.ptp(others)]


def coded_numbers(numbers: np.ndarray, ends: tuple[float, float]) -> list[str]:
    """The usual codes that stand apart from a column's measurements, whose lowest and highest are `ends`."""
    usual = CODES | _DOUBTFUL_CODES
    if usual.isdisjoint(ends):
        return []
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    others = values[~np.isin(values, list(usual))]
    if len(others) < 2:
        return []
    widest_step, least = np.diff(others).max(), max(_LEAST_CASES, _LEAST_SHARE * counts.sum())
    codes = []
    for at in np.flatnonzero((values < others[0]) | (values > others[-1])).tolist():
        value, is_common = values[at], counts[at] >= least
        is_far = _gap(value, others) > np.ptp(others)
        is_apart = _gap(value, others) > 2 * widest_step
        is_impossible = value < 0 <= others[0] and is_apart
        if value in CODES:
            is_code = is_far or is_impossible or (is_common and is_apart)
        else:
            is_code = is_common and (is_far or is_impossible)
        codes += [number_text(value)] if is_code else []
    return codes


def _gap(value: float, others: np.ndarray) -> float:
    return max(others.min() - value, value - others.max())
