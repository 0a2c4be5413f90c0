"""How a model is put into words, in the terminal and in reports alike."""

import math
from collections.abc import Iterable, Mapping

from abml.data.attributes import Attribute, number_text
from abml.data.cases import Cases
from abml.data.quoting import quote_value
from abml.rules.argument import Reason
from abml.rules.combine import Outcomes
from abml.rules.condition import Condition
from abml.rules.model import Model
from abml.rules.rule import Rule

_YES_OR_NO = {"true": "yes", "yes": "yes", "false": "no", "no": "no"}
_OPERATOR_WORDS = {
    "=": "is",
    "!=": "is known and is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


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


def attribute_words(name: str, attributes: Mapping[str, Attribute]) -> str:
    """Its description, or else its name; both where two attributes share a description."""
    description = " ".join(attributes[name].description.split()).rstrip(".")
    if not description:
        return name.replace("_", " ")
    shared = sum(other.description == attributes[name].description for other in attributes.values()) > 1
    return f"{description} ({name})" if shared else description


def value_words(value: float | str, attribute: Attribute) -> str:
    if isinstance(value, str):
        return _YES_OR_NO.get(value.casefold(), value) if _is_yes_or_no(attribute) else value
    return f"{number_text(value)} {attribute.unit}".strip()


def reason_words(reason: Reason, attributes: Mapping[str, Attribute]) -> str:
    """A condition or a reason as a clinician would say it."""
    attribute, subject = attributes[reason.attribute], attribute_words(reason.attribute, attributes)
    if not isinstance(reason, Condition):
        return f"{subject} {reason.operator}"
    if reason.value is None:
        return f"{subject} is unknown"
    value = value_words(reason.value, attribute)
    if reason.operator == "=" and _is_yes_or_no(attribute):
        return f"{subject}: {value}"
    return f"{subject} {_OPERATOR_WORDS[reason.operator]} {value}"


def findings_words(case: Cases, names: Iterable[str]) -> list[str]:
    """Some of one case's values."""
    words = []
    for name in names:
        attribute, cell = case.attributes[name], float(case.columns[name][0])
        value = attribute.show(cell) if attribute.kind != "number" or math.isnan(cell) else cell
        words.append(f"{attribute_words(name, case.attributes)}: {value_words(value, attribute)}")
    return words


def _is_yes_or_no(attribute: Attribute) -> bool:
    return bool(attribute.values) and all(value.casefold() in _YES_OR_NO for value in attribute.values)
