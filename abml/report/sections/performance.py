"""How well the rules do."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from abml.errors import listing
from abml.report.findings import Findings
from abml.views import plots
from abml.views.blocks import Block, Figure, Heading, Paragraph, Section, SideBySide, Text
from abml.views.evaluation import answered, classes, comparisons, confusion, learners, method, warnings

_MOST_CLASSES_IN_A_MATRIX = 12


def performance(findings: Findings) -> Section:
    evaluation = findings.evaluation
    blocks = [
        Paragraph(f"{method(evaluation)} Answers are scored against the table's original labels."),
        *(warnings(evaluation) if evaluation.headline.optimism else []),
        classes(evaluation),
        *_figures(findings),
        Heading("Beside other learners"),
        learners(evaluation),
        comparisons(evaluation),
    ]
    return Section("How well it does", list(filter(None, blocks)))


def _figures(findings: Findings) -> list[Block]:
    evaluation, scores = findings.evaluation, findings.evaluation.headline.scores
    names = tuple(findings.model.class_words(name) for name in scores.truth.classes)
    scores = replace(scores, truth=replace(scores.truth, classes=names))
    title = findings.title + (" (may be optimistic)" if evaluation.headline.optimism else "")

    def figure(name: str, draw: Callable[..., Any], caption: Text, wide: bool = False) -> Figure:
        return Figure(name, plots.plot(draw, scores, title, wide), caption, wide)

    first: list[Block] = [answered(evaluation)]
    if len(names) <= _MOST_CLASSES_IN_A_MATRIX:
        first.insert(0, figure("Confusion matrix", plots.confusion, confusion(evaluation).caption))
    if scores.auc is None:
        no_curves = "No cases of different classes are scored together, so there are no curves to draw."
        return [SideBySide(first), Paragraph(no_curves)]
    undrawn = [scores.truth.classes[c] for c in scores.truth.present if c not in plots.shown_classes(scores)]
    some = f" Smaller classes are not drawn: {listing(undrawn)}." if undrawn else ""
    roc = f"A class against the rest. The nearer the top left, the better; the diagonal is chance.{some}"
    calibration = "On the diagonal, a probability means what it says. Five bands, with 95% intervals."
    spread = "Cases of the class above the line, all others below. Good rules put the first right and the second left."
    decision = (
        "Net benefit of acting on a class once its probability reaches the threshold. The rules help where their "
        "line is above both acting on everyone (dashed) and on no one (dotted)."
    )
    curves = [figure("ROC curves", plots.roc, roc), figure("Calibration", plots.calibration, calibration)]
    return [
        SideBySide(first),
        SideBySide(curves),
        figure("Predicted probability by class", plots.probabilities, spread, wide=True),
        figure("Decision curves", plots.decision_curve, decision, wide=True),
    ]
