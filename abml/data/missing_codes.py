"""What people write in place of a value that they do not have."""

import re
from collections.abc import Sequence

import numpy as np

from abml.data.attributes import as_number, number_text
from abml.data.spellings import answers_of

_LONG_CODES = (555, 666, 777, 888, *range(990, 1000), 999.9, 7777, 8888, *range(9990, 10000), 99999, 999999)
CODES = frozenset({*_LONG_CODES, *(-code for code in (9, 77, 88, 97, 98, 99, 99.9, *_LONG_CODES))})
_SHORT_CODES = frozenset({*range(-8, 0), 7, 8, 9, 77, 88, 97, 98, 99, 99.9})  # often true values
_USUAL = CODES | _SHORT_CODES
_LEAST_CASES, _LEAST_SHARE = 3, 0.02

# As SAS, Stata, pandas and REDCap write a gap.
_MARKS = re.compile(r"\.+|\.[a-z_]|\?+|…|<NA>|NaT|UNK|NASK|ASKU|NAVU?|MSK")
_WORDS = re.compile(
    r"[-–—_*/]+|n[./]? ?[adikr]\.?|unk|unknown|missing|pending|not (done|known|measured|available|recorded)",
    re.I,
)
# For the exports, which have no patterns: the usual texts that these two match, in any letter case.
USUAL_GAPS = (
    *(
        ".",
        "-",
        "--",
        "–",
        "—",
        "?",
        "??",
        "na",
        "n/a",
        "n.a.",
        "nd",
        "n/d",
        "ni",
        "nk",
        "nr",
        "unk",
        "unknown",
    ),
    *("missing", "pending", "not done", "not known", "not measured", "not available", "not recorded"),
)


def means_unknown(text: str) -> bool:
    """Whether the text says so, where a number or another value was expected."""
    return bool(_MARKS.fullmatch(text) or _WORDS.fullmatch(text))


def placeholders(texts: Sequence[str]) -> list[str]:
    """Those of a column's texts that stand for a gap. Among most categories, `unknown` or `-` may be one of them."""
    if not (gaps := [text for text in texts if not text[-1].isdigit() and means_unknown(text)]):
        return []
    others = [text for text in texts if text not in gaps]
    if len(others) > 1 and (all(as_number(text) is not None for text in others) or answers_of(others)):
        return gaps
    marks = [text for text in gaps if _MARKS.fullmatch(text)]
    return [*marks, "NI"] if marks and "NI" in gaps else marks


def coded_categories(texts: Sequence[str]) -> list[str]:
    """Codes such as 999 among a column's categories."""
    numbers = {text: number for text in texts if (number := as_number(text)) is not None}
    codes = [text for text, number in numbers.items() if number in CODES or number == 99]
    highest = max((abs(number) for text, number in numbers.items() if text not in codes), default=0)
    return [code for code in codes if abs(numbers[code]) > 2 * highest and len(texts) - len(codes) > 1]


def coded_numbers(numbers: np.ndarray, ends: tuple[float, float]) -> list[str]:
    """The usual codes that stand apart from a column's measurements, whose lowest and highest are `ends`."""
    if _USUAL.isdisjoint(ends):
        return []
    known = numbers[~np.isnan(numbers)]
    values, found = np.unique(known), list[str]()
    first = next((at for at in range(len(values)) if values[at] not in _USUAL), len(values))
    last = next((at for at in range(len(values) - 1, first, -1) if values[at] not in _USUAL), None)
    if last is None:
        return []
    least = max(_LEAST_CASES, _LEAST_SHARE * len(known))
    span, step = values[last] - values[first], (values[first + 1 : last + 1] - values[first:last]).max()
    # Outwards from the measurements: the first value that stands apart is a code, and so are all beyond it.
    for outer in (values[first::-1], values[last:]):
        for at in range(1, len(outer)):
            value, before = outer[at], outer[at - 1]
            is_far, is_apart = abs(value - before) > span, abs(value - before) > 2 * step
            is_far |= is_apart and value < 0 <= before  # no measurement here is negative
            if not (is_far or is_apart):
                continue
            is_common = np.count_nonzero(known >= value if value > before else known <= value) >= least
            if value in CODES:
                is_code = is_far or (is_apart and is_common)
            else:  # on a short scale, 8 and 9 need only a gap before them
                is_code = (is_far and (is_common or value == 99)) or (is_apart and is_common and ends[1] == 9)
            if is_code:
                found += map(number_text, outer[at:])
                break
    return found
