"""One case's explanation as plain lines."""

import textwrap

import numpy as np

from abml.rules.arithmetic import workings
from abml.rules.explanation import Explanation
from abml.rules.predictions import UNDECIDED
from abml.rules.unknowns import Turn
from abml.rules.wording import findings_words, marked_rule, rule_figures, rule_name, rule_remarks


def explanation_lines(explanation: Explanation, width: int) -> list[str]:
    model = explanation.model
    lines = [*_answer_lines(explanation), "", *_rule_lines(explanation), "", "The arithmetic"]
    for working in workings(model, explanation.fired):
        lines += textwrap.wrap(working.instruction, width, initial_indent="  ", subsequent_indent="  ")
        lines += [f"      {line}" for line in working.lines]
    lines += ["", *_unknown_lines(explanation, width)]
    return [*lines, "", *model.remarks] if model.remarks else lines


def _answer_lines(explanation: Explanation) -> list[str]:
    model, probabilities = explanation.model, explanation.probabilities
    shares = ", ".join(f"P({name}) {p:.3f}" for name, p in zip(model.classes, probabilities, strict=True))
    lines, chosen = (
        [f"Case {explanation.name}: {explanation.answer}", f"  {shares}"],
        model.decide(probabilities[None])[0],
    )
    if chosen != probabilities.argmax():
        likeliest = model.classes[probabilities.argmax()]
        lines.append(
            f"  {likeliest} is likelier, but answering {model.classes[chosen]} has the least expected cost."
        )
    if explanation.min_confidence and explanation.answer == UNDECIDED:
        lines.append(
            f"  The answer would be {model.classes[chosen]}, but its probability is below {explanation.min_confidence:g}."
        )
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
    if not explanation.turns:
        return [*lines, "  None of these would change the answer, alone or by completing one rule."]
    return lines + [
        f"  If {_supposition(turn)}, the answer would be {turn.answer}." for turn in explanation.turns
    ]


def _supposition(turn: Turn) -> str:
    return " and ".join(map(str, turn.conditions)) or f"{turn.known} were known"
