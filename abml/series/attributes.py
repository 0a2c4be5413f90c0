"""The attributes of one spiral, and what each means."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from abml.series import fluctuations
from abml.series.recordings import RATE, low_pass
from abml.series.spectrum import BAND, speed_spectrum
from abml.series.spiral import STEPS_A_TURN, Spiral, off_line, off_ray

WINDOWS = (10, 20, 30, 50, 75, 100, 125, 150, 175)
SPEEDS = {"speed": "absolute speed", "radial": "radial speed", "angular": "angular speed"}
HAND_DISTANCE = "hand_distance"
RELATIVE = "_rel"  # ends the name of a measure's twin, from which the tablet's units are taken out
_COMMON_RADIUS = 100
_SWING = 0.2  # a smaller swing, as a share of the mean speed, is no change of direction
_THINNING = 4  # a smoothed series predicts itself trivially at the full rate

MEANINGS = {
    "xsymm": "difference between the left and right extent, over their sum",
    "ysymm": "difference between the upper and lower extent, over their sum",
    "err": "distance (RMSE) from the ideal spiral",
    "err0": "distance (RMSE) from the ideal spiral that starts at the centre",
    "errbf": "distance (RMSE) from the ideal spiral after recentring",
    "errspan": "furthest stray inside the ideal spiral plus the furthest outside, over the radius",
    "wobble": "height (RMS) of the bumps that are shorter than half a turn",
    **{f"rmse{w}": f"unevenness (RMSE) of the curve's radius over {w / RATE:g} s" for w in WINDOWS},
    "rmsesum": "unevenness of the curve's radius, summed over all windows",
    "rmsemin": "unevenness of the curve's radius in its most even window",
    "percneg": "share of the length drawn towards the centre",
    "freqdev": f"standard deviation of the speed's power density from {BAND[0]:g} to {BAND[1]:g} Hz",
    "slowshare": "share of the radial shaking from 3 to 12 Hz that is slower than 7 Hz",
    "peak_height": "power density of the outstanding peak in the spectrum (0 if none)",
    "peak_freq": "frequency of the outstanding peak in the spectrum",
    "harmonics": "presence (1) or absence (0) of peaks at multiples of the tremor's frequency",
    **{
        f"{speed}_{name}": meaning.format(words)
        for speed, words in SPEEDS.items()
        for name, meaning in (fluctuations.MEANINGS | fluctuations.coefficient_meanings()).items()
    },
}
# The measures that have a twin, and the power of the tablet's unit in each.
_UNIT_POWERS = {
    **dict.fromkeys(("err", "err0", "errbf", "wobble"), 1),
    **{f"rmse{window}": 1 for window in (*WINDOWS, "sum", "min")},
    **dict.fromkeys(("freqdev", "peak_height"), 2),
    **{f"{speed}_{name}": 1 for speed in ("speed", "radial") for name in ("avgp", "stdevp")},
}
MEANINGS |= {
    name + RELATIVE: f"{MEANINGS[name]}, with the drawing scaled to a radius of {_COMMON_RADIUS}"
    for name in _UNIT_POWERS
}
# They lie near 0 in most drawings, where the device's sampling rate moves them by much of their value.
_MOVED_BY_RATE = {f"{speed}_{name}" for speed in SPEEDS for name in ("incdev", "ar2", "ar3")}
DEVICE_BOUND = frozenset({*_UNIT_POWERS, HAND_DISTANCE, *_MOVED_BY_RATE})


def spiral_attributes(spiral: Spiral) -> dict[str, float]:
    """A value for each name in `MEANINGS`."""
    spectrum = speed_spectrum(spiral)
    errors = radius_errors(spiral)
    curves = {f"rmse{w}": _rms(off_line(spiral.angle, radii)) for w, radii in curve_radii(spiral).items()}
    values = {
        "xsymm": _asymmetry(spiral.position.real),
        "ysymm": _asymmetry(spiral.position.imag),
        **{name: _rms(distances) for name, distances in errors.items()},
        "errspan": float(np.ptp(strays(spiral)) / spiral.radius.max()),
        "wobble": _rms(bumps(spiral)),
        **curves,
        "rmsesum": sum(curves.values()),
        "rmsemin": min(curves.values()),
        "percneg": float(inward_lengths(spiral).sum()),
        "freqdev": float(spectrum.density.std()),
        "slowshare": spectrum.slow_share,
        "peak_height": spectrum.peak_height,
        "peak_freq": spectrum.peak_frequency,
        "harmonics": float(spectrum.harmonics),
    }
    for speed, series in spiral.speeds.items():
        tolerance = swing_tolerance(spiral, speed)
        found = fluctuations.extrema_attributes(series, tolerance) | _coefficients(series, tolerance)
        values |= {f"{speed}_{name}": value for name, value in found.items()}
    scale = _COMMON_RADIUS / float(spiral.radius.max())
    return values | {name + RELATIVE: values[name] * scale**power for name, power in _UNIT_POWERS.items()}


def hand_distance(left: Spiral, right: Spiral, relative: bool = False) -> float:
    """RMSE between the two radii at 300 angles that both spirals reach; if `relative`, each in % of its mean."""
    reached = [spiral.outline[0] for spiral in (left, right)]
    angles = np.linspace(max(a[0] for a in reached), min(a[-1] for a in reached), 300)
    radii = np.array([np.interp(angles, *spiral.outline) for spiral in (left, right)])
    if relative:
        radii *= 100 / radii.mean(axis=1, keepdims=True)
    return _rms(radii[0] - radii[1])


def radius_errors(spiral: Spiral) -> dict[str, np.ndarray]:
    """Each point's distance from the three ideal spirals."""
    angle, radius = spiral.angle, spiral.radius
    return {
        "err": off_line(angle, radius),
        "err0": off_ray(angle, radius),
        "errbf": off_line(*spiral.polar_about(spiral.recentring)),
    }


def strays(spiral: Spiral) -> np.ndarray:
    """The outline's distance from the ideal spiral that starts at the centre."""
    return off_ray(*spiral.outline)


def bumps(spiral: Spiral) -> np.ndarray:
    """What in the outline ripples more than twice a turn."""
    errors = off_line(*spiral.outline)
    return errors - low_pass(errors, 2, STEPS_A_TURN)


def curve_radii(spiral: Spiral) -> dict[int, np.ndarray]:
    """For each window: the radius of the circle fitted around each point."""
    size = spiral.radius.max()
    path = spiral.smooth[spiral.whole.drawn] / size
    at = np.cumsum(spiral.whole.drawn)[spiral.kept] - 1
    x, y, square = path.real, path.imag, np.abs(path) ** 2
    powers = np.array([x, y, x * x, x * y, y * y, x * square, y * square])
    return {window: size * _circle_radii(powers, window, at) for window in WINDOWS}


def _circle_radii(powers: np.ndarray, window: int, at: np.ndarray) -> np.ndarray:
    """Kåsa's least-squares circle from running means. A straight stretch counts as twice the spiral's size."""
    window = min(window, powers.shape[1])
    inside = np.clip(at, window // 2, powers.shape[1] - 1 - (window - 1) // 2)
    x, y, xx, xy, yy, xs, ys = uniform_filter1d(powers, window)[:, inside]
    square = xx + yy
    xx, xy, yy, xs, ys = xx - x * x, xy - x * y, yy - y * y, xs - x * square, ys - y * square
    determinant = xx * yy - xy * xy
    straight = determinant <= 1e-12 * np.abs(xx + yy) + 1e-24  # as far as floating point can tell
    divisor = 2 * np.where(straight, 1, determinant)
    to_x, to_y = (yy * xs - xy * ys) / divisor - x, (xx * ys - xy * xs) / divisor - y
    return np.where(straight, 2, np.minimum(np.sqrt(np.abs(to_x * to_x + to_y * to_y + xx + yy)), 2))


def inward_lengths(spiral: Spiral) -> np.ndarray:
    """Each point's share of the whole length where the pen nears the centre, and 0 elsewhere."""
    speed = spiral.speeds["speed"]
    return np.where(spiral.speeds["radial"] < 0, speed / speed.sum(), 0)


def swing_tolerance(spiral: Spiral, speed: str) -> float:
    return _SWING * float(np.abs(spiral.speeds["angular" if speed == "angular" else "speed"]).mean())


def _coefficients(series: np.ndarray, tolerance: float) -> dict[str, float]:
    """Pooled over every way of thinning the series, so that none is preferred."""
    if np.ptp(series) <= tolerance:
        series = np.zeros_like(series)
    return fluctuations.autoregression([series[start::_THINNING] for start in range(_THINNING)])


def _asymmetry(coordinates: np.ndarray) -> float:
    return float(abs(coordinates.max() + coordinates.min()) / np.ptp(coordinates))


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))
