"""Combinations of findings that no patient can have."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.data.quoting import quote_name, quote_value
from abml.errors import AbmlError
from abml.rules.condition import Condition, all_hold
from abml.rules.syntax import parse_condition, split_reasons
from abml.study.document import Fields, Items, Part, Section, place

_FORMULA_SIGNS = re.compile(r"[()*]|\s[-+/]\s|\b(or|not)\b", re.I)


@dataclass(frozen=True)
class Declared:
    """An entry under `impossible`, as typed. It may name attributes that a step derives later."""

    texts: tuple[str, ...]
    place: str = ""


@dataclass(frozen=True)
class Combination:
    conditions: tuple[Condition, ...]
    formulas: tuple[
        Derivation, ...
    ] = ()  # each is named by its own text, and tested by one of the conditions

    @classmethod
    def parse(cls, texts: Sequence[str], attributes: Mapping[str, Attribute]) -> "Combination":
        """Each text is some conditions or else a formula, which can also compare two attributes."""
        conditions, formulas = [], []
        for text in texts:
            try:
                conditions += [parse_condition(one, attributes) for one in split_reasons(text, attributes)]
            except AbmlError as error:
                formulas.append(_formula(text, attributes, error))
                conditions.append(Condition(formulas[-1].name, "=", "true"))
        return cls(tuple(conditions), tuple(formulas))

    def holds(self, cases: Cases) -> np.ndarray:
        for formula in self.formulas:
            cases = formula.extend(cases)
        return all_hold(self.conditions, cases)

    def __str__(self) -> str:
        names = {formula.name for formula in self.formulas}
        return " AND ".join(c.attribute if c.attribute in names else str(c) for c in self.conditions)


def _formula(text: str, attributes: Mapping[str, Attribute], as_condition: AbmlError) -> Derivation:
    stated = Attribute(f"({text})")
    try:
        if Derivation.parse(stated, text, attributes).attribute.kind == "number":
            raise AbmlError(f"`{text}` compares nothing", "compare it with a number")
        return Derivation.parse(stated, f"any({text})", attributes)  # also reads yes and no as truth
    except AbmlError as error:
        raise (error if _FORMULA_SIGNS.search(text) else as_condition) from None


def parse_declared(study: Section) -> tuple[Declared, ...]:
    listed = study.parts.get("impossible", Items())
    entries = listed if isinstance(listed, Items) else [listed]
    found = [Declared(_texts(study, entry), place(study.source, entry.line)) for entry in entries]
    return tuple(declared for declared in found if declared.texts)


def _texts(study: Section, entry: Part) -> tuple[str, ...]:
    if isinstance(entry, Fields):
        return tuple(f"{quote_name(k)} = {quote_value(study.single(v, k))}" for k, v in entry.items())
    return tuple(filter(None, study.several(entry, "impossible")))
