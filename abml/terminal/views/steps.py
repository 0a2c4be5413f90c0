"""What a step changed, what it would bring, and the record of all steps."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from abml.errors import listing
from abml.learn.task import Task
from abml.study.change import Change
from abml.study.score import HELPED, HURT, Score
from abml.study.state import steps_in_force
from abml.study.steps import Step
from abml.study.steps.argue import Argue
from abml.terminal.screen import BAD, FAINT, GOOD, STRONG, Page, advice, cell, counted, heading, line
from abml.terminal.views.rules import rule_text
from abml.terminal.views.strips import bar, rounded

_MOST_CHANGED, _TREND_LENGTH, _MOST_VALUES = 5, 6, 6


def change_report(change: Change, trend: Sequence[Score], most: int = _MOST_CHANGED) -> list[Text]:
    """At most `most` rules gained, the expert's first, and as many lost."""
    lines = []
    gained = sorted(change.gained, key=lambda rule: not rule.arguments)
    for sign, style, word, rules in (("+", GOOD, "gained", gained), ("-", BAD, "lost", change.lost)):
        lines += [line(" ", (f"{sign} ", style), rule_text(rule)) for rule in rules[:most]]
        if len(rules) > most:
            lines.append(
                line(
                    " ",
                    (f"{sign} ", style),
                    advice(f"and {len(rules) - most} more {word}; {{changes}} lists all"),
                )
            )
    lines += [line(f" ! {rule} adds nothing beside {rule.stand_in}") for rule in change.idled]
    total = counted(len(change.model.rules), "rule")
    summary = f"{total}: {len(gained)} gained, {len(change.lost)} lost." if lines else f"The same {total}."
    return [line(summary), *lines, *trend_lines(trend), *_verdict(change)]


def _verdict(change: Change) -> list[Text]:
    if not change.verdict:
        return []
    style = {HELPED: GOOD, HURT: BAD}.get(change.verdict, STRONG)
    remedy = advice(" To take it back, type {undo}." if change.verdict == HURT else "")
    return [line("This step: ", (change.verdict, style), ".", remedy)]


def trend_lines(trend: Sequence[Score]) -> list[Text]:
    if not trend:
        return []
    errors = [f"{score.error:.3f}" for score in trend]
    if len(errors) > _TREND_LENGTH:
        errors[1 : 2 - _TREND_LENGTH] = ["…"]
    now = f"{trend[-1].misclassified} of {trend[-1].cases} misclassified"
    return [line("Mean error ", *(f"{error} → " for error in errors[:-1]), (errors[-1], STRONG), f"; {now}.")]


def history_page(steps: Sequence[Step], width: int) -> Page:
    in_force, rows = steps_in_force(steps), []
    for number, step in enumerate(steps, 1):
        undone = number not in in_force
        details = [f"“{step.note}”"] * bool(step.note)
        if isinstance(step, Argue) and step.counter_examples:
            details.append(f"shaped by {listing(step.counter_examples)}")
        details += [", ".join(filter(None, (step.by, step.at)))] * bool(step.by or step.at)
        title = line(f" {number:>2} ", ("(undone) " * undone, BAD), (str(step), FAINT if undone else ""))
        rows.append([title, *(line("    ", (text, FAINT)) for text in details)])
    foot = [advice("{undo} and a number takes that step back.")] * bool(steps)
    return Page.listing(heading(counted(len(steps), "step"), "latest first", width), rows[::-1], *foot)


def class_summary(task: Task, name: str) -> list[Text]:
    """An attribute's values in each class."""
    attribute, column = task.cases.attributes[name], task.cases.columns[name]
    width, lines = max(map(cell_len, task.outcomes.classes)), []
    for label, title in enumerate(task.outcomes.classes):
        values = column[task.labels == label]
        known = values[~np.isnan(values)]
        if not len(known):
            summary = line("no known value")
        elif attribute.kind == "number":
            low, first, median, third, high = map(
                rounded, np.quantile(known, np.linspace(0, 1, 5), method="nearest")
            )
            summary = line(f"median {median}, middle half {first} to {third}, range {low} to {high}")
        else:
            counts = np.bincount(known.astype(int), minlength=len(attribute.values))
            texts = [f"{value} {count}" for value, count in zip(attribute.values, counts, strict=True)]
            summary = line(listing(texts, _MOST_VALUES))
            if len(counts) == 2:
                summary = line(bar(counts[1] / len(known), 10), f" {texts[1]}, {texts[0]}")
        unknown = f", unknown {len(values) - len(known)}" * (0 < len(known) < len(values))
        lines.append(line("  ", cell(title, width, STRONG), "  ", summary, (unknown, FAINT)))
    return lines
