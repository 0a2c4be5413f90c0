"""A drawing as a spiral: its centre, and its radius and speeds along the unwrapped angle."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from abml.series.fluctuations import runs
from abml.series.recordings import LEAST_SECONDS, RATE, Trace, Unusable, low_pass

TURN = 2 * np.pi
LEAST_TURNS = 1.25
STEPS_A_TURN = 400
TREMOR_BAND = 14  # Hz; above it, speed is mostly the tablet's rounding, which depends on its rate
_COURSE_BAND = 2.5  # Hz; what is left below it is where the hand meant to go
_CORE = 0.05  # share of the largest radius, within which an angle means nothing
_LEAST_GROWTH = 0.15  # share of the largest radius by which the best line must rise
_MOST_STRETCH = 2.5
_FIT_POINTS = 400
_MOST_STEPS = 12
_SETTLED = 1e-4


@dataclass(frozen=True, eq=False)
class Spiral:
    """Every array is over the measured points: without the first half turn, pen lifts and the final rest."""

    whole: Trace  # the full drawing, about its centre
    kept: np.ndarray  # where the measured points are in it
    angle: np.ndarray  # radians from the start, rising whichever way the pen turned
    direction: int  # 1 from the x axis towards the y axis, or -1
    inward: bool  # it was drawn towards the centre, and is measured backwards
    stretch: float  # how much wider than tall it was recorded; taken out
    recentring: complex = 0j  # the centre that suits the whole drawing, from the centre of its first turns

    @cached_property
    def position(self) -> np.ndarray:
        return self.whole.position[self.kept]

    @cached_property
    def radius(self) -> np.ndarray:
        return np.abs(self.position)

    @property
    def time(self) -> np.ndarray:
        return self.kept / RATE

    @cached_property
    def smooth(self) -> np.ndarray:
        """The full drawing with its tremor, and without the tablet's rounding."""
        return low_pass(self.whole.position, TREMOR_BAND)

    @cached_property
    def speeds(self) -> dict[str, np.ndarray]:
        """Absolute and radial speed in the tablet's units a second, and angular speed in radians a second."""
        place, velocity = self.smooth[self.kept], np.gradient(self.smooth)[self.kept] * RATE
        polar = velocity * np.exp(-1j * np.angle(place))
        radius = np.maximum(np.abs(place), _CORE * self.radius.max())
        angular = self.direction * polar.imag / radius
        return {"speed": np.abs(velocity), "radial": polar.real, "angular": angular}

    @cached_property
    def outline(self) -> tuple[np.ndarray, np.ndarray]:
        """Evenly spaced angles, and the radius at which each was first reached: the shape, whatever the pace."""
        reached = np.maximum.accumulate(self.angle)
        angles = np.arange(reached[0], reached[-1], TURN / STEPS_A_TURN)
        return angles, np.interp(angles, reached, self.radius)

    def seconds(self, points: np.ndarray) -> list[list[float]]:
        """When each run of these points begins and ends, from the start of the recording."""
        times = self.time[runs(points) - [0, 1]]
        if self.inward:
            times = ((len(self.whole.position) - 1) / RATE - times)[::-1, ::-1]
        return times.round(2).tolist()

    def polar_about(self, centre: complex) -> tuple[np.ndarray, np.ndarray]:
        """Angle and radius from another centre."""
        moved = self.position - centre
        return self.angle + self.direction * np.angle(moved * self.position.conj()), np.abs(moved)


def line_through(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares slope and intercept."""
    spread = x - x.mean()
    slope = float(spread @ y / max(spread @ spread, 1e-300))
    return slope, float(y.mean() - slope * x.mean())


def off_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    slope, intercept = line_through(x, y)
    return y - slope * x - intercept


def off_ray(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As `off_line`, for the best line through the origin."""
    return y - x * (x @ y) / (x @ x)


def fit_spiral(trace: Trace, stretch: float | None = None) -> Spiral:
    """A `stretch` of None is fitted, which suits a drawing on a round template."""
    course = low_pass(trace.position, _COURSE_BAND)
    if min(np.ptp(course.real), np.ptp(course.imag)) <= 0.1 * max(np.ptp(course.real), np.ptp(course.imag)):
        raise Unusable("no spiral: the pen stays on one line")
    if trace.drawn.sum() < LEAST_SECONDS * RATE:
        raise Unusable("too short (the pen is seldom on the tablet)")
    if inward := _goes_inward(course):
        trace, course = Trace(trace.position[::-1], trace.drawn[::-1]), course[::-1]
    outline = _evenly(course, trace.drawn)
    overall, stretch = _fit_centre(outline, complex(outline.mean()), stretch)
    centre = _inner_centre(_unstretched(outline - overall, stretch))
    position = _unstretched(trace.position - overall, stretch) - centre
    course = _unstretched(course - overall, stretch) - centre
    angle, direction = _angle_from_start(course)
    kept = _measured_points(angle, trace.drawn)
    wobble = direction * np.angle(position[kept] * course[kept].conj())
    spiral = Spiral(Trace(position, trace.drawn), kept, angle[kept] + wobble, direction, inward, stretch)
    return replace(spiral, recentring=_best_centre(spiral))


def _evenly(path: np.ndarray, drawn: np.ndarray | None = None) -> np.ndarray:
    """Points at equal steps along what was drawn, so that a pause weighs nothing in finding its shape."""
    steps = np.abs(np.diff(path)) * (1 if drawn is None else drawn[1:])
    length = np.append(0, np.cumsum(steps))
    return np.interp(np.linspace(0, length[-1], _FIT_POINTS), length, path)


def _goes_inward(course: np.ndarray) -> bool:
    outline = _evenly(course)
    return line_through(np.arange(len(outline)), np.abs(outline - outline.mean()))[0] < 0


def _unstretched(path: np.ndarray, stretch: float) -> np.ndarray:
    """The longer axis shrinks to the shorter, as a wide screen had widened it."""
    return path.real / max(stretch, 1) + 1j * path.imag * min(stretch, 1)


def _fit_centre(outline: np.ndarray, centre: complex, stretch: float | None) -> tuple[complex, float]:
    """Gauss-Newton on the radius's distance from a line in the angle."""
    outline = outline[len(outline) // 20 :]
    found = stretch or float(np.ptp(outline.real) / np.ptp(outline.imag))
    for _ in range(_MOST_STEPS):
        about = _unstretched(outline - centre, found)
        shift, widening = _step(about, _turned(about), 1, stretch is None)
        centre += complex(shift.real * max(found, 1), shift.imag / min(found, 1))
        if stretch is None:
            found = min(max(found * math.exp(widening), 1 / _MOST_STRETCH), _MOST_STRETCH)
        if abs(shift) < _SETTLED * abs(about[-1]) and abs(widening) < _SETTLED:
            break
    return centre, found


def _step(about: np.ndarray, angle: np.ndarray, direction: int, stretches: bool) -> tuple[complex, float]:
    """The move of the centre, and the change in log stretch, that bring the radii nearer to their line."""
    radius = np.abs(about) + 1e-300
    size, outward = radius.max(), about / radius
    slope = direction * line_through(angle, radius)[0]
    moving = outward * (1 - 1j * slope / np.maximum(radius, _CORE * size))
    terms = [moving.real, moving.imag, angle, np.ones_like(angle)]
    effects = np.array([*terms, (outward**2).real * radius / size] if stretches else terms)
    step = np.linalg.solve(effects @ effects.T + 1e-9 * np.eye(len(effects)), effects @ radius)
    widening = min(max(2 * step[4] / size, -0.2), 0.2) if stretches else 0.0
    return _limited(complex(step[0], step[1]), 0.1 * size), widening


def _turned(path: np.ndarray) -> np.ndarray:
    """The unwrapped angle from the first point."""
    return np.append(0, np.angle(path[1:] * path[:-1].conj()).cumsum())


def _limited(step: complex, most: float) -> complex:
    return step * min(1, most / abs(step)) if step else step


def _inner_centre(outline: np.ndarray) -> complex:
    """The centre that the person began around: that of the first two turns."""
    turned = np.abs(_turned(outline[1:]))
    inner = outline[: max(np.searchsorted(np.maximum.accumulate(turned), 2 * TURN), len(outline) // 3)]
    return _limited(_fit_centre(inner, 0j, 1.0)[0], 0.15 * np.abs(outline).max())


def _best_centre(spiral: Spiral) -> complex:
    centre, best, least = 0j, 0j, np.inf
    for _ in range(_MOST_STEPS):
        angle, radius = spiral.polar_about(centre)
        if (error := off_line(angle, radius).std()) > least * (1 - _SETTLED):
            break
        best, least = centre, error
        centre += _step(spiral.position - centre, angle, spiral.direction, stretches=False)[0]
    return best


def _angle_from_start(course: np.ndarray) -> tuple[np.ndarray, int]:
    """The unwrapped angle, counted from where an ideal spiral would have left the centre."""
    radius = np.abs(course)
    core = _CORE * radius.max()
    inside = np.flatnonzero(radius[: np.argmax(radius > 4 * core)] < core)
    start = inside[-1] if len(inside) else 0
    angle = _turned(course[start:])
    direction = 1 if angle[-1] >= angle[0] else -1
    leaving = np.interp(core, radius[start : start + 2], angle[:2]) if len(inside) else angle[0]
    angle = direction * (angle - leaving)
    if angle.max() < LEAST_TURNS * TURN:
        raise Unusable(f"no spiral: it makes {angle.max() / TURN:.1f} turns, and needs {LEAST_TURNS}")
    outline = _evenly(course[start:])
    turned = direction * _turned(outline)
    slope = line_through(turned, np.abs(outline))[0]
    if slope * np.ptp(turned) < _LEAST_GROWTH * radius.max():
        raise Unusable("no spiral: its radius does not grow from turn to turn")
    return np.append(np.zeros(start), angle + min(core / slope, TURN)), direction


def _measured_points(angle: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    first, last = np.argmax(angle >= TURN / 2), np.argmax(angle >= angle.max() - 0.1)
    kept = first + np.flatnonzero(drawn[first:last])
    if len(kept) < LEAST_SECONDS * RATE * 0.75:
        raise Unusable(f"too short ({len(kept) / RATE:.1f} s of drawing after the first half turn)")
    return kept
