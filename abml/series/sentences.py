"""A condition that holds of a person, as a plain sentence."""

import numpy as np

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.rules.condition import Condition
from abml.series.attributes import HAND_DISTANCE, MEANINGS, RELATIVE, SPEEDS, WINDOWS
from abml.series.people import spiral_words, split_name

# A sentence with a gap, and what a high and a low value put in it. A threshold can lie anywhere, so passing it
# shows only that a value is relatively high or low. Any other measure is said by its meaning.
_DEGREES = {
    "xsymm": ("the left and right sides differ {} in width", "much", "little"),
    "ysymm": ("the upper and lower sides differ {} in height", "much", "little"),
    "err": ("the line strays {} from the ideal spiral", "far", "little"),
    "err0": ("the line strays {} from a spiral that grows evenly from the centre", "far", "little"),
    "errbf": ("the line strays {} from the ideal spiral about the best centre", "far", "little"),
    "errspan": ("the line at its worst strays {} from the ideal spiral", "far", "little"),
    "wobble": ("the outline is {}", "bumpy", "smooth"),
    **{f"rmse{window}": ("the line bends {}", "unevenly", "evenly") for window in (*WINDOWS, "sum", "min")},
    "percneg": ("the pen moves back towards the centre {}", "often", "seldom"),
    "freqdev": ("the rhythms in the speed differ {} in strength", "much", "little"),
    "slowshare": ("a {} share of the shaking is slower than 7 Hz", "large", "small"),
    "peak_height": ("any tremor in the spectrum is {}", "strong", "weak"),
    "peak_freq": ("the tremor is {}", "quick", "slow"),
    "harmonics": ("harmonics of the tremor are {}", "common", "rare"),
    HAND_DISTANCE: ("the two hands' spirals differ {}", "much", "little"),
    **{
        f"{speed}_{name}": degrees
        for speed, words in SPEEDS.items()
        for name, degrees in {
            "npeaks": (f"the {words} changes direction {{}}", "often", "seldom"),
            "avgp": (f"the {words} swings {{}}", "widely", "little"),
            "stdevp": (f"the swings in {words} are {{}}", "uneven", "even"),
            "trho": (f"the trend of the {words} is {{}}", "high", "low"),
        }.items()
    },
}
# A share means something by itself, so it is stated.
_SHARES = {
    "slowshare": "{} of the shaking is slower than 7 Hz",
    "percneg": "{} of the line is drawn towards the centre",
}
# What 0, and anything more, means in one spiral.
_PRESENCES = {
    "peak_height": ("no tremor stands out in the spectrum", "a tremor stands out in the spectrum"),
    "harmonics": ("no harmonics stand out", "the tremor has harmonics"),
}
# Where a high and a low summary put the finding.
_PLACES = {
    "": ("On the template", "On the template"),
    "min": ("In every spiral", "In at least one spiral"),
    "max": ("In at least one spiral", "In every spiral"),
    "mean": ("On average", "On average"),
    "sum": ("Over all spirals", "Over all spirals"),
}


def sentence(condition: Condition, cases: Cases, measured: bool) -> str:
    """`cases` holds the one person. An attribute that was not `measured` speaks through its description."""
    name, low = condition.attribute, condition.side < 0
    if not condition.side:
        return f"{condition.words(cases.attributes)}."
    if not (measured and condition.thresholds):
        return f"{condition.words(cases.attributes)} ({name} is {cases.show(name, 0)})."
    (scope, measure), value, (limit,) = split_name(name), cases.columns[name][0], condition.thresholds
    high_place, low_place = _PLACES.get(scope, (f"In {spiral_words(scope)}",) * 2)
    relation = "the threshold" if value == limit else f"{'below' if low else 'above'} {number_text(limit)}"
    figures = f"{name} is {_digits_that_tell(value, limit)}, {relation}"
    phrase = _phrase(scope, measure.removesuffix(RELATIVE), low, value)
    return f"{low_place if low else high_place}, {phrase} ({figures})."


def _phrase(scope: str, measure: str, low: bool, value: float) -> str:
    if measure in _SHARES and scope != "sum":
        bound = {("min", False): "at least ", ("max", True): "at most "}.get((scope, low), "")
        return _SHARES[measure].format(f"{bound}{number_text(float(f'{100 * value:.3g}'))}%")
    if measure in _PRESENCES:
        absent, present = _PRESENCES[measure]
        if low and value == 0:
            return absent
        if not low and value > 0 and scope not in ("mean", "sum"):
            return present
    text, more, less = _DEGREES.get(measure) or (f"the {MEANINGS[measure]} is {{}}", "high", "low")
    return text.format(f"relatively {less if low else more}")


def _digits_that_tell(value: float, limit: float) -> str:
    """Three digits, or as many as it takes to stay on the right side of the limit."""
    shown = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    return number_text(next(near for near in shown if np.sign(near - limit) == np.sign(value - limit)))
