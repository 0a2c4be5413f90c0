"""Combinations of findings that no patient can have."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.errors import AbmlError
from abml.rules.condition import Comparison, Condition, all_hold
from abml.rules.syntax import parse_condition, split_reasons

_FORMULA_SIGNS = re.compile(r"[()*]|\s[-+/]\s|\b(or|not)\b", re.I)


@dataclass(frozen=True)
class Combination:
    conditions: tuple[Condition, ...]
    formulas: tuple[Derivation, ...] = ()  # each named by its own text, and tested by a condition

    @classmethod
    def parse(cls, texts: Sequence[str], attributes: Mapping[str, Attribute]) -> "Combination":
        """Each text is some conditions or else a formula, which can also compare two attributes."""
        conditions, formulas = [], []
        for text in texts:
            try:
                conditions += [parse_condition(one, attributes) for one in split_reasons(text, attributes)]
            except AbmlError as error:
                formulas.append(_formula(text, attributes, error))
                conditions.append(Comparison(formulas[-1].name, "=", "true"))
        return cls(tuple(conditions), tuple(formulas))

    def holds(self, cases: Cases) -> np.ndarray:
        return all_hold(self.conditions, extended(cases, self.formulas))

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
