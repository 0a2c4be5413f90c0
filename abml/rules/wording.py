"""How a model is put into words, in the terminal and in reports alike."""

from abml.data.quoting import quote_value
from abml.rules.model import Model
from abml.rules.rule import Rule


def rule_name(position: int) -> str:
    """What the rule at this position of `Model.rules` is called in listings and predictions."""
    return f"R{position + 1}"


def marked_rule(rule: Rule) -> str:
    """The rule, and which conditions the learner added to the expert's. The part before `#` parses back."""
    added = f"  # the learner added {' AND '.join(map(str, rule.added))}" if rule.added else ""
    return f"{rule}{added}"


def rule_figures(rule: Rule, weighted: bool = True) -> str:
    figures = [f"weight {rule.weight:.2f}"] * weighted
    figures += [
        f"quality {rule.quality:.3f}",
        f"covers {rule.covered} ({rule.right} right, {rule.wrong} wrong)",
    ]
    return ", ".join(figures + ["decisive"] * rule.decisive)


def rule_remarks(rule: Rule) -> list[str]:
    remarks = [f"argued: {a}" + (f' ("{a.note}")' if a.note else "") for a in rule.arguments]
    return remarks + (
        [f"adds nothing, since this rule covers for it: {rule.stand_in}"] if rule.stand_in else []
    )


def default_sentence(model: Model) -> str:
    answer, probabilities = model.default
    shares = ", ".join(
        f"P({name}) {share:.2f}" for name, share in zip(model.classes, probabilities, strict=True)
    )
    return f"Where no rule fires, the answer is {quote_value(answer)}: {shares}."
