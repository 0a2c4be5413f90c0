"""A raw cell as a finding. It follows `data/new_cases.py`, and doubts what only that module can read."""

from collections import Counter
from collections.abc import Collection
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from abml.data.attributes import OTHER_VALUE, UNKNOWN_TEXTS, Attribute, as_number, text_key
from abml.data.missing_codes import CODES, USUAL_GAPS
from abml.data.new_cases import doubt_words, range_words
from abml.data.ranges import Range, is_flag
from abml.data.spellings import answers_of, words_for
from abml.render.exports.graph import (
    NO,
    Expr,
    added,
    among,
    apply,
    cell,
    every,
    first,
    joined,
    rows_where,
    some,
    when,
)

_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


class Finding(NamedTuple):
    """An attribute or a formula in one case."""

    known: Expr
    value: Expr  # a number, or a position in the attribute's values; meaningless unless it is known
    doubted: Expr = NO  # it rests on a cell that is filled in, but with nothing that learning could place


def read_cell(attribute: Attribute, edges: Collection[float]) -> tuple[Finding, Expr]:
    """The finding, and whether its whole column is on another scale. `edges` are its thresholds in the rules."""
    text = cell(attribute.name)
    if attribute.empty:
        text = when(among(text, [""]), attribute.empty, text)
    return _measured(text, attribute, edges) if attribute.kind == "number" else (_named(text, attribute), NO)


def doubt_cause(attribute: Attribute) -> Expr:
    shown = apply("part", cell(attribute.name), 1, 60)
    return joined([f"{attribute.name} is ", shown, f", {doubt_words(attribute)}"])


def scale_cause(attribute: Attribute) -> str:
    return f"the column {attribute.name} is on another scale: learning saw {range_words(attribute)}"


def _spelled(text: Expr, words: Collection[str]) -> Expr:
    """In any letter case. SQLite lowers only the letters of ASCII."""
    forms = (form for word in words for form in (word, word.lower(), word.upper(), word.capitalize()))
    lowered = {low for form in forms for low in (form.lower(), form.translate(_ASCII_LOWER))}
    return among(apply("lower", text), lowered)


def _as_number(text: Expr) -> Finding:
    is_number = apply("is_number", text)
    return Finding(is_number, apply("number", text, is_number))


def _stands_for(text: Expr, words: Collection[str]) -> Expr:
    """As `_spelled`, and 1.0 stands for 1."""
    numbers, read = [number for word in words if (number := as_number(word)) is not None], _as_number(text)
    return _spelled(text, words) | (read.known & among(read.value, numbers))


def _named(text: Expr, attribute: Attribute) -> Finding:
    values = attribute.values
    is_blank = among(text, UNKNOWN_TEXTS.difference(values))
    is_gap = is_blank | (_stands_for(text, attribute.missing or ()) & ~among(text, values))
    keys = [text_key(value) if as_number(value) is None else as_number(value) for value in values]
    twins = Counter(keys)
    spellings = [{value} if twins[key] == 1 else set() for value, key in zip(values, keys, strict=True)]
    matches = [NO if words else among(text, [value]) for value, words in zip(values, spellings, strict=True)]
    if not attribute.literal:
        read = _as_number(text)
        # Beside a 2, nobody can tell whether 1 means yes.
        is_coded = rows_where(read.known & (read.value >= 2) & ~is_gap) > 0
        for answer, value in answers_of(values).items():
            at = values.index(value)
            spellings[at] |= {word for word in words_for(answer) if as_number(word) is None}
            matches[at] |= read.known & read.value.equals(int(answer)) & ~is_coded
    matches = [match | _stands_for(text, words) for match, words in zip(matches, spellings, strict=True)]
    position = when(is_gap, 0, added(when(match, at, 0) for at, match in enumerate(matches, 1))) - 1
    doubted = (position < 0) & ~is_gap & ~_spelled(text, USUAL_GAPS)
    if OTHER_VALUE in values:
        position = when(doubted, values.index(OTHER_VALUE), position)
    return Finding(position >= 0, position, doubted)


def _measured(text: Expr, attribute: Attribute, edges: Collection[float]) -> tuple[Finding, Expr]:
    is_number, number, spans_an_edge = (
        _as_number(text) if attribute.literal else _quantity(text, attribute, edges)
    )
    is_code = _stands_for(text, [code for code in attribute.missing or () if as_number(code) is None])
    codes = [code for code in map(as_number, attribute.missing or ()) if code is not None]
    is_gap = among(text, UNKNOWN_TEXTS) | is_code | _spelled(text, USUAL_GAPS)
    known = is_number & ~is_code & ~among(number, codes)
    doubted, is_rescaled = (~is_number & ~is_gap) | spans_an_edge, NO
    if learned := attribute.range:
        beyond = known & _outside(number, learned)
        coded = beyond & among(
            number, [code for code in (-1, *CODES) if not learned[0] <= code <= learned[1]]
        )
        all_beyond = _fill(beyond, known, 0.8, 3)
        doubted = some([doubted, coded, beyond & (all_beyond | _far_outside(number, learned))])
        is_rescaled = _on_another_scale(known & ~coded, number, learned)
    return Finding(known & ~doubted, number, doubted), is_rescaled


def _quantity(text: Expr, attribute: Attribute, edges: Collection[float]) -> Finding:
    """A number, perhaps with a bound such as `>`, or with the unit that the cells had in learning."""
    bare, sign = apply("lower", text), apply("part", text, 1, 1)
    if attribute.suffix:
        bare = apply("trim", apply("replace", bare, attribute.suffix.lower(), ""))
    above, below = among(sign, [">", "≥"]), among(sign, ["<", "≤"])
    start = when(among(apply("part", text, 1, 2), [">=", "<="]), 3, 2)
    is_number, number, _ = _as_number(
        when(above | below, apply("trim", apply("part", bare, start, 99)), bare)
    )
    spans = (above & (number < max(edges))) | (below & (number > min(edges))) if edges else NO
    if attribute.range and is_flag(attribute.range):
        yes, no = (_spelled(text, words_for(answer)) for answer in (True, False))
        return Finding(some([is_number, yes, no]), first([(yes, 1), (no, 0)], number), is_number & spans)
    return Finding(is_number, number, is_number & spans)


def _fill(cells: Expr, known: Expr, share: float, least: int) -> Expr:
    """Whether such cells are so many, and such a share of the column's known ones."""
    return (rows_where(cells) >= least) & (rows_where(cells) >= rows_where(known) * share)


def _outside(number: Expr, limits: Range) -> Expr:
    return (number < limits[0]) | (number > limits[1])


def _far_outside(number: Expr, learned: Range) -> Expr:
    low, high = learned
    far = _outside(number, learned if is_flag(learned) else (2 * low - high, 2 * high - low))
    return far | ((number > 0) & (number < low * (low / high))) if low > 0 else far


def _on_another_scale(known: Expr, number: Expr, learned: Range) -> Expr:
    low, high = learned
    beyond = known & _outside(number, learned)
    far = every([known, _far_outside(number, learned), _outside(number, (low / 2, 2 * high))])
    signs = [_fill(beyond, known, 0, 2) if is_flag(learned) else _fill(beyond, known, 0.8, 10)]
    if 50 < high < 130:  # shares where learning saw percentages
        fractions = rows_where(known & (apply("floor", number) < number))
        signs.append((fractions >= 5) & rows_where(known & (number > 1)).equals(0))
    return some([*signs, _fill(far, known, 0.5, 2)])
