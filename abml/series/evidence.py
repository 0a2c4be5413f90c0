"""Where on a drawing a spiral attribute got its value."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from abml.series import attributes
from abml.series.fluctuations import extrema
from abml.series.marking import mark
from abml.series.spiral import Spiral, off_line

MOST_MARKED = 0.25  # of a drawing, for all findings together
SHAPE_MEASURES = ("xsymm", "ysymm", "err", "err0", "errbf", "errspan", "wobble")
_WINDOWS = {f"rmse{window}": window for window in attributes.WINDOWS}
_SWINGS = {f"{speed}_{name}" for speed in attributes.SPEEDS for name in ("npeaks", "avgp", "stdevp")}
MARKABLE = frozenset({*SHAPE_MEASURES, "percneg", *_WINDOWS, *_SWINGS})
_BLUR = 21  # points: about a tremor's period, so that a burst is one stretch and not many crests
_MOST_STRETCHES = 12


class _Evidence(NamedTuple):
    terms: np.ndarray  # each point's part in the attribute; 0 is neutral
    power: int  # the attribute goes with this root of their sum
    omega: float
    excess_only: bool = False  # the terms hold only what must go


def mark_spiral(spiral: Spiral, measure: str, keep: float, already: np.ndarray) -> np.ndarray:
    """The worst stretches, until only the share `keep` of the attribute is left or the drawing is full.

    `already` holds the marks of other findings, which share the room.
    """
    evidence = _evidence(spiral, measure, keep)
    terms = np.maximum(uniform_filter1d(evidence.terms, _BLUR), 0)
    enough = terms.sum() * (0.05 if evidence.excess_only else max(keep**evidence.power, 0.05))
    marked = np.zeros(len(terms), dtype=bool)
    for _ in range(_MOST_STRETCHES):
        room = int(MOST_MARKED * len(terms)) - np.count_nonzero(marked | already)
        if terms.sum() <= enough:
            break
        series, attribute = terms ** (1 / evidence.power), "rmse" if evidence.power == 2 else "mean"
        found = mark(series, 0, attribute, evidence.omega, MOST_MARKED - 1 / len(terms)).marked
        if np.count_nonzero(found & ~marked & ~already) > room:
            return marked | (found & already)
        marked |= found
        terms[found] = 0
    return marked


def _evidence(spiral: Spiral, measure: str, keep: float) -> _Evidence:
    if measure in ("xsymm", "ysymm"):
        along = spiral.position.real if measure == "xsymm" else spiral.position.imag
        shorter, longer = sorted((along.max(), -along.min()))
        excess = np.abs(along) - shorter - keep * (longer - shorter)
        return _Evidence(np.maximum(excess, 0), 1, 0.4, excess_only=True)
    if measure == "errspan":
        allowed = keep * np.ptp(attributes.strays(spiral)) / 2
        distances = np.abs(attributes.radius_errors(spiral)["err0"])
        return _Evidence(np.maximum(distances - allowed, 0), 1, 0.4, excess_only=True)
    if measure == "wobble":
        return _Evidence(np.interp(spiral.angle, spiral.outline[0], attributes.bumps(spiral)) ** 2, 2, 0.4)
    if measure in SHAPE_MEASURES:
        return _Evidence(attributes.radius_errors(spiral)[measure] ** 2, 2, 0.4)
    if measure == "percneg":
        return _Evidence(attributes.inward_lengths(spiral), 1, 0.5)
    if measure in _WINDOWS:
        return _bend_evidence(spiral, _WINDOWS[measure])
    return _swing_evidence(spiral, *measure.split("_"))


def _bend_evidence(spiral: Spiral, window: int) -> _Evidence:
    """How much more or less the pen turns in each window than it would on the ideal spiral.

    The radii themselves mislead: a harmless straight bit outweighs the tightest zigzag, above all near the centre.
    """
    least = 0.01 * spiral.radius.max()
    drawn = np.maximum(attributes.curve_radii(spiral)[window], least)
    ideal = np.maximum(spiral.radius - off_line(spiral.angle, spiral.radius), least)
    turning = (1 / drawn - 1 / ideal) * uniform_filter1d(spiral.speeds["speed"], window)
    return _Evidence(turning**2, 2, 0.6 if window <= 100 else 0.3)


def _swing_evidence(spiral: Spiral, speed: str, name: str) -> _Evidence:
    """Each step between extrema spreads its part over its points."""
    series = spiral.speeds[speed]
    turns = extrema(series, attributes.swing_tolerance(spiral, speed))
    terms = np.zeros(len(series))
    if len(turns) > 1:
        steps = np.abs(np.diff(series[turns]))
        parts = {"npeaks": np.ones(len(steps)), "avgp": steps, "stdevp": (steps - steps.mean()) ** 2}[name]
        terms[turns[0] : turns[-1]] = np.repeat(parts / np.diff(turns), np.diff(turns))
    return _Evidence(terms, 2 if name == "stdevp" else 1, 0.3)
