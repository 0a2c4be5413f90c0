"""Rules: as code, as a sentence, with their figures, and as a whole model."""

from collections.abc import Callable, Mapping

import numpy as np

from abml.data.attributes import Attribute
from abml.data.quoting import quote_value
from abml.errors import counted
from abml.rules.condition import Reason
from abml.rules.model import Model
from abml.rules.rule import Rule, rule_name
from abml.rules.statement import Statement
from abml.views.blocks import Block, Bullets, Heading, Paragraph, Span, Text, entry, joined, strong
from abml.views.card import TITLE, card_view
from abml.views.numbers import listed


def rule_code(rule: Rule) -> Text:
    """The part before `#` parses back."""
    added = f"  # the learner added {' AND '.join(map(str, rule.added))}" if rule.added else ""
    return [Span(str(rule), "code"), Span(added, "added")]


def rule_sentence(rule: Rule, model: Model, attributes: Mapping[str, Attribute]) -> Text:
    """A rule is evidence, not a verdict, so it only points. What the learner added to an argument is set apart."""
    parts = [Span(c.words(attributes), "added" if c in rule.added else "strong") for c in rule.conditions]
    verb = ("that rules out" if rule.is_law else "that speaks against") if rule.against else "that points to"
    outcome = f"{'the answer is' if rule.exception else verb} {model.class_words(rule.conclusion)}."
    return ["If ", *joined(parts, " and "), f", {outcome}"] if parts else f"Whatever the findings, {outcome}"


def rule_figures(rule: Rule, model: Model) -> str:
    covers = f"covers {rule.covered} ({rule.right} right, {rule.wrong} wrong)"
    if rule.exception:
        return f"an exception, which overrules the other rules; {covers}"
    # A rule for a rare conclusion can be wrong more often than right, and still be evidence.
    if rule.base_rate and rule.wrong >= rule.right and rule.covered:
        covers = f"{covers[:-1]}; by chance {rule.base_rate * rule.covered:.1f} would be right)"
    figures = [
        f"{points_text(rule.points)} {rule.stance}" if rule.points else "",
        f"weight {rule.weight:.2f}" if model.is_weighted else "",
        f"if unknown {rule.if_unknown:.2f}" if rule.if_unknown else "",
        "" if rule.is_law else f"quality {rule.quality:.3f}",
    ]
    return ", ".join(filter(None, [*figures, covers, firmness(rule)]))


def points_text(points: int) -> str:
    return counted(abs(points), "point")


def firmness(rule: Rule) -> str:
    if rule.is_law:
        return "a law"
    return "decisive" if rule.decisive else {True: "firm", False: "tentative", None: ""}[rule.firm]


def argument_remarks(rule: Rule, say: Callable[[Reason], str] = str) -> list[str]:
    remarks = []
    for argument in rule.arguments:
        by = f" by {argument.by}" if argument.by else ""
        despite = f", despite {listed(list(map(say, argument.despite)))}" if argument.despite else ""
        note = f" Note: “{argument.note.strip()}”" if argument.note else ""
        because = listed(list(map(say, argument.because)))
        verb = "Declared a law" if argument.always else "Argued"
        source = f" Source: {argument.source.strip().rstrip('.')}." if argument.source else ""
        if argument.case:
            remarks.append(f"{verb}{by} for {argument.case}, because {because}{despite}.{note}")
        else:
            remarks.append(f"{verb if argument.always else 'Stated'}{by}: {because}.{source}{note}")
    return remarks


def support_remarks(rule: Rule) -> list[str]:
    lead = "The table gives it no support" if rule.arguments else "Read it with the others"
    remarks = [f"{lead}: {rule.doubt}."] if rule.doubt else []
    if rule.stand_in:
        remarks.append(f"It adds nothing, since this rule covers for it: {rule.stand_in}")
    return remarks


def fate(statement: Statement, model: Model) -> str:
    """What became of an argument or a stated rule, in a sentence that names its rules."""
    names = listed([rule_name(model.rules.index(rule)) for rule in statement.rules])
    if statement.is_whole:
        return f"It stands in the model as {names}."
    if statement.rules:
        return f"Its reasons count through {names}."
    if model.is_card:
        return "It gets no place on the card."
    if statement.case:
        return "It gives no rule, since the table speaks against its reasons."
    return "It gives no rule, since it adds too little to the others."


def named_rule(model: Model, position: int) -> Text:
    return [strong(f"{rule_name(position):<3} "), rule_code(model.rules[position])]


def rule_entry(model: Model, position: int, *details: str) -> Text:
    rule = model.rules[position]
    remarks = (rule_figures(rule, model), *argument_remarks(rule), *support_remarks(rule))
    return entry(named_rule(model, position), *details, *remarks)


def rule_groups(model: Model) -> dict[str, list[int]]:
    """The rules' positions, under a title for each conclusion and side, and one for the exceptions."""
    groups: dict[str, list[int]] = {}
    for position, rule in enumerate(model.rules):
        title = f"Rules {'against' if rule.against else 'for'} {model.conclusion_words(rule.conclusion)}"
        if rule.exception:
            title = "Exceptions, which overrule the rest"
        groups.setdefault(title, []).append(position)
    return groups


def shares_text(model: Model, probabilities: np.ndarray) -> str:
    shares = zip(model.classes, probabilities, strict=True)
    return ", ".join(f"P({name}) {share:.3f}" for name, share in shares)


def model_view(model: Model) -> list[Block]:
    groups = rule_groups(model).items()
    blocks: list[Block] = [Bullets([rule_entry(model, p) for p in own], title) for title, own in groups]
    if model.is_weighted:
        starts = zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True)
        blocks.append(Paragraph(f"Intercepts: {', '.join(f'{name} {start:.2f}' for name, start in starts)}."))
    answer, probabilities = model.default
    default = f"Where all is known and no rule fires, the answer is {quote_value(answer)}"
    closing = [f"{default}: {shares_text(model, probabilities)}.", *model.remarks]
    blocks += map(Paragraph, closing)
    if left_off := [entry(rule_code(rule), *support_remarks(rule)) for rule in model.left_off]:
        blocks.append(Bullets(left_off, "Left off the card"))
    # The card comes last, where a terminal leaves it in view.
    return [*blocks, Heading(TITLE), *card_view(model)] if model.is_card else blocks
