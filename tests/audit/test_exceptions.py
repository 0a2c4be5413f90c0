import json

import numpy as np
import pandas as pd
import pytest

from abml import AbmlError, Study, load_model
from abml.audit import audit
from abml.study.evaluation import evaluate

DRUGGED = {"slow": "yes", "spiral": "no", "drug": "yes", "age": "60"}


def wrong(label, because, **findings):
    return {"probe": DRUGGED | findings, "verdict": "wrong", "is": label, "because": because}


def answer(model, **findings):
    return model.predict(pd.DataFrame([DRUGGED | findings])).iloc[0]


@pytest.mark.parametrize(
    "header", ["", "settings: {combine: best-rule}\n", "costs: {PT: {ET: 1000}, ET: {PT: 0, ET: 2}}\n"]
)
def test_an_exception_wins_in_a_saved_model(clinic, abml, tmp_path, header):
    study = clinic(header)
    assert answer(study.model) == "PT"
    study.record(wrong("ET", ["slow", "drug"]))
    model, new = tmp_path / "model.json", tmp_path / "new.csv"
    listed = abml("learn", study.path, "--out", model).out
    assert "IF slow = yes AND drug = yes THEN ET" in listed
    assert (answer(load_model(model)), answer(load_model(model), drug="no")) == ("ET", "PT")
    pd.DataFrame([{"id": "N1", **DRUGGED}]).to_csv(new, index=False)
    (row,) = json.loads(abml("predict", model, new, "--json").out)
    assert (row["prediction"], row["p_ET"]) == ("ET", 1)
    explained = abml("explain", model, new, "--case", "N1")
    assert explained.code == 0 and "exception" in explained.out


def test_an_exception_may_read_a_derived_attribute_and_a_tendency(clinic):
    study = clinic(steps="- {derive: decades, as: age / 10}\n")
    study.record(wrong("ET", ["drug", "slow", "decades is high"], age="70"))
    assert [answer(study.model, age=age) for age in ("69", "70", "90")] == ["PT", "ET", "ET"]


def test_an_exception_to_an_exception_leaves_both_probes_right(clinic):
    study = clinic()
    study.record(wrong("ET", ["slow", "drug"]))
    with pytest.raises(AbmlError, match="also hold for the probe of step 5, judged to be ET"):
        study.record(wrong("MT", ["drug"], age="78"))
    with pytest.raises(AbmlError, match="step 5 judged this same probe to be ET"):
        study.record({"probe": DRUGGED, "verdict": "right", "is": "PT"})
    study.record(wrong("MT", ["drug", "age > 75"], age="78"))
    assert [retest.answer for retest in Study.open(study.path).at().retests] == ["ET", "MT"]
    study.record({"retract": 6})
    assert answer(study.model, age="78") == "ET"
    study.record({"retract": 5})
    assert answer(study.model) == "PT"


def test_probes_count_in_no_figure(clinic):
    study = clinic("holdout: [P1, P2, P33, P50]\n")

    def figures():
        opened = Study.open(study.path)
        scores = evaluate(opened, baselines=False).as_json()
        return opened.cases.to_dict(), opened.model.learned.rules, opened.at().score, scores["headline"]

    before = figures()
    study.record(wrong("ET", ["slow", "drug"]))
    study.record({"probe": {"slow": "no", "spiral": "yes"}, "verdict": "right", "is": "ET"})
    study.record({"probe": {"slow": "no", "spiral": "no"}, "verdict": "impossible"})
    assert figures() == before
    assert study.model.exceptions[0].covered == 0


def test_scores_honour_an_exception_that_is_wrong_for_real_cases(clinic):
    study = clinic("holdout: [P31, P32, P1, P2]\n")
    before = study.at().score.misclassified
    study.record(wrong("ET", ["slow", "spiral"]))
    assert study.model.exceptions[0].wrong == 13
    assert study.at().misclassified[study.cases.diagnosis == "PT"].sum() == 13
    assert study.at().score.misclassified > before and study.change(5).verdict == "hurt"
    assert evaluate(study, baselines=False).headline.scores.accuracy.value == 0.5
    assert [len(flaw.cases) for flaw in audit(study).flaws if flaw.check == "contradicted"] == [13]


def test_replay_fails_once_a_judged_probe_gets_another_answer(clinic, abml):
    study = clinic()
    study.record({"probe": DRUGGED | {"spiral": "yes"}, "verdict": "right", "is": "MT"})
    assert abml("replay", study.path).code == 0
    study.record({"retract": 4})
    failed = abml("replay", study.path)
    assert failed.code == 1 and "FAILED: The probe of step 5 was judged to be MT" in failed.out
    as_json = abml("replay", study.path, "--json")
    assert as_json.code == 1 and not json.loads(as_json.out)["probes"][0]["passed"]
    assert abml("replay", study.path, "--until", 5).code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("impossible:\n- drugg = yes", "line 6: no attribute `drugg`; did you mean `drug`"),
        ("impossible:\n- age", "compares nothing"),
        ("impossible:\n- diagnosis = PT", "diagnosis is the target"),
        (
            "- {probe: {age: old}, verdict: right, is: PT}",
            "line 10: age is a number, but `old` is not",
        ),
        ("- {probe: {slow: yes}, verdict: wrong, is: PT}", "no reason is given"),
        ("- {probe: {slow: yes}, verdict: wrong, is: PT, because: slow = no}", "false of it"),
        ("- {probe: {slow: yes}, verdict: rigth, is: PT}", "did you mean `right`"),
        ("- {probe: {slow: yes}, verdict: right}", "class is not given"),
        ("- {derive: d, as: age + 1}\n- {probe: {d: 3}, verdict: impossible}", "d is derived"),
    ],
)
def test_mistakes_name_their_cause(clinic, text, message):
    with pytest.raises(AbmlError, match=message):
        clinic(steps=text) if text.startswith("-") else clinic(text + "\n")


@pytest.mark.parametrize(
    "entry",
    [
        "[slow = yes, drug = yes]",
        "slow = yes and drug = yes",
        "{slow: yes, drug: yes}",
        "slow and drug",
        "both",
    ],
)
def test_every_way_to_write_an_impossible_combination(clinic, entry):
    study = clinic(f"impossible:\n- {entry}\n", "- derive: both\n  as: all(slow, drug)\n")
    probes = audit(study).probes
    assert probes and not any(p.findings["slow"] == p.findings["drug"] == "yes" for p in probes)


@pytest.mark.parametrize("command", ["audit", "discover"])
def test_sealed_cases_change_nothing(clinic, abml, command):
    sealed = [f"P{number}" for number in range(2, 60, 4)]
    study = clinic(f"holdout: [{', '.join(sealed)}]\n", "- retract: 2\n")
    before = abml(command, study.path, "--json").out
    table = pd.read_csv(study.header.data)
    table.loc[np.isin(table.id, sealed), ["slow", "drug", "age", "diagnosis"]] = ["yes", "secret", 120, "ET"]
    table.to_csv(study.header.data, index=False)
    assert abml(command, study.path, "--json").out == before
    assert "slow = yes" in before and not any(f'"{case}"' in before for case in sealed)
