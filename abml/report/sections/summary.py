"""The first screen: what was asked, on whom, how well it does, and the rules."""

import numpy as np

from abml.evaluate.baselines import NO_FINDINGS
from abml.report import scoreboard
from abml.report.blocks import Block, Bullets, KeyFigures, Notice, Paragraph, Row, Span, Text
from abml.report.findings import Findings
from abml.report.phrases import (
    base_rate,
    count,
    counted,
    decimal,
    firmness,
    interval,
    listed,
    of_class,
    percent,
    rule_groups,
    sentence,
    signed,
)
from abml.rules.model import Model
from abml.rules.wording import rule_name
from abml.study.evaluation import RULES, Evaluation
from abml.study.state import State
from abml.study.wording import class_words

_MOST_CLASSES_NAMED = 8


def summary(findings: Findings) -> list[Block]:
    evaluation, description = findings.evaluation, findings.description
    blocks: list[Block] = [Notice(description)] if description else []
    if findings.patients:
        blocks.append(
            Notice([Span("Confidential.", "strong"), " This report names patients and shows their values."])
        )
    return [
        *blocks,
        Paragraph(
            [Span("Question.", "strong"), " ", _question(findings), " ", scoreboard.method(evaluation)]
        ),
        *scoreboard.warnings(evaluation),
        _key_figures(evaluation),
        Paragraph([Span("Result.", "strong"), " ", _verdict(evaluation)]),
        *(Paragraph([Span("Caution.", "strong"), f" {note}"]) for note in evaluation.notes),
        *_rules(findings.model, findings.study.state),
        *(Paragraph(r) for r in findings.model.remarks if r != findings.study.header.description.strip()),
    ]


def _question(findings: Findings) -> str:
    task, header = findings.study.state.task, findings.study.header
    classes, counts = task.outcomes.classes, np.bincount(task.labels, minlength=len(task.outcomes.classes))
    stated = header.attributes.get(header.target)
    target = stated.description if stated and stated.description else header.target
    many = len(classes) > _MOST_CLASSES_NAMED
    choice = f"which of {len(classes)} classes" if many else listed(classes, "or")
    sizes = [of_class(f"{n:,}", name, findings.study.state) for name, n in zip(classes, counts, strict=True)]
    shares = "" if many else f" ({', '.join(sizes)})"
    sources = [counted(len(findings.study.cohort.task.cases.attributes), "attribute")]
    sources += [counted(len(task.arguments), "argument")] if task.arguments else []
    learned = f"Learned from {counted(len(task.cases), 'case')}{shares}, with {listed(sources)}."
    return f"{target[:1].upper()}{target[1:]}: {choice}? {learned}"


def _key_figures(evaluation: Evaluation) -> KeyFigures:
    scores, mark = evaluation.headline.scores, " (optimistic)" * bool(evaluation.headline.optimism)
    shares = [("Accuracy", scores.accuracy), ("Balanced accuracy", scores.balanced_accuracy)]
    figures = [(name + mark, percent(e.value), f"95% CI {interval(e, True)}") for name, e in shares]
    others = [
        ("AUC", scores.auc),
        ("Mean cost", scores.cost) if scores.cost else ("Brier score", scores.brier),
    ]
    return KeyFigures(
        figures + [(name + mark, decimal(e.value), f"95% CI {interval(e)}") for name, e in others if e]
    )


def _verdict(evaluation: Evaluation) -> str:
    scores = evaluation.headline.scores
    found = [
        of_class(
            f"{count(scores.confusion[label, label])} of {row.cases:,}", row.name, evaluation.study.state
        )
        for label, row in enumerate(scores.by_class)
        if row.cases
    ]
    if len(found) > _MOST_CLASSES_NAMED:
        found = [f"{count(scores.right.sum())} of {len(scores.right):,} cases"]
    text = f"The rules recognised {listed(found)}{', on average' * (evaluation.folds.repeats > 1)}."
    for result in evaluation.results:
        if (result.learner, result.stage) == (RULES, "before"):
            text += f" Before the expert's steps, accuracy was {percent(result.scores.accuracy.value)}."
    return f"{text} {_rivals(evaluation)} {scoreboard.withholding(evaluation)}"


def _rivals(evaluation: Evaluation) -> str:
    scores, text = evaluation.headline.scores, scoreboard.always_commonest(evaluation)
    others = [result for result in evaluation.results if result.learner not in (RULES, NO_FINDINGS)]
    if not others:
        return text
    best = max(others, key=lambda result: result.scores.accuracy.value)
    clear = "a clear" if scores.minus(best.scores).p < 0.05 else "no clear"
    accuracy = percent(best.scores.accuracy.value)
    return f"The most accurate other learner ({best.learner}) had {accuracy}: {clear} difference. {text}"


def _rules(model: Model, state: State) -> list[Block]:
    default = class_words(state, model.default[0])
    if not model.rules:
        return [Paragraph(f"No rule was found, so the answer is always {default}.")]
    lists = [
        Bullets(
            [_rule(model, state, p) for p in sorted(positions, key=lambda p: -abs(model.rules[p].weight))],
            title,
        )
        for title, positions in rule_groups(model, state).items()
    ]
    key: list[Text] = []
    if model.combiner.method == "pilar":
        key.append("Each rule that fits a patient adds its weight; the heaviest come first. ")
    if any(rule.if_unknown for rule in model.rules):
        key.append("An unknown finding counts for neither side. ")
    if any(rule.decisive for rule in model.rules):
        key.append("A decisive rule also makes its conclusion nearly certain, and a law certain. ")
    if any(rule.added for rule in model.rules):
        key += [Span("Italics", "added"), " mark what the learner added to an argument. "]
    scope = (
        " They only tell these classes apart among cases like these, so a finding may point to one class merely "
        "because it is rarer in the others. In brackets: the share that bear the rule out among the learning "
        "cases that it fits, against that share among all of them."
    )
    return [
        Paragraph([Span("Rules.", "strong"), scope]),
        Row(lists),
        Paragraph([*key, f"Where all is known and no rule fits, the answer is {default}."]),
    ]


def _rule(model: Model, state: State, position: int) -> Text:
    rule = model.rules[position]
    strength = signed(rule.weight) if model.combiner.method == "pilar" else f"quality {rule.quality:.3f}"
    remarks = (
        [f"{percent(rule.right / rule.covered)}, {base_rate(rule, model, state)}"] if rule.covered else []
    )
    remarks += [] if rule.exception else [strength + f", {firmness(rule)}" * rule.decisive]
    remark = Span(f" ({'; '.join(remarks)})" * bool(remarks), "soft")
    return [Span(rule_name(position), "soft"), " ", sentence(rule, model.attributes, state), remark]
