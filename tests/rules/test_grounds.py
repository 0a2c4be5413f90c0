"""Where a model has no grounds it says so, and why."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abml import ABCN2Classifier, AbmlError, AbmlWarning, Study, load_model, save_model
from abml.data.attributes import Attribute
from abml.data.ranges import far_outside, with_range

pytestmark = pytest.mark.filterwarnings("ignore::abml.AbmlWarning")


def patients():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(31, 89, 300), "smoker": random.choice(["Yes", "No"], 300)})
    frame["glucose"], frame["cells"] = random.uniform(3, 11, 300).round(1), random.integers(1200, 9900, 300)
    ill = (frame.glucose > 8) | ((frame.smoker == "Yes") & (frame.age > 65)) | (frame.cells < 2500)
    return frame, pd.Series(np.where(ill, "ill", "well"), name="dx")


@pytest.fixture(scope="module")
def classifier():
    return ABCN2Classifier().fit(*patients())


@pytest.fixture
def predict(abml, classifier, tmp_path):
    save_model(classifier.model_, tmp_path / "model.json")

    def predict(*rows):
        (tmp_path / "new.csv").write_text("\n".join(["age;smoker;glucose;cells", *rows]) + "\n")
        result = abml("predict", tmp_path / "model.json", tmp_path / "new.csv")
        return result.err if result.code else pd.read_csv(io.StringIO(result.out), keep_default_na=False)

    return predict


@pytest.mark.parametrize(
    ("row", "answer", "why"),
    [
        ("80;Yes;5;6000", "ill", ""),
        *((f"80;{yes};5;6000", "ill", "") for yes in ("Y", "1", "TRUE", "ja")),
        ("80;ex;5;6000", "undecided", "smoker is ex"),
        ("40;ex;5;6000", "well", ""),
        ("40;No;90;6000", "undecided", "glucose is 90"),
        ("40;No;0.05;6000", "undecided", "glucose is 0.05"),
        ("40;No;high;6000", "undecided", "glucose is high"),
        ("-99;Yes;5;6000", "undecided", "age is -99"),
        ("999;No;10;6000", "ill", ""),
        ("95;Yes;12;6000", "ill", ""),
        ("40;No;>10;6000", "ill", ""),
        ("40;No;>4;6000", "undecided", "glucose is >4"),
        (";No;5;6000", "well", ""),
        ("40;unknown;not done;6000", "well", ""),
        ("?;?;?;?", "undecided", "nothing that the rules need"),
    ],
)
def test_an_answer_is_withheld_only_where_it_rests_on_nothing(predict, row, answer, why):
    found = predict(row, *["50;No;5;6000"] * 3).iloc[0]
    assert found.prediction == answer and found.why.startswith(why) and bool(found.why) == bool(why)


def test_a_code_that_may_mean_either_is_not_guessed(predict):
    assert predict("80;1;5;6000", "80;2;5;6000").prediction.tolist() == ["undecided"] * 2


def test_a_column_on_another_scale_is_refused_by_name(predict):
    assert "column `glucose`: the column is on another scale" in predict("40;No;90;6000", "45;No;85;6000")
    assert "column `cells`: `7.250` may be 7.25 or 7250" in predict("40;No;5;7.250", "45;No;5;8.100")
    assert "column `age`" in predict(*(f"{100 + n};No;5;6000" for n in range(12)))


def test_another_coding_or_a_share_in_place_of_a_percentage_is_refused():
    frame = pd.DataFrame({"sign": [0, 1] * 101, "stenosis": np.arange(101).repeat(2)})
    model = ABCN2Classifier().fit(frame, (frame.sign == 1) | (frame.stenosis > 70)).model_
    for column, changed in (("sign", frame.sign + 1), ("stenosis", frame.stenosis / 100)):
        with pytest.raises(AbmlError, match=f"`{column}`.*another scale"):
            model.predict(frame.assign(**{column: changed}))


def test_a_case_keeps_the_number_of_its_row(predict):
    assert predict("40;No;5;6000", ";;;", "80;Yes;9;6000").id.tolist() == [1, 3]


def test_explain_and_python_agree_and_the_estimator_warns(abml, predict, classifier, tmp_path):
    predict("40;No;90;6000")
    files = tmp_path / "model.json", tmp_path / "new.csv"
    assert "no grounds for an answer: glucose is 90" in abml("explain", *files, "--case", 1).out
    assert json.loads(abml("explain", *files, "--case", 1, "--json").out)["prediction"] == "undecided"
    new = pd.read_csv(files[1], sep=";")
    assert load_model(files[0]).predict(new).tolist() == ["undecided"]
    with pytest.warns(AbmlWarning, match="no grounds.*glucose is 90"):
        assert classifier.predict(new)[0] in ("ill", "well")


def test_a_doubt_is_followed_through_a_formula(tmp_path):
    frame = patients()[0].assign(dx=lambda f: np.where((f.glucose > 8) | (f.age > 80), "ill", "well"))
    frame.to_csv(tmp_path / "t.csv", index=False)
    step = "{derive: risk, as: 'any(glucose > 8, age > 80)', replaces: [glucose, age]}"
    (tmp_path / "s.yaml").write_text(f"data: t.csv\ntarget: dx\nhistory: [{step}]\n")
    new = pd.DataFrame({"age": 40, "glucose": [90, np.nan, 5, 5, 5], "smoker": "No", "cells": 6000})
    assert Study.open(tmp_path / "s.yaml").model.predict(new).tolist() == ["undecided", *["well"] * 4]


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2, unique=True), st.integers(-6, 6))
def test_a_range_holds_every_value_and_ends_on_none(digits, power):
    numbers = np.array([float(f"{n}e{power}") for n in digits])
    low, high = with_range(Attribute("x", "number"), numbers).range
    assert low < numbers.min() and numbers.max() < high and high - low <= 2.001 * np.ptp(numbers)
    assert not far_outside(numbers, (low, high)).any()
