"""How a model is put into words, in the terminal and in reports alike."""

from abml.data.quoting import quote_value
from abml.rules.combine import Outcomes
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
    covers = f"covers {rule.covered} ({rule.right} right, {rule.wrong} wrong)"
    if rule.exception:
        return f"an exception, which overrules the other rules; {covers}"
    # A rule for a rare conclusion can be wrong more often than right, and still be evidence.
    base = f" (base rate {rule.base_rate:.3f})" if rule.base_rate and rule.wrong > rule.right else ""
    weight = f"weight {rule.weight:.2f}" + (f", if unknown {rule.if_unknown:.2f}" if rule.if_unknown else "")
    figures = [weight] if weighted else []
    if rule.is_law:
        return ", ".join([*figures, covers, "a law"])
    return ", ".join([*figures, f"quality {rule.quality:.3f}{base}", covers] + ["decisive"] * rule.decisive)


def rule_remarks(rule: Rule) -> list[str]:
    remarks = [f"argued: {a}" + (f' ("{a.note}")' if a.note else "") for a in rule.arguments]
    remarks += [f"no support in the table: {rule.doubt}"] if rule.doubt else []
    return remarks + (
        [f"adds nothing, since this rule covers for it: {rule.stand_in}"] if rule.stand_in else []
    )


def default_sentence(model: Model) -> str:
    answer, probabilities = model.default
    shares = ", ".join(
        f"P({name}) {share:.2f}" for name, share in zip(model.classes, probabilities, strict=True)
    )
    return f"Where all is known and no rule fires, the answer is {quote_value(answer)}: {shares}."


def conclusion_words(conclusion: str, outcomes: Outcomes) -> str:
    members = outcomes.components.get(conclusion)
    return f"{conclusion} ({' or '.join(members)})" if members else conclusion
