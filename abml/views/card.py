"""A points card, as clinical scores are written."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from abml.rules.arithmetic import classes_from_components
from abml.rules.card import CardLine, Total, totals
from abml.rules.model import Model
from abml.rules.rule import Rule, rule_name
from abml.views.blocks import (
    Band,
    Block,
    Bullets,
    Paragraph,
    Span,
    TableRow,
    Tabular,
    Text,
    joined,
    soft,
    strong,
)
from abml.views.numbers import percent, whole

TITLE = "Points card"
_MOST_COLUMNS = 12  # of totals, so that they fit a page's width
_SURE = ("<1%", ">99%")


def card_view(model: Model) -> list[Block]:
    sums = totals(model)
    is_shared = len(sums) < len(model.outcomes.conclusions)
    blocks: list[Block] = [_points(model, sums, is_shared)]
    if is_shared:
        blocks += [*_risks(model, sums[0]), Paragraph(_turning_point(model, sums[0]))]
    elif model.outcomes.components:
        blocks += [table for total in sums for table in _risks(model, total)]
        blocks.append(Paragraph(classes_from_components(model.outcomes)))
    else:
        blocks += _votes(model, sums)
    overruling = [p for p, rule in enumerate(model.rules) if rule.is_law or rule.exception]
    if overruling:
        blocks.append(Bullets([_overruling(model, p) for p in overruling], "Whatever the total"))
    return blocks


def _points(model: Model, sums: Sequence[Total], is_shared: bool) -> Tabular:
    rows: list[TableRow] = []
    for total in sums:
        if total.lines and not is_shared:
            rows.append(Band(f"Total for {model.conclusion_words(total.conclusion)}"))
        rows += [_row(model, line) for line in sorted(total.lines, key=lambda line: _order(model, line))]
    caption = "Add up the points of the findings that are present."
    if is_shared:
        first, second = map(model.class_words, model.classes)
        caption += f" A high total speaks for {second}, and a low one for {first}."
    if any(len(model.rules[line.position].conditions) > 1 for total in sums for line in total.lines):
        caption += " A line scores 0 if any part of it is known to be absent."
    return Tabular(["Finding", "Points", "If unknown"], rows, caption)


def _order(model: Model, line: CardLine) -> tuple[bool, int]:
    return not model.rules[line.position].arguments, -line.points


def _row(model: Model, line: CardLine) -> list[Text]:
    origin = soft(" (the expert's)" if model.rules[line.position].arguments else "")
    finding: Text = [soft(rule_name(line.position)), " ", _finding(model, model.rules[line.position]), origin]
    return [finding, strong(whole(line.points, plus=True)), whole(line.if_unknown, plus=True)]


def _finding(model: Model, rule: Rule) -> Text:
    parts = [
        Span(c.words(model.attributes), "added" if c in rule.added else "plain") for c in rule.conditions
    ]
    return joined(parts, strong(" and ")) or "any findings"


def _overruling(model: Model, position: int) -> Text:
    rule, name = model.rules[position], model.class_words(model.rules[position].conclusion)
    outcome = (
        f"the answer is {name}"
        if rule.exception
        else f"{name} is {'ruled out' if rule.against else 'certain'}"
    )
    kind = soft(" (an exception, which overrules all above)" if rule.exception else " (a law)")
    return [soft(rule_name(position)), " If ", _finding(model, rule), ", ", strong(outcome), ".", kind]


def _risks(model: Model, total: Total) -> Iterator[Tabular]:
    """The totals at either end, which all say the same, share a column."""
    cells = {value: percent(min(max(total.risk(value), 0.001), 0.999)) for value in total.values}
    columns = []
    for _, group in groupby(cells, lambda value: cells[value] if cells[value] in _SURE else value):
        first, *others = group
        name = whole(first)
        if others:
            name = f"≤ {whole(others[-1])}" if cells[first] == _SURE[0] else f"≥ {name}"
        columns.append((name, cells[first]))
    return _across(f"Probability of {model.class_words(total.conclusion)}", columns)


def _votes(model: Model, sums: Sequence[Total]) -> Iterator[Block]:
    yield Paragraph("Look up each class's votes by its total. Its probability is its share of all the votes.")
    least = min(total.odds(total.values[0]) for total in sums)
    unit = max(least, min(total.odds(0) for total in sums) / 100)
    for total in sums:
        columns = [(whole(value), _rounded(total.odds(value) / unit)) for value in total.values]
        yield from _across(f"Votes for {model.class_words(total.conclusion)}", columns)


def _rounded(votes: float) -> str:
    """To three figures."""
    return np.format_float_positional(votes, precision=3, fractional=False, trim="-")


def _across(name: str, columns: Sequence[tuple[str, str]]) -> Iterator[Tabular]:
    """In tables of about one length."""
    length = math.ceil(len(columns) / math.ceil(len(columns) / _MOST_COLUMNS))
    for start in range(0, len(columns), length):
        heads, cells = zip(*columns[start : start + length], strict=True)
        yield Tabular(["Total", *heads], [[name, *cells]])


def _turning_point(model: Model, total: Total) -> Text:
    risks = np.array([total.risk(value) for value in total.values])
    answers = model.decide(np.column_stack([1 - risks, risks])).tolist()
    low, high = (model.class_words(model.classes[answers[end]]) for end in (0, -1))
    opening = "Given the costs of mistakes, the answer is " if model.costs else "The answer is "
    if low == high:
        return [opening, strong(low), " at every total."]
    turn = whole(total.values[answers.index(answers[-1])])
    return [opening, strong(f"{high} at a total of {turn} or more"), f", and otherwise {low}."]
