"""The learner's answer to an argument, with the nearest counter-examples beside the case."""

from collections.abc import Sequence

from abml.data.sides import describe
from abml.errors import counted, listing
from abml.refine.review import Review
from abml.refine.telling import most_different
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.views.blocks import Block, Bullets, Heading, Paragraph, Span, Tabular, Text, advice, soft, strong
from abml.views.numbers import listed
from abml.views.rules import fate, points_text, support_remarks
from abml.views.strips import value_text

_ROOM_FOR_MEANINGS = 110  # characters of width


def review_view(review: Review, beside: Sequence[str] = (), width: int = _ROOM_FOR_MEANINGS) -> list[Block]:
    rule, case, beside = review.rule, review.argument.case, beside or review.nearest(3)
    wrong = Span(f"{rule.wrong} wrong", "bad" if rule.wrong else "plain")
    right = Span(f"{rule.right} right", "good")
    covers: Text = [f"Covers {counted(rule.covered, 'case')}: ", right, ", ", wrong]
    remarks: list[Text] = [[covers, f". {_standing(review)}"], *support_remarks(rule)]
    if review.argument.source:
        remarks.append(f"Source: {review.argument.source}")
    if review.counter_examples:
        remarks.append(f"Counter-examples: {listing(review.counter_examples, 6)}.")
    if rule.added:
        hidden = counted(len(review.hidden), "counter-example")
        hides = f"The learner's part hides {hidden} to your reasons: {listing(review.hidden, 3)}. "
        remarks.append([Span(hides, "added"), advice("Type {exactly} to remove that part.")])
    blocks = [
        Heading(f"Your rule from {case}" if case else "Your rule", "not saved yet"),
        _reasons(review),
        *map(Paragraph, remarks),
    ]
    return [*blocks, _differences(review, beside, width)] if beside else blocks


def _reasons(review: Review) -> Block:
    rule, argument, items = review.rule, review.argument, list[Text]()
    for number, reason in enumerate(review.reasons, 1):
        word, text = "AND" if items else "IF", [Span(str(reason))]
        if reason in argument.despite:
            word, text = "despite", [*text, soft("  kept out of the rule")]
        elif reason in rule.added:
            text = [Span(f"{reason}  ← added by the learner", "added")]
        elif reason not in rule.conditions:
            settled = next(filter(reason.stands_for, rule.conditions), reason)
            text = [Span(str(settled)), soft(f"  your “{reason.operator}”")]
        items.append([f"{number} ", soft(f"{word:<4} "), text])
    conclusion = review.snapshot.model.conclusion_words(rule.conclusion)
    items.insert(
        len(items) - len(argument.despite),
        [soft("  THEN "), strong(f"NOT {conclusion}" if rule.against else conclusion)],
    )
    return Bullets(items)


def _standing(review: Review) -> str:
    """What the model would make of it."""
    rule, model, carriers = review.rule, review.snapshot.model, review.statement.rules
    if rule.is_law:
        return "A law: it rules that out." if rule.against else "A law: it decides alone."
    if rule.decisive and carriers:
        return f"Decisive: it alone gives {int(rule.quality * 100)}%."
    if not carriers:
        return fate(review.statement, model)
    if [one.key for one in carriers] == [rule.key]:
        place = "On the card" if rule.points else "Not decisive"
        return f"{place}: {', '.join(filter(None, [f'quality {rule.quality:.2f}', _strength(rule, model)]))}."
    parts = (f"{' AND '.join(map(str, one.conditions))} ({_strength(one, model)})" for one in carriers)
    return f"The model takes it as {listed(list(parts))}."


def _strength(rule: Rule, model: Model) -> str:
    if rule.points:
        return points_text(rule.points)
    return f"weight {rule.weight:.2f}" if model.is_weighted else ""


def _differences(review: Review, beside: Sequence[str], width: int) -> Block:
    state, case = review.snapshot.state, review.case
    cases, rows = state.task.cases, [state.cohort.row_of(name) for name in (case, *beside)]
    header = ["", *(f"{cases.ids[row]} ({state.task.label(row)})" for row in rows), ""]
    lines: list[Sequence[Text]] = []
    for name in most_different(state, rows, review.argument.conclusion)[:200]:
        own, *theirs = (value_text(cases, name, row) for row in rows)
        meaning = describe(cases.attributes[name])[:40] if width >= _ROOM_FOR_MEANINGS else ""
        lines.append([name, strong(own), *("·" if text == own else text for text in theirs), soft(meaning)])
    count = len(review.counter_examples or review.hidden)
    which = f"The nearest {len(beside)} of {count}" if count > len(beside) else f"Beside {case}"
    if not review.argument.case:
        which = f"{case} bears it out. {which if count > len(beside) else 'Beside it'}"
    if not lines:
        return Paragraph(f"{which}: they agree in every attribute.")
    return Tabular(header, lines, f"{which}, in what differs (· is the same, ? unknown):", words=len(header))
