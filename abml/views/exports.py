"""What the exports say of a model."""

from abml.data.attributes import OTHER_VALUE, Attribute
from abml.data.new_cases import range_words
from abml.rules.model import Model
from abml.rules.privacy import is_stand_in
from abml.rules.rule import Rule, rule_name
from abml.views.rules import argument_remarks, rule_figures, support_remarks

CAUTION = (
    "This is not a medical device. It is for research and teaching, and does not replace clinical judgement."
)
WORKBOOK_USE = (
    "On the sheet Cases, type or paste each patient's findings under the yellow headings, a row a patient. "
    "Leave a cell empty where the finding is unknown.",
    "The answer appears under the blue headings. Where there are no grounds it is undecided, and why gives the cause.",
    "Copy and paste findings, but do not cut or drag them: the formulas would follow them to their new place.",
)


def question(attribute: Attribute) -> str:
    """What to enter for a finding."""
    return "; ".join(
        filter(None, [attribute.description.rstrip(". "), ", ".join(choices(attribute)), hint(attribute)])
    )


def hint(attribute: Attribute) -> str:
    if attribute.kind != "number":
        return ""
    return f"learned on {range_words(attribute)}" if attribute.range else attribute.unit


def choices(attribute: Attribute) -> list[str]:
    """The categories that a patient can have."""
    return [value for value in attribute.values if value != OTHER_VALUE and not is_stand_in(value)]


def reasons(rule: Rule, model: Model) -> list[str]:
    """The expert's, in words, and whether the table bears them out."""
    return [*argument_remarks(rule, lambda reason: reason.words(model.attributes)), *support_remarks(rule)]


def rule_lines(model: Model) -> list[str]:
    """The rules and the derived attributes that they read, a line each."""
    rules = [
        " ".join([f"{rule_name(at)} {rule}: {rule_figures(rule, model)}.", *argument_remarks(rule)])
        for at, rule in enumerate(model.rules)
    ]
    return [*rules, *derived_lines(model)]


def derived_lines(model: Model) -> list[str]:
    return [f"{d.name} = {d.formula}" for d in model.derivations if d.name in model.used]
