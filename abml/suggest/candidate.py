"""A derived attribute that is worth a try, and what all kinds of them need."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from abml.data.attributes import Attribute
from abml.data.spellings import answers_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")


@dataclass(frozen=True)
class Candidate:
    """Made from names, units, kinds and values. No class has a say in it."""

    name: str
    formula: str
    description: str
    unit: str = ""
    sums_up: bool = False  # it can stand in for its inputs


def words_of(name: str) -> tuple[str, ...]:
    """`restTremor_2` as rest, tremor and 2."""
    return tuple(word.lower() for word in _WORD.findall(name))


def name_from(*parts: str) -> str:
    """One that needs no backticks, unless it starts with a digit."""
    return re.sub(r"[\W_]+", "_", "_".join(parts)).strip("_")


def call(function: str, inputs: Iterable[str]) -> str:
    return f"{function}({', '.join(inputs)})"


def is_finding(attribute: Attribute, column: np.ndarray) -> bool:
    """Whether it is present or absent, in words or as 0 and 1."""
    if attribute.kind == "number":
        return bool(np.isin(known(column), (0, 1)).all())
    return bool(answers_of(attribute.values))


def is_grade(attribute: Attribute, column: np.ndarray) -> bool:
    """Whether it rates a sign in a few whole steps, from 0 for none."""
    values = known(column)
    return attribute.kind == "number" and bool(np.isin(values, range(11)).all()) and 0 in values


def known(column: np.ndarray) -> np.ndarray:
    return column[~np.isnan(column)]
