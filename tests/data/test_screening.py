import numpy as np
import pandas as pd
import pytest

from abml.data.columns import infer_cases
from abml.data.leaks import duplicated_rows, telling_values
from abml.data.scales import evident_order
from abml.data.screening import kept_out
from abml.data.table import Table

ROWS = 60
RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2020-01-01", periods=ROWS, freq="9D")


def reason(name, cells):
    frame = pd.DataFrame({name: cells, "sex": ["f", "m"] * 30, "dx": ["a"] * 30 + ["b"] * 30})
    return kept_out(Table(frame), [name, "sex"]).get(name, "")


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", np.arange(ROWS), "row number"),
        ("Nummer", RANDOM.permutation(80)[:ROWS] + 1001, "row number"),
        ("PatientID", RANDOM.choice(10**5, ROWS, replace=False), "an id"),
        ("subject", np.arange(ROWS) // 3, "an id"),
        ("x", [f"{n * 37:05}" for n in range(ROWS)], "an id"),
        ("x", [f"E{n}" for n in range(ROWS)], "an id"),
        ("x", [f"seen again after {n} weeks" if n % 6 == 0 else None for n in range(ROWS)], "free text"),
        ("Comments", ["no change", "worse at night"] * 30, "free text"),
        ("x", DAYS, "dates"),
        *(
            ("x", DAYS.strftime(form), "dates")
            for form in ("%d/%m/%Y", "%d. %m. %y", "%d %b %Y", "%B %d, %Y")
        ),
        ("visit_date", RANDOM.integers(44000, 46000, ROWS), "dates"),
        (
            "x",
            [f"{n} {'kg' if n % 2 else 'lb'}" for n in RANDOM.integers(50, 90, ROWS)],
            "numbers mixed with text",
        ),
        ("x", ["Ljubljana", "ljubljana "] * 30, "always"),
        ("x", [0, None] * 30, "always"),
        ("x", [None] * ROWS, "empty"),
    ],
)
def test_columns_that_mean_nothing_are_kept_out(name, cells, expected):
    assert expected in reason(name, cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", np.sort(RANDOM.normal(size=ROWS))),
        ("platelets", np.sort(RANDOM.choice(300_000, ROWS, replace=False) + 150_000)),
        ("x", np.sort(RANDOM.integers(20, 90, ROWS))),
        ("age", np.arange(20, 80)),
        ("body mass index", RANDOM.integers(18, 40, ROWS)),
        ("treatment_id", [1, 2, 3] * 20),
        ("smoker", ["x", None] * 30),
        ("size", ["10-14", "5-9", "0-4"] * 20),
        ("goiter", ["Single nodular goiter left", "No goiter at all"] * 30),
    ],
)
def test_measurements_and_categories_stay_in(name, cells):
    assert reason(name, cells) == ""


def test_a_long_table_is_judged_on_all_its_rows_where_a_sample_could_mislead():
    rows = 20_000
    frame = pd.DataFrame({"x": RANDOM.permutation(rows), "rare": np.arange(rows) == 1, "dx": "a"})
    assert kept_out(Table(frame), ["x", "rare"]) == {"x": "a row number"}


def test_perfect_predictors_and_duplicated_rows():
    frame = pd.DataFrame(
        {
            "drug": list("ppqqrrrr"),
            "dose": [1, 2, 3, 4, 5, 6, 7, 7],
            "tied": [1, 2, 3, 4, 4, 6, 7, 7],
            "mixed": [1, 3, 5, 7, 2, 4, None, None],
        }
    )
    cases = infer_cases(Table(frame))
    assert telling_values(cases, np.repeat([0, 1], 4)) == {"drug": 0, "dose": 0}
    assert telling_values(cases, np.zeros(8, int)) == {}
    assert duplicated_rows(cases) == [[6, 7]]


@pytest.mark.parametrize(
    "scale",
    ["None, Mild, severe", "I, II, IVA, IVB, V", "T1a, T1b, T2", "0-4, 5-9, 10-14, 15+", "low, normal, high"],
)
def test_evident_scales_are_ordered(scale):
    assert evident_order(sorted(scale.split(", "))) == tuple(scale.split(", "))


@pytest.mark.parametrize(
    "values", ["low, high", "left, right, both", "T1, N1, M1", "1-2, 1-3, 2-3", "T1, T2, TX"]
)
def test_other_categories_are_not(values):
    assert evident_order(values.split(", ")) is None
