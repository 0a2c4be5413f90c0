"""Lists, counts, pairs and formulas at the prompt."""

import pytest

from abml import Study
from abml.terminal.completion import complete

LINE = (
    "Either rigidity high and two of (postural tremor > 1, no harmonics, age > 75), "
    "tremor start in (right, left), (rigidity_left > rigidity_right and age > 60), history in (yes)"
)


def test_they_are_previewed_dropped_and_saved(refine, study):
    result = refine("argue E61", "for PMT", LINE, "hint", "drop history", "drop rigidity_left", "accept")
    assert "either rigidity > " in result.after[2] and "your “is high”" in result.after[2]
    assert Study.open(study).steps[0].because == (
        "2 of (postural_tremor > 1, harmonics = no, age > 75)",
        "tremor_start in (right, left)",
    )


def test_a_later_bound_on_a_pair_takes_the_earlier_one_s_place(refine, study):
    refine("argue E61", "for PMT", "either rigidity > 0, rigidity_left > 0", "either rigidity > 1", "accept")
    assert Study.open(study).steps[0].because == ("either rigidity > 1", "rigidity_left > 0")


def test_a_rule_and_a_pattern(refine, study):
    refine(
        "rule if 2 of (either rigidity > 0, (age > 60 or history)) then PMT", "accept", "forbid *_left, se*"
    )
    state = Study.open(study).state
    assert state.steps[0].because == ("2 of (either rigidity > 0, (age > 60 or history))",)
    assert state.task.barred("EMT") == {"rigidity_left", "sex"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("eit", ["either"]),
        ("age > 1, either ri", ["rigidity"]),
        ("both rigidity is", []),
        ("both rigidity >", [" >= 0"]),
        ("either rigidity is h", [" is high"]),
        ("2 of (ag", ["age"]),
        ("2 of (age > 1, harmonics =", [" = no", " = yes"]),
        ("2 of (age > 1, both r", ["rigidity"]),
        ("2 of (age > 1, sex), har", ["harmonics"]),
        ("tremor_start in", [" in (right,"]),
        ("tremor_start in (right, ", ["both", "left"]),
        ("1 of (tremor_start not in (l", ["left"]),
        ("(age > post", ["postural_tremor"]),
    ],
)
def test_completion(study, typed, offered):
    state = Study.open(study).state
    assert [offer.text for offer in complete(typed, state, state.cohort.row_of("E61"))] == offered
