import numpy as np
import pandas as pd
import pytest

from abml import Study
from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.sides import describe, paired
from abml.refine.telling import most_telling
from abml.render.terminal import styled
from abml.terminal import commands  # noqa: F401 - registers them
from abml.terminal.completion import complete
from abml.views.strips import strips


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("acc", ["accept"]),
        ("rig", ["rigidity_left", "rigidity_right"]),
        ("age > 3, exam", ["age > 3, age"]),
        ("harmonics ", ["harmonics = no", "harmonics != yes"]),
        ("tremor_start != b", ["tremor_start != both"]),
        ("despite age is h", ["despite age is high"]),
        ("rigidity_left is", ["rigidity_left is high"]),
        ("derive x as max(age, postu", ["derive x as max(age, postural_tremor"]),
        ("relabel E45 to m", ["relabel E45 to MT"]),
        ("show E6", ["show E61"]),
        ("show SEA", []),
    ],
)
def test_completion_offers_what_is_true_of_the_case(study, typed, lines):
    opened = Study.open(study)
    offers = complete(typed, opened.state, opened.cohort.row_of("E61"))
    assert [typed[: len(typed) - offer.replaces] + offer.text for offer in offers] == lines


def test_sides_are_paired_however_they_are_written():
    names = ["a_right", "a_left", "Left hand", "Right hand", "gripL", "gripR", "cleft", "cright", "b_left"]
    assert paired({name: Attribute(name, "number") for name in names}) == {
        "a_*": ("a_left", "a_right"),
        "* hand": ("Left hand", "Right hand"),
        "grip*": ("gripL", "gripR"),
        "cleft": ("cleft",),
        "cright": ("cright",),
        "b_left": ("b_left",),
    }
    sides = (Attribute(side, unit="Hz", description=f"Peak, {side}") for side in ("left", "right"))
    assert describe(*sides) == "Peak (Hz)"


def test_strips_place_the_case_within_each_class():
    attributes = {"x": Attribute("x", "number"), "c": Attribute("c", "category", ("a", "b"))}
    columns = {"x": np.arange(11.0) ** 3, "c": np.array([0, 0, 0, 1, np.nan, 1, 1, 1, 1, 1, 0])}
    cases, rows = Cases(attributes, columns, pd.RangeIndex(11)), np.arange(11)
    classes = [rows < 5, (rows >= 5) & (rows < 10)]
    assert [styled(s).plain for s in strips(cases, ["x"], 10, classes, 11)] == ["─━━━─     ●", "     ─━━━─●"]
    assert [styled(s).plain for s in strips(cases, ["c"], 10, classes, 9)] == ["███░  75%", "░░░░   0%"]


def test_telling_values_come_first_and_unknown_ones_last(study):
    opened = Study.open(study)
    names = list(most_telling(opened.state, opened.cohort.row_of("E211"), "PMT"))
    assert set(names[:2]) == {"rigidity_*", "postural_tremor"} and names[-1] == "history"
