"""One case's explanation as plain lines."""

import textwrap

import numpy as np

from abml.data.words import findings_words
from abml.rules.arithmetic import workings
from abml.rules.explanation import Explanation
from abml.rules.unknowns import WhatIf as Turn
from abml.rules.wording import marked_rule, rule_figures, rule_name, rule_remarks


def explanation_lines(explanation: Explanation, width: int) -> list[str]:
    model = explanation.model
    lines = [*_answer_lines(explanation), "", *_rule_lines(explanation), "", "The arithmetic"]
    steps = workings(model, explanation.truth)
    for working in steps[:-1] if explanation.no_grounds else steps:
        lines += textwrap.wrap(working.instruction, width, initial_indent="  ", subsequent_indent="  ")
        lines += [f"      {line}" for line in working.lines]
    lines += ["", *_unknown_lines(explanation, width)]
    return [*lines, "", *model.remarks] if model.remarks else lines


def _answer_lines(explanation: Explanation) -> list[str]:
    model, probabilities, least = explanation.model, explanation.probabilities, explanation.min_confidence
    shares = ", ".join(f"P({name}) {p:.3f}" for name, p in zip(model.classes, probabilities, strict=True))
    likeliest, chosen = (
        model.classes[c] for c in (probabilities.argmax(), model.decide(probabilities[None])[0])
    )
    lines = [f"Case {explanation.name}: {explanation.answer}", f"  {shares}"]
    if explanation.no_grounds:
        return [*lines, f"  There are no grounds for an answer: {explanation.no_grounds}."]
    if chosen != likeliest:
        lines.append(f"  {likeliest} is likelier, but answering {chosen} has the least expected cost.")
    if chosen != explanation.answer:
        lines.append(f"  The answer would be {chosen}, but its probability is below {least:g}.")
    return lines


def _rule_lines(explanation: Explanation) -> list[str]:
    model, lines = explanation.model, []
    for position in np.flatnonzero(explanation.fired).tolist():
        rule = model.rules[position]
        own = findings_words(explanation.case, dict.fromkeys(c.attribute for c in rule.conditions))
        details = [
            f"here: {'; '.join(own)}",
            rule_figures(rule, model.combiner.method == "pilar"),
            *rule_remarks(rule),
        ]
        details += [f"by: {by}" for by in dict.fromkeys(argument.by for argument in rule.arguments) if by]
        lines += [
            f"  {rule_name(position):<4}{marked_rule(rule)}",
            *(f"      {detail}" for detail in details),
        ]
    return ["Rules that fired", *lines] if lines else ["No rule fired."]


def _unknown_lines(explanation: Explanation, width: int) -> list[str]:
    if not explanation.unknown:
        return ["Every finding that the rules need is known."]
    lines = textwrap.wrap(f"Unknown: {', '.join(explanation.unknown)}", width, subsequent_indent="  ")
    if not (explanation.turns or explanation.no_grounds):
        return [*lines, "  None of these would change the answer, alone or by completing one rule."]
    return lines + [
        f"  If {_supposition(turn)}, the answer would be {turn.answer}." for turn in explanation.turns
    ]


def _supposition(turn: Turn) -> str:
    return " and ".join(map(str, turn.conditions)) or f"{turn.known} were known"
