"""What the exports say of a model."""

import math
from dataclasses import replace

from abml.data.attributes import OTHER_VALUE, Attribute
from abml.data.new_cases import range_words
from abml.data.ranges import Range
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
    usual = usual_range(attribute)
    return f"learned on {range_words(replace(attribute, range=usual))}" if usual else attribute.unit


def usual_range(attribute: Attribute) -> Range | None:
    """A model's ranges are rounded outwards, which makes -0.2 to 3.2 of a scale from 0 to 3."""
    if attribute.range is None:
        return None
    low, high = attribute.range
    return (math.ceil(low), math.floor(high)) if max(-low % 1, high % 1) <= (high - low) / 8 else (low, high)


def component_lines(model: Model) -> list[str]:
    return [f"{name} means {' or '.join(members)}." for name, members in model.outcomes.components.items()]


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
    return [*rules, *component_lines(model), *derived_lines(model)]


def derived_lines(model: Model) -> list[str]:
    return [f"{d.name} = {d.formula}" for d in model.derivations if d.name in model.used]
