"""How well the rules do."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from abml.errors import listing
from abml.report import figures, scoreboard
from abml.report.blocks import Block, Figure, Heading, Paragraph, Row, Section
from abml.report.findings import Findings

_MOST_CLASSES_IN_A_MATRIX = 12


def performance(findings: Findings) -> Section:
    evaluation = findings.evaluation
    paired = scoreboard.comparisons(evaluation)
    return Section(
        "How well it does",
        [
            Paragraph(
                f"{scoreboard.method(evaluation)} Answers are scored against the table's original labels."
            ),
            *(scoreboard.warnings(evaluation) if evaluation.headline.optimism else []),
            scoreboard.classes(evaluation),
            *_figures(findings),
            Heading("Beside other learners"),
            scoreboard.learners(evaluation),
            *([paired] if paired else []),
        ],
    )


def _figures(findings: Findings) -> list[Block]:
    evaluation, scores = findings.evaluation, findings.evaluation.headline.scores
    names = tuple(findings.model.class_words(name) for name in scores.truth.classes)
    scores = replace(scores, truth=replace(scores.truth, classes=names))
    title = findings.title + " (may be optimistic)" * bool(evaluation.headline.optimism)

    def figure(name: str, draw: Callable[..., Any], caption: str, wide: bool = False) -> Figure:
        return Figure(name, figures.plot(draw, scores, title, wide), caption, wide)

    first: list[Block] = [scoreboard.answered(evaluation)]
    if len(scores.truth.classes) <= _MOST_CLASSES_IN_A_MATRIX:
        first.insert(
            0, figure("Confusion matrix", figures.confusion, scoreboard.confusion_caption(evaluation))
        )
    if scores.auc is None:
        return [
            Row(first),
            Paragraph("No cases of different classes are scored together, so there are no curves to draw."),
        ]
    undrawn = [
        scores.truth.classes[c] for c in scores.truth.present if c not in figures.shown_classes(scores)
    ]
    some = f" Smaller classes are not drawn: {listing(undrawn)}." * bool(undrawn)
    roc = f"A class against the rest. The nearer the top left, the better; the diagonal is chance.{some}"
    calibration = "On the diagonal, a probability means what it says. Five bands, with 95% intervals."
    spread = "Cases of the class above the line, all others below. Good rules put the first right and the second left."
    decision = (
        "Net benefit of acting on a class once its probability reaches the threshold. The rules help where their "
        "line is above both acting on everyone (dashed) and on no one (dotted)."
    )
    return [
        Row(first),
        Row(
            [figure("ROC curves", figures.roc, roc), figure("Calibration", figures.calibration, calibration)]
        ),
        figure("Predicted probability by class", figures.probabilities, spread, wide=True),
        figure("Decision curves", figures.decision_curve, decision, wide=True),
    ]
