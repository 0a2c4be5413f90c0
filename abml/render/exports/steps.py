"""A graph cut into steps, each a column: for languages that have no other way to name a value."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from abml.render.exports.graph import Expr, in_order

# A spreadsheet allows 8,192 characters and 64 brackets; SQLite's parser has a stack of 100.
_LONGEST, _DEEPEST = 3000, 10
_REPEATABLE = 40  # characters: a longer expression that is needed twice gets a column


class Step(NamedTuple):
    expr: Expr
    code: str
    reads: frozenset[int]  # earlier steps


class Language(NamedTuple):
    write: Callable[[Expr, Sequence[str]], str]  # an expression, given the code of its inputs
    name: Callable[[int, Expr], str]  # how the step of this number is referred to
    repeating: Collection[str]  # operations whose code has an input more than once


def steps_of(
    results: Sequence[Expr], language: Language, labels: Mapping[Expr, str]
) -> tuple[list[Step], list[Step]]:
    """The steps in an order in which they can be worked out, and then the results."""
    order = list(in_order(results))
    uses = Counter([*results, *(one for expr in order for one in expr.inputs)])
    steps: list[Step] = []
    written: dict[Expr, Step] = {}
    depths: dict[Expr, int] = {}

    def set_apart(expr: Expr) -> None:
        if expr.is_constant or not depths[expr]:
            return
        steps.append(written[expr])
        number = len(steps) - 1
        written[expr], depths[expr] = Step(expr, language.name(number, expr), frozenset([number])), 0

    for expr in order:
        is_long = sum(len(written[one].code) for one in expr.inputs) > _LONGEST
        for one in expr.inputs:
            if is_long or depths[one] >= _DEEPEST or expr.op in language.repeating:
                set_apart(one)
        inputs = [written[one] for one in expr.inputs]
        code = language.write(expr, [one.code for one in inputs])
        written[expr] = Step(expr, code, frozenset().union(*(one.reads for one in inputs)))
        depths[expr] = 1 + max((depths[one] for one in expr.inputs), default=0)
        if expr.op in ("cell", "total") or expr in labels or (uses[expr] > 1 and len(code) > _REPEATABLE):
            set_apart(expr)
    return steps, [written[result] for result in results]
