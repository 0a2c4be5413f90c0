"""What a study gets right without being told."""

import json

import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier, AbmlError, AbmlWarning, Study, load_model
from abml.study.evaluation import evaluate
from tests.data.test_cells import visits

pytestmark = pytest.mark.filterwarnings("ignore::abml.AbmlWarning")


@pytest.fixture
def study_of(tmp_path):
    def study_of(frame, more=""):
        frame.to_csv(tmp_path / "t.csv", index=False)
        (tmp_path / "s.yaml").write_text(f"data: t.csv\ntarget: dx\n{more}")
        return Study.open(tmp_path / "s.yaml")

    return study_of


def noise(rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": random.integers(30, 90, rows), "glucose": random.normal(6, 1, rows).round(1)}
    )
    return frame.assign(dx=np.repeat(["ill", "well"], rows // 2))


def test_a_row_number_is_kept_out_on_every_path(abml, study_of, tmp_path):
    frame = noise().assign(id=range(1, 121))
    assert study_of(frame).model.rules == ()
    assert "IF " not in abml("learn", tmp_path / "t.csv", "--target", "dx").out
    with pytest.warns(AbmlWarning, match="`id` is kept out"):
        assert ABCN2Classifier().fit(frame.drop(columns="dx"), frame.dx).rules_ == []
    assert "id" in study_of(frame, "attributes: {id: number}").model.attributes


def test_one_persons_visits_stay_together_on_every_path(abml, study_of, tmp_path):
    frame = visits(60).rename_axis("Nummer").reset_index()
    scores = evaluate(study_of(frame), baselines=False).headline.scores
    assert scores.auc.value < 0.6
    abml("init", tmp_path / "t.csv", "--target", "dx", "--out", tmp_path / "new.yaml")
    cohort = Study.open(tmp_path / "new.yaml").cohort
    assert cohort.header.group == "Nummer" and len(cohort.sealed_ids) and not cohort.straddling
    straddled = study_of(frame, f"holdout: {list(range(1, 240, 4))}")
    assert "Nummer" in evaluate(straddled, baselines=False).headline.optimism


def test_a_sorted_table_without_ids_is_refused_and_no_advice_moves_a_step(abml, tmp_path):
    noise().to_csv(tmp_path / "t.csv", index=False)
    abml("init", tmp_path / "t.csv", "--target", "dx", "--out", tmp_path / "s.yaml")
    noise().sort_values("age").to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(AbmlError, match="must keep their order") as refusal:
        Study.open(tmp_path / "s.yaml")
    assert "delete" not in (str(refusal.value) + (tmp_path / "s.yaml").read_text()).lower()


def test_missing_codes_are_written_down_and_may_be_changed(abml, tmp_path):
    frame, study = noise().astype(object), tmp_path / "s.yaml"
    frame.loc[::10, "age"], frame.loc[1::20, "dx"] = 999, "."
    frame.to_csv(tmp_path / "t.csv", index=False)
    abml("init", tmp_path / "t.csv", "--target", "dx", "--out", study)
    opened = Study.open(study)
    assert (
        opened.model.classes == ("ill", "well") and np.nanmax(opened.cohort.sealed.cases.columns["age"]) < 90
    )
    assert opened.cases.age.max() < 90
    study.write_text(study.read_text().replace("missing: ['999']", "missing: []"))
    assert Study.open(study).cases.age.max() == 999


def test_a_class_that_is_listed_may_read_like_a_gap(study_of):
    frame = noise().replace({"ill": "NA"})
    assert study_of(frame, "attributes: {dx: {values: [NA, well]}}").model.classes == ("NA", "well")


@pytest.mark.parametrize("target", ["age", "glucose"])
def test_a_measurement_is_refused_as_the_target_on_every_path(abml, tmp_path, target):
    noise(1000).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text(f"data: t.csv\ntarget: {target}\n")
    table = tmp_path / "t.csv", "--target", target
    for command in (
        ("learn", *table),
        ("init", *table, "--out", tmp_path / "n.yaml"),
        ("learn", tmp_path / "s.yaml"),
    ):
        result = abml(*command)
        assert result.code == 2 and "choose a column of classes" in result.err


def test_no_class_wins_because_its_costs_were_left_out(study_of):
    frame = noise()
    frame.loc[::20, "dx"] = "rare"
    model = study_of(frame, "costs: {ill: {well: 5}, well: {ill: 3}}").model
    assert model.classes == ("ill", "rare", "well") and "rare" not in set(model.predict(frame))
    assert model.cost_matrix().tolist() == [[0, 5, 5], [1, 0, 1], [3, 3, 0]]


@pytest.fixture
def private(study_of):
    """A study that names patient P007 in every place where one can."""

    def private(more=""):
        frame = noise().assign(id=[f"P{n:03}" for n in range(120)])
        frame["name"] = [f"Anna Kovač{'abcdefghijkl'[n % 12]}{'abcdefghij'[n // 12]}" for n in range(120)]
        frame["job"] = ["miner"] * 55 + ["clerk"] * 65
        frame.loc[[7, 100], "job"] = "archbishop", "astronaut"
        return study_of(
            frame,
            f"""{more}
id: id
description: Includes P007, from Kranj.
attributes: {{job: {{description: Work as told by p 007 of Kranj}}, age: {{description: Age of Kovačaa}}}}
history:
  - {{derive: cleric, as: '"archbishop" = job'}}
  - {{argue: P007, because: [job = archbishop, cleric, age > 0], note: Father Novak}}
  - {{note: Ask Novak again}}
""",
        )

    return private


SECRETS = {"P007", "Kranj", "Novak", "Kovačaa", "archbishop", "astronaut"}


def told(text):
    return {secret for secret in SECRETS if secret in text or json.dumps(secret)[1:-1] in text}


def test_a_model_is_safe_to_mail_and_still_answers(abml, private, tmp_path):
    study, model = private(), tmp_path / "model.json"
    printed = abml("learn", study.path, "--out", model, "--json").out
    assert told(model.read_text()) == set() and json.loads(printed) == json.loads(model.read_text())
    frame = pd.read_csv(tmp_path / "t.csv").drop([7, 100])

    assert load_model(model).predict_proba(frame).equals(study.model.predict_proba(frame))
    assert told(abml("learn", study.path, "--json", "--patients").out) == SECRETS
    assert told(abml("learn", private("notes: public").path, "--json").out) == {"Kranj", "Novak"}


def test_a_report_is_safe_to_mail(abml, private, tmp_path):
    assert abml("report", private().path, "--out", tmp_path / "r.md").code == 0
    assert (
        told("".join(path.read_text() for path in [tmp_path / "r.md", *tmp_path.glob("r-figures/*")]))
        == set()
    )
