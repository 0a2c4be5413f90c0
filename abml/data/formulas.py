"""Derived attributes: what a formula means, with unknown values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import TRUTH_VALUES, Attribute, as_number, find_value, text_key
from abml.data.cases import Cases, positions
from abml.data.formula_names import has_pattern, names_in, resolved, spelled_out
from abml.data.formula_syntax import Node, parse_formula
from abml.data.quoting import COMPARISONS
from abml.data.spellings import answers_of, is_tick, yes_or_no
from abml.errors import AbmlError

TAKE_TRUTHS = ("not", "and", "or", "any", "all", "count")
_ARITHMETIC: dict[str, Callable[..., np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "negate": np.negative,
    "abs": np.abs,
}
_NUMBER = Attribute("a number", "number")
_TRUTH = Attribute("a yes-or-no formula", "category", TRUTH_VALUES)


@dataclass(frozen=True)
class Derivation:
    attribute: Attribute
    formula: str  # as it was typed, unless it had a pattern: then with the names that matched
    tree: Node = field(repr=False)  # with its names resolved
    inputs: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def constants(self) -> list[float]:
        return self.tree.constants

    @classmethod
    def parse(cls, stated: Attribute, formula: str, attributes: Mapping[str, Attribute]) -> "Derivation":
        """Check a formula against the attributes it may read, and work out the kind of its result."""
        typed = parse_formula(formula, attributes)
        tree = resolved(typed, attributes)
        formula, inputs = spelled_out(tree) if has_pattern(typed) else formula, names_in(tree)
        if not inputs:
            raise AbmlError("the formula reads no attribute, so every case would get the same value")
        result = result_of(tree, attributes)
        return cls(replace(stated, kind=result.kind, values=result.values), formula, tree, inputs)

    def extend(self, cases: Cases) -> Cases:
        with np.errstate(all="ignore"):
            return cases.with_column(self.attribute, _evaluate(self.tree, cases).column)


def extended(cases: Cases, derivations: Iterable[Derivation]) -> Cases:
    for derivation in derivations:
        cases = derivation.extend(cases)
    return cases


def result_of(tree: Node, attributes: Mapping[str, Attribute]) -> Attribute:
    """The kind and values of what a formula gives. Its parts are checked on the way."""
    no_cases = Cases(attributes, {name: np.empty(0) for name in names_in(tree)}, pd.RangeIndex(0))
    return _evaluate(tree, no_cases).attribute


def truths_of(tree: Node, cases: Cases) -> np.ndarray:
    """A yes-or-no formula as 1, 0 or NaN."""
    with np.errstate(all="ignore"):
        return _truths(_evaluate(tree, cases))


def comparison_signs(tree: Node, cases: Cases) -> Iterator[np.ndarray]:
    """For each comparison in a formula, the sign of its left side less its right."""
    for node in tree.walk():
        if node.is_comparison:
            with np.errstate(all="ignore"):
                left, right = _comparable(node, [_evaluate(child, cases) for child in node.inputs])
                signs = np.sign(left - right)
            yield signs


def recodings(node: Node, attributes: Mapping[str, Attribute]) -> list[list[float] | None]:
    """For each input of an operation, the numbers that its categories stand for there, or that a constant does."""
    inputs = []
    for child in node.inputs:
        attribute = result_of(child, attributes)
        cells = [float(child.text)] if child.kind == "number" else range(len(attribute.values))
        inputs.append(_Typed(attribute, np.array(cells, dtype=float)))
    operands = zip(inputs, _operands(node, inputs)[1], strict=True)
    return [column[: len(typed.column)].tolist() or None for typed, column in operands]


class _Quoted(Attribute):
    """Its values are written in the formula, and come from no column."""


class _Typed(NamedTuple):
    attribute: Attribute
    column: np.ndarray


def _evaluate(node: Node, cases: Cases) -> _Typed:
    if node.kind == "name":
        return _Typed(cases.attributes[node.text], cases.columns[node.text])
    if node.kind == "number":
        return _Typed(_NUMBER, np.full(len(cases), float(node.text)))
    if node.kind == "value":
        return _Typed(_Quoted(f'"{node.text}"', "category", (node.text,)), np.zeros(len(cases)))
    result, operands = _operands(node, [_evaluate(child, cases) for child in node.inputs])
    return _Typed(result, _applied(node.text, operands))


def _operands(node: Node, inputs: list[_Typed]) -> tuple[Attribute, list[np.ndarray]]:
    """What an operation gives, and its inputs on the scale on which it works."""
    name, first = node.text, inputs[0].attribute
    if name in COMPARISONS:
        return _TRUTH, list(_comparable(node, inputs))
    if name == "missing":
        return _TRUTH, [inputs[0].column]
    if name in TAKE_TRUTHS:
        return _NUMBER if name == "count" else _TRUTH, [_truths(typed) for typed in inputs]
    if name == "if":
        result, yes, no = _on_one_scale(*inputs[1:])
        return result, [_truths(inputs[0]), yes, no]
    one_scale = all(i.attribute.kind == "ordinal" and i.attribute.values == first.values for i in inputs)
    if name in ("min", "max") and one_scale:
        return first, [typed.column for typed in inputs]
    return _NUMBER, [_numbers(typed) for typed in inputs]


def _applied(name: str, operands: list[np.ndarray]) -> np.ndarray:
    if name in COMPARISONS:
        left, right = operands
        return np.where(np.isnan(left) | np.isnan(right), np.nan, COMPARISONS[name](left, right))
    if name in _ARITHMETIC:
        return _tidy(_ARITHMETIC[name](*operands), operands if name in ("+", "-") else ())
    if name == "missing":
        return np.isnan(operands[0]).astype(float)
    if name == "not":
        return 1 - operands[0]
    if name in ("and", "or"):
        left, right = operands
        settled = float(name == "or")  # one side alone can settle it, though the other is unknown
        return np.where((left == settled) | (right == settled), settled, np.maximum(left, right))
    return _chosen(*operands) if name == "if" else _aggregate(name, np.array(operands))


def _chosen(test: np.ndarray, yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    """Where the test is unknown, so is the result, unless it is the same either way."""
    return np.where((test == 1) | (yes == no), yes, np.where(test == 0, no, np.nan))


def _on_one_scale(one: _Typed, other: _Typed) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """The two results of an `if`. A column's own categories are not passed on, since they may be private."""
    both = one.attribute, other.attribute
    if "number" not in (one.attribute.kind, other.attribute.kind):
        scale = next((attribute for attribute in both if attribute.kind == "ordinal"), None)
        if all(isinstance(attribute, _Quoted) for attribute in both):
            scale = _Quoted(
                "the result of `if`", "category", tuple(dict.fromkeys(both[0].values + both[1].values))
            )
        if scale and all(
            isinstance(attribute, _Quoted) or attribute.values == scale.values for attribute in both
        ):
            return scale, _placed(one, scale), _placed(other, scale)
        if all(map(_is_yes_or_no, both)):
            return _TRUTH, _truths(one), _truths(other)
    return _NUMBER, _numbers(one), _numbers(other)


def _placed(typed: _Typed, scale: Attribute) -> np.ndarray:
    return _recode(typed, [scale.values.index(find_value(value, scale)) for value in typed.attribute.values])


def _aggregate(name: str, stack: np.ndarray) -> np.ndarray:
    """These skip unknown inputs, and are unknown only if all inputs are."""
    if name in ("any", "max", "all", "min"):
        return (np.fmax if name in ("any", "max") else np.fmin).reduce(stack, axis=0)
    known = np.count_nonzero(~np.isnan(stack), axis=0)
    total = np.where(known > 0, np.nansum(stack, axis=0), np.nan)
    return _tidy(total / known if name == "mean" else total, list(stack))


def _comparable(node: Node, inputs: list[_Typed]) -> tuple[np.ndarray, np.ndarray]:
    """Both sides on one scale."""
    ordered = node.text not in ("=", "!=")
    for side, other in ((0, 1), (1, 0)):
        attribute, literal = inputs[side].attribute, node.inputs[other]
        names_a_value = literal.kind == "value" or (literal.kind == "number" and not _is_numeric(attribute))
        if attribute.kind != "number" and names_a_value:
            _require_order(ordered, attribute)
            position = attribute.values.index(find_value(literal.text, attribute))
            pair = inputs[side].column, np.full(len(inputs[side].column), float(position))
            return pair[side], pair[other]
    left, right = inputs
    if "number" in (left.attribute.kind, right.attribute.kind):
        return _numbers(left), _numbers(right)
    if left.attribute.values == right.attribute.values:
        _require_order(ordered, left.attribute)
        return left.column, right.column
    if ordered:
        return _numbers(left), _numbers(right)
    if _is_yes_or_no(left.attribute) and _is_yes_or_no(right.attribute):
        return _truths(left), _truths(right)
    keys = [[text_key(value) for value in side.attribute.values] for side in inputs]
    scale = {key: float(position) for position, key in enumerate(keys[0] + keys[1])}
    return _recode(left, [scale[key] for key in keys[0]]), _recode(right, [scale[key] for key in keys[1]])


def _require_order(ordered: bool, attribute: Attribute) -> None:
    if ordered and attribute.kind == "category":
        raise AbmlError(f"the values of {attribute.name} have no order", "compare it with = or !=")


def _is_numeric(attribute: Attribute) -> bool:
    return all(as_number(value) is not None for value in attribute.values)


def _is_yes_or_no(attribute: Attribute) -> bool:
    values = attribute.values
    return bool(answers_of(values)) or all(yes_or_no(value) is not None for value in values)


def _numbers(typed: _Typed) -> np.ndarray:
    if typed.attribute.kind == "number":
        return typed.column
    if _is_numeric(typed.attribute):
        return _recode(typed, [float(value) for value in typed.attribute.values])
    return _truths(typed, "a number")


def _truths(typed: _Typed, wanted: str = "yes or no") -> np.ndarray:
    attribute = typed.attribute
    if attribute.kind == "number":
        return np.abs(np.sign(typed.column))
    if not _is_yes_or_no(attribute):
        fix = f'compare it with a value, as in name = "{attribute.values[0]}"'
        raise AbmlError(f"{attribute.name} is not {wanted}", fix)
    return _recode(typed, [float(is_tick(value)) for value in attribute.values])


def _recode(typed: _Typed, by_position: list[float]) -> np.ndarray:
    return np.array([*by_position, np.nan])[positions(typed.column)]


def _tidy(numbers: np.ndarray, terms: Sequence[np.ndarray]) -> np.ndarray:
    """Twelve significant digits, so that 0.3 - 0.1 equals 0.2; division by zero is unknown.

    Where the `terms` of a sum cancel, digits that lie far below the largest are rounding too.
    """
    numbers = np.where(np.isinf(numbers), np.nan, numbers)
    sizes = np.fmax.reduce([np.abs(numbers), *(np.abs(term) / 100 for term in terms)])
    places = 11 - np.floor(np.log10(sizes, where=sizes > 0, out=np.zeros(len(numbers))))
    scale = 10.0 ** np.clip(places, 0, 22)
    return np.where(places > 22, numbers, np.round(numbers * scale) / scale)
