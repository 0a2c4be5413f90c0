"""An explanation as a picture: each drawing over its ideal spiral, the thesis's graphs, and the findings."""

import io
import textwrap

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from abml.outputs import PICTURE_CREATOR
from abml.progress import doing
from abml.series.attributes import SPEEDS, radius_errors
from abml.series.evidence import SHAPE_MEASURES
from abml.series.findings import NO_FINDING, Mark, SpiralExplanation
from abml.series.fluctuations import runs
from abml.series.people import spiral_words
from abml.series.spectrum import speed_spectrum
from abml.series.spiral import TURN, Spiral

CAUTION = "A research tool, not a medical device."
_INK, _FAINT, _IDEAL = "#1f2933", "#b8bec5", "#56a4d9"
_SHAPE, _MOTION = "#f0674a", "#e8b400"
_WIDTH, _ROW, _LINE = 13.0, 4.3, 0.23  # inches
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 0.8,
    "legend.handlelength": 1.2,
    "text.parse_math": False,  # an id may hold a dollar sign
    "text.usetex": False,
}


@doing("Drawing")
def picture(explanation: SpiralExplanation, kind: str) -> bytes:
    """The content of a PNG, SVG or PDF file."""
    content = io.BytesIO()
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        _figure(explanation).savefig(content, format=kind, dpi=110, metadata={"Creator": PICTURE_CREATOR})
    return content.getvalue()


def _figure(explanation: SpiralExplanation) -> Figure:
    lines = _lines(explanation)
    heights = [_LINE * (len(lines) + 2.5), *[_ROW] * len(explanation.spirals)]
    page = Figure(figsize=(_WIDTH, sum(heights)))
    top, *rows = page.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    step = _LINE / heights[0]
    top.text(0.02, 1 - 1.4 * step, _printable(explanation.headline), size=13, weight="bold")
    top.text(0.98, 1 - 1.4 * step, CAUTION, ha="right", color="#5f6b76")
    for number, (colours, text) in enumerate(lines):
        height = 1 - (number + 2.8) * step
        top.text(0.045, height, text, size=10)
        for place, colour in enumerate(colours):
            top.text(0.02 + 0.011 * place, height, "■", size=10, color=colour)
    for row, (test, spiral) in zip(rows, explanation.spirals.items(), strict=True):
        marks = [mark for finding in explanation.findings for mark in finding.marks if mark.test == test]
        _spiral_row(row, test, spiral, marks, explanation.healthy)
    return page


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _colour(mark: Mark) -> str:
    return _SHAPE if mark.measure in SHAPE_MEASURES else _MOTION


def _lines(explanation: SpiralExplanation) -> list[tuple[list[str], str]]:
    """Each line of text, with the colours of its marks."""
    lines: list[tuple[list[str], str]] = []
    for finding in explanation.findings:
        first, *rest = textwrap.wrap(_printable(finding.sentence), 165)
        lines += [(sorted(set(map(_colour, finding.marks))), first), *[([], text) for text in rest]]
    return lines or [([], NO_FINDING)]


def _spiral_row(row: SubFigure, test: str, spiral: Spiral, marks: list[Mark], healthy: bool) -> None:
    graphs, speeds = np.repeat(["radius", "spectrum"], 3), np.repeat(list(SPEEDS), 2)
    mosaic = [["drawing", graph, speed] for graph, speed in zip(graphs, speeds, strict=True)]
    spacing = {"left": 0.02, "right": 0.98, "top": 0.91, "bottom": 0.12, "wspace": 0.22, "hspace": 2.2}
    axes = row.subplot_mosaic(mosaic, gridspec_kw=spacing)
    bands = {
        colour: np.any([mark.points for mark in marks if _colour(mark) == colour], axis=0)
        for colour in sorted(set(map(_colour, marks)))
    }
    # Show the ideal that the weightiest mark was measured against.
    weightiest = next((mark.measure for mark in marks if mark.measure.startswith("err")), "err")
    ideal = spiral.radius - radius_errors(spiral)["err0" if weightiest in ("err0", "errspan") else "err"]
    _drawing(axes["drawing"], spiral, ideal, bands)
    title, stretch = spiral_words(test).capitalize(), max(spiral.stretch, 1 / spiral.stretch)
    if stretch >= 1.05:
        title += f", with a stretch of {stretch:.2f} taken out"
    axes["drawing"].set_title(title)
    _graph(axes["radius"], spiral, spiral.angle / TURN, spiral.radius, bands)
    axes["radius"].plot(spiral.angle / TURN, ideal, color=_IDEAL, linewidth=1, zorder=1.5)
    axes["radius"].set_title("Radius against angle (in turns)")
    for speed, series in spiral.speeds.items():
        _graph(axes[speed], spiral, spiral.time, series, bands)
        unit = "radians" if speed == "angular" else "tablet units"
        axes[speed].set_title(f"{SPEEDS[speed].capitalize()} ({unit} a second)")
    axes["angular"].set_xlabel("seconds")
    _spectrum(axes["spectrum"], spiral, healthy)


def _drawing(axes: Axes, spiral: Spiral, ideal: np.ndarray, bands: dict[str, np.ndarray]) -> None:
    whole = np.where(spiral.whole.drawn, spiral.whole.position, complex(np.nan, np.nan))
    axes.plot(whole.real, whole.imag, color=_FAINT, linewidth=0.9, label="left out")
    order = np.argsort(spiral.angle)
    angles = np.linspace(spiral.angle.min(), spiral.angle.max(), 800)
    turned = np.angle(spiral.position[0]) + spiral.direction * (angles - spiral.angle[0])
    perfect = np.interp(angles, spiral.angle[order], ideal[order]) * np.exp(1j * turned)
    axes.plot(perfect.real, perfect.imag, color=_IDEAL, linewidth=1, label="ideal", zorder=1.5)
    _graph(axes, spiral, spiral.position.real, spiral.position.imag, bands, width=7)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)


def _graph(
    axes: Axes, spiral: Spiral, x: np.ndarray, y: np.ndarray, bands: dict[str, np.ndarray], width: float = 4
) -> None:
    """A line that breaks at pen lifts, over a band for each marked stretch."""
    y = np.where(np.diff(spiral.kept, prepend=spiral.kept[0]) > 1, np.nan, y)
    axes.plot(x, y, color=_INK, linewidth=0.9 if width > 4 else 0.6, zorder=3)
    for colour, points in bands.items():
        label = "shape mark" if colour == _SHAPE else "motion mark"
        for start, end in runs(points):
            shown = slice(max(start - 1, 0), end + 1)
            style = {"color": colour, "alpha": 0.7, "solid_capstyle": "round", "zorder": 2, "label": label}
            axes.plot(x[shown], y[shown], linewidth=width, **style)  # type: ignore[arg-type]
            label = ""


def _spectrum(axes: Axes, spiral: Spiral, healthy: bool) -> None:
    spectrum = speed_spectrum(spiral)
    axes.plot(spectrum.frequency, spectrum.density, color=_INK, linewidth=0.9)
    shows_peak = spectrum.peak_height and not healthy
    peak = f", with a peak at {spectrum.peak_frequency:.1f} Hz" if shows_peak else ""
    axes.set(title=f"Spectrum of speed{peak}", xlabel="Hz", ylabel="power density", ylim=(0, None))
