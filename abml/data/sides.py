"""Attributes that come as a left and a right."""

import os
import re
from collections.abc import Iterator, Mapping

from abml.data.attributes import Attribute, match
from abml.data.formulas import Derivation
from abml.data.quoting import quote_name

_LEFT = re.compile(r"(?<![a-z])(?:left|l)(?![a-z])|(?<![A-Z])(?:Left|LEFT|L)(?![a-zA-Z])|Left(?=[A-Z])")
_RIGHT = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "l": "r", "L": "R"}
_SIDE_WORDS = re.compile(r",? ?\(?\b(on the )?left( side)?\b\)?", re.I)


def paired(attributes: Mapping[str, Attribute]) -> dict[str, tuple[str, ...]]:
    """Each attribute alone under its name, or left and right under a name with `*` for the side."""
    pair_of: dict[str, tuple[str, tuple[str, ...]]] = {}
    for title, left, right in _possible_pairs(attributes):
        if left not in pair_of and right not in pair_of and title not in attributes:
            pair_of[left] = pair_of[right] = title, (left, right)
    return dict(pair_of.get(name, (name, (name,))) for name in attributes)


def pairs_by_name(attributes: Mapping[str, Attribute]) -> dict[str, tuple[str, str]]:
    """Each left and right under their stem, their title and their own names, but for names that pairs share.

    So a name that serves among all attributes also serves among the few that a model keeps.
    """
    found: dict[str, set[tuple[str, str]]] = {}
    for title, left, right in _possible_pairs(attributes):
        for name in filter(None, (stem(title), title, left, right)):
            found.setdefault(name, set()).add((left, right))
    return {name: pairs.pop() for name, pairs in found.items() if len(pairs) == 1}


def _possible_pairs(attributes: Mapping[str, Attribute]) -> Iterator[tuple[str, str, str]]:
    for name, attribute in attributes.items():
        for side in _LEFT.finditer(name):
            before, after = name[: side.start()], name[side.end() :]
            other = before + _RIGHT[side[0]] + after
            if other in attributes and attributes[other].kind == attribute.kind:
                yield f"{before}*{after}", name, other


def stem(title: str) -> str:
    """`bare_*_harmonics` as `bare_harmonics`."""
    return re.sub(r"[\W_]?\*", "", title).replace("()", "").strip("_.-, ")


def describe(*attributes: Attribute) -> str:
    """What one attribute means, or a left and right pair, with the unit."""
    first, last = attributes[0], attributes[-1]
    text = first.description or last.description
    if first.description != last.description:
        common = os.path.commonprefix([first.description, last.description])
        text = _SIDE_WORDS.sub("", text).strip() if _SIDE_WORDS.search(text) else common or text
    return f"{text} ({first.unit})".strip() if first.unit else text


def either_side(name: str, attributes: Mapping[str, Attribute]) -> str:
    """A formula to start from, where the name is that of a left and right pair."""
    for title, names in paired(attributes).items():
        if len(names) > 1 and match(name, [stem(title)]):
            function = "any" if attributes[names[0]].kind == "category" else "max"
            return f"{function}({', '.join(map(quote_name, names))})"
    return ""


def pair_description(derivation: Derivation, attributes: Mapping[str, Attribute]) -> str:
    """For an attribute that takes the worse side of a pair; otherwise empty."""
    sides = derivation.inputs
    is_pair = len(sides) > 1 and sides in paired(attributes).values()
    meaning = describe(*(attributes[name] for name in sides)) if is_pair else ""
    takes_worse = derivation.formula.startswith(("max(", "any("))
    return f"{meaning}, from both sides" if meaning and takes_worse else ""
