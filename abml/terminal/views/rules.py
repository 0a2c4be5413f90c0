"""Rules, with the learner's additions marked."""

from rich.text import Text

from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.rules.wording import default_sentence, rule_figures, rule_name, rule_remarks
from abml.terminal.screen import FAINT, LEARNERS, STRONG, Page, advice, counted, heading, line


def conditions_text(rule: Rule) -> Text:
    parts = [
        line((f"{condition} [learner's]", LEARNERS) if condition in rule.added else str(condition))
        for condition in rule.conditions
    ]
    return line((" AND ", FAINT)).join(parts) if parts else line("ALWAYS")


def rule_text(rule: Rule) -> Text:
    return line(
        ("IF ", FAINT),
        conditions_text(rule),
        (" THEN ", FAINT),
        (("NOT " if rule.against else "") + rule.conclusion, STRONG),
    )


def rule_block(model: Model, position: int) -> list[Text]:
    rule = model.rules[position]
    details = (rule_figures(rule, model.combiner.method == "pilar"), *rule_remarks(rule))
    return [
        line(" ", (f"{rule_name(position):<4}", STRONG), rule_text(rule)),
        *(line("     ", (text, FAINT)) for text in details),
    ]


def rules_page(model: Model, width: int) -> Page:
    rows = [rule_block(model, position) for position in range(len(model.rules))]
    closing = [line(text) for text in (default_sentence(model), *model.remarks)]
    foot = [advice("Disagree with one? Type {object} and its name, as in {object R1}.")] * bool(rows)
    return Page.listing(heading(counted(len(rows), "rule"), "", width), [*rows, closing], *foot)
