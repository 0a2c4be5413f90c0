"""Reading reasons and conditions from text. Whatever they print as parses back."""

import re
from collections.abc import Mapping

from abml.data.attributes import Attribute, find, find_value, match
from abml.data.cases import Cases
from abml.data.quantities import as_quantity, unit_key
from abml.data.quoting import COMPARISON, QUOTED_NAME, QUOTED_VALUE, comparison, quote_name, unquote
from abml.errors import AbmlError
from abml.rules.argument import check_reason, own_value
from abml.rules.condition import IN, NOT_IN, Comparison, Condition, Missing, OneOf, Reason, Tendency

MAX_REASON_LENGTH = 5000

_NAME = rf"(?P<name>{QUOTED_NAME}|[^`=<>≤≥≠]+?)"
_COMPARED = re.compile(rf"{_NAME} ?(?P<operator>{COMPARISON}) ?(?P<value>.*)", re.S)
_WORDED = re.compile(rf"{_NAME} is (?P<negation>not )?(?P<value>.+)", re.S | re.I)
_QUOTED = re.compile(rf"{QUOTED_NAME}|(?<!\w)(?:{QUOTED_VALUE})")
_LISTED = re.compile(rf"{_NAME} (?:is )?(?P<negation>not )?in ?\((?P<values>.*)\)", re.S | re.I)
_LIST = re.compile(r"\sin\s*\([^()]*\)", re.I)
_FORMS = "write name = value, name > 3, name in (a, b), name is high, name is low or name is missing"


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """Split on a regular expression, but never inside a quoted name or value, or a list of values."""
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)
    masked = _LIST.sub(lambda listed: "x" * len(listed[0]), masked)
    parts, start = [], 0
    for cut in re.finditer(separator, masked, re.I):
        parts.append(text[start : cut.start()].strip())
        start = cut.end()
    return [*parts, text[start:].strip()]


def split_reasons(text: str, attributes: Mapping[str, Attribute]) -> list[str]:
    """`a = 1, b is high` as two reasons, unless the text is one reason whose name or value has a comma."""
    try:
        _parse(text, attributes)
    except AbmlError:
        if len(text) > MAX_REASON_LENGTH:
            raise
        return [part for part in split_outside_quotes(text, r"(?<!\d),|,(?!\d)|;|\sand\s") if part] or [text]
    return [text]


def parse_reason(text: str, cases: Cases, row: int) -> Reason:
    """A reason about one case, which must be true of it."""
    parsed = _parse(text, cases.attributes)
    reason = own_value(parsed, cases, row) if isinstance(parsed, str) else parsed
    check_reason(reason, cases, row)
    return reason


def parse_open_reason(text: str, attributes: Mapping[str, Attribute]) -> Reason:
    """A reason that needs no case to give it meaning."""
    parsed = _parse(text, attributes)
    if isinstance(parsed, str):
        raise AbmlError(f"`{text}` compares nothing", _FORMS)
    return parsed


def parse_condition(text: str, attributes: Mapping[str, Attribute]) -> Condition:
    parsed = parse_open_reason(text, attributes)
    if not isinstance(parsed, Condition):
        raise AbmlError(f"`{text}` has no threshold", f"compare it, as in {quote_name(parsed.attribute)} > 3")
    return parsed


def _parse(text: str, attributes: Mapping[str, Attribute]) -> Reason | str:
    """A reason, or the attribute that a bare name stands for."""
    if len(text) > MAX_REASON_LENGTH:
        raise AbmlError(f"a reason may have at most {MAX_REASON_LENGTH} characters")
    text = " ".join(part for part in split_outside_quotes(text, r"\s+") if part)
    if not text:
        raise AbmlError("a reason is empty", _FORMS)
    compared, worded = _COMPARED.fullmatch(text), _WORDED.fullmatch(text)
    # A column may be called `x=False`; where `x` is a column too, the comparison wins.
    whole = match(text, attributes)
    if whole is not None and not (compared and match(compared["name"], attributes)):
        return whole
    if (listed := _LISTED.fullmatch(text)) and not _WORDED.fullmatch(listed["name"]):
        return _one_of(attributes[_name(listed["name"], attributes)], listed)
    if compared:
        attribute = attributes[_name(compared["name"], attributes)]
        return _condition(attribute, comparison(compared["operator"]), compared["value"])
    if not worded:
        return _name(text, attributes)
    attribute, word = attributes[_name(worded["name"], attributes)], worded["value"].lower()
    if worded["negation"] or word not in ("high", "low", "missing"):
        return _condition(attribute, "!=" if worded["negation"] else "=", worded["value"])
    if word == "missing":
        return Missing(attribute.name)
    if match(word, attribute.values):  # the attribute has its own idea of high and low
        operator = ">=" if word == "high" else "<="
        return _condition(attribute, "=" if attribute.kind == "category" else operator, word)
    if attribute.kind == "category":
        raise _unordered(attribute)
    return Tendency(attribute.name, f"is {word}")


def _name(text: str, attributes: Mapping[str, Attribute]) -> str:
    quoted = re.fullmatch(QUOTED_NAME, text) or (re.fullmatch(QUOTED_VALUE, text) and text not in attributes)
    return find(unquote(text) if quoted else text, attributes, "attribute")


def _one_of(attribute: Attribute, listed: re.Match[str]) -> OneOf:
    texts = [text for text in split_outside_quotes(listed["values"], "[,;]") if text]
    if not texts:
        raise AbmlError(f"no value is listed for {attribute.name}", "write them as in (a, b)")
    values = dict.fromkeys(_condition(attribute, "=", text).value for text in texts)
    return OneOf(attribute.name, NOT_IN if listed["negation"] else IN, tuple(values))


def _condition(attribute: Attribute, operator: str, text: str) -> Comparison:
    if not text:
        raise AbmlError(f"nothing follows `{attribute.name} {operator}`", "add a value")
    value = unquote(text) if re.fullmatch(QUOTED_VALUE, text) else text
    if attribute.kind == "number":
        quantity = as_quantity(value.replace("−", "-").replace("–", "-"))
        units = {unit_key(unit) for unit in ("", attribute.unit, attribute.suffix)}
        if quantity is None or quantity.bound or unit_key(quantity.unit) not in units:
            fix = "write decimals with a point" if re.fullmatch(r"-?\d+,\d+", value) else _FORMS
            raise AbmlError(f"{attribute.name} is a number, but `{value}` is not", fix)
        return Comparison(attribute.name, operator, quantity.number)
    if attribute.kind == "category" and operator not in ("=", "!="):
        raise _unordered(attribute)
    return Comparison(attribute.name, operator, find_value(value, attribute))


def _unordered(attribute: Attribute) -> AbmlError:
    fix = "use = or !=, or give it `kind: ordinal` and its `values` in order"
    return AbmlError(f"the values of {attribute.name} have no order", fix)
