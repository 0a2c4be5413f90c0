"""The spectrum of the pen's speed, and the tremor peak in it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal

from abml.series.recordings import RATE, low_pass
from abml.series.spiral import Spiral

BAND = (3.0, 22.5)  # Hz
_SEGMENT = 2 * RATE
_OUTSTANDING = 5.0  # times the density around it
_AROUND = 5.0  # Hz on either side
_FAINTEST = 0.002  # a peak's least amplitude on the tablet, as a share of the spiral's radius


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequency: np.ndarray  # within `BAND`
    density: np.ndarray
    slow_share: float
    peak_frequency: float  # unknown where no peak stands out
    peak_height: float  # 0 there
    harmonics: bool


def speed_spectrum(spiral: Spiral) -> Spectrum:
    """Of the velocity's two components: absolute speed would show a sideways tremor at twice its frequency."""
    velocity = np.gradient(spiral.whole.position) * RATE
    moves = np.array([velocity.real, velocity.imag, np.gradient(np.abs(spiral.whole.position)) * RATE])
    shakes = (moves - low_pass(moves, BAND[0] / 2))[:, spiral.kept]
    length = min(_SEGMENT, len(spiral.kept))
    frequency, parts = _welch(shakes, length)
    # A central difference understates speed, the more so the faster the swing.
    along_x, along_y, radial = parts / np.maximum(np.sinc(2 * frequency / RATE), 0.1) ** 2
    density, slow = along_x + along_y, _slow_share(frequency, radial, spiral.radius.max())
    band = (frequency >= BAND[0]) & (frequency <= BAND[1])
    peaks = [at for at in signal.find_peaks(density)[0] if band[at] and _stands_out(frequency, density, at)]
    width = 1.5 * RATE / length  # the Hann window's noise bandwidth
    amplitude = np.sqrt(2 * density[peaks] * width) / (2 * np.pi * frequency[peaks])
    tremors = np.array(peaks, dtype=np.intp)[amplitude > _FAINTEST * spiral.radius.max()]
    if not len(tremors):
        return Spectrum(frequency[band], density[band], slow, np.nan, 0.0, False)
    top = tremors[density[tremors].argmax()]
    # The turning of the pen splits a peak in two; in distance, not speed, they balance at the tremor.
    near = np.abs(frequency - frequency[top]) <= 1.5
    hertz = float(np.average(frequency[near], weights=(density[near] / frequency[near] ** 2) ** 2))
    multiples = frequency[peaks][density[peaks] > 0.005 * density[top]] / hertz
    harmonics = ((multiples > 1.5) & (np.abs(multiples - multiples.round()) * hertz < 0.75)).any()
    return Spectrum(frequency[band], density[band], slow, hertz, float(density[top]), bool(harmonics))


def _welch(rows: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Power density from overlapping segments that reach from end to end; SciPy's drops the last part."""
    spare = rows.shape[1] - length
    starts = np.linspace(0, spare, 2 + 2 * spare // length).round().astype(np.intp)
    window = signal.windows.hann(length, sym=False)
    power = np.abs(fft.rfft(rows[:, starts[:, None] + np.arange(length)] * window, 4 * _SEGMENT)) ** 2
    return fft.rfftfreq(4 * _SEGMENT, 1 / RATE), 2 * power.mean(axis=1) / (RATE * window @ window)


def _slow_share(frequency: np.ndarray, density: np.ndarray, size: float) -> float:
    """Everyone trembles a little at 7 to 12 Hz; the diseases shake the hand more slowly."""
    slow = density[(frequency >= 3) & (frequency < 7)].sum() * frequency[1]
    quick = density[(frequency >= 7) & (frequency < 12)].sum() * frequency[1]
    return float(slow / (slow + quick + (_FAINTEST * size) ** 2))  # no shaking at all gives 0


def _stands_out(frequency: np.ndarray, density: np.ndarray, at: int) -> bool:
    """The highest point nearby, well above its surroundings, with a valley on each side."""
    offset = frequency - frequency[at]
    around = density[(np.abs(offset) <= _AROUND) & (frequency >= BAND[0] / 2)]
    valleys = (density[(side >= 0) & (side <= _AROUND / 2)].min() for side in (offset, -offset))
    floor = max(np.median(around), *valleys)
    return bool(density[at] >= density[np.abs(offset) <= 1].max() and density[at] > _OUTSTANDING * floor)
