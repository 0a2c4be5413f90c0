"""Categories whose order anyone can see: stages, grades and ranges."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.data.attributes import text_key
from abml.data.cases import Cases, positions

_WORD_SCALES = (
    "none|absent|no|normal, minimal|trace|slight, mild, moderate, marked, severe, very severe",
    "very low, low, medium|intermediate|moderate|normal|middle, high, very high",
    "never, rarely|seldom, sometimes|occasionally, often|frequently, always",
    "very poor, poor, fair, good, very good, excellent",
    "small, medium, large",
    "neg|negative|nil|none|absent|-|0, trace|tr|±|+-|+/-|(+), 1+|+|+1, 2+|++|+2, 3+|+++|+3, 4+|++++|+4",
)
_RANKS = [
    {word: rank for rank, words in enumerate(scale.split(", ")) for word in words.split("|")}
    for scale in _WORD_SCALES
]
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi")
_STAGE = re.compile(rf"(?:stage |grade |class )?({'|'.join(_ROMAN)}) ?([abc]?)")
_GRADE = re.compile(r"([cp]?[tnm]|g|stage |grade )([0-5])([a-d]?)")
_RANGE = re.compile(r"(\d+(?:\.\d+)?) ?(?:[-–] ?(\d+(?:\.\d+)?)|\+)")
_BELOW, _ABOVE = re.compile(r"^(?:<=?|≤) ?"), re.compile(r"^(?:>=?|≥) ?(.*)")


def with_evident_scales(cases: Cases) -> Cases:
    """The categories that have an evident order become ordinals."""
    for name, attribute in cases.attributes.items():
        if attribute.kind == "category" and (order := evident_order(attribute.values)):
            reordered = np.array([*map(order.index, attribute.values), np.nan])
            column = reordered[positions(cases.columns[name])]
            cases = cases.with_column(replace(attribute, kind="ordinal", values=order), column)
    return cases


def evident_order(values: Sequence[str]) -> tuple[str, ...] | None:
    """The values from lowest to highest, if there are three or more and all belong to one scale."""
    keys = [text_key(value) for value in values]
    ranks = _ranks(keys) if len(keys) >= 3 else None
    if ranks is None or len(set(ranks)) < len(ranks):
        return None
    return tuple(value for _, value in sorted(zip(ranks, values, strict=True)))


def _ranks(keys: list[str]) -> list[tuple[float, str]] | None:
    for scale in _RANKS:
        if all(key in scale for key in keys):
            return [(scale[key], "") for key in keys]
    if stages := _all_matched(_STAGE, keys):
        return [(_ROMAN.index(stage[1]), stage[2]) for stage in stages]
    if (grades := _all_matched(_GRADE, keys)) and len({grade[1] for grade in grades}) == 1:
        return [(int(grade[2]), grade[3]) for grade in grades]
    if ranges := _all_matched(_RANGE, [_ABOVE.sub(r"\1+", _BELOW.sub("0-", key)) for key in keys]):
        rising = sorted(ranges, key=lambda found: float(found[1]))
        ends = [float(end) for found in rising for end in (found[1], found[2] or "inf")]
        return [(float(found[1]), "") for found in ranges] if ends == sorted(ends) else None
    return None


def _all_matched(pattern: re.Pattern[str], keys: list[str]) -> list[re.Match[str]]:
    found = [match for key in keys if (match := pattern.fullmatch(key))]
    return found if len(found) == len(keys) else []
