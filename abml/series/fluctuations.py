"""How any series rises and falls: its extrema, trend and autoregressive coefficients."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import rankdata

DEFAULT_ORDER = 3
MEANINGS = {
    "npeaks": "changes of direction per point in {}",
    "avgp": "mean step between neighbouring extrema of {}",
    "stdevp": "standard deviation of the steps between neighbouring extrema of {}",
    "trho": "Spearman correlation of {} with time",
    "incdev": "growth, from start to end, in the deviation of the steps between extrema of {}",
}


def coefficient_meanings(order: int = DEFAULT_ORDER) -> dict[str, str]:
    lags = range(1, order + 1)
    return {f"ar{lag}": f"autoregressive coefficient {lag} of {order} for {{}}" for lag in lags}


def extrema(series: np.ndarray, tolerance: float = 0.0) -> np.ndarray:
    """Where the series changes direction, by more than `tolerance` on both sides."""
    moves = np.flatnonzero(np.diff(series))
    rising = series[moves + 1] > series[moves]
    turns = moves[1:][rising[1:] != rising[:-1]]
    if not tolerance or not len(turns):
        return turns
    places = [0, *turns.tolist(), len(series) - 1]
    values = series[places].tolist()
    found, low, high, direction = [], 0, 0, 0
    for at, value in enumerate(values):
        low, high = (at if value < values[low] else low), (at if value > values[high] else high)
        if direction <= 0 and value - values[low] > tolerance:
            found.append(places[low])
            direction, high = 1, at
        elif direction >= 0 and values[high] - value > tolerance:
            found.append(places[high])
            direction, low = -1, at
    return np.array(found[1:], dtype=np.intp)  # the first is only where the series set out from


def extrema_attributes(series: np.ndarray, tolerance: float = 0.0) -> dict[str, float]:
    """Swings within `tolerance` count as noise."""
    turns = extrema(series, tolerance)
    steps = np.abs(np.diff(series[turns]))
    varies = np.ptp(series) > tolerance
    return {
        "npeaks": len(turns) / len(series),
        "avgp": float(steps.mean()) if len(steps) else 0.0,
        "stdevp": float(steps.std()) if len(steps) else 0.0,
        "trho": float(np.corrcoef(rankdata(series), np.arange(len(series)))[0, 1]) if varies else 0.0,
        "incdev": _deviation_trend(steps, (turns[1:] + turns[:-1]) / (2 * len(series))),
    }


def _deviation_trend(steps: np.ndarray, moments: np.ndarray) -> float:
    """The slope of each step's distance from the mean step, over a time that runs from 0 to 1."""
    if len(steps) < 3:
        return 0.0
    return float(np.polyfit(moments, np.abs(steps - steps.mean()), 1)[0])


def autoregression(stretches: list[np.ndarray], order: int = DEFAULT_ORDER) -> dict[str, float]:
    """Least-squares coefficients, with an intercept. No lag reaches from one stretch into another."""
    names = list(coefficient_meanings(order))
    windows = [sliding_window_view(stretch, order + 1) for stretch in stretches if len(stretch) > order]
    if sum(map(len, windows)) <= order:
        return dict.fromkeys(names, np.nan)
    rows = np.concatenate(windows)[:, ::-1]
    rows = rows - rows[0]  # so that a constant series is exactly 0
    rows = rows - rows.mean(axis=0)
    return dict(zip(names, np.linalg.lstsq(rows[:, 1:], rows[:, 0], rcond=None)[0].tolist(), strict=True))


def runs(chosen: np.ndarray) -> np.ndarray:
    """The start and the end (one past) of each run of true values, a row for each."""
    return np.flatnonzero(np.diff(np.concatenate(([False], chosen, [False])))).reshape(-1, 2)
