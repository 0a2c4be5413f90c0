"""Different ways of writing one category."""

import re
from collections.abc import Collection, Sequence

from abml.data.attributes import match_value, text_key

_YES = "yes y true t 1 1.0 checked ja wahr oui vrai sí sì si sim vero verdadero da tak"
_NO = "no n false f 0 0.0 unchecked nein falsch non faux não nao falso ne nie"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_MARKS = ("x", "+", "✓", "✔", "√", "present", "positive")  # a yes only where the other cells are empty
_WHOLE = re.compile(r"(-?\d+)\.0+")
_ALLELE_PAIRS = re.compile(r"(?:([a-z])/?\1 ?)+", re.I)


def yes_or_no(text: str) -> bool | None:
    return _ANSWERS.get(text_key(text))


def words_for(answer: bool) -> list[str]:
    return [word for word, meaning in _ANSWERS.items() if meaning == answer]


def is_tick(text: str) -> bool:
    return bool(yes_or_no(text)) or text_key(text) in _MARKS


def answers_of(values: Collection[str]) -> dict[bool, str]:
    """The values that mean yes and no; nothing if the values are of another sort."""
    sides = {is_tick(value): value for value in values if is_tick(value) or yes_or_no(value) is False}
    return sides if len(sides) == len(values) else {}


def literal_keys(texts: Sequence[str]) -> list[str]:
    """A key for each text, shared by those that differ only in letter case or spacing, or as 1 and 1.0 do."""
    return [whole[1] if (whole := _WHOLE.fullmatch(text)) else text_key(text) for text in texts]


def value_keys(texts: Sequence[str]) -> list[str]:
    """As `literal_keys`, but all ways of saying yes share a key, and genotypes keep their capitals."""
    keys = literal_keys(texts)
    if all(key in _ANSWERS for key in keys):
        return [str(_ANSWERS[key]) for key in keys]
    if all(map(is_tick, keys)):
        return ["tick"] * len(keys)
    if len(set(keys)) == len(keys):
        return keys
    pairs = {text for text in texts if _ALLELE_PAIRS.fullmatch(text)}
    if any(not (text.isupper() or text.islower()) for text in pairs):
        return [text if text in pairs else key for text, key in zip(texts, keys, strict=True)]
    # Single letters that differ in nothing else, such as the alleles A and a.
    return list(texts) if len(set(keys)) == 1 and keys[0].isalpha() and len(keys[0]) <= 2 else keys


def matched_values(texts: Sequence[str], values: Collection[str], literal: bool = False) -> list[str | None]:
    """The value that each text stands for, if any. Unless it is `literal`, any word for yes finds the yes."""
    found = [match_value(text, values) for text in texts]
    if literal or None not in found or not (answers := answers_of(values)):
        return found
    # Beside a 2, nobody can tell whether 1 means yes.
    coded = any(text.isdecimal() and yes_or_no(text) is None for text in texts)
    for at, text in enumerate(texts):
        if found[at] is None and (answer := yes_or_no(text)) is not None and not (coded and text.isdecimal()):
            found[at] = answers.get(answer)
    return found
