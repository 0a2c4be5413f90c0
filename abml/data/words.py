"""Attributes and their values as a clinician would say them."""

import math
from collections.abc import Iterable, Mapping

from abml.data.attributes import Attribute, number_text
from abml.data.cases import Cases
from abml.errors import listing

_YES_OR_NO = {"true": "yes", "yes": "yes", "false": "no", "no": "no"}


def attribute_words(name: str, attributes: Mapping[str, Attribute]) -> str:
    """Its description, or else its name; both where two attributes share a description."""
    description = " ".join(attributes[name].description.split()).rstrip(".")
    if not description:
        return name.replace("_", " ")
    shared = sum(other.description == attributes[name].description for other in attributes.values()) > 1
    return f"{description} ({name})" if shared else description


def value_words(value: float | str, attribute: Attribute) -> str:
    if isinstance(value, str):
        return _YES_OR_NO.get(value.casefold(), value) if is_yes_or_no(attribute) else value
    return f"{number_text(value)} {attribute.unit}".strip()


def findings_words(case: Cases, names: Iterable[str]) -> list[str]:
    """Some of one case's values."""
    words = []
    for name in names:
        attribute, cell = case.attributes[name], float(case.columns[name][0])
        value = "unknown" if math.isnan(cell) else attribute.value(cell)
        words.append(f"{attribute_words(name, case.attributes)}: {value_words(value, attribute)}")
    return words


def values_of(names: Iterable[str], cases: Cases, row: int) -> str:
    """One case's values, as in `age = 70, gait = unknown`."""
    return listing((f"{name} = {cases.show(name, row)}" for name in dict.fromkeys(names)), 12)


def is_yes_or_no(attribute: Attribute) -> bool:
    return bool(attribute.values) and all(value.casefold() in _YES_OR_NO for value in attribute.values)
