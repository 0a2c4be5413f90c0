"""The plots of one learner's scores, with their captions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from abml.errors import listing
from abml.evaluate.metrics import Scores
from abml.rules.model import Model
from abml.views import plots
from abml.views.blocks import Block, Figure, Paragraph, SideBySide, Tabular, Text
from abml.views.scores import confusion

_MOST_CLASSES_IN_A_MATRIX = 12


def figures(scores: Scores, model: Model, title: str, answered: Tabular) -> list[Block]:
    names = tuple(map(model.class_words, scores.truth.classes))
    scores = replace(scores, truth=replace(scores.truth, classes=names))

    def figure(name: str, draw: Callable[..., Any], caption: Text, wide: bool = False) -> Figure:
        return Figure(name, plots.plot(draw, scores, title, wide), caption, wide)

    first: list[Block] = [answered]
    if len(names) <= _MOST_CLASSES_IN_A_MATRIX:
        first.insert(0, figure("Confusion matrix", plots.confusion, confusion(scores).caption))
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
