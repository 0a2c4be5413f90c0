"""Misclassified cases to review. Unless patients are asked for, they are counted and not named."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.data.cases import Cases
from abml.data.words import findings_words
from abml.errors import counted, listing
from abml.report.findings import Findings
from abml.rules.condition import attributes_of
from abml.rules.model import Model
from abml.rules.rule import rule_name
from abml.study.evaluation import Evaluation
from abml.views.blocks import Block, Paragraph, Section, Span, Tabular, Text
from abml.views.numbers import NONE, count

CONFIDENT = 0.9
_MOST_LISTED, _MOST_KINDS = 100, 20


class _Mistake(NamedTuple):
    row: int
    label: str
    answer: str
    confidence: float
    share: float  # of the repeats in which it was made


def mistakes(findings: Findings) -> Section:
    evaluation, model = findings.evaluation, findings.model
    cases = evaluation.cases
    found, title = _mistakes(findings), "Misclassified cases to review"
    if not found:
        return Section(title, [Paragraph("No scored case was misclassified."), *_still_to_argue(findings)])
    fired = model.fired(cases)
    named: Block = Paragraph("To list these cases with their findings, write the report with --patients.")
    if findings.patients:
        named = _listing(model, found, fired, cases)
    opening = Paragraph(_opening(evaluation, len({mistake.row for mistake in found})))
    return Section(title, [opening, _kinds(model, found, fired), named, *_still_to_argue(findings)])


def _opening(evaluation: Evaluation, wrong: int) -> str:
    text = f"Misclassified: {wrong:,} of {counted(len(evaluation.cases), 'scored case')}"
    text += ", in at least one repeat; the table counts the mean." if evaluation.folds.repeats > 1 else "."
    text += " A confident mistake may be a wrong label, or a finding that the rules lack."
    if evaluation.protocol != "folds":
        text += " These cases are sealed: once the study is changed to suit them, they no longer test it honestly."
    if evaluation.protocol != "sealed":
        text += " Answers are from rules learned without the case; the rules named are the final ones."
    return text


def _still_to_argue(findings: Findings) -> list[Block]:
    """Unlike sealed cases, these may be looked at and argued."""
    snapshot = findings.study.at()
    ids = snapshot.state.task.cases.ids[snapshot.misclassified].tolist()
    if findings.evaluation.protocol == "folds" or not ids:
        return []
    named = f" ({listing(ids, _MOST_LISTED)})" if findings.patients else ""
    text = f"Learning cases misclassified when left out of learning: {len(ids):,}{named}."
    return [Paragraph([text, " These are safe to review, with ", Span("abml critical", "code"), "."])]


def _mistakes(findings: Findings) -> list[_Mistake]:
    """The most confident first."""
    scores, found = findings.evaluation.headline.scores, []
    classes, labels = scores.truth.classes, scores.truth.labels
    for row in np.flatnonzero(scores.right < 1).tolist():
        for answer in sorted(set(scores.answers[:, row].tolist()) - {labels[row]}):
            made = scores.answers[:, row] == answer
            confidence = float(scores.confidence[made, row].mean())
            found.append(_Mistake(row, classes[labels[row]], classes[answer], confidence, float(made.mean())))
    return sorted(found, key=lambda mistake: -mistake.confidence)


def _kinds(model: Model, found: Sequence[_Mistake], fired: np.ndarray) -> Tabular:
    kinds: dict[tuple[str, str], list[_Mistake]] = {}
    for mistake in found:
        kinds.setdefault((mistake.label, mistake.answer), []).append(mistake)
    rows: list[Sequence[Text]] = []
    for (label, answer), alike in sorted(kinds.items(), key=lambda kind: -sum(m.share for m in kind[1])):
        confident = sum(mistake.share for mistake in alike if mistake.confidence >= CONFIDENT)
        cause = _cause(model, label, answer, fired[:, [mistake.row for mistake in alike]].sum(axis=1))
        rows.append([label, answer, cause, count(sum(mistake.share for mistake in alike)), count(confident)])
    header = ["True class", "Taken for", "Likely cause", "Cases", f"With probability ≥ {CONFIDENT:.0%}"]
    caption = f"The {_MOST_KINDS} commonest mistakes." if len(rows) > _MOST_KINDS else ""
    return Tabular(header, rows[:_MOST_KINDS], caption, words=3)


def _cause(model: Model, label: str, answer: str, times: np.ndarray) -> str:
    """The one rule that pushed most towards the wrong answer. More would describe the patients."""
    if label not in model.classes:
        return "No learning case has this class"
    true, given = model.classes.index(label), model.classes.index(answer)
    pushes = [
        (rule.exception, times[position] * (abs(rule.weight) or rule.quality), -position)
        for position, rule in enumerate(model.rules)
        if times[position] and model.supports(rule)[given] and not model.supports(rule)[true]
    ]
    if pushes:
        position = -max(pushes)[2]
        return f"Rule {rule_name(position)} points the wrong way in {times[position]:,}"
    held, taken = (model.outcomes.conclusions_of(name) for name in (label, answer))
    lacking = [model.class_words(conclusion) for conclusion in held if conclusion not in taken]
    return f"Too little evidence for {' and '.join(lacking)}" if lacking else NONE


def _listing(model: Model, found: Sequence[_Mistake], fired: np.ndarray, cases: Cases) -> Tabular:
    used = attributes_of(condition for rule in model.rules for condition in rule.conditions)
    rows = [
        [
            str(cases.ids[mistake.row]),
            mistake.label,
            f"{mistake.answer} ({mistake.confidence:.2f})",
            " ".join(map(rule_name, np.flatnonzero(fired[:, mistake.row]).tolist())) or "none",
            "; ".join(findings_words(cases.take([mistake.row]), used)),
        ]
        for mistake in found[:_MOST_LISTED]
    ]
    header = ["Case", "True class", "Taken for", "Rules", "Findings that the rules read"]
    return Tabular(header, rows, f"The most confident first: {len(rows)} of {len(found):,}.", words=5)
