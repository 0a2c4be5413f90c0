"""How comparisons, and awkward names and values, are written in reasons, rules and formulas."""

import operator
import re

# A quote mark inside is doubled. Word processors turn straight marks into the curly ones.
QUOTED_NAME = r"`(?:[^`]|``)*+`"
QUOTED_VALUE = r'"(?:[^"]|"")*+"|\'[^\']*\'|[“„][^“”]*[“”]|[‘‚][^‘’]*[‘’]'
COMPARISON = r"<=|>=|!=|==|<>|[=<>≤≥≠]"
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_KEYWORDS = frozenset({"if", "and", "or", "not", "then", "is", "always"})
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_PLAIN_VALUE = re.compile(r"[\w+./-]+")


def comparison(spelled: str) -> str:
    return _SPELLINGS.get(spelled, spelled)


def quote_name(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name) and name.lower() not in _KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def quote_value(value: str) -> str:
    if _PLAIN_VALUE.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return quote_text(value)


def quote_text(value: str) -> str:
    """In a formula, a bare value could be taken for a name or for arithmetic."""
    return '"' + value.replace('"', '""') + '"'


def unquote(quoted: str) -> str:
    mark = quoted[0]
    return quoted[1:-1].replace(mark * 2, mark) if mark in '`"' else quoted[1:-1]
