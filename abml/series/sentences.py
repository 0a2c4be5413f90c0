"""A condition that holds of a person, as a plain sentence."""

import numpy as np

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.rules.condition import Condition
from abml.series.attributes import HAND_DISTANCE, SPEEDS, WINDOWS
from abml.series.people import spiral_words, split_name

_RELATIONS = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "!=": "not"}
_ON_SPEED = {
    "npeaks": ("the {} changes direction relatively often", "the {} changes direction relatively seldom"),
    "avgp": ("the {} swings relatively widely", "the {} swings relatively little"),
    "stdevp": ("the swings in {} are relatively uneven", "the swings in {} are relatively even"),
    "trho": ("the trend of the {} is relatively high", "the trend of the {} is relatively low"),
    "incdev": (
        "the unevenness of the swings in {} has a relatively high trend",
        "the unevenness of the swings in {} has a relatively low trend",
    ),
    **dict.fromkeys(("ar1", "ar2", "ar3"), ("the {} has a telling rhythm",) * 2),
}
# A sentence with a gap, and what a high and a low value put in it. A threshold can lie anywhere, so passing it
# shows only that a value is relatively high or low.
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
}
_PHRASES = {
    **{
        name: [text.format(f"relatively {word}") for word in words]
        for name, (text, *words) in _DEGREES.items()
    },
    **{
        f"{speed}_{name}": [text.format(words) for text in texts]
        for speed, words in SPEEDS.items()
        for name, texts in _ON_SPEED.items()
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
    name, limit = condition.attribute, getattr(condition, "value", None)
    value = cases.show(name, 0)
    if isinstance(limit, float):
        value, limit = _digits_that_tell(cases.columns[name][0], limit), number_text(limit)
    relation = _RELATIONS.get(condition.operator)
    figures = f"is {value}" + (f", {relation} {limit}" if relation else "")
    parts = split_name(name) if measured else None
    if parts is None or condition.operator[0] not in "<>":
        return f"{cases.attributes[name].description.rstrip('.') or name} {figures}."
    (scope, measure), low = parts, condition.operator[0] == "<"
    place = _PLACES[scope][low] if scope in _PLACES else f"In {spiral_words(scope)}"
    return f"{place}, {_phrase(scope, measure, low, cases.columns[name][0])} ({name} {figures})."


def _phrase(scope: str, measure: str, low: bool, value: float) -> str:
    if measure in _SHARES and scope != "sum":
        bound = {("min", False): "at least ", ("max", True): "at most "}.get((scope, low), "")
        return _SHARES[measure].format(f"{bound}{number_text(float(f'{100 * value:.3g}'))}%")
    if measure in _PRESENCES and (value == 0 if low else value > 0 and scope not in ("mean", "sum")):
        return _PRESENCES[measure][not low]
    return _PHRASES[measure][low]


def _digits_that_tell(value: float, limit: float) -> str:
    """Three digits, or as many as it takes to stay on the right side of the limit."""
    shown = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    return number_text(next(near for near in shown if np.sign(near - limit) == np.sign(value - limit)))
