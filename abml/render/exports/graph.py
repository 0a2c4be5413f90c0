"""Expressions over one row of a table, in the few operations that SQL, spreadsheets and scripts share.

A value is a number, a text or a truth. None is ever unknown, and no operation fails, so a target needs no logic of
its own for gaps. Equal expressions are one object, and what is constant is worked out at once.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

Operand: TypeAlias = "Expr | float | str"

_MOST_INPUTS = 20  # of one operation, which keeps a spreadsheet's formula within its limits
_ON_CONSTANTS = {
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "not": operator.not_,
}


@dataclass(frozen=True, eq=False, repr=False)
class Expr:
    op: str
    inputs: tuple["Expr", ...] = ()
    value: Any = None  # of a "constant"; of a "cell", its column's name

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    def __add__(self, other: Operand) -> "Expr":
        return added([self, other])

    def __sub__(self, other: Operand) -> "Expr":
        return apply("-", self, other)

    def __rsub__(self, other: Operand) -> "Expr":
        return apply("-", other, self)

    def __mul__(self, other: Operand) -> "Expr":
        return self if constant(other) is ONE else apply("*", self, other)

    def __truediv__(self, other: Operand) -> "Expr":
        """By what is never 0; otherwise see `ratio`."""
        return apply("/", self, other)

    def __lt__(self, other: Operand) -> "Expr":
        return apply("<", self, other)

    def __le__(self, other: Operand) -> "Expr":
        return apply("<=", self, other)

    def __gt__(self, other: Operand) -> "Expr":
        return apply("<", other, self)

    def __ge__(self, other: Operand) -> "Expr":
        return apply("<=", other, self)

    def __and__(self, other: "Expr") -> "Expr":
        return every([self, other])

    def __or__(self, other: "Expr") -> "Expr":
        return some([self, other])

    def __invert__(self) -> "Expr":
        return self.inputs[0] if self.op == "not" else apply("not", self)

    def equals(self, other: Operand) -> "Expr":
        """Of numbers; for texts there is `among`."""
        return apply("=", self, other)


_MADE = WeakValueDictionary[tuple[object, ...], Expr]()


def _made(op: str, inputs: tuple[Expr, ...] = (), value: object = None) -> Expr:
    return _MADE.setdefault((op, inputs, type(value), value), Expr(op, inputs, value))


def constant(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return _made("constant", value=value if isinstance(value, bool | str) else float(value) + 0.0)


YES, NO, ZERO, ONE, EMPTY = constant(True), constant(False), constant(0), constant(1), constant("")


def cell(column: str) -> Expr:
    """The row's cell as text, without spaces around it; empty if there is none."""
    return _made("cell", value=column)


def apply(op: str, *operands: Operand) -> Expr:
    inputs = tuple(map(constant, operands))
    if op in _ON_CONSTANTS and all(one.is_constant for one in inputs):
        return constant(_ON_CONSTANTS[op](*(one.value for one in inputs)))  # type: ignore[operator]
    return _made(op, inputs)


def when(test: Expr, yes: Operand, no: Operand) -> Expr:
    if test.is_constant or constant(yes) is constant(no):
        return constant(yes if test.value else no)
    return apply("if", test, yes, no)


def first(choices: Iterable[tuple[Expr, Operand]], otherwise: Operand) -> Expr:
    """The value of the first test that holds."""
    result = constant(otherwise)
    for test, value in reversed(list(choices)):
        result = when(test, value, result)
    return result


def _chained(op: str, operands: Iterable[Operand], neutral: Expr) -> Expr:
    """From left to right, so that a sum is rounded as Python's is."""
    inputs = [one for one in map(constant, operands) if one is not neutral]
    while len(inputs) > _MOST_INPUTS:
        inputs[:_MOST_INPUTS] = [apply(op, *inputs[:_MOST_INPUTS])]
    return apply(op, *inputs) if len(inputs) > 1 else next(iter(inputs), neutral)


def added(terms: Iterable[Operand]) -> Expr:
    return _chained("+", terms, ZERO)


def joined(texts: Iterable[Operand]) -> Expr:
    return _chained("join", texts, EMPTY)


def every(tests: Iterable[Expr]) -> Expr:
    distinct = dict.fromkeys(tests)
    return NO if NO in distinct else _chained("and", distinct, YES)


def some(tests: Iterable[Expr]) -> Expr:
    distinct = dict.fromkeys(tests)
    return YES if YES in distinct else _chained("or", distinct, NO)


def among(value: Expr, choices: Iterable[str] | Iterable[float]) -> Expr:
    """Texts are compared to the letter."""
    listed = sorted(set[Any](choices))
    step = 2 * _MOST_INPUTS
    return some(apply("among", value, *listed[at : at + step]) for at in range(0, len(listed), step))


def count(tests: Iterable[Expr]) -> Expr:
    return added(when(test, 1, 0) for test in tests)


def rows_where(test: Expr) -> Expr:
    """How many rows of the whole table pass."""
    return ZERO if test is NO else apply("total", when(test, 1, 0))


def ratio(part: Expr, whole: Expr) -> Expr:
    """Meaningless where the whole is 0, but no error."""
    return part / when(whole.equals(0), 1, whole)


def largest(numbers: Sequence[Operand]) -> Expr:
    if len(numbers) == 1:
        return constant(numbers[0])
    left, right = largest(numbers[: len(numbers) // 2]), largest(numbers[len(numbers) // 2 :])
    return when(left < right, right, left)


def clipped(number: Expr, low: float, high: float) -> Expr:
    return first([(number < low, low), (number > high, high)], number)


def listed(items: Iterable[tuple[Expr, Operand]], separator: str) -> Expr:
    """The texts whose tests hold."""
    text = joined(when(test, joined([separator, item]), "") for test, item in items)
    return EMPTY if text is EMPTY else apply("part", text, len(separator) + 1, 30_000)


def in_order(results: Iterable[Expr]) -> Iterator[Expr]:
    """All that the results need, each once and after its inputs."""
    seen: set[Expr] = set()
    ahead = [(result, False) for result in reversed(list(results))]
    while ahead:
        expr, is_ready = ahead.pop()
        if is_ready:
            yield expr
        elif expr not in seen:
            seen.add(expr)
            ahead += [(expr, True), *((one, False) for one in reversed(expr.inputs))]
