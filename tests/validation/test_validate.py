"""A saved model on other patients, against figures worked out from `predict`."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from abml import ABCN2Classifier, AbmlError, load_model, save_model
from abml.data.attributes import Attribute
from abml.data.summary import Summary
from abml.validation import Mismatch, validate

pytestmark = pytest.mark.filterwarnings("ignore::abml.AbmlWarning")


def clinic(seed, rows=400, heavier=0, start=-2.0, strength=1.0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"Pat{seed}x{row}" for row in range(rows)],
            "weight": random.normal(75 + heavier, 12, rows).round(),
            "gait": random.choice(["normal", "shuffling", "wide"], rows),
        }
    )
    odds = start + strength * (2.5 * (table.weight > 75) + 2 * (table.gait == "shuffling"))
    return table.assign(dx=np.where(random.random(rows) < 1 / (1 + np.exp(-odds)), "ill", "well"))


@pytest.fixture(scope="module")
def model():
    table = clinic(0)
    return ABCN2Classifier().fit(table[["weight", "gait"]], table.dx).model_


@pytest.fixture
def run(abml, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(model, "model.json")

    def run(table, *options):
        table.to_csv("other.csv", index=False)
        return abml("validate", "model.json", "other.csv", *options)

    return run


def test_the_figures_are_those_of_predict(run, abml):
    table = clinic(1, strength=0.6)
    found = json.loads(run(table, "--json").out)
    answers = pd.read_csv(io.StringIO(abml("predict", "model.json", "other.csv").out)).fillna({"rules": ""})
    figures, ill, said = found["headline"], table.dx == "ill", answers.prediction == "ill"
    assert figures["balanced_accuracy"]["value"] == pytest.approx(balanced_accuracy_score(ill, said))
    assert figures["auc"]["value"] == pytest.approx(roc_auc_score(ill, answers.p_ill))
    expected = {
        "negative_predictive_value": (~ill)[~said].mean(),
        "positive_likelihood_ratio": said[ill].mean() / said[~ill].mean(),
        "negative_likelihood_ratio": (~said)[ill].mean() / (~said)[~ill].mean(),
    }
    assert {name: figures["by_class"][0][name]["value"] for name in expected} == pytest.approx(expected)
    odds, line = (
        np.log(answers[["p_ill"]].to_numpy() / answers[["p_well"]].to_numpy()),
        figures["calibration"][0],
    )
    slope = LogisticRegression(C=np.inf, tol=1e-9).fit(odds, ill).coef_[0, 0]
    assert line["slope"]["value"] == pytest.approx(slope, abs=1e-4) and line["slope"]["high"] < 1
    assert (1 / (1 + np.exp(-odds - line["intercept"]["value"]))).mean() == pytest.approx(ill.mean())
    for rule in found["rules"]:
        classes = table.dx[[rule["name"] in fired.split() for fired in answers.rules]]
        right = (classes == rule["rule"].split()[-1]) != ("THEN NOT" in rule["rule"])
        assert (rule["right"], rule["wrong"]) == (right.sum(), (~right).sum())


def test_a_starting_map_once_filled_in_gives_the_same_figures(run, tmp_path):
    table = clinic(1)
    theirs = pd.DataFrame(
        {
            "Weight (g)": (table.weight * 1000 + 500).astype(int).astype(str) + " g",
            "GaitType": table.gait.replace({"shuffling": "shuffle"}),
            "Outcome": table.dx.map({"ill": "1", "well": "0"}),
        }
    )
    refused = run(theirs)
    assert refused.code == 2 and "from: GaitType" in refused.err and "shuffle: shuffling" in refused.err
    assert (
        run(theirs, "--write-map", "map.yaml").code == 0 and run(theirs, "--write-map", "map.yaml").code == 2
    )
    path = tmp_path / "map.yaml"
    path.write_text(
        path.read_text().replace("from:   # fill in", "from: Outcome\n  values: {1: ill, 0: well}")
    )
    assert "another scale" in run(theirs, "--map", path).err
    path.write_text(path.read_text().replace("(g)  # a guess", "(g)\n  times: 1/1000\n  plus: -0.5"))
    assert run(theirs, "--map", path, "--json").out == run(table, "--json").out


def test_renamed_classes_are_not_scored_as_mistakes(model):
    table = clinic(1).replace({"dx": {"ill": "illness"}})
    with pytest.raises(Mismatch) as refusal:
        validate(model, table)
    assert "illness: ill" in refusal.value.starting_map
    assert validate(model, table, {"dx": {"values": {"illness": "illness"}}}).scores.truth.counts[2] > 100


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"gait": {"times": 2}}, "for numbers"),
        ({"gait": {"values": {"x": "shufling"}}}, "did you mean `shuffling`"),
        ({"weight": {"times": "1,5"}}, "not a number"),
        ({"weight": {"form": "x"}}, "did you mean `from`"),
        ({"weight": "wieght"}, "no column `wieght`"),
        ({"dx": {"values": {"ill": None}}}, "mapped to nothing"),
    ],
)
def test_a_mistake_in_a_map_is_named(model, entry, cause):
    with pytest.raises(AbmlError, match=cause):
        validate(model, clinic(1, 30), entry)


def test_a_missing_code_is_not_converted_and_a_column_may_be_absent(model):
    table = clinic(1)
    table["weight"] = (table.weight * 10).mask(table.index < 20, 9999)
    found = validate(model, table.drop(columns="gait"), {"weight": {"times": 0.1}, "gait": {"absent": True}})
    expected = clinic(1).weight.mask(table.index < 20)
    assert np.array_equal(found.cases.columns["weight"], expected, equal_nan=True) and not found.doubted
    assert found.as_json()["undecided"] == 20


def test_odd_rows_are_counted_as_the_manual_says_and_name_nobody(run, model, tmp_path):
    table = clinic(1, 100)
    table.loc[:2, "dx"], table.loc[3, "dx"] = None, "kuru"
    table.loc[4:9, ["weight", "gait"]] = None
    result = run(table, "--json", "--out", "report.md")
    found, scored = json.loads(result.out), table[3:]
    right = model.predict_proba(scored).idxmax(axis=1) == scored.dx
    assert (found["cases"], found["unlabelled"], found["undecided"]) == (97, 3, 6)
    assert found["headline"]["accuracy"]["value"] == pytest.approx(right.mean())
    assert found["answered"][0]["accuracy"]["value"] == pytest.approx(right.drop(range(4, 10)).mean())
    written = (tmp_path / "report.md").read_text() + result.out
    assert "kuru" in result.err and "kuru" not in written and "Pat1" not in written
    assert run(table, "--out", "report.md").code == 0
    (tmp_path / "report.md").write_text(written)
    assert "not overwritten" in run(table, "--out", "report.md").err


def test_copies_of_a_person_do_not_narrow_the_intervals(model):
    table = clinic(1, 150)
    once, thrice = (validate(model, rows).as_json() for rows in (table, pd.concat([table] * 3)))
    assert (thrice["cases"], thrice["people"]) == (450, 150)
    assert thrice["headline"]["accuracy"] == pytest.approx(once["headline"]["accuracy"], abs=0.002)
    slopes = [found["headline"]["calibration"][0]["slope"] for found in (once, thrice)]
    assert slopes[1] == pytest.approx(slopes[0], abs=0.06)


def test_cohorts_differ_where_they_were_made_to(run, model, tmp_path):
    table = clinic(1, heavier=12)
    table.loc[:99, "gait"] = None
    weight, gait = sorted(validate(model, table).shifts, reverse=True)
    assert weight.values.difference == pytest.approx(1, abs=0.2) and weight.values.notable
    assert gait.gaps.notable and not gait.values.notable and not weight.gaps.notable
    assert load_model("model.json").learned_from == model.learned_from
    saved = json.loads((tmp_path / "model.json").read_text())
    del saved["learned_from"]
    (tmp_path / "model.json").write_text(json.dumps(saved))
    assert "not compared" in run(table).out


def test_a_summary_gives_nobody_away():
    number, category = Attribute("dose", "number"), Attribute("job", "category", ("clerk", "bishop"))
    assert Summary.of(number, np.array([0.0] * 50 + [37.5])) == Summary(51)
    assert Summary.of(number, np.arange(20.0), np.arange(20) // 10) == Summary(20)
    column, people = np.repeat([0.0, 1.0], 8), np.minimum(np.arange(16), 8)
    assert Summary.of(category, column, people).counts == {"clerk": 8}


def test_a_recalibrated_copy_is_calibrated_on_yet_other_patients(run, model):
    there = {"start": -2.5, "strength": 0.6}
    assert run(clinic(1, 3000, **there), "--recalibrate", "model.json").code == 2
    assert run(clinic(1, 3000, **there), "--recalibrate", "local.json").code == 0
    local = load_model("local.json")
    before, after = (validate(m, clinic(2, 3000, **there)).as_json()["headline"] for m in (model, local))
    assert (
        before["calibration"][0]["intercept"]["high"] < -1 and before["calibration"][0]["slope"]["high"] < 0.8
    )
    assert abs(after["calibration"][0]["intercept"]["value"]) < 0.15
    assert abs(after["calibration"][0]["slope"]["value"] - 1) < 0.15
    assert list(map(str, local.rules)) == list(map(str, model.rules))
    assert np.ptp([new.weight / old.weight for new, old in zip(local.rules, model.rules, strict=True)]) < 1e-9
    assert "too few cases" in run(clinic(1, 12), "--recalibrate", "few.json").err
