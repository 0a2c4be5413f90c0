"""Why one case gets its answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from abml.data.words import findings_words
from abml.rules.arithmetic import Working, workings
from abml.rules.explanation import Explanation
from abml.views.blocks import Block, Bullets, Lines, Paragraph, strong
from abml.views.rules import rule_entry, shares_text


def explanation_view(explanation: Explanation) -> list[Block]:
    model, case = explanation.model, explanation.case
    fired = [
        rule_entry(model, p, f"here: {'; '.join(findings_words(case, model.rules[p].attributes))}")
        for p in np.flatnonzero(explanation.fired).tolist()
    ]
    steps = workings(model, explanation.truth)
    return [
        Bullets(_answer(explanation), f"Case {explanation.name}: {explanation.answer}"),
        Bullets(fired, "Rules that fired" if fired else "No rule fired."),
        *workings_view(steps[:-1] if explanation.no_grounds else steps),
        _unknowns(explanation),
        *map(Paragraph, model.remarks),
    ]


def workings_view(steps: Sequence[Working]) -> Iterator[Block]:
    for number, step in enumerate(steps, 1):
        yield Paragraph([strong(f"Step {number}."), f" {step.instruction}"])
        yield Lines(step.lines)


def _answer(explanation: Explanation) -> list[str]:
    model, probabilities = explanation.model, explanation.probabilities
    likeliest = model.classes[probabilities.argmax()]
    chosen = model.classes[model.decide(probabilities[None])[0]]
    remarks = [shares_text(model, probabilities)]
    if explanation.no_grounds:
        return [*remarks, f"There are no grounds for an answer: {explanation.no_grounds}."]
    if chosen != likeliest:
        remarks.append(f"{likeliest} is likelier, but answering {chosen} has the least expected cost.")
    return [*remarks, f"The answer would be {chosen}, but {explanation.why}."] if explanation.why else remarks


def _unknowns(explanation: Explanation) -> Block:
    if not explanation.unknown:
        return Paragraph("Every finding that the rules need is known.")
    turns = [
        f"If {' and '.join(turn['if'])}, the answer would be {turn['prediction']}."
        for turn in explanation.as_json()["could_change"]
    ]
    if not (turns or explanation.no_grounds):
        turns = ["None of these would change the answer, alone or by completing one rule."]
    return Bullets(turns, f"Unknown: {', '.join(explanation.unknown)}")
