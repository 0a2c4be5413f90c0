"""Cells as clinics write them: missing codes, bounds, units, tick boxes and spellings."""

import numpy as np
import pandas as pd
import pytest

from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.leaks import leak_remarks
from abml.data.people import numbers_visits, person_column
from abml.data.scales import evident_order
from abml.data.screening import kept_out
from abml.data.table import Table
from abml.errors import AbmlWarning

pytestmark = pytest.mark.filterwarnings("ignore::abml.AbmlWarning")
AGES = list(range(30, 90, 2))


def typed(cells, **stated):
    """The attribute, and each cell as the learner sees it."""
    cases = infer_cases(Table(pd.DataFrame({"x": cells})), {"x": Attribute("x", **stated)} if stated else {})
    return cases.attributes["x"], [cases.show("x", row) for row in range(len(cells))]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES, [999]),
        (AGES, [-99, 999, 888]),
        (AGES, [-9]),
        (AGES, [996, 997, 999]),
        (AGES, [-1, -3, -4]),
        ([1, 2] * 15, [7, 9, 9]),
        ([1, 2, 3, 4, 5] * 6, [8, 9, 9]),
        (AGES, [-1] * 3),
        ([0, 1, 2, 3] * 8, [9] * 3),
        ([0, 1] * 15, [99]),
        ([5, 20, 80, 150, 300, 450, 600] * 4, [999] * 5),
    ],
)
def test_a_missing_code_is_unknown_with_a_note(values, codes, as_text):
    with pytest.warns(AbmlWarning, match=f"`{codes[0]}`.*missing code"):
        shown = typed([str(n) if as_text else n for n in values + codes])[1]
    assert shown == list(map(str, values)) + ["unknown"] * len(codes)


@pytest.mark.parametrize(
    "values",
    [
        [*range(90, 100)] * 5,
        [97.9, 98.1, 98.6, 99, 99, 99.9, 99.9],
        [*AGES, 99],
        [-1, 0, 1] * 9,
        [-1, 1] * 9,
        list(range(10)),
        [*range(0, 980, 35), 999],
        [0, 1, 2, 9],
    ],
)
def test_a_value_that_only_looks_like_a_code_stays(values):
    assert typed(values)[1] == list(map(str, values))


def test_a_study_can_list_the_codes_or_undo_them():
    assert typed([*AGES, 999], missing=())[1][-1] == "999"
    assert typed([*AGES, 0, 999], missing=("0.0",))[1][-2:] == ["unknown", "999"]
    assert typed(["a", "b", "Refused"], missing=("refused",))[1] == ["a", "b", "unknown"]
    assert typed(["EU", "NA", "?"], values=("EU", "NA"))[1] == ["EU", "NA", "unknown"]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ("0|1|2|.|.|.", "0|1|2|unknown|unknown|unknown"),
        ("0|1|ND|ND|-|.a", "0|1|unknown|unknown|unknown|unknown"),
        ("left|right|.|ASKU|999", "left|right|unknown|unknown|unknown"),
        ("-|trace|pos", "-|trace|pos"),
        ("Yes|No|-", "Yes|No|unknown"),
        ("4|9|12|15|16|8 months", "4|9|12|15|16|unknown"),
        ("+|-|++", "+|-|++"),
        ("<5|6.6|>100|≥ 200|7", "5|6.6|100|200|7"),
        ("5 mg|10mg|12 MG|20", "5|10|12|20"),
        ("83%|5 %|1%", "83|5|1"),
        ("1 year|2 years|3 years", "1|2|3"),
        ("5 mg|10 mg|1 g", "5 mg|10 mg|1 g"),
        ("<50|>=50|<50", "<50|>=50|<50"),
        ("1|2|3a|3a|3b", "1|2|3a|3a|3b"),
        ("110|120|130|140|150|12o", "110|120|130|140|150|unknown"),
        ("AA|Aa|aa", "AA|Aa|aa"),
        ("AaBb|AABB|aabb", "AaBb|AABB|aabb"),
        ("North|North|north|South", "North|North|North|South"),
        ("Yes|Yes|Y|TRUE|No|No|n", "Yes|Yes|Yes|Yes|No|No|No"),
        ("x|x||X|?", "x|x|no|x|unknown"),
        ("1||1|NA", "1|0|1|unknown"),
        ("Yes||No", "Yes|unknown|No"),
    ],
)
def test_cells_mean_what_a_clinician_would_take_them_for(cells, shown):
    assert typed([cell or None for cell in cells.split("|")])[1] == shown.split("|")


def test_a_unit_is_kept_and_a_tick_box_can_be_undone():
    assert typed(["5 mg", "10 mg"])[0].unit == "mg"
    assert typed(["x", None], empty="?")[1] == ["x", "unknown"]


def test_bedside_findings():
    for scale in (["neg", "trace", "1+", "2+", "3+"], ["-", "+", "++"], ["<30", "30-40", ">40"]):
        assert evident_order(sorted(scale)) == tuple(scale)
    pressures = pd.Series([f"{110 + n % 20}/{60 + n}" for n in range(39)])
    assert "split it" in kept_out(Table(pressures.to_frame("bp")), ["bp"])["bp"]
    assert not numbers_visits(pressures)


def test_a_column_or_a_gap_that_all_but_gives_the_class_is_pointed_out():
    random = np.random.default_rng(0)
    died = np.arange(300) % 3 == 0
    days = np.where(died, random.integers(1, 30, 300), 30)
    days[[0, 3, 6]] = 30
    frame = pd.DataFrame({"days": days, "crp": random.normal(size=300) + 2 * died})
    frame["discharge"] = np.where(died, np.nan, random.normal(size=300))
    first, second = leak_remarks(infer_cases(Table(frame)), died.astype(int), "death")
    assert "`days` alone predicts death in all but 3 cases" in first and "missing(discharge)" in second


def visits(people=40, each=4):
    random = np.random.default_rng(0)
    traits = {"age": random.integers(30, 90, people), "height": random.integers(150, 195, people)}
    frame = pd.DataFrame({**traits, "dx": random.choice(["a", "b"], people)}).loc[
        np.arange(people).repeat(each)
    ]
    return frame.assign(pulse=random.integers(55, 95, len(frame)))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("name", ["record_id", "Nummer"])
@pytest.mark.parametrize("coding", [lambda n: n + 1, lambda n: n * 7919 % 10007, lambda n: f"K{n:03}"])
def test_the_column_that_names_the_person_is_found_whatever_it_is_called(name, coding, shuffled):
    frame = visits()
    frame[name] = frame.index.map(coding)
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    assert person_column(Table(frame), frame.columns) == name


def test_a_finding_that_decides_others_names_no_person():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": np.sort(random.integers(30, 90, 300)), "y": np.arange(300) % 20})
    frame = frame.assign(band=frame.x // 10, born=2020 - frame.x, dx=frame.x.between(50, 70))
    assert person_column(Table(frame), frame.columns) is None
