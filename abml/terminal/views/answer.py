"""The learner's answer to an argument, with the nearest counter-examples beside the case."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from abml.errors import listing
from abml.refine.review import Review
from abml.rules.condition import Reason, Tendency
from abml.rules.wording import conclusion_words
from abml.study.state import State
from abml.terminal.evidence import evidence, having
from abml.terminal.screen import (
    BAD,
    FAINT,
    GOOD,
    LEARNERS,
    STRONG,
    Page,
    advice,
    cell,
    counted,
    heading,
    line,
)
from abml.terminal.sides import describe
from abml.terminal.views.strips import value_text

_WIDEST_NAME, _WIDEST_VALUE = 32, 14


def numbered(review: Review) -> list[Reason]:
    """What the numbers on the screen stand for: the expert's reasons, the learner's, and those under `despite`."""
    return [*review.argument.because, *review.rule.added, *review.argument.despite]


def nearest(review: Review, width: int) -> list[str]:
    """The counter-examples that stand beside the case: the rule's own, or else those that the additions hide."""
    return (review.counter_examples or review.hidden)[: 1 + (width >= 60) + (width >= 80)]


def answer_page(review: Review, width: int, beside: Sequence[str]) -> Page:
    argument, state = review.argument, review.snapshot.state
    head = [
        heading(f"Your rule from {argument.case}", "not saved yet", width),
        *_rule(review),
        *_verdict(review),
    ]
    foot = [advice("Add a reason, {drop} a number, {hint}, {accept} (with your own words), or {abandon}.")]
    if not beside:
        return Page(head, foot=foot)
    count = len(review.counter_examples or review.hidden)
    which = f"The nearest {len(beside)} of {count}" if count > len(beside) else f"Beside {argument.case}"
    head.append(line(f"{which}, in what differs (· is the same, ? unknown):"))
    columns, rows = differences(state, [argument.case, *beside], argument.conclusion, width)
    foot.insert(0, advice("What sets this case apart? If one of them is in the wrong class, {relabel} it."))
    return Page(head, columns, rows, len(rows), foot)


def _rule(review: Review) -> list[Text]:
    rule, argument, lines = review.rule, review.argument, list[Text]()
    for number, reason in enumerate(numbered(review), 1):
        word, text, remark = "AND" if lines else "IF", line(str(reason)), line()
        if number > len(argument.because) + len(rule.added):
            word, remark = "despite", line(("  kept out of the rule", FAINT))
        elif number > len(argument.because):
            text, remark = line((str(reason), LEARNERS)), line(("  ← added by the learner", LEARNERS))
        elif isinstance(reason, Tendency):
            text = line(str(next(filter(reason.stands_for, rule.conditions), reason)))
            remark = line((f"  your “{reason.operator}”", FAINT))
        lines.append(line(f" {number} ", (f"{word:<4} ", FAINT), text, remark))
    conclusion = conclusion_words(rule.conclusion, review.snapshot.model.outcomes)
    lines.insert(len(lines) - len(argument.despite), line(("   THEN ", FAINT), (conclusion, STRONG)))
    return lines


def _verdict(review: Review) -> list[Text]:
    rule = review.rule
    right, wrong = (f"{rule.right} right", GOOD), (f"{rule.wrong} wrong", BAD if rule.wrong else "")
    lines = [line(f"Covers {counted(rule.covered, 'case')}: ", right, ", ", wrong, f". {_standing(review)}")]
    if rule.doubt:
        lines.append(line(("The table gives it no support: ", BAD), f"{rule.doubt}."))
    if rule.stand_in:
        lines.append(line(f"It adds nothing, since this rule covers for it: {rule.stand_in}"))
    if review.counter_examples:
        lines.append(line(f"Counter-examples: {listing(review.counter_examples, 6)}."))
    if rule.added:
        hidden = counted(len(review.hidden), "counter-example")
        text = f"The learner's part hides {hidden} to your reasons: {listing(review.hidden, 3)}. "
        lines.append(line((text, LEARNERS), advice("Type {exactly} to remove that part.")))
    return lines


def _standing(review: Review) -> str:
    rule = review.rule
    if rule.is_law:
        return "A law: it decides alone."
    if rule.decisive:
        return f"Decisive: it alone gives {int(rule.quality * 100)}%."
    weight = f", weight {rule.weight:.2f}" if review.snapshot.model.combiner.method == "pilar" else ""
    return f"Not decisive: quality {rule.quality:.2f}{weight}."


def differences(
    state: State, cases: Sequence[str], conclusion: str | None, width: int
) -> tuple[list[Text], list[list[Text]]]:
    """A header, and a row for each attribute in which another case differs from the first; widest gaps first."""
    task = state.task
    rows = [state.cohort.row_of(case) for case in cases]
    positive = having(task, rows[0], conclusion)
    gaps = {name: _gap(state, name, rows) for name in state.attributes}
    weights = {
        name: gap * (0.2 + abs(evidence(task, name, rows[0], positive)))
        for name, gap in gaps.items()
        if gap >= 0
    }
    values = {
        name: [value_text(task.cases, name, row) for row in rows]
        for name in sorted(weights, key=weights.__getitem__, reverse=True)
    }
    titles = [f"{case} ({task.label(row)})" for case, row in zip(cases, rows, strict=True)]
    longest = max((cell_len(text) for texts in values.values() for text in texts), default=0)
    each = min(max(min(longest, _WIDEST_VALUE), *map(cell_len, titles)), (width - 2) // len(cases) - 1)
    first = max(
        min(max(map(cell_len, values), default=0), _WIDEST_NAME, width - len(cases) * (each + 1) - 1), 1
    )

    def lines(name: str, cells: Sequence[Text], meaning: str = "") -> list[Text]:
        too_long = cell_len(name) > first
        text = line(cell("" if too_long else name, first), "  ", Text(" ").join(cells))
        if meaning and (room := width - text.cell_len - 1) >= 12:
            text.append_text(line(" ", cell(meaning, room, FAINT)))
        return [line(name)] * too_long + [text]

    header = lines("", [cell(title, each, "underline") for title in titles])
    body = [
        lines(
            name,
            [cell(own, each, STRONG), *(cell("·" if text == own else text, each) for text in theirs)],
            describe(task.cases.attributes[name]),
        )
        for name, (own, *theirs) in values.items()
    ]
    return header, body or [[line("They agree in every attribute.")]]


def _gap(state: State, name: str, rows: Sequence[int]) -> float:
    """How far the others lie from the first: up to 1, 0 if only by an unknown value, and -1 if not at all."""
    column = state.task.cases.columns[name]
    own, theirs = column[rows[0]], column[list(rows[1:])]
    if np.array_equal(theirs, np.full(len(theirs), own), equal_nan=True):
        return -1
    if state.task.cases.attributes[name].kind == "category":
        return float(np.nan_to_num(np.abs(np.sign(theirs - own))).mean())
    levels = np.unique(column[~np.isnan(column)])
    steps = np.where(
        np.isnan(theirs - own), 0, np.searchsorted(levels, theirs) - np.searchsorted(levels, own)
    )
    # Signed, since a threshold can only exclude those that lie on one side.
    return float(max(steps[steps > 0].sum(), -steps[steps < 0].sum()) / len(steps) / max(len(levels) - 1, 1))
