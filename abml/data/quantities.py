"""Numbers as laboratories write them: `>100`, `5 mg`, `83%`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.data.attributes import as_number
from abml.data.quoting import comparison

_QUANTITY = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])? ?(?P<currency>[$€£]?) ?(?P<number>[+-]?(?:\d+\.?\d*|\.\d+))"
    r" ?(?P<unit>(?:[^\W\d_]|[%‰°/$€£])[^\s()]{0,14})?"
)
_GRADE = re.compile(r"\d[a-d]|\d+(st|nd|rd|th)|\d+/\d.*", re.I)


class Quantity(NamedTuple):
    number: float
    bound: str = ""  # `<` or `>` where the value lies beyond what could be measured
    unit: str = ""


def as_quantity(text: str) -> Quantity | None:
    if (number := as_number(text)) is not None:
        return Quantity(number)
    found = _QUANTITY.fullmatch(text)
    if not found or _GRADE.fullmatch(text) or (number := as_number(found["number"])) is None:
        return None
    bound = comparison(found["bound"] or "").removesuffix("=")
    return Quantity(number, bound, found["currency"] + (found["unit"] or ""))


def unit_key(unit: str) -> str:
    """The same for `mg/dL` and `mg/dl`, and for `year` and `years`."""
    key = unit.casefold().rstrip(".")
    return key.removesuffix("s") if len(key) > 3 else key


def read_quantities(texts: Sequence[str], counts: np.ndarray) -> tuple[list[float | None], str]:
    """Each of a column's texts as a number if it is one, and the column's one unit. A bound counts as its number."""
    found = [as_quantity(text) for text in texts]
    units = [quantity.unit if quantity else "" for quantity in found]
    # In a few cells, letters after a number are a slip of the keys or another unit, as `8 months` among years.
    is_usual = counts[[bool(unit) for unit in units]].sum() * 2 >= counts.sum()
    has_unit = is_usual and len({unit_key(unit) for unit in units if unit}) == 1
    found = [quantity if quantity and (has_unit or not quantity.unit) else None for quantity in found]
    if _are_bands([quantity for quantity in found if quantity]):
        return list(map(as_number, texts)), ""
    return [quantity and quantity.number for quantity in found], max(units, key=len) if has_unit else ""


def _are_bands(quantities: Sequence[Quantity]) -> bool:
    """`<50` and `>=50` name two classes of values, and are no measurements of 50."""
    below, above = ({q.number for q in quantities if q.bound == side} for side in "<>")
    return all(quantity.bound for quantity in quantities) or (bool(below & above) and len(quantities) <= 5)
