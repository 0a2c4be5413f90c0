"""What a step changed, and the record of all steps."""

from collections.abc import Sequence

from abml.errors import counted, listing
from abml.rules.privacy import Privacy
from abml.study.change import Change
from abml.study.score import HELPED, HURT, Score
from abml.study.state import State
from abml.study.steps.update import Update
from abml.views import blocks
from abml.views.blocks import BREAK, Block, Bullets, Paragraph, Span, Text, advice, entry, joined, strong
from abml.views.rules import fate, rule_code, rule_figures, support_remarks

_TREND_LENGTH = 6
_VERDICT_STYLES: dict[str, blocks.Style] = {HELPED: "good", HURT: "bad"}


def change_view(change: Change, trend: Sequence[Score] = (), most: int | None = None) -> list[Block]:
    """With `most`, only so many rules gained, the expert's first, and as many lost; without it, their figures too."""
    gained, items = sorted(change.gained, key=lambda rule: not rule.arguments), list[Text]()
    sides = (Span("+ ", "good"), "gained", gained), (Span("- ", "bad"), "lost", change.lost)
    for sign, word, rules in sides:
        for rule in rules[:most]:
            details = [rule_figures(rule, change.model), *support_remarks(rule)]
            items.append(entry([sign, rule_code(rule)], *(details if rules is gained and not most else ())))
        if most and len(rules) > most:
            items.append([sign, advice(f"and {len(rules) - most} more {word}; {{changes}} lists all")])
    items += [f"! {rule} adds nothing beside {rule.stand_in}" for rule in change.idled]
    total = counted(len(change.model.rules), "rule")
    title = f"{total}: {len(gained)} gained, {len(change.lost)} lost." if items else f"The same {total}."
    score = trend_text(trend or list(filter(None, [change.score_before, change.score])))
    if change.verdict:
        score = [score, BREAK, "This step: ", verdict_text(change.verdict), "."]
    statement = change.statement
    said = [Paragraph(fate(statement, change.model))] if statement and not statement.is_whole else []
    return [Bullets(items, title), *said, Paragraph(score)]


def verdict_text(verdict: str) -> Text:
    return Span(verdict, _VERDICT_STYLES.get(verdict, "strong"))


def step_view(change: Change) -> list[Block]:
    """One step of a replay."""
    step = change.step
    title = strong(f"Step {change.number}: {step}" if step else "Start: no arguments yet")
    return [Paragraph([title, f" “{step.note}”" if step and step.note else ""]), *change_view(change)]


def trend_text(trend: Sequence[Score]) -> Text:
    if not trend:
        return "Too few cases to cross-validate."
    *earlier, error = (f"{score.error:.3f}" for score in trend)
    if len(earlier) >= _TREND_LENGTH:
        earlier[1 : 3 - _TREND_LENGTH] = ["…"]
    now = f"accuracy {trend[-1].accuracy:.3f}, with {trend[-1].misclassified} of {trend[-1].cases} misclassified"
    return ["Mean error ", joined([*earlier, strong(error)], " → "), f"; {now}."]


def step_entries(state: State, privacy: Privacy | None = None) -> list[Text]:
    """With `privacy`, only what a report may say."""
    in_force, entries = state.in_force, []
    for number, step in enumerate(state.steps, 1):
        note = privacy.note(step.note) if privacy else step.note
        details = [
            f"“{note.strip()}”" if note else "",
            f"shaped by {listing(step.cases_seen)}" if step.cases_seen and not privacy else "",
            ", ".join(filter(None, [privacy.masked(step.by)] if privacy else [step.by, step.at])),
        ]
        details += (
            [f"It no longer holds: {state.aside[number]}."] if number in state.aside and not privacy else []
        )
        undone = Span(
            "(set aside) " if number in state.aside else "" if number in in_force else "(undone) ", "bad"
        )
        said = _public(state, number) if privacy else str(step)
        entries.append(entry([f"Step {number}: ", undone, said], *details))
    return entries


def _public(state: State, number: int) -> str:
    """One that does not hold on the present table may quote a value whose only patient an update took away."""
    step = state.steps[number - 1]
    predates_table = any(isinstance(later, Update) for later in state.steps[number:])
    is_stale = number in state.aside or (predates_table and number not in state.in_force)
    return step.kind if is_stale and step.quotes_values else step.public


def set_aside_view(state: State) -> list[Block]:
    entries = [entry(f"Step {number}: {state.steps[number - 1]}", why) for number, why in state.aside.items()]
    return (
        [Bullets(entries, "Set aside, since they no longer hold; they stay in the history:")]
        if entries
        else []
    )
