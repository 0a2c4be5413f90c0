"""A formula as an expression. It follows `data/formulas.py`, which also says how categories are recoded."""

from collections.abc import Callable, Mapping, Sequence

from abml.data.attributes import Attribute
from abml.data.formula_syntax import Node
from abml.data.formulas import TAKE_TRUTHS, recodings
from abml.render.exports.cells import Finding
from abml.render.exports.graph import (
    YES,
    ZERO,
    Expr,
    Operand,
    added,
    apply,
    clipped,
    constant,
    count,
    every,
    largest,
    ratio,
    some,
    when,
)

COMPARE: dict[str, Callable[[Expr, Operand], Expr]] = {
    "<": Expr.__lt__,
    "<=": Expr.__le__,
    ">": Expr.__gt__,
    ">=": Expr.__ge__,
    "=": Expr.equals,
    "!=": lambda left, right: ~left.equals(right),
}
_ARITHMETIC: dict[str, Callable[..., Expr]] = {
    "+": Expr.__add__,
    "-": Expr.__sub__,
    "*": Expr.__mul__,
    "/": ratio,
    "negate": lambda number: 0 - number,
    "abs": lambda number: apply("abs", number),
}


def formula_finding(
    node: Node, findings: Mapping[str, Finding], attributes: Mapping[str, Attribute]
) -> Finding:
    """Yes and no are 1 and 0."""
    if node.kind != "apply":
        literal = Finding(YES, constant(float(node.text)) if node.kind == "number" else ZERO)
        return findings[node.text] if node.kind == "name" else literal
    name, inputs = node.text, [formula_finding(child, findings, attributes) for child in node.inputs]
    values = []
    for at, (one, recoding) in enumerate(zip(inputs, recodings(node, attributes), strict=True)):
        if recoding is not None:
            values.append(_recoded(one.value, recoding))
        elif name in TAKE_TRUTHS or (name == "if" and at == 0):
            values.append(when(one.value.equals(0), 0, 1))
        else:
            values.append(one.value)
    known, value = _applied(name, [one.known for one in inputs], values)
    return Finding(known, value, some(one.doubted for one in inputs))


def _recoded(position: Expr, values: Sequence[float]) -> Expr:
    if len(values) == 1:
        return constant(values[0])
    if list(values) == list(range(len(values))):
        return position
    return added(when(position.equals(at), value, 0) for at, value in enumerate(values))


def _applied(name: str, known: list[Expr], values: list[Expr]) -> tuple[Expr, Expr]:
    if name in COMPARE:
        return every(known), when(COMPARE[name](*values), 1, 0)
    if name in _ARITHMETIC:
        is_defined = ~values[1].equals(0) if name == "/" else YES
        return every([*known, is_defined]), _tidy(
            _ARITHMETIC[name](*values), values if name in ("+", "-") else ()
        )
    if name == "missing":
        return YES, when(known[0], 0, 1)
    if name == "not":
        return known[0], 1 - values[0]
    if name == "if":
        is_first = (known[0] & values[0].equals(1)) | every([known[1], known[2], values[1].equals(values[2])])
        is_known = (is_first & known[1]) | every([~is_first, known[0], known[2]])
        return is_known, when(is_first, values[1], values[2])
    pairs = list(zip(known, values, strict=True))
    if name in ("and", "or", "any", "all"):
        settling = int(name in ("or", "any"))  # one input alone can settle it, though others are unknown
        is_settled = some(is_known & value.equals(settling) for is_known, value in pairs)
        is_known = is_settled | every(known) if name in ("and", "or") else some(known)
        return is_known, when(is_settled, settling, 1 - settling)
    if name in ("min", "max"):
        return _extreme(COMPARE["<" if name == "min" else ">"], pairs)
    terms = [when(is_known, value, 0) for is_known, value in pairs]
    total = ratio(added(terms), count(known)) if name == "mean" else added(terms)
    return some(known), total if name == "count" else _tidy(total, terms)


def _extreme(beats: Callable[[Expr, Expr], Expr], pairs: Sequence[tuple[Expr, Expr]]) -> tuple[Expr, Expr]:
    """Of the known values."""
    if len(pairs) == 1:
        return pairs[0]
    half = len(pairs) // 2
    (has_left, left), (has_right, right) = _extreme(beats, pairs[:half]), _extreme(beats, pairs[half:])
    return has_left | has_right, when(has_left & (~has_right | beats(left, right)), left, right)


def _tidy(number: Expr, terms: Sequence[Expr]) -> Expr:
    """Twelve significant digits, so that 0.3 - 0.1 equals 0.2. A half goes to the even digit."""
    size = largest([apply("abs", number), *(apply("abs", term) / 100 for term in terms)])
    places = 11 - apply("floor", apply("log10", when(size > 0, size, 1)))
    scale = apply("power10", clipped(places, 0, 22))
    rounded = apply("floor", number * scale + 0.5)
    even = when((rounded - number * scale).equals(0.5), apply("floor", rounded / 2) * 2, rounded)
    return when(places > 22, number, even / scale)
