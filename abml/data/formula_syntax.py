"""Parsing a formula into a tree, and writing it again. Nothing here is ever run as Python."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from abml.data.attributes import as_number, match
from abml.data.patterns import is_pattern, matching
from abml.data.quoting import (
    COMPARISON,
    COMPARISONS,
    QUOTED_NAME,
    QUOTED_VALUE,
    comparison,
    quote_name,
    unquote,
)
from abml.errors import AbmlError, suggestion

MAX_FORMULA_DEPTH = 100
MAX_FORMULA_LENGTH = 20_000
AGGREGATES = ("any", "all", "count", "sum", "min", "max", "mean")
FUNCTIONS = ("abs", "missing", "if", *AGGREGATES)

_BINDING = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_PREFIX_BINDING = {"not": 3, "-": 7}
_TOKEN = re.compile(
    rf"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!\w))|(?P<name>\w+|{QUOTED_NAME})"
    rf"|(?P<value>{QUOTED_VALUE})|(?P<sign>{COMPARISON}|[-−–+*/(),]))"
)
_STARRED = re.compile(r"\s*(\w*+\*[\w*]*)")
_OPERAND_AHEAD = re.compile(r"""\s*(?!(?:and|or)\b)[-−–\w.(`"'“„‘‚]""", re.I)
_INPUTS = {"abs": (1, "one input"), "missing": (1, "one input"), "if": (3, "a test and two results")}


@dataclass(frozen=True)
class Node:
    """`kind` is number, name, pattern, value, or apply: the operator or function `text` on `inputs`."""

    kind: str
    text: str
    inputs: tuple["Node", ...] = ()
    depth: int = field(default=1, compare=False)

    @property
    def is_comparison(self) -> bool:
        return self.kind == "apply" and self.text in COMPARISONS

    @property
    def constants(self) -> list[float]:
        return [float(node.text) for node in self.walk() if node.kind == "number"]

    @property
    def asks_for_gaps(self) -> bool:
        return any(node.kind == "apply" and node.text == "missing" for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, from left to right."""
        yield self
        for child in self.inputs:
            yield from child.walk()


def parse_formula(text: str, names: Collection[str] = ()) -> Node:
    """The attributes' `names` tell a product from a pattern."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise AbmlError(f"a formula may have at most {MAX_FORMULA_LENGTH} characters", "derive it in parts")
    parser = _Parser(_tokens(text.rstrip(), names))
    tree = parser.expression(0, 0)
    parser.expect("end", "an operator")
    return tree


def formula_text(node: Node, name: Callable[[str], str] = quote_name, tighter_than: int = 0) -> str:
    """With no bracket to spare. It parses back to the same tree."""
    if node.kind == "value":
        return '"' + node.text.replace('"', '""') + '"'
    if node.kind != "apply":
        return name(node.text) if node.kind == "name" else node.text
    if node.text in FUNCTIONS:
        return f"{node.text}({', '.join(formula_text(child, name) for child in node.inputs)})"
    if len(node.inputs) == 1:
        sign, binding = (
            ("-", _PREFIX_BINDING["-"]) if node.text == "negate" else ("not ", _PREFIX_BINDING["not"])
        )
        text = sign + formula_text(node.inputs[0], name, binding - 1)
    else:
        binding = _BINDING[node.text]
        left = formula_text(node.inputs[0], name, binding if node.text in COMPARISONS else binding - 1)
        text = f"{left} {node.text} {formula_text(node.inputs[1], name, binding)}"
    return text if binding > tighter_than else f"({text})"


def _tokens(text: str, names: Collection[str]) -> list[Node]:
    tokens, position, judged = list[Node](), 0, 0
    while position < len(text):
        wants_operand = not tokens or (tokens[-1].kind == "sign" and tokens[-1].text != ")")
        starred = _STARRED.match(text, position) if wants_operand and position >= judged else None
        judged = starred.end() if starred else judged
        if starred and not _is_product(starred, names):
            tokens.append(Node("pattern", starred[1]))
            position = starred.end()
            continue
        found = _TOKEN.match(text, position)
        if not found or not found.lastgroup:
            fix = 'put an awkward name in `backticks` and a value in "double quotes"'
            raise AbmlError(f"the formula cannot be read from `{text[position:].strip()[:20]}`", fix)
        kind, word, position = found.lastgroup, found[found.lastgroup], found.end()
        if kind == "sign" or word.lower() in ("and", "or", "not"):
            kind, word = "sign", comparison(word.lower().replace("−", "-").replace("–", "-"))
        elif kind == "value" or word.startswith("`"):
            word = unquote(word)
            kind = "pattern" if kind == "name" and is_pattern(word, names) else kind
        elif kind == "number" and as_number(word) is None:
            raise AbmlError(f"the number {word[:20]} is too large")
        tokens.append(Node(kind, word))
    return [*tokens, Node("sign", "end")]


def _is_product(starred: re.Match[str], names: Collection[str]) -> bool:
    """`a*b` multiplies wherever it can. So it does with one name misspelt, which then gets the clearer error."""
    factors = starred[1].split("*")
    goes_on = not factors[-1] and _OPERAND_AHEAD.match(starred.string, starred.end())
    if not all(factors[:-1] if goes_on else factors):
        return False
    known = [
        factor[0].isdigit() or factor.lower() in (*FUNCTIONS, "not") or match(factor, names)
        for factor in filter(None, factors)
    ]
    return all(known) or (bool(goes_on or any(known)) and not matching(starred[1], names))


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
        if token.kind == "name" and token.text.lower() == "if" and self.ahead[-1].kind == "name":
            raise AbmlError("`if` has no brackets", "write if(test, a, b)")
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
        if name in _INPUTS and len(inputs) != _INPUTS[name][0]:
            fix = "write if(test, a, b)" if name == "if" else ""
            raise AbmlError(f"{name} takes {_INPUTS[name][1]}, not {len(inputs)}", fix)
        return _apply(name, *inputs)
