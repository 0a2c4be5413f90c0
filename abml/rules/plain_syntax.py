"""Reading a reason that compares one attribute with one value, or names it alone."""

import re
from collections.abc import Mapping

from abml.data.attributes import Attribute, find, find_value, match
from abml.data.quantities import as_quantity, unit_key
from abml.data.quoting import COMPARISON, QUOTED_NAME, QUOTED_VALUE, comparison, unquote
from abml.errors import AbmlError
from abml.rules.condition import Comparison, Missing, Reason, Tendency

NAME = rf"(?P<name>{QUOTED_NAME}|[^`=<>≤≥≠]+?)"
FORMS = "write name = value, name > 3, name in (a, b), name is high, name is low or name is missing"

_COMPARED = re.compile(rf"{NAME} ?(?P<operator>{COMPARISON}) ?(?P<value>.*)", re.S)
_WORDED = re.compile(rf"{NAME} is (?P<negation>not )?(?P<value>.+)", re.S | re.I)


def parse_plain(text: str, attributes: Mapping[str, Attribute]) -> Reason | str:
    """A reason, or the attribute that a bare name stands for."""
    compared, worded = _COMPARED.fullmatch(text), _WORDED.fullmatch(text)
    # A column may be called `x=False`; where `x` is a column too, the comparison wins.
    whole = match(text, attributes)
    if whole is not None and not (compared and match(compared["name"], attributes)):
        return attributes[whole].name
    if compared:
        attribute = named(compared["name"], attributes)
        return compare(attribute, comparison(compared["operator"]), compared["value"])
    if not worded:
        return named(text, attributes).name
    attribute, word = named(worded["name"], attributes), worded["value"].lower()
    if worded["negation"] or word not in ("high", "low", "missing"):
        return compare(attribute, "!=" if worded["negation"] else "=", worded["value"])
    if word == "missing":
        return Missing(attribute.name)
    if match(word, attribute.values):  # the attribute has its own idea of high and low
        operator = ">=" if word == "high" else "<="
        return compare(attribute, "=" if attribute.kind == "category" else operator, word)
    if attribute.kind == "category":
        raise _unordered(attribute)
    return Tendency(attribute.name, f"is {word}")


def named(text: str, attributes: Mapping[str, Attribute]) -> Attribute:
    quoted = re.fullmatch(QUOTED_NAME, text) or (re.fullmatch(QUOTED_VALUE, text) and text not in attributes)
    return attributes[find(unquote(text) if quoted else text, attributes, "attribute")]


def compare(attribute: Attribute, operator: str, text: str) -> Comparison:
    if not text:
        raise AbmlError(f"nothing follows `{attribute.name} {operator}`", "add a value")
    value = unquote(text) if re.fullmatch(QUOTED_VALUE, text) else text
    if attribute.kind == "number":
        quantity = as_quantity(value.replace("−", "-").replace("–", "-"))
        units = {unit_key(unit) for unit in ("", attribute.unit, attribute.suffix)}
        if quantity is None or quantity.bound or unit_key(quantity.unit) not in units:
            fix = "write decimals with a point" if re.fullmatch(r"-?\d+,\d+", value) else FORMS
            raise AbmlError(f"{attribute.name} is a number, but `{value}` is not", fix)
        return Comparison(attribute.name, operator, quantity.number)
    if attribute.kind == "category" and operator not in ("=", "!="):
        raise _unordered(attribute)
    return Comparison(attribute.name, operator, find_value(value, attribute))


def _unordered(attribute: Attribute) -> AbmlError:
    fix = "use = or !=, or give it `kind: ordinal` and its `values` in order"
    return AbmlError(f"the values of {attribute.name} have no order", fix)
