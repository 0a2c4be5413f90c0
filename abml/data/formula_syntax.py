"""Parsing a formula into a tree. Nothing here is ever run as Python."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from abml.data.attributes import as_number
from abml.data.quoting import COMPARISON, COMPARISONS, QUOTED_NAME, QUOTED_VALUE, comparison, unquote
from abml.errors import AbmlError, suggestion

MAX_FORMULA_DEPTH = 100
MAX_FORMULA_LENGTH = 20_000
FUNCTIONS = ("abs", "missing", "any", "all", "count", "sum", "min", "max", "mean")

_BINDING = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_PREFIX_BINDING = {"not": 3, "-": 7}
_TOKEN = re.compile(
    rf"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!\w))|(?P<name>\w+|{QUOTED_NAME})"
    rf"|(?P<value>{QUOTED_VALUE})|(?P<sign>{COMPARISON}|[-−–+*/(),]))"
)


@dataclass(frozen=True)
class Node:
    """`kind` is number, name, value, or apply: the operator or function `text` on `inputs`."""

    kind: str
    text: str
    inputs: tuple["Node", ...] = ()
    depth: int = 1

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, from left to right."""
        yield self
        for child in self.inputs:
            yield from child.walk()


def parse_formula(text: str) -> Node:
    if len(text) > MAX_FORMULA_LENGTH:
        raise AbmlError(f"a formula may have at most {MAX_FORMULA_LENGTH} characters", "derive it in parts")
    parser = _Parser(_tokens(text.rstrip()))
    tree = parser.expression(0, 0)
    parser.expect("end", "an operator")
    return tree


def _tokens(text: str) -> list[Node]:
    tokens, position = [], 0
    while position < len(text):
        found = _TOKEN.match(text, position)
        if not found or not found.lastgroup:
            fix = 'put an awkward name in `backticks` and a value in "double quotes"'
            raise AbmlError(f"the formula cannot be read from `{text[position:].strip()[:20]}`", fix)
        kind, word, position = found.lastgroup, found[found.lastgroup], found.end()
        if kind == "sign" or word.lower() in ("and", "or", "not"):
            kind, word = "sign", comparison(word.lower().replace("−", "-").replace("–", "-"))
        elif kind == "value" or word.startswith("`"):
            word = unquote(word)
        elif kind == "number" and as_number(word) is None:
            raise AbmlError(f"the number {word[:20]} is too large")
        tokens.append(Node(kind, word))
    return [*tokens, Node("sign", "end")]


def _check_depth(depth: int) -> int:
    if depth > MAX_FORMULA_DEPTH:
        raise AbmlError(f"a formula may nest at most {MAX_FORMULA_DEPTH} deep", "derive it in parts")
    return depth


def _apply(name: str, *inputs: Node) -> Node:
    return Node("apply", name, inputs, _check_depth(1 + max(node.depth for node in inputs)))


class _Parser:
    def __init__(self, tokens: list[Node]) -> None:
        self.ahead = tokens[::-1]

    def sign(self) -> str:
        return self.ahead[-1].text if self.ahead[-1].kind == "sign" else ""

    def expect(self, sign: str, wanted: str) -> None:
        if self.sign() != sign:
            raise self.unexpected(wanted)
        self.ahead.pop()

    def unexpected(self, wanted: str) -> AbmlError:
        found = "ends" if self.sign() == "end" else f"has `{self.ahead[-1].text}`"
        fix = "a name with spaces goes in `backticks`" if self.ahead[-1].kind == "name" else ""
        return AbmlError(f"the formula {found} where {wanted} should be", fix)

    def expression(self, tighter_than: int, depth: int) -> Node:
        left = self.operand(_check_depth(depth + 1))
        while _BINDING.get(self.sign(), 0) > tighter_than:
            operator = self.ahead.pop().text
            left = _apply(operator, left, self.expression(_BINDING[operator], depth + 1))
            if operator in COMPARISONS and self.sign() in COMPARISONS:
                raise AbmlError("comparisons cannot be chained", "join two of them with `and`")
        return left

    def operand(self, depth: int) -> Node:
        sign = self.sign()
        if sign and sign not in ("(", *_PREFIX_BINDING):
            raise self.unexpected("an attribute or a value")
        token = self.ahead.pop()
        if sign in _PREFIX_BINDING:
            return _apply("negate" if sign == "-" else sign, self.expression(_PREFIX_BINDING[sign], depth))
        if sign == "(":
            inner = self.expression(0, depth)
            self.expect(")", "`)`")
            return inner
        return self.call(token.text.lower(), depth) if token.kind == "name" and self.sign() == "(" else token

    def call(self, name: str, depth: int) -> Node:
        if name not in FUNCTIONS:
            raise AbmlError(f"no function `{name}`", suggestion(name, FUNCTIONS))
        inputs: list[Node] = []
        while not inputs or self.sign() == ",":
            self.ahead.pop()
            inputs.append(self.expression(0, depth))
        self.expect(")", "`,` or `)`")
        if name in ("abs", "missing") and len(inputs) > 1:
            raise AbmlError(f"{name} takes one input, not {len(inputs)}")
        return _apply(name, *inputs)
