"""A formula in brackets, as a condition."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from abml.data.attributes import Attribute, match, match_value
from abml.data.cases import Cases
from abml.data.formula_names import has_pattern, names_in, resolved, spelled_out
from abml.data.formula_syntax import Node, formula_text, parse_formula
from abml.data.formulas import comparison_signs, result_of, truths_of
from abml.data.words import attribute_words, values_of
from abml.errors import AbmlError, listing
from abml.rules.condition import Condition


@dataclass(frozen=True)
class Formula(Condition):
    """`(rest_tremor > postural_tremor)`. Two are equal if their trees are, however they were typed."""

    tree: Node = field(repr=False)  # with its names resolved
    text: str = field(compare=False)  # without the brackets

    @classmethod
    def parse(cls, text: str, attributes: Mapping[str, Attribute]) -> "Formula":
        tree = resolved(parse_formula(text, attributes), attributes)
        if not (names := names_in(tree)):
            raise AbmlError(f"`({text})` reads no attribute, so it is the same for every case")
        if result_of(tree, attributes).kind == "number":
            raise AbmlError(f"`({text})` compares nothing", f"compare it, as in ({text} > 0)")
        result_of(Node("apply", "not", (tree,)), attributes)  # refuses all but yes and no
        return cls(names[0], "", _with_exact_values(tree, attributes), text)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return names_in(self.tree)

    @property
    def subject(self) -> str:
        return str(self)

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(self.tree.constants)

    def thresholds_on(self, name: str) -> tuple[float, ...]:
        compared = (node for node in self.tree.walk() if node.is_comparison)
        sides = (side for node in compared if Node("name", name) in node.inputs for side in node.inputs)
        return tuple(float(side.text) for side in sides if side.kind == "number")

    @property
    def thresholds_suffice(self) -> bool:
        return False

    @property
    def asks_for_gaps(self) -> bool:
        return self.tree.asks_for_gaps

    def holds(self, cases: Cases) -> np.ndarray:
        return truths_of(self.tree, cases) == 1

    def is_unknown(self, cases: Cases) -> np.ndarray:
        return np.isnan(truths_of(self.tree, cases))

    def places(self, cases: Cases) -> list[np.ndarray]:
        return [truths_of(self.tree, cases), *comparison_signs(self.tree, cases)]

    def facts(self, cases: Cases, row: int) -> str:
        case = cases.take([row])
        truths = {part: truths_of(part, case)[0] for part in _clauses(self.tree)}
        failing = [part for part, truth in truths.items() if truth != 1]
        values = values_of((name for part in failing for name in names_in(part)), cases, row)
        verdicts = (f"{formula_text(p)} {'fails' if truths[p] == 0 else 'is unknown'}" for p in failing)
        return f"{values} ({listing(verdicts)})" if len(truths) > 1 else values

    def with_categories(self, rename: Callable[[str, str], str]) -> Self:
        def renamed(name: str, value: Node) -> str | None:
            return rename(name, value.text) if value.kind == "value" else None

        tree = _with_values(self.tree, renamed)
        return self if tree == self.tree else replace(self, tree=tree, text=formula_text(tree))

    def spelled_out(self, attributes: Mapping[str, Attribute]) -> Self:
        words = (node.text for node in self.tree.walk() if node.kind == "value")
        is_ambiguous = any(match(word, attributes) for word in words)
        if is_ambiguous or has_pattern(parse_formula(self.text, self.attributes)):
            return replace(self, text=spelled_out(self.tree))
        return self

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        return f"({formula_text(self.tree, lambda name: attribute_words(name, attributes))})"

    def __str__(self) -> str:
        return f"({self.text})"


def _clauses(node: Node) -> Iterator[Node]:
    """What `and` and `or` join."""
    if node.kind == "apply" and node.text in ("and", "or"):
        for child in node.inputs:
            yield from _clauses(child)
    else:
        yield node


def _with_exact_values(tree: Node, attributes: Mapping[str, Attribute]) -> Node:
    """With each category as the table spells it, so that a private one is recognised."""

    def exact(name: str, value: Node) -> str | None:
        is_category = attributes[name].kind == "category"
        return match_value(value.text, attributes[name].values) if is_category else None

    return _with_values(tree, exact)


def _with_values(node: Node, change: Callable[[str, Node], str | None]) -> Node:
    """`change` is given each attribute and constant that = or != joins, and may give another value."""
    inputs = [_with_values(child, change) for child in node.inputs]
    for at in (0, 1) if node.is_comparison and node.text in ("=", "!=") else ():
        name, value = inputs[at], inputs[1 - at]
        is_constant = name.kind == "name" and value.kind in ("value", "number")
        if is_constant and (text := change(name.text, value)):
            inputs[1 - at] = Node("value", text)
    return replace(node, inputs=tuple(inputs))
