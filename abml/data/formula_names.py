"""What the names in a formula refer to: an attribute, several by a pattern, or a value."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from abml.data.attributes import TRUTH_VALUES, Attribute, find, match
from abml.data.formula_syntax import AGGREGATES, MAX_FORMULA_LENGTH, Node, formula_text
from abml.data.patterns import find_all
from abml.errors import AbmlError, listing

_MOST_NODES = MAX_FORMULA_LENGTH


def resolved(tree: Node, attributes: Mapping[str, Attribute]) -> Node:
    """With each name as the table spells it, and an input for each name that a pattern matches."""
    return _resolve(_expanded(tree, attributes), attributes)


def names_in(tree: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.text for node in tree.walk() if node.kind == "name"))


def has_pattern(tree: Node) -> bool:
    return any(node.kind == "pattern" for node in tree.walk())


def spelled_out(tree: Node) -> str:
    """A resolved formula, in words that mean the same whatever other attributes there are."""
    text = formula_text(tree)
    if len(text) > MAX_FORMULA_LENGTH:
        raise _too_many()
    return text


def _too_many() -> AbmlError:
    cause = f"with its names written out, a formula may have at most {MAX_FORMULA_LENGTH} characters"
    return AbmlError(cause, "derive it in parts")


def _expanded(node: Node, attributes: Mapping[str, Attribute]) -> Node:
    """A pattern repeats the input of the nearest aggregate: `any(a_* > 0)` is `any(a_1 > 0, a_2 > 0)`."""
    inputs = [_expanded(child, attributes) for child in node.inputs]
    if node.kind == "apply" and node.text in AGGREGATES:
        repeated, size = [], 0
        for child in (copy for typed in inputs for copy in _for_each_match(typed, attributes)):
            repeated.append(child)
            if (size := size + sum(1 for _ in child.walk())) > _MOST_NODES:
                raise _too_many()
        inputs = repeated
    return replace(node, inputs=tuple(inputs))


def _for_each_match(node: Node, attributes: Mapping[str, Attribute]) -> Iterator[Node]:
    patterns = list(dict.fromkeys(part.text for part in node.walk() if part.kind == "pattern"))
    if len(patterns) > 1:
        raise AbmlError(f"one input has several patterns ({listing(patterns)})", "write the inputs out")
    if not patterns:
        yield node
        return
    for name in find_all(patterns[0], attributes):
        yield _with_name(node, name)


def _with_name(node: Node, name: str) -> Node:
    if node.kind == "pattern":
        return Node("name", name)
    return replace(node, inputs=tuple(_with_name(child, name) for child in node.inputs))


def _resolve(node: Node, attributes: Mapping[str, Attribute]) -> Node:
    if node.kind == "pattern":
        find_all(node.text, attributes)
        fix = f"put it in one of {', '.join(AGGREGATES)}; to multiply, put spaces around the *"
        raise AbmlError(f"`{node.text}` may stand for several attributes", fix)
    if node.kind == "name":
        return replace(node, text=find(node.text, attributes, "attribute"))
    children = list(node.inputs)
    if node.is_comparison and children[1].kind == "name":
        # As in a reason, `gait = normal` needs no quotes.
        left, word = children[0], children[1].text
        subject = match(left.text, attributes) if left.kind == "name" else None
        takes_values = attributes[subject].kind != "number" if subject else word.lower() in TRUTH_VALUES
        if takes_values and match(word, attributes) is None:
            children[1] = Node("value", word)
    return replace(node, inputs=tuple(_resolve(child, attributes) for child in children))
