"""The first screen: what was asked, on whom, how well it does, and the rules."""

import numpy as np

from abml.evaluate.baselines import NO_FINDINGS
from abml.report import scoreboard
from abml.report.blocks import Block, Bullets, KeyFigures, Notice, Paragraph, Row, Span, Text
from abml.report.findings import Findings
from abml.report.phrases import count, counted, interval, listed, percent, sentence
from abml.rules.arithmetic import exact
from abml.rules.model import Model
from abml.rules.wording import conclusion_words, rule_name
from abml.study.evaluation import RULES, Evaluation

_MOST_CLASSES_NAMED = 8


def summary(findings: Findings) -> list[Block]:
    evaluation, description = findings.evaluation, findings.study.header.description.strip()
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
        *_rules(findings.model),
    ]


def _question(findings: Findings) -> str:
    task, header = findings.study.state.task, findings.study.header
    classes, counts = task.outcomes.classes, np.bincount(task.labels, minlength=len(task.outcomes.classes))
    stated = header.attributes.get(header.target)
    target = stated.description if stated and stated.description else header.target
    many = len(classes) > _MOST_CLASSES_NAMED
    choice = f"which of {len(classes)} classes" if many else listed(classes, "or")
    shares = (
        "" if many else f" ({', '.join(f'{n:,} {name}' for name, n in zip(classes, counts, strict=True))})"
    )
    sources = [counted(len(findings.study.cohort.task.cases.attributes), "attribute")]
    sources += [counted(len(task.arguments), "argument")] if task.arguments else []
    return f"{target[:1].upper()}{target[1:]}: {choice}? Learned from {counted(len(task.cases), 'case')}{shares}, with {listed(sources)}."


def _key_figures(evaluation: Evaluation) -> KeyFigures:
    scores, mark = evaluation.headline.scores, " (optimistic)" * bool(evaluation.headline.optimism)
    shares = [("Accuracy", scores.accuracy), ("Balanced accuracy", scores.balanced_accuracy)]
    figures = [(name + mark, percent(e.value), f"95% CI {interval(e, True)}") for name, e in shares]
    others = [
        ("AUC", scores.auc),
        ("Mean cost", scores.cost) if scores.cost else ("Brier score", scores.brier),
    ]
    return KeyFigures(
        figures + [(name + mark, f"{e.value:.2f}", f"95% CI {interval(e)}") for name, e in others if e]
    )


def _verdict(evaluation: Evaluation) -> str:
    scores = evaluation.headline.scores
    found = [
        f"{count(scores.confusion[label, label])} of {row.cases:,} {row.name}"
        for label, row in enumerate(scores.by_class)
        if row.cases
    ]
    if len(found) > _MOST_CLASSES_NAMED:
        found = [f"{count(scores.right.sum())} of {len(scores.right):,} cases"]
    text = f"The rules recognised {listed(found)}{', on average' * (evaluation.plan.repeats > 1)}."
    for result in evaluation.results:
        if (result.learner, result.stage) == (RULES, "before"):
            text += f" Before the expert's steps, accuracy was {percent(result.scores.accuracy.value)}."
    others = [r for r in evaluation.results if r.learner not in (RULES, NO_FINDINGS)]
    if best := max(others, key=lambda result: result.scores.accuracy.value, default=None):
        clear = "a clear" if scores.minus(best.scores).p < 0.05 else "no clear"
        text += f" The most accurate other learner ({best.learner}) had {percent(best.scores.accuracy.value)}: {clear} difference."
    commonest = int(scores.truth.counts.argmax())
    share = percent(scores.truth.counts[commonest] / len(scores.right))
    return f"{text} Always answering {scores.truth.classes[commonest]} would give {share}. {scoreboard.withholding(evaluation)}"


def _rules(model: Model) -> list[Block]:
    weighted, lists = model.combiner.method == "pilar", []
    for conclusion in model.outcomes.conclusions:
        items: list[Text] = []
        for position, rule in enumerate(model.rules):
            if rule.conclusion == conclusion:
                strength = f"+{exact(rule.weight)}" if weighted else f"quality {rule.quality:.3f}"
                remark = Span(f"({strength}{', decisive' * rule.decisive})", "soft")
                items.append(
                    [Span(rule_name(position), "soft"), " ", sentence(rule, model.attributes), " ", remark]
                )
        lists += (
            [Bullets(items, f"Rules for {conclusion_words(conclusion, model.outcomes)}")] if items else []
        )
    key: list[Text] = [
        "Every rule that fits a patient adds its weight, in brackets. " * (weighted and bool(lists))
    ]
    if any(rule.added for rule in model.rules):
        key += [Span("Italics", "added"), " mark what the learner added to an argument. "]
    key.append(
        f"{'Where no rule fits' if lists else 'No rule was found, so'} the answer is {model.default[0]}."
    )
    return [Row(lists), Paragraph(key), *map(Paragraph, model.remarks)]
