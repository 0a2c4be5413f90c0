"""A condition that holds of a person, as a plain sentence."""

import numpy as np

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.rules.condition import Condition
from abml.series.attributes import HAND_DISTANCE, SPEEDS, WINDOWS
from abml.series.people import spiral_words, split_name

_RELATIONS = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "!=": "not"}
_ON_SPEED = {
    "npeaks": ("the {} rises and falls often", "the {} seldom changes direction"),
    "avgp": ("the {} swings widely", "the {} swings little"),
    "stdevp": ("the swings in {} are uneven", "the swings in {} are even"),
    "trho": ("the {} holds up or rises over time", "the {} gains little or falls over time"),
    "incdev": ("the swings in {} grow less even", "the swings in {} do not grow less even"),
    **dict.fromkeys(("ar1", "ar2", "ar3"), ("the {} has a telling rhythm",) * 2),
}
# What a high and a low value mean.
_PHRASES = {
    "xsymm": ("the left and right sides differ in width", "the left and right sides are alike"),
    "ysymm": ("the upper and lower sides differ in height", "the upper and lower sides are alike"),
    "err": ("the line strays from the ideal spiral", "the line keeps near the ideal spiral"),
    "err0": (
        "the line strays from a spiral that grows evenly from the centre",
        "the line grows evenly from the centre",
    ),
    "errbf": (
        "the line strays from the ideal spiral about any centre",
        "the line keeps near an ideal spiral",
    ),
    "errspan": (
        "the line strays far from the ideal spiral in places",
        "the line never strays far from the ideal spiral",
    ),
    "wobble": ("the outline is bumpy", "the outline is smooth"),
    **{
        f"rmse{window}": ("the line bends unevenly", "the line bends evenly")
        for window in (*WINDOWS, "sum", "min")
    },
    "percneg": (
        "the pen often moves back towards the centre",
        "the pen seldom moves back towards the centre",
    ),
    "freqdev": (
        "some rhythms in the speed are far stronger than others",
        "no rhythm in the speed is very strong",
    ),
    "slowshare": ("much of the shaking is slower than 7 Hz", "little of the shaking is slower than 7 Hz"),
    "peak_height": (
        "a strong tremor stands out in the spectrum",
        "no strong tremor stands out in the spectrum",
    ),
    "peak_freq": ("the tremor is quick", "the tremor is slow"),
    "harmonics": ("the tremor has harmonics", "harmonics are lacking"),
    HAND_DISTANCE: ("the two hands' spirals differ", "the two hands' spirals are alike"),
    **{
        f"{speed}_{name}": (high.format(words), low.format(words))
        for speed, words in SPEEDS.items()
        for name, (high, low) in _ON_SPEED.items()
    },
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
    name, limit = condition.attribute, condition.value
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
    return f"{place}, {_PHRASES[measure][low]} ({name} {figures})."


def _digits_that_tell(value: float, limit: float) -> str:
    """Three digits, or as many as it takes to stay on the right side of the limit."""
    shown = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    return number_text(next(near for near in shown if np.sign(near - limit) == np.sign(value - limit)))
