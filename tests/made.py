"""Small simulated tables and tasks for the tests."""

import re

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.quoting import QUOTED_VALUE, unquote
from abml.data.table import Table
from abml.rules.rule import Rule
from abml.rules.syntax import parse_condition, split_outside_quotes


def mixed_table(seed, rows=120, classes=2):
    """Numbers, categories, an ordinal and gaps, with classes that follow some of them."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": random.normal(50, 10, rows).round(1),
            "tiny dose": random.exponential(1e-5, rows),
            "score": random.integers(0, 4, rows).astype(float),
            "colour": random.choice(["red", "dark, green", "blue"], rows),
            "stage": pd.Categorical(
                random.choice(["I", "II", "III"], rows), ["I", "II", "III"], ordered=True
            ),
            "flag": random.random(rows) < 0.4,
        }
    )
    strength = (
        2.0 * (table["size"] > 52) + 2.0 * ((table.colour == "red") & (table.score > 0)) + 1.5 * table.flag
    )
    strength += table.stage.cat.codes * 0.7 + (table["tiny dose"] > 1e-5) + random.normal(0, 0.6, rows)
    labels = pd.qcut(strength, classes, labels=list("abcde")[:classes]).astype(str)
    for name in ("size", "score", "colour", "stage"):
        table[name] = table[name].mask(random.random(rows) < 0.1)
    return table, labels


def cases_of(frame, **declared):
    return infer_cases(Table.of(frame), {name: Attribute(name, *stated) for name, stated in declared.items()})


def parse_rule(text, attributes):
    """The rule that prints as this text."""
    _, body, conclusion = split_outside_quotes(text.strip(), r"^if\s|\sthen\s")
    texts = [] if body.upper() == "ALWAYS" else split_outside_quotes(body, r"\sand\s")
    conditions = tuple(parse_condition(part, attributes) for part in texts)
    name = conclusion.removeprefix("NOT ")
    name = unquote(name) if re.fullmatch(QUOTED_VALUE, name) else name
    return Rule(conditions, name, against=conclusion.startswith("NOT "))
