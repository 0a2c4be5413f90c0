"""Reading reasons and conditions from text. Whatever they print as parses back."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from abml.data.attributes import Attribute, match
from abml.data.brackets import inside_brackets, masked, unclosed, without_quoted
from abml.data.cases import Cases
from abml.data.patterns import find_all, is_pattern
from abml.data.quoting import quote_name
from abml.data.sides import pairs_by_name
from abml.data.spellings import answers_of
from abml.errors import AbmlError, UnknownName, did_you_mean
from abml.rules.argument import check_reason, own_value
from abml.rules.compound import AtLeast, Pair, Sided, SidedTendency
from abml.rules.condition import IN, NOT_IN, Comparison, Condition, OneOf, Reason
from abml.rules.formula import Formula
from abml.rules.near_misses import COUNT_FORM, LIST_FORM, NUMBER_WORDS, PAIR_FORM, NearMiss, explained
from abml.rules.plain_syntax import FORMS, NAME, compare, named, parse_plain

MAX_REASON_LENGTH = 5000
MAX_REASON_DEPTH = 5

_Pairs = Mapping[str, tuple[str, str]]

_LISTED = re.compile(rf"{NAME} (?:is )?(?P<negation>not )?in ?\((?P<values>.*)\)", re.S | re.I)
_COUNTED = re.compile(
    rf"(?:at least |any )?(?P<count>[0-9]{{1,9}}|{'|'.join(NUMBER_WORDS)}|any|either|all|both)"
    r"(?: or more| out)? of ?(?P<parts>\(.*)",
    re.S | re.I,
)
_SIDED = re.compile(r"(?P<word>either|both) (?P<rest>.+)", re.S | re.I)
_COUNTS = {word: count for count, word in enumerate(NUMBER_WORDS, 1)} | {"any": 1, "either": 1, "both": 2}
_BETWEEN_REASONS = r"(?<!\d),|,(?!\d)|,(?=\d+ of\b)|;|\sand\s"


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """Split on a regular expression, but never inside a quoted name or value, or in brackets."""
    return _cut(text, masked(text), separator)


def split_reasons(text: str, attributes: Mapping[str, Attribute]) -> list[str]:
    """`a = 1, b is high` as two reasons, unless the text is one reason whose name or value has a comma."""
    _check_length(text)
    if _can_be_read(text, attributes):
        return [text]
    parts = list(filter(None, split_outside_quotes(text, _BETWEEN_REASONS)))
    # One value may open a bracket that another happens to close.
    finer = list(filter(None, _cut(text, without_quoted(text), _BETWEEN_REASONS)))
    is_unpaired = unclosed(text) and _COUNTED.match(text.strip())
    if (finer != parts or is_unpaired) and all(_can_be_read(part, attributes) for part in finer):
        return finer
    return parts if parts and not is_unpaired else [text]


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
        raise AbmlError(f"`{text}` compares nothing", FORMS)
    return parsed


def parse_condition(text: str, attributes: Mapping[str, Attribute]) -> Condition:
    parsed = parse_open_reason(text, attributes)
    if not isinstance(parsed, Condition):
        raise AbmlError(f"`{text}` has no threshold", f"compare it, as in {_with_threshold(parsed)}")
    return parsed


def _cut(text: str, mask: str, separator: str) -> list[str]:
    parts, start = [], 0
    for cut in re.finditer(separator, mask, re.I):
        parts.append(text[start : cut.start()].strip())
        start = cut.end()
    return [*parts, text[start:].strip()]


def _check_length(text: str) -> None:
    if len(text) > MAX_REASON_LENGTH:
        raise AbmlError(f"a reason may have at most {MAX_REASON_LENGTH} characters", "`derive` a part of it")


def _can_be_read(text: str, attributes: Mapping[str, Attribute]) -> bool:
    try:
        _parse(text, attributes)
    except AbmlError:
        return False
    return True


def _with_threshold(tendency: Reason) -> str:
    return f"{str(tendency).removesuffix(tendency.operator)}{'>' if tendency.side > 0 else '<'} 3"


def _parse(text: str, attributes: Mapping[str, Attribute], depth: int = 0) -> Reason | str:
    """A reason, or the attribute that a bare name stands for.

    The plain reading comes first, so a column may be called `either x` or `(a)`.
    """
    _check_length(text)
    if depth > MAX_REASON_DEPTH:
        raise AbmlError(f"a reason may nest at most {MAX_REASON_DEPTH} deep", "`derive` a part of it")
    text = " ".join(filter(None, _cut(text, without_quoted(text), r"\s+")))
    if not text:
        raise AbmlError("a reason is empty", FORMS)
    try:
        return parse_plain(text, attributes)
    except AbmlError as error:
        reason = _longer_form(text, attributes, depth, error)
    _check_length(str(reason.spelled_out(attributes)))  # or a saved model could not be read again
    return reason


def _longer_form(text: str, attributes: Mapping[str, Attribute], depth: int, as_plain: AbmlError) -> Reason:
    if (inside := inside_brackets(text)) is not None:
        return _bracketed(inside, attributes, depth)
    if (counted := _COUNTED.fullmatch(text)) and (parts := inside_brackets(counted["parts"])) is not None:
        return _at_least(counted["count"].lower(), parts, attributes, depth)
    listed, sided = _LISTED.fullmatch(text), _SIDED.fullmatch(text)
    is_column = not isinstance(as_plain, UnknownName) or (listed and match(listed["name"], attributes))
    if sided and not is_column and not counted:
        return _sided(sided["word"].lower(), sided["rest"], attributes)
    if listed and not unclosed(text):
        return _one_of(listed, attributes)
    raise explained(as_plain, text, attributes) from None


def _single(text: str, attributes: Mapping[str, Attribute]) -> Reason:
    """On one attribute, as a part of a longer reason. There a bare name means yes, whatever the case has."""
    try:
        parsed = parse_plain(text, attributes)
    except AbmlError:
        if listed := _LISTED.fullmatch(text):
            return _one_of(listed, attributes)
        raise
    if not isinstance(parsed, str):
        return parsed
    return _present(next(attribute for attribute in attributes.values() if attribute.name == parsed), text)


def _present(attribute: Attribute, text: str) -> Comparison:
    if (yes := answers_of(attribute.values).get(True)) is None:
        example = "= value" if attribute.kind == "category" else "> 0"
        raise AbmlError(f"`{text}` compares nothing", f"compare it, as in {text} {example}")
    return Comparison(attribute.name, "=", yes)


def _one_of(listed: re.Match[str], attributes: Mapping[str, Attribute]) -> OneOf:
    attribute = named(listed["name"], attributes)
    texts = [text for text in split_outside_quotes(listed["values"], "[,;]") if text]
    if not texts:
        raise AbmlError(f"no value is listed for {attribute.name}", LIST_FORM)
    values = dict.fromkeys(compare(attribute, "=", text).value for text in texts)
    return OneOf(attribute.name, NOT_IN if listed["negation"] else IN, tuple(values))


def _bracketed(text: str, attributes: Mapping[str, Attribute], depth: int) -> Reason:
    """A formula, or else any other reason with brackets to spare."""
    try:
        return Formula.parse(text, attributes)
    except AbmlError as error:
        with suppress(AbmlError):
            if isinstance(reason := _parse(text, attributes, depth + 1), Reason):
                return reason
        if re.search(
            r"\s(?:in|of) ?\(|\sis\s|\b(?:either|both) \w", without_quoted(text), re.I
        ) or "," in masked(text):
            fix = "a formula has the language of `derive`; to join other reasons write 1 of (a in (x, y), b > 0)"
            raise AbmlError(error.cause, fix) from None
        raise


def _at_least(amount: str, text: str, attributes: Mapping[str, Attribute], depth: int) -> AtLeast:
    texts = filter(None, split_outside_quotes(text, "[,;]"))
    parts = [_as_part(part) for one in texts for part in _parts(one, attributes, depth + 1)]
    count = int(amount) if amount.isdecimal() else _COUNTS.get(amount, len(parts))
    if not 0 < count <= len(parts):
        raise AbmlError(
            f"{count} of {len(parts)} reasons is no test", f"{COUNT_FORM}, with commas between them"
        )
    if len(set(parts)) < len(parts):
        twice = next(part for part in parts if parts.count(part) > 1)
        raise AbmlError(f"`{twice}` is listed twice, so it would count double", "keep one")
    return AtLeast.of(count, parts)


def _parts(text: str, attributes: Mapping[str, Attribute], depth: int) -> Iterator[Reason]:
    """One, or one for each attribute that a pattern matches."""
    try:
        parsed = _parse(text, attributes, depth)
    except UnknownName as error:
        if not is_pattern(error.typed, attributes):
            raise
        for name in find_all(error.typed, attributes):
            yield _single(text, {error.typed: attributes[name]})
    else:
        yield _present(attributes[parsed], text) if isinstance(parsed, str) else parsed


def _as_part(reason: Reason) -> Condition:
    if not isinstance(reason, Condition):
        cause = f"`{reason}` has no threshold, and the learner picks none within `of (...)`"
        raise AbmlError(cause, f"compare it, as in {_with_threshold(reason)}")
    return reason


def _sided(word: str, text: str, attributes: Mapping[str, Attribute]) -> Reason:
    pairs = pairs_by_name(attributes)
    try:
        left, right = _on_each_side(text, pairs, attributes)
    except UnknownName as error:
        raise _no_pair(error.typed, pairs, attributes) from None
    sides = left.attribute, right.attribute
    name = next(name for name, both in pairs.items() if both == sides)
    pair = Pair(word, name, *sides, quoted=match(f"{word} {name}", attributes) is not None)
    if isinstance(left, Condition) and isinstance(right, Condition):
        return Sided.on(pair, left, right)
    if attributes[pair.left].values != attributes[pair.right].values:
        raise AbmlError(f"{pair.left} and {pair.right} have different scales", "give both the same `values`")
    return SidedTendency(pair.left, left.operator, pair)


def _on_each_side(text: str, pairs: _Pairs, attributes: Mapping[str, Attribute]) -> list[Reason]:
    typed = {name.replace("_", " "): sides for name, sides in pairs.items()} | dict(pairs)
    reasons, errors = [], []
    for at in (0, 1):
        try:
            reasons.append(_single(text, {name: attributes[sides[at]] for name, sides in typed.items()}))
        except AbmlError as error:
            errors.append(error)
    if errors and reasons:
        fix = f"give both sides the same `values` under `attributes`, or write just {reasons[0]}"
        raise AbmlError(errors[0].cause, fix)
    if errors:
        raise errors[0]
    return reasons


def _no_pair(typed: str, pairs: _Pairs, attributes: Mapping[str, Attribute]) -> AbmlError:
    if name := match(typed, attributes):
        fix = f"write just {quote_name(name)}, or join two columns with 1 of (a > 0, b > 0) or `derive`"
        return NearMiss(f"{name} has no left and right", fix)
    stems = [name for name in pairs if name not in attributes and "*" not in name]
    fix = did_you_mean(typed, stems, f"{PAIR_FORM}; for other columns, 1 of (a > 0, b > 0) or `derive`")
    return NearMiss(f"no left and right pair is called `{typed}`", fix)
