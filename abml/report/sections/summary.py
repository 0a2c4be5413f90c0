"""The first page: what was asked, on whom, how well it does, and the rules."""

import numpy as np

from abml.errors import counted
from abml.evaluate.baselines import NO_FINDINGS
from abml.report.findings import Findings
from abml.report.page import lines_left
from abml.report.sections.overview import rule_table
from abml.rules.model import Model
from abml.study.evaluation import RULES, Evaluation
from abml.views import blocks
from abml.views.blocks import Block, Paragraph, Text, strong
from abml.views.evaluation import always_commonest, method, warnings
from abml.views.numbers import count, listed, percent
from abml.views.scores import key_figures, withholding

_MOST_CLASSES_NAMED = 8
_LIMITS = (
    " The rules only tell these classes apart among cases like these, so a finding may point to one class merely "
    "because it is rarer in the others. This is no validation for clinical use: that takes other patients."
)


def summary(findings: Findings) -> list[Block]:
    evaluation, description = findings.evaluation, findings.study.header.description.strip()
    shown = findings.privacy.description(description) if findings.privacy else description
    notices: list[Text] = [shown] if shown else []
    if findings.patients:
        notices.append([strong("Confidential."), " This report names patients and shows their values."])
    # A rule that the table does not support is marked in its row, and those left out are listed with the rules.
    said = [description, *(f"rule {rule}" for rule in (*findings.model.rules, *findings.model.stated))]
    remarks = [
        remark for remark in findings.model.remarks if not any(part and part in remark for part in said)
    ]
    above: list[Block] = [
        *map(blocks.Notice, notices),
        Paragraph([strong("Question."), f" {_question(findings)} {method(evaluation)}"]),
        *warnings(evaluation),
        key_figures(evaluation.headline.scores, " (optimistic)" if evaluation.headline.optimism else ""),
        Paragraph([strong("Result."), " ", _verdict(evaluation)]),
        *(Paragraph([strong("Caution."), f" {note}"]) for note in evaluation.notes),
    ]
    below = [*map(Paragraph, remarks), Paragraph([strong("Limits."), _LIMITS])]
    return [*above, *rule_table(findings, lines_left(findings.title, [*above, *below])), *below]


def _of_class(number: str, name: str, model: Model) -> str:
    words = model.class_words(name)
    return f"{number} {name}" if words == name else f"{number} with {words}"


def _question(findings: Findings) -> str:
    task, header = findings.study.state.task, findings.study.header
    classes, counts = task.outcomes.classes, np.bincount(task.labels, minlength=len(task.outcomes.classes))
    stated = header.attributes.get(header.target)
    target = stated.description if stated and stated.description else header.target
    many = len(classes) > _MOST_CLASSES_NAMED
    choice = f"which of {len(classes)} classes" if many else listed(classes, "or")
    sizes = [_of_class(f"{n:,}", name, findings.model) for name, n in zip(classes, counts, strict=True)]
    shares = "" if many else f" ({', '.join(sizes)})"
    sources = [counted(len(findings.study.cohort.task.cases.attributes), "attribute")]
    sources += [counted(len(task.arguments), "argument")] if task.arguments else []
    learned = f"Learned from {counted(len(task.cases), 'case')}{shares}, with {listed(sources)}."
    return f"{target[:1].upper()}{target[1:]}: {choice}? {learned}"


def _verdict(evaluation: Evaluation) -> str:
    scores, model = evaluation.headline.scores, evaluation.study.model
    rights = zip(map(count, scores.confusion.diagonal()), scores.by_class, strict=True)
    found = [_of_class(f"{right} of {row.cases:,}", row.name, model) for right, row in rights if row.cases]
    if len(found) > _MOST_CLASSES_NAMED:
        found = [f"{count(scores.right.sum())} of {len(scores.right):,} cases"]
    text = f"The rules recognised {listed(found)}{', on average' if evaluation.folds.repeats > 1 else ''}."
    for result in evaluation.results:
        if (result.learner, result.stage) == (RULES, "before"):
            text += f" Before the expert's steps, accuracy was {percent(result.scores.accuracy.value)}."
    return f"{text} {_rivals(evaluation)} {withholding(evaluation.answered, evaluation.min_confidence)}"


def _rivals(evaluation: Evaluation) -> str:
    scores, text = evaluation.headline.scores, always_commonest(evaluation)
    others = [result for result in evaluation.results if result.learner not in (RULES, NO_FINDINGS)]
    if not others:
        return text
    best = max(others, key=lambda result: result.scores.accuracy.value)
    clear = "a clear" if scores.minus(best.scores).p < 0.05 else "no clear"
    accuracy = percent(best.scores.accuracy.value)
    return f"The most accurate other learner ({best.learner}) had {accuracy}: {clear} difference. {text}"
