"""The longer reasons: how they are read, where they hold, and what is said when they cannot be read."""

import itertools
import operator
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.errors import AbmlError
from abml.rules.condition import FALSE, TRUE, UNKNOWN, Comparison, truth_of
from abml.rules.supposing import cells_meeting, imagined
from abml.rules.syntax import parse_condition, parse_open_reason, parse_reason, split_reasons

YES_NO, SITES = ("no", "yes"), ("east", "far, west", "north")
LEVELS = {
    "age": [60.0, 70.0, 80.0],
    "site": SITES,
    "falls": YES_NO,
    "rig_left": [0.0, 2.0],
    "rig_right": [0.0, 1.0],
    "pain_l": YES_NO,
    "pain_r": YES_NO,
}
ROWS = [
    dict(zip(LEVELS, row, strict=True)) for row in itertools.product(*([*v, None] for v in LEVELS.values()))
]


def typed(levels):
    return {
        name: Attribute(name, "category", values) if isinstance(values, tuple) else Attribute(name, "number")
        for name, values in levels.items()
    }


def cases_of(rows):
    def cell(name, value):
        return LEVELS[name].index(value) if isinstance(value, str) else value

    columns = {name: np.array([cell(name, row.get(name)) for row in rows], dtype=float) for name in LEVELS}
    return Cases(ATTRIBUTES, columns, pd.Index([f"P{n}" for n in range(len(rows))]))


ATTRIBUTES = typed(LEVELS)
CASES = cases_of(ROWS)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ('Site IN (North;"far, west")', 'site in (north, "far, west")'),
        ("site is not in(east, north)", "site not in (east, north)"),
        ("age in (60,70)", "age in (60, 70)"),
        ("At least TWO of (falls=yes,age>70, site = east)", "2 of (falls = yes, age > 70, site = east)"),
        ("1 or more of (falls, pain_l)", "1 of (falls = yes, pain_l = yes)"),
        ("all of (falls; age > 1)", "2 of (falls = yes, age > 1)"),
        ("either of (falls, age > 1)", "1 of (falls = yes, age > 1)"),
        ("2 of (pain_*, rig_* > 0)", "2 of (pain_l = yes, pain_r = yes, rig_left > 0, rig_right > 0)"),
        ("EITHER Rig>0", "either rig > 0"),
        ("either rig_* is HIGH", "either rig is high"),
        ("both pain", "both pain = yes"),
        ("both pain is not yes", "both pain != yes"),
        ("either rig is missing", "either rig is missing"),
        ("either rig in (1, 2)", "either rig in (1, 2)"),
        ("( rig_left>rig_right )", "(rig_left>rig_right)"),
        ("(falls = yes or site = north)", "(falls = yes or site = north)"),
        ("(count(pain_*) > 1)", "(count(pain_*) > 1)"),
        ("(age is high)", "age is high"),
        ("1 of (both rig > 0, 2 of (falls, (age > 1), site in (east, north)))", None),
    ],
)
def test_reasons_as_people_type_them(text, printed):
    assert split_reasons(text, ATTRIBUTES) == [text]
    reason = parse_open_reason(text, ATTRIBUTES)
    assert str(reason) == (printed or text.replace("falls", "falls = yes"))
    assert parse_open_reason(str(reason), ATTRIBUTES) == reason
    assert reason.words(ATTRIBUTES)


def test_a_line_is_split_outside_brackets_only():
    parts = [
        "age > 70",
        "2 of (falls, age > 1)",
        "(age > 1 and falls)",
        "site in (east, north)",
        "both rig > 0",
    ]
    assert split_reasons("{},{} and {}, {}; {}".format(*parts), ATTRIBUTES) == parts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 of (falls, age > 70", "do not pair up"),
        ("2 of falls, age > 70", r"write 2 of \("),
        ("two of [falls, age > 70]", r"write 2 of \("),
        ("3 of (falls, age > 70)", "3 of 2 reasons"),
        ("0 of (falls, age > 70)", "0 of 2 reasons"),
        ("2 of (falls, falls = yes)", "listed twice"),
        ("2 of (falls, age)", "as in age > 0"),
        ("2 of (falls, age is high)", "as in age > 3"),
        ("2 of (falls, nms_*)", "no attribute matches `nms_"),
        ("at most 1 of (falls, pain_l)", r"\(count\(a, b, c\) <= 2\)"),
        ("1 of (" * 7 + "falls" + ")" * 7, "at most 5 deep"),
        ("either age > 60", "age has no left and right.*`derive`"),
        ("either rigg > 0", "did you mean `rig`"),
        ("either rig", "as in rig > 0"),
        ("neither rig > 0", "write either name > 0"),
        ("rig > 0 on either side", "write either name > 0"),
        ("site in north", r"write name in \(a, b\)"),
        ("site in [north, east]", r"write name in \(a, b\)"),
        ("site in ()", "no value is listed"),
        ("site in (north, eats)", "did you mean `east`"),
        ("site = north or east", r"name in \(a, b\)"),
        ("rig_left > rig_right", r"as in \(rig_left > rig_right\).*`derive`"),
        ("age - rig_left > 3", "in brackets"),
        ("falls = yes or age > 70", "in brackets"),
        ("(age - 3)", "compares nothing"),
        ("(site)", "site is not yes or no"),
        ("(1 > 0)", "reads no attribute"),
        ("(site in (east, north) or falls)", "write 1 of"),
    ],
)
def test_a_near_miss_is_shown_the_form(text, message):
    with pytest.raises(AbmlError, match=message):
        for part in split_reasons(text, ATTRIBUTES):
            parse_open_reason(part, ATTRIBUTES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "2 of (falls, age > 70, site = east)",
            r"P0 has age = 60, site = unknown \(age > 70 fails, site = east is unknown; that leaves 1 of the 2",
        ),
        ("both rig > 0", r"P0 has rig_right = 0 \(rig_right > 0 fails"),
        ("both rig is high", "rig_left = 2, rig_right = 0, the lowest of all cases"),
        ("(falls and age > 65)", r"P0 has age = 60 \(age > 65 fails\)"),
        ("(rig_left < rig_right)", "P0 has rig_left = 2, rig_right = 0, so"),
        ("site in (east, north)", "site is unknown for P0"),
    ],
)
def test_a_false_reason_says_which_part_fails(text, message):
    cases = cases_of([{"age": 60, "falls": "yes", "rig_left": 2, "rig_right": 0}, *ROWS])
    with pytest.raises(AbmlError, match=message):
        parse_reason(text, cases, 0)


def test_columns_and_values_that_look_like_the_forms_keep_their_meaning():
    odd = {
        "both": YES_NO,
        "either rig": [],
        "(a, b)": [],
        "2 of (x)": [],
        "age in (years)": ("(low", "mid (x)", "hi)"),
    }
    attributes = ATTRIBUTES | typed(odd)
    plain = [
        "both = yes",
        "both is yes",
        "either rig > 0",
        "(a, b) > 1",
        "2 of (x) > 1",
        "age in (years) = mid (x)",
    ]
    for text in plain:
        assert type(parse_condition(text, attributes)) is Comparison
    assert len(split_reasons("age in (years) != (low, age in (years) != hi)", attributes)) == 2
    pair = parse_condition("either `rig` > 0", attributes)
    assert pair.attributes == ("rig_left", "rig_right") and parse_condition(str(pair), attributes) == pair
    assert parse_condition("both rig > 0", attributes).count == 2


def test_pairs_that_share_a_stem_are_told_apart_by_their_titles():
    attributes = ATTRIBUTES | typed({"left_rig": [], "right_rig": []})
    with pytest.raises(AbmlError):
        parse_condition("either rig > 0", attributes)
    condition = parse_condition("either *_rig > 0", attributes)
    assert condition.attributes == ("left_rig", "right_rig")
    assert parse_condition(str(condition), attributes) == condition


def test_a_value_that_one_side_lacks():
    attributes = ATTRIBUTES | typed({"pain_r": ("no", "some")})
    with pytest.raises(AbmlError, match=r"pain_r has no value `yes`.*same `values`.*just pain_l = yes"):
        parse_condition("either pain = yes", attributes)


def test_cells_are_found_for_most_of_a_long_checklist():
    attributes = typed({f"sign_{n}": YES_NO for n in range(30)})
    conditions = [parse_condition("27 of (sign_*)", attributes)]
    cells = cells_meeting(conditions, attributes, {"sign_0": 0.0})
    patient = imagined([{name: cell[0] for name, cell in cells.items()}], attributes, ())
    assert "sign_0" not in cells and conditions[0].holds(patient)[0]


# Each drawn reason is its text, and a function from a row to True, False or None.


def known(name, test):
    return lambda row: None if row[name] is None else test(row[name])


def counted(count, tests):
    def test(row):
        truths = [one(row) for one in tests]
        if truths.count(True) >= count:
            return True
        return False if len(truths) - truths.count(False) < count else None

    return test


def sided(word, pair, ending):
    tests = [known(name, ending[1]) for name in pair[1:]]
    return f"{word} {pair[0]} {ending[0]}", counted(1 if word == "either" else 2, tests)


def so_many(parts, count):
    count = 1 + count % len(parts)
    return f"{count} of ({', '.join(text for text, _ in parts)})", counted(count, [test for _, test in parts])


def joined(word, one, other):
    return f"({one[0]} {word} {other[0]})", counted(1 if word == "or" else 2, [one[1], other[1]])


def right_is_worse(row):
    return None if None in (row["rig_left"], row["rig_right"]) else row["rig_left"] < row["rig_right"]


SIGNS = {">": operator.gt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}
WORDS = st.sampled_from(["either", "both"])


def endings(*numbers):
    return st.sampled_from(
        [(f"{sign} {n}", lambda v, t=test, n=n: t(v, n)) for sign, test in SIGNS.items() for n in numbers]
    )


COMPARED = endings(60, 75).map(
    lambda ending: (f"age {ending[0]}", known("age", ending[1]))
) | st.sampled_from(
    [
        ("falls = yes", known("falls", lambda value: value == "yes")),
        ('site != "far, west"', known("site", lambda value: value != "far, west")),
    ]
)
FORMULAS = st.recursive(
    COMPARED.map(lambda part: (f"({part[0]})", part[1]))
    | st.just(("(rig_left < rig_right)", right_is_worse)),
    lambda inner: st.builds(joined, st.sampled_from(["and", "or"]), inner, inner),
    max_leaves=3,
)
OTHERS = st.sampled_from(
    [
        ('site in (east, "far, west")', known("site", lambda value: value != "north")),
        ("age not in (60, 80)", known("age", lambda value: value == 70)),
        ("falls is missing", lambda row: row["falls"] is None),
    ]
)
REASONS = st.recursive(
    COMPARED
    | OTHERS
    | FORMULAS
    | st.builds(sided, WORDS, st.just(("rig", "rig_left", "rig_right")), endings(0, 1))
    | st.builds(sided, WORDS, st.just(("pain", "pain_l", "pain_r")), st.just(("= yes", "yes".__eq__))),
    lambda inner: st.builds(
        so_many, st.lists(inner, min_size=1, max_size=4, unique_by=lambda p: p[0]), st.integers()
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(REASONS)
def test_a_reason_prints_as_typed_and_has_the_naive_truth(drawn):
    text, naive = drawn
    condition = parse_condition(text, ATTRIBUTES)
    assert str(condition) == text
    assert split_reasons(f"{text}, {text} and {text}", ATTRIBUTES) == [text] * 3
    assert parse_condition(text, {name: ATTRIBUTES[name] for name in condition.attributes}) == condition
    codes = {True: TRUE, False: FALSE, None: UNKNOWN}
    truth = truth_of([condition], CASES).tolist()
    assert truth == [codes[naive(row)] for row in ROWS]
    if cells := cells_meeting([condition], ATTRIBUTES):
        assert condition.holds(imagined([{name: cell[0] for name, cell in cells.items()}], ATTRIBUTES, ()))[0]
    else:
        assert TRUE not in truth


PIECES = '2 of two either both all ( ( ) ) , in not is high rig pain_* * age site north falls > = 0 or if ` "'


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "2 of (", "site in (", "age > 0"]), max_size=9).map(" ".join)
)
def test_anything_near_the_forms_is_read_or_refused(text):
    reasons = []
    with suppress(AbmlError):
        reasons = [parse_reason(part, CASES, 0) for part in split_reasons(text, ATTRIBUTES)]
    assert [parse_reason(str(reason), CASES, 0) for reason in reasons] == reasons
