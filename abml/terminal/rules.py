"""A model as plain lines."""

from collections.abc import Iterable

from abml.rules.model import Model
from abml.rules.wording import default_sentence, marked_rule, rule_figures, rule_name, rule_remarks


def model_lines(model: Model) -> list[str]:
    lines, weighted = [], model.combiner.method == "pilar"
    for conclusion, intercept in zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True):
        members = model.outcomes.components.get(conclusion)
        sides = (
            "for and against" if any(r.against and r.conclusion == conclusion for r in model.rules) else "for"
        )
        title = f"Rules {sides} {conclusion}" + (f" ({' or '.join(members)})" if members else "")
        lines.append(title + (f", intercept {intercept:.2f}" if weighted else ""))
        own = [position for position, rule in enumerate(model.learned.rules) if rule.conclusion == conclusion]
        lines += [*(_rule_lines(model, own) or ["  none"]), ""]
    if model.exceptions:
        lines += ["Exceptions", *_rule_lines(model, range(len(model.learned.rules), len(model.rules))), ""]
    return [*lines, default_sentence(model), *model.remarks]


def _rule_lines(model: Model, positions: Iterable[int]) -> list[str]:
    lines, weighted = [], model.combiner.method == "pilar"
    for position in positions:
        rule = model.rules[position]
        lines.append(f"  {rule_name(position):<4}{marked_rule(rule)}")
        lines += [f"      {text}" for text in (rule_figures(rule, weighted), *rule_remarks(rule))]
    return lines
