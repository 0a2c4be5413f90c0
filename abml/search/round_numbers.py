"""Thresholds that a reader would have chosen: 60 or 65 before 63."""

import math

import numpy as np

from abml.search.compiled import kernel


@kernel
def roundest(low: float, high: float) -> tuple[float, float]:
    """The roundest number that is at least `low` and below `high`, and its unit: 1 or 5 times a power of ten."""
    if low <= 0 < high:
        return 0.0, math.inf
    middle, top = low / 2 + high / 2, math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(top, top - 16, -1):
        for digit in (5.0, 1.0):
            unit = digit * 10.0**power
            nearest = np.rint(middle / unit)
            for multiple in (nearest, nearest - 1):
                # Dividing gives exactly the number that is written 0.3, which multiplying by 0.1 does not.
                number = multiple * digit / 10.0**-power if power < 0 else multiple * unit
                if low <= number < high:
                    return number, unit
    return low, 0.0


@kernel
def mark_round_cuts(levels: np.ndarray, counts: np.ndarray, most_cuts: int, is_cut: np.ndarray) -> None:
    """Mark the `levels` above which to cut: the roundest place near each quantile of their `counts`."""
    size, total = len(levels), 0
    for count in counts:
        total += count
    low = high = 0
    below = counts[0]  # the cases up to the level `high`
    for rank in range(size):
        # A value that fills a quantile by itself is cut on both sides.
        is_cut[rank] = rank + 1 < size and (
            size <= most_cuts + 1 or max(counts[rank], counts[rank + 1]) * most_cuts > total
        )
    for quantile in range(most_cuts + 1 if size > most_cuts + 1 else 0):
        low = high
        while high + 1 < size and below * (most_cuts + 1) <= (quantile + 0.5) * total:
            high += 1
            below += counts[high]
        if quantile and low < high:
            number = roundest(levels[low], levels[high])[0]
            while levels[low + 1] <= number:
                low += 1
            is_cut[low] = True
