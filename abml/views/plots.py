"""A report's plots, as SVG. They show counts and shares, never single cases."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator, PercentFormatter

from abml.evaluate import curves
from abml.evaluate.metrics import Scores
from abml.study.evidence import Point
from abml.views.blocks import printable
from abml.views.numbers import count, decimal

_MOST_CLASSES, _FEWEST_CASES = 6, 3
# Okabe and Ito's colours, with dashes and markers that still tell the classes apart in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dvx"
_SVG_DPI = 72
_GREY = "#7a8491"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "abml",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def plot(draw: Callable[[Figure, Any], None], subject: Any, title: str, wide: bool = False) -> str:
    """The study's title goes on each plot, so that one copied out still says what it is from."""
    # A glyph that matplotlib's fonts lack is no loss: the browser sets the text.
    with style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        figure = Figure((8.4, 2.7) if wide else (4.2, 3.4), dpi=_SVG_DPI, layout="constrained")
        FigureCanvasSVG(figure)
        draw(figure, subject)
        figure.supxlabel(textwrap.fill(printable(title), 160 if wide else 80), fontsize=6, color=_GREY)
        # Left to `savefig`, laying out would draw the whole figure one more time.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(svg := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def shown_classes(scores: Scores) -> list[int]:
    """The largest classes, less any too small to make a curve."""
    counts, present = scores.truth.counts, scores.truth.present
    enough = [label for label in present if counts[label] >= _FEWEST_CASES]
    return sorted(sorted(enough or present, key=lambda label: -counts[label])[:_MOST_CLASSES])


def roc(figure: Figure, scores: Scores) -> None:
    axes = _square(figure, "1 − specificity", "Sensitivity")
    for turn, label in _sides(scores):
        auc = scores.by_class[label].auc
        name = f"{_name(scores, label)}, AUC {decimal(auc.value)}" if auc else _name(scores, label)
        axes.plot(*curves.roc(scores, label), color=_COLOURS[turn], linestyle=_DASHES[turn], label=name)
    axes.legend(loc="lower right", frameon=True, edgecolor="white", framealpha=0.9)


def calibration(figure: Figure, scores: Scores) -> None:
    axes = _square(figure, "Predicted probability", "Share that has the class")
    for turn, label in _sides(scores):
        predicted, observed = zip(*curves.calibration(scores, label), strict=True)
        share, low, high = np.array(observed).T
        colour = _COLOURS[turn]
        axes.vlines(predicted, low, high, color=colour, linewidth=1, alpha=0.4)
        axes.plot(predicted, share, _MARKERS[turn], color=colour, markersize=5, label=_name(scores, label))
    figure.legend(loc="outside upper center", ncols=3)


def confusion(figure: Figure, scores: Scores) -> None:
    axes, matrix = figure.subplots(), scores.confusion
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.15, edgecolors="white", linewidth=1.5)
    ticks = [label + 0.5 for label in range(len(matrix))]
    names = [_name(scores, label) for label in range(len(matrix))]
    size = 12 if len(matrix) < 5 else 8
    for (row, column), cases in np.ndenumerate(matrix):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(ticks[column], ticks[row], count(cases), ha="center", va="center", color=colour, size=size)
    is_crowded = max(map(len, names)) * len(names) > 36
    slanted: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axes.set_xticks(ticks, names, **slanted)
    axes.set_yticks(ticks, names)
    axes.set(xlabel="Answer", ylabel="True class", ylim=(len(matrix), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def decision_curve(figure: Figure, scores: Scores) -> None:
    thresholds = np.linspace(0.01, 0.99, 99)
    for turn, label, axes in _panels(figure, scores):
        positive, predicted = curves.pooled(scores, label)
        everyone = curves.net_benefit(positive, np.ones(len(positive)), thresholds)
        axes.plot(thresholds, curves.net_benefit(positive, predicted, thresholds), color=_COLOURS[turn])
        axes.plot(thresholds, everyone, "--", color=_GREY, linewidth=1)
        axes.axhline(0, color=_GREY, linewidth=1, linestyle=":")
        axes.set(title=f"Acting on {_name(scores, label)}", xlabel="Threshold probability")
        axes.set_ylim(-0.25 * positive.mean(), 1.1 * positive.mean())
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    figure.axes[0].set_ylabel("Net benefit")


def probabilities(figure: Figure, scores: Scores) -> None:
    edges = np.linspace(0, 1, 11)
    for turn, label, axes in _panels(figure, scores):
        positive, predicted = curves.pooled(scores, label)
        own, others = (np.histogram(predicted[side], edges)[0] / side.sum() for side in (positive, ~positive))
        axes.bar(edges[:-1] + 0.05, own, 0.09, color=_COLOURS[turn])
        axes.bar(edges[:-1] + 0.05, -others, 0.09, color="#b9c0c9")
        axes.axhline(0, color="black", linewidth=0.8)
        for height, words in ((0.94, _name(scores, label)), (0.03, "all others")):
            axes.text(0.5, height, words, ha="center", transform=axes.transAxes)
        axes.set(xlabel=f"Probability of {_name(scores, label)}", ylim=(-1.25, 1.25))
        axes.set_yticks([-1, 0, 1], ["100%", "0", "100%"])
    figure.axes[0].set_ylabel("Share of cases")


def history(figure: Figure, points: Sequence[Point]) -> None:
    axes, steps = figure.subplots(), [point.step for point in points]
    learning = [point.learning.accuracy if point.learning else np.nan for point in points]
    if points[0].sealed is not None:
        sealed = [point.sealed or 0.0 for point in points]
        axes.plot(steps, sealed, "o-", color=_COLOURS[0], markersize=3.5, label="Sealed cases")
    axes.plot(steps, learning, "s--", color=_GREY, markersize=3, label="Learning cases (optimistic)")
    axes.set(xlabel="Step", ylabel="Accuracy", ylim=(min(0.5, axes.get_ylim()[0]), 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y", color="#e6e9ed")
    figure.legend(loc="outside upper center", ncols=2)


def _name(scores: Scores, label: int) -> str:
    name = printable(scores.truth.classes[label])
    name = name if len(name) <= 22 else f"{name[:12]}…{name[-9:]}"
    return f" {name}" if name.startswith("_") else name  # a legend drops labels that start so


def _sides(scores: Scores) -> list[tuple[int, int]]:
    """Each shown class with its turn of colour. Of two classes the rarer will do: the other mirrors it."""
    sides = list(enumerate(shown_classes(scores)))
    if len(scores.truth.classes) == 2:
        return [min(sides, key=lambda side: scores.truth.counts[side[1]])]
    return sides


def _square(figure: Figure, across: str, up: str) -> Axes:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=_GREY, linewidth=0.7)
    axes.set(xlabel=across, ylabel=up, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return axes


def _panels(figure: Figure, scores: Scores) -> list[tuple[int, int, Axes]]:
    labels = shown_classes(scores)
    rows, columns = ceil(len(labels) / 3), 2 if len(labels) == 4 else min(len(labels), 3)
    figure.set_figheight(figure.get_figheight() * rows * 0.9)
    # Few ticks, since most of the time goes into making and measuring them.
    across: dict[str, Any] = {"xlim": (0, 1), "xticks": (0, 0.5, 1)}
    return [
        (turn, label, figure.add_subplot(rows, columns, turn + 1, **across))
        for turn, label in enumerate(labels)
    ]
