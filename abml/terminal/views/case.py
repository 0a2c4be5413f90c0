"""A case: its class, what the model believes of it and why, and its values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rich.text import Text

from abml.refine.critical import CriticalCase
from abml.rules.condition import TRUE
from abml.rules.model import Model
from abml.rules.wording import rule_name
from abml.study.snapshot import Snapshot
from abml.terminal.screen import BAD, GOOD, STRONG, Page, advice, cell, counted, heading, line
from abml.terminal.views.rules import conditions_text, rule_block
from abml.terminal.views.values import values_page

_MOST_RULES, _MOST_CLASSES = 3, 4


def case_page(
    snapshot: Snapshot,
    row: int,
    width: int,
    conclusion: str | None = None,
    aside: str = "",
    remarks: Sequence[Text] = (),
    question: Sequence[Text] = (),
) -> Page:
    """`remarks` stand under the title and `question` at the foot. The values are ranked for `conclusion`."""
    model, (belief, fired) = snapshot.model, _belief(snapshot, row)
    rest = len(fired) - _MOST_RULES
    through = f", through {counted(len(fired), 'rule')}" if fired else ", since no rule covers it."
    head = [_title(snapshot, row, aside, width), *remarks]
    head.append(line(belief, through, advice(" ({why} lists all):" if rest > 0 else ":" * bool(fired))))
    for position in fired[:_MOST_RULES]:
        rule = model.rules[position]
        name = f"{rule_name(position)} {rule.stance}: "
        head.append(cell(line("  ", (name, STRONG), conditions_text(rule)), width))
    values = values_page(snapshot.state, row, conclusion, width, rivals=np.nan_to_num(snapshot.held_out[row]))
    return replace(values, head=head, foot=[*values.foot, *question])


def why_page(snapshot: Snapshot, row: int, width: int) -> Page:
    belief, fired = _belief(snapshot, row)
    head = [_title(snapshot, row, "why", width), line(belief, ".")]
    if not np.isnan(snapshot.errors[row]):
        head.append(
            line("Left out of learning, it gets ", _shares(snapshot, snapshot.held_out[row], row), ".")
        )
    head.append(line("These rules cover it, the strongest first:" if fired else "No rule covers it."))
    return Page(head, (), [rule_block(snapshot.model, position) for position in fired], len(fired))


def critical_page(cases: Sequence[CriticalCase], width: int) -> Page:
    rows = [
        [line(" ", (case.case, STRONG), f" is {case.label}; error {case.error:.2f}. {_mistake(case)}")]
        for case in cases
    ]
    title = heading("The cases most worth arguing", "worst mistake first", width)
    return Page.listing(
        title, rows, advice("Type {argue} and an id to take up one of these, or any other case.")
    )


def _mistake(case: CriticalCase) -> str:
    if case.blamed is None:
        return f"Taken for {case.taken_for}."
    return f"Shares a rule that misleads on {case.problem} ({case.problem_label}; error {case.problem_error:.2f})."


def _title(snapshot: Snapshot, row: int, aside: str, width: int) -> Text:
    task = snapshot.state.task
    return heading(f"{task.cases.ids[row]} is {snapshot.model.class_words(task.label(row))}", aside, width)


def _belief(snapshot: Snapshot, row: int) -> tuple[Text, list[int]]:
    """The model's probabilities in words, and the positions of the rules that fire, strongest first."""
    model = snapshot.model
    truth = model.truth(snapshot.state.task.cases.take([row]))
    positions = sorted(np.flatnonzero(truth == TRUE).tolist(), key=lambda p: _rank(model, p))
    return line("The model believes ", _shares(snapshot, model.probabilities(truth)[0], row)), positions


def _rank(model: Model, position: int) -> tuple[int, bool, float]:
    """The latest exception decides alone; decisive rules come next."""
    rule = model.rules[position]
    return -(position + 1) * rule.exception, not rule.decisive, -abs(rule.weight)


def _shares(snapshot: Snapshot, probabilities: np.ndarray, row: int) -> Text:
    task = snapshot.state.task
    likeliest = np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES]
    names = [snapshot.model.class_words(task.outcomes.classes[label]) for label in likeliest]
    texts = [f"{name} {share:.0%}" for name, share in zip(names, probabilities[likeliest], strict=True)]
    return line((texts[0], GOOD if likeliest[0] == task.labels[row] else BAD), *(f", {t}" for t in texts[1:]))
